from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

from ._types import Soup

__all__ = [
    "VERSION",
    "PackedCells",
    "Stepper",
    "census",
    "check_soup",
    "diff",
    "ensemble",
    "execute",
    "history",
    "load",
    "main",
    "pack",
    "read_size",
    "unpack",
]

VERSION: str

_Source: TypeAlias = PackedCells | Soup | str | Path
_Keywords: TypeAlias = Mapping[str, object]
_Frame: TypeAlias = tuple[PackedCells, list[int], bool]

@final
class PackedCells:
    @property
    def shape(self) -> tuple[int, int]: ...
    @property
    def population(self) -> int: ...

@final
class Stepper:
    def __new__(cls, source: _Source, keywords: _Keywords) -> Stepper: ...
    def step(self, n: int) -> None: ...
    def settle(self, n: int, max_period: int | None) -> tuple[int, int] | None: ...
    def flip(self, x: int, y: int) -> None: ...
    def frame(self) -> _Frame: ...
    def generation(self) -> int: ...
    def notes(self) -> list[str]: ...

def pack(array: NDArray[np.uint8]) -> PackedCells | None: ...
def unpack(cells: PackedCells, array: NDArray[np.uint8]) -> None: ...
def check_soup(soup: Soup) -> None: ...
def read_size(size: object) -> tuple[int, int]: ...
def main(words: Sequence[str]) -> int: ...
def load(source: _Source, keywords: _Keywords) -> tuple[PackedCells, list[str]]: ...
def execute(
    source: _Source, keywords: _Keywords, counted: bool
) -> tuple[dict[str, Any], list[tuple[int, int, int | None]], PackedCells | None]: ...
def census(source: _Source, keywords: _Keywords, max_period: int) -> dict[str, Any]: ...
def diff(first: _Source, second: _Source, keywords: _Keywords) -> dict[str, Any]: ...
def ensemble(
    source: PackedCells | Soup,
    keywords: _Keywords,
    boards: int,
    wants_densities: bool,
    last: NDArray[np.uint8] | None,
) -> dict[str, NDArray[Any]]: ...
def history(source: _Source, keywords: _Keywords, n: int, every: int) -> tuple[list[_Frame], list[str]]: ...
