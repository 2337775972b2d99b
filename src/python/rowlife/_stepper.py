"""One board in memory, generation by generation."""

import os
import warnings
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from . import _arrays, _native
from ._results import Cycle
from ._sources import native_keywords, native_source
from ._types import Options, Soup, Source


class Stepper:
    """A board in memory that can be advanced many times, and looked at or changed in between.

    >>> life = Stepper([[0, 0, 0], [1, 1, 1], [0, 0, 0]])
    >>> life.step()
    >>> life.flip(1, 1)  # The blinker loses its middle, and dies.
    >>> life.settle()
    Cycle(stable_at=2, period=1)

    A call that is interrupted leaves the board as it was.
    """

    def __init__(self, source: Source, **options: Unpack[Options]) -> None:
        self._board = _native.Stepper(native_source(source), native_keywords(options))
        for note in self._board.notes():
            warnings.warn(note, stacklevel=2)

    def step(self, n: int = 1) -> None:
        """Advance the board by `n` generations."""
        self._board.step(n)

    def settle(self, n: int = 1_000_000, *, max_period: int | None = None) -> Cycle | None:
        """Advance the board until it first repeats, and return its cycle, or else advance it by `n`."""
        cycle = self._board.settle(n, max_period)
        return None if cycle is None else Cycle(*cycle)

    def flip(self, x: int, y: int) -> None:
        """Invert the cell in column `x` of row `y`. The place goes round an edge that wraps."""
        self._board.flip(x, y)

    @property
    def cells(self) -> NDArray[np.uint8]:
        """A read-only copy of the board, or on the infinite plane of its bounding box."""
        cells = _arrays.unpack(self._board.frame()[0])
        # A write would not reach the board, so it must not seem to.
        cells.flags.writeable = False
        return cells

    @property
    def origin(self) -> tuple[int, int]:
        """The x and y of `cells[0, 0]`, as `flip` takes them."""
        x, y = self._board.frame()[1]
        return x, y

    @property
    def background(self) -> bool:
        """Whether the infinite plane is alive outside `cells`."""
        return self._board.frame()[2]

    @property
    def generation(self) -> int:
        """The generation reached."""
        return self._board.generation()

    @property
    def population(self) -> int:
        """The number of cells that differ from the background."""
        cells, _, background = self._board.frame()
        height, width = cells.shape
        return height * width - cells.population if background else cells.population

    def __repr__(self) -> str:
        return f"<Stepper at generation {self.generation}, with population {self.population}>"


def history(source: Source, n: int, *, every: int = 1, **options: Unpack[Options]) -> NDArray[Any]:
    """Return a T×H×W array of a board as it is, and after each multiple of `every` generations up to `n`.

    The result has the type of an array that is given. On the infinite plane, all generations share the
    smallest frame that holds each of them.
    """
    dtype: np.dtype[Any] = np.dtype(np.uint8)
    if not isinstance(source, Soup | str | bytes | os.PathLike):
        source = _arrays.as_array(source)
        dtype = source.dtype
    frames, notes = _native.history(native_source(source), native_keywords(options), n, every)
    for note in notes:
        warnings.warn(note, stacklevel=2)

    boxes = [(x, y, x + cells.shape[1], y + cells.shape[0]) for cells, (x, y), _ in frames if cells.shape[0]]
    lefts, tops, rights, bottoms = zip(*boxes or [(0, 0, 0, 0)], strict=True)
    left, top = min(lefts), min(tops)
    result = np.empty((len(frames), max(bottoms) - top, max(rights) - left), dtype)
    for frame, (cells, (x, y), background) in zip(result, frames, strict=True):
        height, width = cells.shape
        frame[:] = background
        if height:
            frame[y - top : y - top + height, x - left : x - left + width] = _arrays.unpack(cells)
    return result
