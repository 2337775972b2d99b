"""Many boards at once."""

from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays, _native
from ._results import Boards
from ._sources import check_watch, native_keywords
from ._types import Options, Soup


def ensemble(
    source: Soup | ArrayLike,
    n: int,
    *,
    count: int | None = None,
    until_stable: bool = False,
    max_period: int | None = None,
    stats: bool = False,
    cells: bool = False,
    **options: Unpack[Options],
) -> Boards:
    """Advance many boards by `n` generations, on all threads. Each gives what `run` would.

    Args:
        source: The first of `count` soups, whose seeds count up from its own, or an N×H×W stack of boards.
        count: The number of soups.
        until_stable: Stop each board when it first repeats.
        max_period: The longest period that `until_stable` looks for.
        stats: Whether to get `Boards.density` and `Boards.standard_error`.
        cells: Whether to get `Boards.cells`.
    """
    check_watch(until_stable, max_period)
    keywords = native_keywords(options, n=n, until_stable=until_stable, max_period=max_period)
    boards: Soup | _native.PackedCells
    if isinstance(source, Soup):
        if count is None:
            raise TypeError("an ensemble of soups needs count=")
        boards, shape = source, (source.height, source.width)
    else:
        stack = _arrays.as_array(source, dimensions=(3,))
        if count not in (None, len(stack)):
            raise ValueError(f"count is {count}, but the stack has {len(stack)} boards")
        boards, count, shape = _arrays.pack(stack), len(stack), (stack.shape[1], stack.shape[2])
    if (size := options.get("size")) is not None:
        shape = _native.read_size(size)[::-1]
    last = np.empty((int(count), *shape), np.uint8) if cells else None
    columns = _native.ensemble(boards, keywords, count, bool(stats), last)
    return Boards(
        seed=columns["seed"] if isinstance(source, Soup) else None,
        generation=_signed(columns["generation"]),
        population=_signed(columns["population"]),
        stable_at=columns["stable_at"],
        period=columns["period"],
        density=columns["density"] if stats else None,
        standard_error=columns["standard_error"] if stats else None,
        cells=last,
    )


def _signed(counts: NDArray[np.uint64]) -> NDArray[Any]:
    """Return counts that can be subtracted from each other, unless one is too large for that."""
    return counts.view(np.int64) if counts.max() <= np.iinfo(np.int64).max else counts
