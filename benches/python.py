"""The figures in `notes/performance.md`, for the package that is installed.

python benches/python.py target/release/rowlife [PYTHON]

PYTHON is an interpreter that has another version of the package, whose `run` is then timed in a loop too.
"""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from numpy.typing import NDArray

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


def numpy_step(stack: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """One generation of a stack of tori, by the quickest way in NumPy that was found."""
    around = np.pad(stack, [(0, 0), (1, 1), (1, 1)], mode="wrap")
    rows = around[:, :-2] + around[:, 1:-1] + around[:, 2:]
    neighbours = rows[:, :, :-2] + rows[:, :, 1:-1] + rows[:, :, 2:] - stack
    return ((neighbours | stack) == 3).view(np.uint8)


def a_stack() -> None:
    stack = np.random.default_rng(0).integers(0, 2, (20_000, 32, 32), np.uint8)
    advance = partial(rowlife.advance, stack, 1, edges="wrap", threads=1)
    assert np.array_equal(advance(), numpy_step(stack))
    ours, numpy = race(31, advance, partial(numpy_step, stack))
    print(f"one generation of 20,000x32x32: {ours * 1e3:.1f} ms, {numpy / ours:.1f} times as fast as NumPy")


def one_torus() -> None:
    for side in [16, 32, 64, 128, 256]:
        advance = partial(rowlife.advance, rowlife.load(rowlife.Soup(side)), 500, threads=1)
        torus, dead = race(501, partial(advance, edges="wrap"), partial(advance, edges="dead"))
        print(f"{side}x{side}, n = 500: {torus * 1e6:.0f} microseconds, {torus / dead:.2f} of dead edges")


LOOP = """
import rowlife, time
start = time.perf_counter()
for seed in range({count}):
    rowlife.run(rowlife.Soup({side}, {side}, 0.3, seed), 1e5, edges="wrap", until_stable=True, threads=1)
print(time.perf_counter() - start)
"""


def until_stable(pythons: list[str]) -> None:
    count = 10_000
    for side in [16, 64]:
        soup = rowlife.Soup(side, density=0.3)
        settle = partial(rowlife.ensemble, soup, 1e5, count=count, edges="wrap", until_stable=True, threads=1)
        (seconds,) = race(5, settle)
        print(f"10,000 tori of {side}x{side} until stable: {seconds * 1e3:.0f} ms")
        for python in pythons:
            loop = float(subprocess.check_output([python, "-c", LOOP.format(side=side, count=count)]))
            print(f"  {loop / seconds:.1f} times as fast as a loop in {python}")


if __name__ == "__main__":
    one_generation()
    against_the_command(sys.argv[1])
    python_threads()
    a_stack()
    one_torus()
    until_stable([sys.executable, *sys.argv[2:]])
