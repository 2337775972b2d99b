"""Between arrays and packed cells."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native


def as_array(cells: object, dimensions: tuple[int, ...] = (2,)) -> NDArray[Any]:
    """An array of numbers that has one of these numbers of dimensions, with no copy if it is one already."""
    if type(cells) is not np.ndarray and np.ma.is_masked(cells):
        raise ValueError("some cells are masked; say what they are with .filled()")
    array = np.asarray(cells)
    if array.dtype.kind not in "biuf":
        found = f"an array of {array.dtype}" if array.ndim > 0 else type(cells).__name__
        raise TypeError(f"cells must be an array of booleans, integers or floats, not {found}")
    if array.ndim not in dimensions:
        allowed = " or ".join(map(str, dimensions))
        raise ValueError(f"cells must have {allowed} dimensions, but their shape is {array.shape}")
    return array


def pack(array: NDArray[Any]) -> _native.PackedCells:
    """The cells of an array of 0 and 1. The boards of a stack lie one above another."""
    if array.itemsize == 1 and (packed := _pack_bytes(array)) is not None:
        return packed
    # Booleans get here too if they store True as 255, as Pillow's do.
    alive = array == 1
    is_cell = alive | (array == 0)
    if not is_cell.all():
        place = np.unravel_index(np.argmin(is_cell), array.shape)
        raise ValueError(f"cells must be 0 or 1, but cells[{', '.join(map(str, place))}] is {array[place]}")
    packed = _pack_bytes(alive)
    assert packed is not None
    return packed


def _pack_bytes(array: NDArray[Any]) -> _native.PackedCells | None:
    rows = np.ascontiguousarray(array).reshape(math.prod(array.shape[:-1]), array.shape[-1])
    return _native.pack(rows.view(np.uint8))


def unpack(cells: _native.PackedCells) -> NDArray[np.uint8]:
    """A new array of 0 and 1."""
    array = np.empty(cells.shape, np.uint8)
    _native.unpack(cells, array)
    return array
