"""What the functions give back, apart from arrays."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, TypedDict

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Report:
    """The board that a run ended with, and what the run took.

    It has the fields of the command's `--json`. If statistics were asked for, `populations[i]` is the
    population at `generations[i]`.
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
    ranks: int
    halo_wait_seconds: float
    halo_messages: int
    notes: list[str]
    generations: NDArray[np.int64] | None = field(repr=False)
    populations: NDArray[np.int64] | None = field(repr=False)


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
