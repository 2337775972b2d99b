import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import model
import rowlife

GLIDER = np.array([[0, 1, 0], [0, 0, 1], [1, 1, 1]])


@pytest.mark.parametrize("edges", model.BOUNDED)
@pytest.mark.parametrize("rule", ["B3/S23", "B36/S23", "B0123/S4"])
def test_every_cell_matches_the_model(rule, edges):
    for seed, (height, width, n) in enumerate([(1, 1, 1), (3, 65, 0), (64, 63, 7), (300, 130, 20)]):
        cells = model.random_cells(height, width, seed)
        assert_array_equal(
            rowlife.advance(cells, n, rule=rule, edges=edges), model.after(cells, n, rule, edges)
        )


LAYOUTS = {
    "C": lambda array: array,
    "Fortran": np.asfortranarray,
    "transposed": np.transpose,
    "reversed": lambda array: array[::-1, ::-1],
    "strided": lambda array: array[1::2, ::3],
    "broadcast": lambda array: np.broadcast_to(array[0], (9, array.shape[1])),
}


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS.keys())
@pytest.mark.parametrize("dtype", ["?", "u1", "i1", "i2", ">u4", "i8", "f2", "f4", ">f8", "g"])
def test_any_type_and_layout_is_taken_kept_and_left_unchanged(dtype, layout):
    cells = layout(model.random_cells(40, 70).astype(dtype))
    before = cells.copy()
    cells.flags.writeable = False
    later = rowlife.advance(cells, 3)
    assert_array_equal(later, model.after(before, 3).astype(dtype), strict=True)
    assert_array_equal(cells, before)
    assert later.flags.writeable
    assert not np.shares_memory(rowlife.advance(cells, 0), cells)


def test_lists_frames_and_booleans_stored_as_255_are_cells_too():
    cells = model.random_cells(9, 9)
    for form in [
        cells.tolist(),
        pd.DataFrame(cells),
        (cells * 255).view(bool),
        np.ma.array(cells),
        -(cells * 0.0) + cells,
    ]:
        assert_array_equal(rowlife.advance(form), model.after(cells, 1))


def test_the_infinite_plane_gives_its_bounding_box_or_a_region():
    assert_array_equal(rowlife.advance(np.pad(GLIDER, 5), 4e9, edges="grow"), GLIDER)
    assert_array_equal(rowlife.advance(GLIDER, 8, edges="grow", region=(1, 1, 5, 5)), np.pad(GLIDER, 1))
    assert rowlife.advance([[1]], 1, edges="grow").shape == (0, 0)
    with pytest.warns(UserWarning, match="alive outside"):
        rowlife.advance(GLIDER, 1, edges="grow", rule="B0/S8")


def test_an_array_can_be_placed_and_tiled():
    assert_array_equal(rowlife.load(GLIDER, size=(6, 4), at=(3, 0)), np.pad(GLIDER, [(0, 1), (3, 0)]))
    assert_array_equal(rowlife.load(GLIDER, size=(6, 9), tile=True), np.tile(GLIDER, (3, 2)))


def test_a_region_of_a_trillion_cells_is_right():
    soup = rowlife.Soup(1_000_000, 1_000_000, density=0.5, seed=1)
    cone = rowlife.load(soup, region=(499_970, 599_970, 140, 100))
    part = rowlife.load(soup, n=30, region=np.array([500_000, 600_000, 80, 40]))
    assert_array_equal(part, model.after(cone, 30)[30:-30, 30:-30].astype(np.uint8), strict=True)


def test_soups_of_one_seed_are_nested():
    large = rowlife.load(rowlife.Soup(200, 100, seed=3))
    assert_array_equal(rowlife.load(rowlife.Soup(70, 50, seed=3)), large[:50, :70])
    assert (rowlife.load(rowlife.Soup(200, 100, 0.3, seed=3)) <= large).all()


@pytest.mark.parametrize(
    ("cells", "exception", "words"),
    [
        ([[0, 2]], ValueError, "cells[0, 1] is 2"),
        (np.array([[0], [255]], np.uint8), ValueError, "cells[1, 0] is 255"),
        (np.array([[-1]], np.int8), ValueError, "is -1"),
        ([[256, 1]], ValueError, "is 256"),
        ([[0.5]], ValueError, "is 0.5"),
        ([[1, np.nan]], ValueError, "is nan"),
        ([0, 1], ValueError, "(2,)"),
        (np.zeros((2, 4, 4, 3)), ValueError, "(2, 4, 4, 3)"),
        (np.zeros((0, 4)), ValueError, "empty"),
        (np.ma.array([[0, 1]], mask=[[0, 1]]), ValueError, "masked"),
        ([["0", "1"]], TypeError, "<U1"),
        ([[1j]], TypeError, "complex"),
        (None, TypeError, "NoneType"),
        ("glider.rle", TypeError, "not str"),
    ],
)
def test_anything_else_is_refused_with_its_cause(cells, exception, words):
    with pytest.raises(exception, match=re.escape(words)):
        rowlife.advance(cells)


@pytest.mark.parametrize(
    ("keywords", "exception", "words"),
    [
        ({"n": -1}, ValueError, "n is negative"),
        ({"n": 2**64}, ValueError, "n is too large"),
        ({"n": 10**50}, ValueError, "n is too large"),
        ({"n": 1.5}, TypeError, "whole number"),
        ({"n": None}, TypeError, "whole number"),
        ({"rule": "B9"}, ValueError, "B9"),
        ({"rule": 3}, TypeError, "rule must be a string"),
        ({"edges": "round"}, ValueError, "round"),
        ({"region": (0, 0, 5)}, TypeError, "(x, y, width, height)"),
        ({"region": (0, 0, 0, 5)}, ValueError, "region="),
        ({"threads": 0}, ValueError, "threads="),
        ({"progress": True}, TypeError, "a function"),
        ({"size": (10**6, 10**6)}, MemoryError, "raise memory=, or give region="),
        ({"output": "a.rle"}, TypeError, "'output'"),
    ],
)
def test_a_bad_keyword_is_named_as_python_spells_it(keywords, exception, words):
    with pytest.raises(exception, match=re.escape(words)):
        rowlife.advance(GLIDER, **keywords)


def test_a_bad_soup_is_refused_when_it_is_made():
    for arguments, words in [((0, 5), "no cells"), ((5, 5, 1.5), "density"), ((5, 5, 0.5, -1), "seed")]:
        with pytest.raises(ValueError, match=words):
            rowlife.Soup(*arguments)


def test_a_census_is_a_table_whose_examples_are_regions():
    cells = np.zeros((40, 40), bool)
    cells[2:4, 2:4] = cells[20:22, 30:32] = cells[30, 5:8] = cells[12, 20] = True
    cells[10:13, 10:13] = GLIDER
    census = rowlife.census(cells, edges="wrap")
    frame = pd.DataFrame(census)
    assert dict(zip(frame["name"], frame["count"], strict=True)) == {"block": 2, "blinker": 1, "glider": 1}
    assert (census.population, census.unsettled_cells, frame["cells"].sum()) == (17, 1, 16)
    (glider,) = frame[frame["kind"] == "spaceship"]["example"]
    assert_array_equal(rowlife.load(cells, region=glider), GLIDER)
    assert rowlife.census(cells, 1).unsettled_cells == 0
