"""Conway's Game of Life, and any two-state 3×3 rule, on arrays and on boards far larger than memory.

>>> import rowlife
>>> rowlife.advance([[0, 0, 0], [1, 1, 1], [0, 0, 0]], 1).tolist()
[[0, 1, 0], [0, 1, 0], [0, 1, 0]]

An array is indexed `[y, x]`. Sizes and places are given as x, then y. `Options` has the keywords that
the functions share.
"""

from ._ensembles import ensemble
from ._functions import advance, census, diff, load, run, save
from ._native import VERSION
from ._results import Boards, Census, Cycle, Difference, ObjectCount, Report
from ._stepper import Stepper, history
from ._types import Options, Soup

__version__ = VERSION

__all__ = [
    "Boards",
    "Census",
    "Cycle",
    "Difference",
    "ObjectCount",
    "Options",
    "Report",
    "Soup",
    "Stepper",
    "advance",
    "census",
    "diff",
    "ensemble",
    "history",
    "load",
    "run",
    "save",
]
