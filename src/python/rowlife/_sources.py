"""Sources and keywords, as the native part takes them."""

import os
import pathlib
from collections.abc import Mapping
from typing import Any, TypeAlias

from . import _arrays, _native
from ._types import Options, Paste, Soup, Source

NativeSource: TypeAlias = _native.PackedCells | Soup | str | pathlib.Path


def native_source(source: Source) -> NativeSource:
    """Return a source with any array packed. Only a string can be a pattern's text or an apgcode."""
    if isinstance(source, Soup | str):
        return source
    if isinstance(source, bytes | os.PathLike):
        return pathlib.Path(os.fsdecode(source))
    return _arrays.pack(_arrays.as_array(source))


def native_keywords(options: Options, **own: object) -> Mapping[str, object]:
    """Return a function's `own` keywords and its `options`, which are checked."""
    check_names(options)
    if "n" in own and own["n"] is None:
        raise TypeError("n must be a whole number, not None")
    pastes = options.get("paste")
    return {**own, **options, "paste": None if pastes is None else [_native_paste(each) for each in pastes]}


def check_names(options: Mapping[str, object]) -> None:
    for name in options:
        if name not in Options.__optional_keys__:
            raise TypeError(f"unexpected keyword argument {name!r}")


def check_watch(until_stable: bool, max_period: int | None) -> None:
    if max_period is not None and not until_stable:
        raise ValueError("max_period= needs until_stable=True")


def _native_paste(paste: Paste) -> tuple[Any, ...]:
    if not isinstance(paste, tuple | list) or len(paste) not in (3, 4):
        raise TypeError("paste must be a list of (pattern, x, y) or (pattern, x, y, mode)")
    return (native_source(paste[0]), *paste[1:], "or")[:4]
