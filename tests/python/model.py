"""The rules in plain NumPy, which shares nothing with the package."""

import numpy as np

BOUNDED = ["dead", "alive", "wrap", "wrap-x", "wrap-y"]


def padded(cells, edges):
    outside = {"mode": "constant", "constant_values": int(edges == "alive")}
    for axis, wrapping in enumerate(["wrap-y", "wrap-x"]):
        margins = [(1, 1) if axis == 0 else (0, 0), (1, 1) if axis == 1 else (0, 0)]
        cells = np.pad(cells, margins, **({"mode": "wrap"} if edges in ("wrap", wrapping) else outside))
    return cells


def after(cells, generations, rule="B3/S23", edges="dead"):
    birth, survival = ([int(digit) for digit in half[1:]] for half in rule.split("/"))
    cells = np.asarray(cells).astype(int)
    height, width = cells.shape
    for _ in range(generations):
        around = padded(cells, edges)
        neighbours = sum(around[y : y + height, x : x + width] for y in range(3) for x in range(3)) - cells
        cells = np.where(cells, np.isin(neighbours, survival), np.isin(neighbours, birth)).astype(int)
    return cells


def random_cells(height, width, seed=0):
    return (np.random.default_rng(seed).random((height, width)) < 0.4).astype(np.uint8)
