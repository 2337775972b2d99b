"""What the functions give back, apart from arrays."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypedDict

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Report:
    """The board that a run ended with, and what the run took.

    It has the fields of the command's `--json`. If statistics were asked for, `populations[i]` is the
    population at `generations[i]`. With `activity=True`, `changed[i]` is the number of cells that differ from
    the generation before, which is NaN for the first. With `cells=True`, `cells` is the last board. With
    `census=`, `census` has its objects, unless the run was resumed after it had written them.
    """

    width: int
    height: int
    generation: int
    rule: str
    edges: str
    origin: list[int]
    background: int
    population: int
    digest: str
    engine: str
    k: int
    passes: int
    threads: int
    kernel: str
    bytes_read: int
    bytes_written: int
    seconds: float
    cell_updates_per_second: float
    read_wait_seconds: float
    decode_seconds: float
    compute_seconds: float
    encode_seconds: float
    write_wait_seconds: float
    halo_fraction: float
    stepped_fraction: float
    peak_memory_bytes: int
    resumed_from: dict[str, int] | None
    stable_at: int | None
    period: int | None
    max_period: int | None
    why_unstable: str | None
    ranks: int
    halo_wait_seconds: float
    halo_messages: int
    notes: list[str]
    generations: NDArray[np.int64] | None = field(repr=False)
    populations: NDArray[np.int64] | None = field(repr=False)
    changed: NDArray[np.float64] | None = field(repr=False)
    cells: NDArray[np.uint8] | None = field(repr=False)
    census: "Census | None" = field(repr=False)


@dataclass(frozen=True, eq=False)
class Boards:
    """The results of an ensemble. The first five have an entry for each board.

    Attributes:
        seed: The seeds, if the boards are soups.
        generation: The generation that each board reached.
        population: The population of each board then.
        stable_at: The first generation of each board's cycle, or NaN if it was not seen to repeat.
        period: The period of each board's cycle, or NaN.
        density: With `stats=True`, the mean density at each generation, from 0 to the last that any board
            reached. A board that has settled goes on by its period.
        standard_error: The standard error of each of those means.
        cells: With `cells=True`, the last boards, as an N×H×W array.
    """

    seed: NDArray[np.uint64] | None
    generation: NDArray[np.int64]
    population: NDArray[np.int64]
    stable_at: NDArray[np.float64]
    period: NDArray[np.float64]
    density: NDArray[np.float64] | None = field(repr=False)
    standard_error: NDArray[np.float64] | None = field(repr=False)
    cells: NDArray[np.uint8] | None = field(repr=False)

    def __len__(self) -> int:
        return len(self.generation)


class Cycle(NamedTuple):
    """The cycle into which a board has settled: its first generation, and its period."""

    stable_at: int
    period: int


@dataclass(frozen=True)
class Difference:
    """The number of cells in which two boards differ, and their bounding box as (x, y, width, height)."""

    differing: int
    bounds: tuple[int, int, int, int] | None
    notes: list[str]


class ObjectCount(TypedDict):
    """One kind of object. `cells` is the live cells in all of them, and `example` the region of one."""

    apgcode: str
    name: str | None
    kind: Literal["still life", "oscillator", "spaceship"]
    period: int
    displacement: tuple[int, int]
    count: int
    cells: int
    example: tuple[int, int, int, int]


class Census(list[ObjectCount]):
    """The kinds of object on a board, commonest first. `pandas.DataFrame` takes it as it is.

    Attributes:
        generation: The generation that was counted.
        rule: The rule under which the objects repeat.
        population: The number of live cells.
        unsettled_cells: The number of live cells that are in no object.
        notes: The limits that were met.
    """

    def __init__(
        self,
        objects: Iterable[ObjectCount],
        generation: int,
        rule: str,
        population: int,
        unsettled_cells: int,
        notes: list[str],
    ) -> None:
        super().__init__(objects)
        self.generation = generation
        self.rule = rule
        self.population = population
        self.unsettled_cells = unsettled_cells
        self.notes = notes
