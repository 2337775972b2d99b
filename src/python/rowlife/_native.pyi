from collections.abc import Mapping
from typing import Any, final

import numpy as np
from numpy.typing import NDArray

from ._types import Soup

__all__ = ["VERSION", "PackedCells", "census", "check_soup", "execute", "load", "pack", "unpack"]

VERSION: str

@final
class PackedCells:
    @property
    def shape(self) -> tuple[int, int]: ...

def pack(array: NDArray[np.uint8]) -> PackedCells | None: ...
def unpack(cells: PackedCells, array: NDArray[np.uint8]) -> None: ...
def check_soup(soup: Soup) -> None: ...
def load(
    source: PackedCells | Soup | str, keywords: Mapping[str, object]
) -> tuple[PackedCells, list[str]]: ...
def execute(
    source: PackedCells | Soup | str, keywords: Mapping[str, object], counted: bool
) -> tuple[dict[str, Any], list[tuple[int, int]]]: ...
def census(
    source: PackedCells | Soup | str, keywords: Mapping[str, object], max_period: int
) -> dict[str, Any]: ...
