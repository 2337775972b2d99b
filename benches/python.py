"""The figures in `notes/performance.md`, for the package that is installed.

python benches/python.py target/release/rowlife
"""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import rowlife


def race(rounds: int, *calls: Callable[[], object]) -> list[float]:
    """The median seconds of each call. They take turns, so that a slow spell falls on all alike."""
    seconds: list[list[float]] = [[] for _ in calls]
    for _ in range(rounds):
        for call, own in zip(calls, seconds, strict=True):
            start = time.perf_counter()
            call()
            own.append(time.perf_counter() - start)
    return [statistics.median(own) for own in seconds]


def one_generation() -> None:
    cells = rowlife.load(rowlife.Soup(256, 256))
    for dtype, rule in [
        ("uint8", "Life"),
        ("bool", "Life"),
        ("int64", "Life"),
        ("float64", "Life"),
        ("uint8", "B2-a/S12"),
    ]:
        (seconds,) = race(5000, partial(rowlife.advance, cells.astype(dtype), 1, rule=rule, edges="wrap"))
        print(f"one generation of 256x256, {dtype}, {rule}: {seconds * 1e6:.0f} microseconds")


def against_the_command(program: str) -> None:
    cells = rowlife.load(rowlife.Soup(4096, 4096))
    for threads in [1, 2]:
        line = f"run --soup 0.5 --size 4096 --edges wrap -n 1000 --threads {threads}"
        package, command = race(
            31,
            partial(rowlife.advance, cells, 1000, edges="wrap", threads=threads),
            partial(subprocess.run, [program, *line.split()], check=True, capture_output=True),
        )
        print(f"4096x4096, {threads} threads: {package * 1e3:.0f} ms, {package / command:.2f} of the command")


def python_threads() -> None:
    boards = [rowlife.load(rowlife.Soup(4096, 4096, seed=seed)) for seed in range(2)]
    advance = partial(rowlife.advance, n=1000, edges="wrap", threads=1)
    with ThreadPoolExecutor(2) as pool:
        one, two = race(31, lambda: list(map(advance, boards)), lambda: list(pool.map(advance, boards)))
    print(f"two Python threads on two boards: {one / two:.2f} times one")


if __name__ == "__main__":
    one_generation()
    against_the_command(sys.argv[1])
    python_threads()
