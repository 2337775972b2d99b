"""The functions."""

import csv
import os
import warnings
from collections.abc import Mapping
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays, _native
from ._results import Census, Report
from ._types import Options, Path, Soup, Source


def advance(cells: ArrayLike, n: int = 1, **options: Unpack[Options]) -> NDArray[Any]:
    """Return a new array of the same type, with the cells `n` generations on.

    `cells` is any 2-D array of 0 and 1, and is left unchanged. With `edges="grow"` the result is the
    bounding box of the live cells, unless a `region` is given.
    """
    array = _arrays.as_array(cells)
    later = _load(_arrays.pack(array), n, options)
    is_byte = array.itemsize == 1
    return later.view(array.dtype) if is_byte else later.astype(array.dtype)


def load(source: Source, n: int = 0, **options: Unpack[Options]) -> NDArray[np.uint8]:
    """Return the cells of a file, a `Soup` or an array, `n` generations on.

    Give a `region` to see part of a board that is too large for an array. On the infinite plane the result
    is otherwise the bounding box.
    """
    return _load(_native_source(source), n, options)


def save(
    path: Path,
    source: Source,
    *,
    to: str | None = None,
    codec: str | None = None,
    force: bool = False,
    restart: bool = False,
    **options: Unpack[Options],
) -> None:
    """Write an array, a `Soup` or another file, in the format that the extension or `to` names.

    The file appears whole or not at all, and replaces another only with `force`. A warning says what the
    format cannot hold. `codec` is that of a `.board`: "bits", "bytes" or "zstd". `restart` discards the
    checkpoint that an unfinished run has left beside the file.
    """
    _check_keywords(options)
    report = run(
        source,
        0,
        output=path,
        to=to,
        codec=codec,
        force=force,
        restart=restart,
        checkpoint_every=np.inf,
        **options,
    )
    for note in report.notes:
        warnings.warn(note, stacklevel=2)


def run(
    source: Source,
    n: int,
    *,
    output: Path | None = None,
    to: str | None = None,
    codec: str | None = None,
    stats: bool | Path = False,
    stats_every: int | None = None,
    until_stable: bool = False,
    max_period: int | None = None,
    keep_every: int | None = None,
    checkpoint_every: float | None = None,
    in_place: bool = False,
    resume: bool = False,
    force: bool = False,
    restart: bool = False,
    **options: Unpack[Options],
) -> Report:
    """Advance a file, a `Soup` or an array by `n` generations, as `rowlife run` does, and report.

    Args:
        output: The file to write. Without one the run only reports.
        to: Its format, if the extension does not say.
        codec: That of a `.board`: "bits", "bytes" or "zstd".
        stats: `True`, or a CSV file to write, to get `Report.populations`. With `True`, a run that writes a
            board keeps them beside it, as `out.board.csv`, so that they are whole after resuming.
        stats_every: Count only the first generation, the last, and the multiples of this.
        until_stable: Stop when the whole board first repeats.
        max_period: The longest period that `until_stable` looks for.
        keep_every: Save a snapshot beside the output at each multiple of this many generations.
        checkpoint_every: The seconds between checkpoints, 60 by default. Ctrl-C saves one too, unless this
            is infinite.
        in_place: Write the result over the source.
        resume: Continue from a checkpoint, or start if there is none, or report if the output is complete.
        force: Allow files to be replaced. A checkpoint of the same run is continued.
        restart: Discard the checkpoint that an unfinished run has left beside the output.
    """
    _check_keywords(options)
    if max_period is not None and not until_stable:
        raise ValueError("max_period= needs until_stable=True")
    if stats_every is not None and not stats:
        raise ValueError("stats_every= needs stats=")
    native_source = _native_source(source)
    board_file = native_source if in_place and isinstance(native_source, str) else output
    stats_file = _stats_file(stats, board_file)
    keywords = {
        "n": _required(n),
        "output": output,
        "to": to,
        "codec": codec,
        "stats": stats_file,
        "stats_every": stats_every,
        "until_stable": until_stable,
        "max_period": max_period,
        "keep_every": keep_every,
        "checkpoint_every": checkpoint_every,
        "in_place": in_place,
        "resume": resume,
        "force": force,
        "restart": restart,
        **options,
    }
    fields, counts = _native.execute(native_source, keywords, bool(stats) and stats_file is None)
    if stats_file is not None:
        counts = _read_counts(stats_file)
    generations, populations = _columns(counts) if stats else (None, None)
    fields["origin"] = list(fields["origin"])
    return Report(**fields, generations=generations, populations=populations)


def census(source: Source, n: int = 0, *, max_period: int = 256, **options: Unpack[Options]) -> Census:
    """Count the still lifes, oscillators and spaceships in a file, a `Soup` or an array, `n` generations on.

    An object is what repeats within `max_period` generations when it is run alone.
    """
    _check_keywords(options)
    counted = _native.census(_native_source(source), {"n": _required(n), **options}, max_period)
    for row in counted["objects"]:
        x, y, size = row["example"].split(",")
        row["example"] = (int(x), int(y), *map(int, size.split("x")))
    return Census(**counted)


def _load(source: _native.PackedCells | Soup | str, n: int, options: Options) -> NDArray[np.uint8]:
    _check_keywords(options)
    cells, notes = _native.load(source, {"n": _required(n), **options})
    for note in notes:
        warnings.warn(note, stacklevel=3)
    return _arrays.unpack(cells)


def _native_source(source: Source) -> _native.PackedCells | Soup | str:
    if isinstance(source, Soup):
        return source
    if isinstance(source, str | bytes | os.PathLike):
        return os.fsdecode(source)
    return _arrays.pack(_arrays.as_array(source))


def _check_keywords(options: Mapping[str, object]) -> None:
    for name in options:
        if name not in Options.__optional_keys__:
            raise TypeError(f"unexpected keyword argument {name!r}")


def _required(n: int | None) -> int:
    if n is None:
        raise TypeError("n must be a whole number, not None")
    return n


def _stats_file(stats: bool | Path, board_file: Path | None) -> Path | None:
    if not stats:
        return None
    if not isinstance(stats, bool | np.bool_):
        return stats
    return None if board_file is None else os.fsdecode(board_file) + ".csv"


def _read_counts(path: Path) -> list[tuple[int, int]]:
    with open(path, newline="") as file:
        return [(int(row["generation"]), int(row["population"])) for row in csv.DictReader(file)]


def _columns(counts: list[tuple[int, int]]) -> tuple[NDArray[Any], NDArray[Any]]:
    """HashLife can count past 64 bits, and then the arrays hold Python's own integers."""
    fits = max(map(max, counts)) <= np.iinfo(np.int64).max
    generations, populations = np.array(counts, np.int64 if fits else object).T.copy()
    return generations, populations
