"""Stacks and ensembles."""

import re

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import model
import rowlife


def random_stack(count, height, width):
    return np.stack([model.random_cells(height, width, seed) for seed in range(count)])


@pytest.mark.parametrize("edges", model.BOUNDED)
@pytest.mark.parametrize("shape", [(1, 5, 7), (65, 9, 33), (9, 4, 64), (3, 6, 130), (2, 400, 300)])
def test_each_board_of_a_stack_matches_the_model(shape, edges):
    stack = random_stack(*shape)
    expected = [model.after(cells, 3, "B36/S23", edges) for cells in stack]
    assert_array_equal(rowlife.advance(stack, 3, rule="HighLife", edges=edges), expected)


@pytest.mark.parametrize("dtype", ["?", "u1", "i8", "f4"])
def test_a_stack_keeps_its_type_in_any_layout(dtype):
    stack = random_stack(6, 5, 4).astype(dtype).transpose(2, 0, 1)[::-1]
    expected = np.array([model.after(cells, 2) for cells in stack], dtype)
    assert_array_equal(rowlife.advance(stack, 2), expected, strict=True)


def test_the_boards_of_a_stack_can_be_placed_and_pasted_on():
    stack = random_stack(3, 4, 4)
    options = {"size": (12, 9), "paste": [("xs4_33", 0, 0)]}
    expected = [rowlife.advance(cells, 2, **options) for cells in stack]
    assert_array_equal(rowlife.advance(stack, 2, **options), expected)


def test_soups_and_their_stack_give_what_runs_do():
    keywords = {"edges": "wrap", "until_stable": True, "cells": True}
    soups = [rowlife.Soup(16, density=0.3, seed=seed) for seed in range(5, 45)]
    runs = [rowlife.run(soup, 200, k=64, **keywords) for soup in soups]
    of_soups = rowlife.ensemble(soups[0], 200, count=40, **keywords)
    of_stack = rowlife.ensemble([rowlife.load(soup) for soup in soups], 200, **keywords)
    assert (of_soups.seed.tolist(), of_stack.seed, len(of_stack)) == (list(range(5, 45)), None, 40)
    assert 0 < np.isnan(of_soups.stable_at).sum() < 40
    for name in ["generation", "population", "stable_at", "period", "cells"]:
        expected = np.array([getattr(run, name) for run in runs], float)
        assert_array_equal(getattr(of_soups, name), expected)
        assert_array_equal(getattr(of_stack, name), expected)


def test_the_mean_density_is_that_of_boards_that_were_never_stopped():
    stack = random_stack(30, 10, 10)
    boards = rowlife.ensemble(stack, 1e5, edges="wrap", until_stable=True, stats=True)
    last = boards.generation.max()
    densities = np.array([rowlife.history(cells, last, edges="wrap").mean(axis=(1, 2)) for cells in stack])
    assert_allclose(boards.density, densities.mean(axis=0))
    assert_allclose(boards.standard_error, densities.std(axis=0, ddof=1) / np.sqrt(30))


STACK = np.zeros((2, 3, 3))


@pytest.mark.parametrize(
    ("source", "keywords", "exception", "words"),
    [
        (rowlife.Soup(8), {}, TypeError, "count="),
        (rowlife.Soup(8), {"count": 0}, ValueError, "at least one"),
        (rowlife.Soup(8), {"count": 2.5}, TypeError, "whole number"),
        (rowlife.Soup(8), {"count": 2, "max_period": 4}, ValueError, "until_stable=True"),
        (rowlife.Soup(256), {"count": 1e13, "cells": True}, MemoryError, "allocate"),
        (STACK, {"count": 3}, ValueError, "2 boards"),
        (STACK[0], {}, ValueError, "3 dimensions"),
        (STACK[:0], {}, ValueError, "at least one"),
        (np.add(STACK, [0, 0, 2]), {}, ValueError, "cells[0, 0, 2] is 2"),
        (STACK, {"region": (0, 0, 2, 2)}, ValueError, "region="),
        (STACK, {"edges": "grow", "cells": True}, ValueError, "infinite plane"),
    ],
)
def test_what_cannot_work_is_refused_with_its_cause(source, keywords, exception, words):
    with pytest.raises(exception, match=re.escape(words)):
        rowlife.ensemble(source, 5, **keywords)
