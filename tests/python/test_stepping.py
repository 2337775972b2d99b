"""Histories and steppers."""

import doctest

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import model
import rowlife

GLIDER = np.array([[0, 1, 0], [0, 0, 1], [1, 1, 1]])


def test_a_history_has_generation_0_and_each_multiple_up_to_n_in_the_type_that_was_given():
    cells = model.random_cells(9, 70).astype(bool)
    expected = np.array([model.after(cells, n, edges="wrap") for n in [0, 3, 6, 9]], bool)
    assert_array_equal(rowlife.history(cells, 11, every=3, edges="wrap"), expected, strict=True)
    assert rowlife.history(rowlife.Soup(4, 3), 0).shape == (1, 3, 4)


def test_a_history_on_the_plane_has_one_frame_for_all_generations():
    frames = rowlife.history("bo$2bo$3o!", 8, every=4)
    assert_array_equal(frames, [np.pad(GLIDER, (shift, 2 - shift)) for shift in range(3)])
    assert rowlife.history("2o!", 2).tolist() == [[[1, 1]], [[0, 0]], [[0, 0]]]
    flashing = rowlife.history([[1]], 2, edges="grow", rule="B0/S")
    assert_array_equal(
        flashing, [model.after(np.pad([[1]], 5), n, "B0/S", "wrap")[4:7, 4:7] for n in range(3)]
    )


def test_a_history_that_cannot_be_made_is_refused_at_once():
    with pytest.raises(MemoryError, match="every="):
        rowlife.history(GLIDER, 1e15)
    with pytest.raises(ValueError, match="every must be at least 1"):
        rowlife.history(GLIDER, 5, every=0)
    with pytest.raises(ValueError, match="history has no use for region="):
        rowlife.history(GLIDER, 5, region=(0, 0, 2, 2))


def test_a_stepper_is_stepped_flipped_and_settled():
    cells = model.random_cells(12, 20)
    life = rowlife.Stepper(cells, edges="wrap")
    life.step(5)
    life.flip(19, 2)
    expected = model.after(cells, 5, edges="wrap")
    expected[2, 19] ^= 1
    assert_array_equal(life.cells, expected)
    assert (life.generation, life.population, life.origin) == (5, expected.sum(), (0, 0))
    with pytest.raises(ValueError, match="read-only"):
        life.cells[0, 0] = 1

    report = rowlife.run(expected, 1e6, edges="wrap", until_stable=True, cells=True, k=9)
    assert life.settle(0) is None
    assert life.settle() == (5 + report.stable_at, report.period)
    assert_array_equal(life.cells, report.cells)
    with pytest.raises(ValueError, match="outside the board"):
        rowlife.Stepper(cells).flip(20, 0)


def test_a_stepper_on_the_plane_gives_a_lifespan():
    life = rowlife.Stepper("b2o$2o$bo!")
    assert (life.settle().stable_at, life.population) == (1103, 116)


def test_a_stepper_that_was_interrupted_is_as_it_was_and_goes_on():
    stops = [KeyboardInterrupt]

    def stop_once(fraction):
        if fraction < 1 and stops:
            raise stops.pop()

    life = rowlife.Stepper(rowlife.Soup(64, density=0.2), rule="B2/S", progress=stop_once)
    before = life.cells
    with pytest.raises(KeyboardInterrupt):
        life.step(1e15)
    life.step(2)
    assert_array_equal(life.cells, model.after(before, 2, "B2/S"))


def test_the_examples_in_the_docstrings_hold():
    for module in [rowlife, rowlife._stepper]:
        failed, attempted = doctest.testmod(module)
        assert (failed, attempted > 0) == (0, True)
