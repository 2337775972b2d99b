import os
import re
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import model
import rowlife


@pytest.mark.parametrize(
    "name", ["a.board", "a.rle", "a.mc", "a.npy", "a.pbm", "a.csv", "a.rle.gz", "ü ü.board"]
)
def test_what_is_saved_is_loaded(name):
    cells = np.pad(model.random_cells(20, 70), 3)
    rowlife.save(Path(name), cells)
    assert_array_equal(rowlife.load(name), cells)
    assert os.listdir() == [name]


def test_a_file_keeps_its_rule_and_edges_or_a_warning_says_that_it_cannot():
    cells = model.random_cells(30, 30)
    rowlife.save("a.board", cells, rule="HighLife", edges="wrap", codec="zstd")
    assert_array_equal(rowlife.load("a.board", 9), model.after(cells, 9, "B36/S23", "wrap"))
    with pytest.warns(UserWarning, match="cannot hold the board's rule"):
        rowlife.save("a.npy", "a.board")
    assert_array_equal(np.load("a.npy"), cells)


def test_nothing_is_replaced_without_force():
    rowlife.save("a.rle", [[1]])
    with pytest.raises(FileExistsError, match="force=True"):
        rowlife.save("a.rle", [[0]])
    assert rowlife.load("a.rle").tolist() == [[1]]
    rowlife.save("a.rle", [[0]], force=True)
    assert rowlife.load("a.rle").tolist() == [[0]]


def test_faults_in_files_are_fitting_exceptions():
    with pytest.raises(FileNotFoundError, match=re.escape("missing.board")):
        rowlife.load("missing.board")
    with pytest.raises(FileNotFoundError):
        rowlife.save("missing/a.board", [[1]])
    with pytest.raises(ValueError, match="to="):
        rowlife.save("a.what", [[1]])
    rowlife.save("a.board", [[1]])
    Path("a.board").write_bytes(Path("a.board").read_bytes()[:-1] + b"\0")
    with pytest.raises(ValueError, match="checksum"):
        rowlife.load("a.board")


@pytest.mark.parametrize(
    ("keywords", "files"),
    [
        ({"stats": True}, []),
        ({"stats": Path("pop.csv")}, ["pop.csv"]),
        ({"stats": True, "output": "out.board", "k": 4}, ["out.board", "out.board.csv"]),
        ({"stats": True, "in_place": True}, ["in.board.csv"]),
    ],
)
def test_a_report_has_the_populations_of_the_model(keywords, files):
    cells = model.random_cells(50, 80)
    rowlife.save("in.board", cells)
    report = rowlife.run("in.board", 10, stats_every=3, **keywords)
    assert report.generations.tolist() == [0, 3, 6, 9, 10]
    assert report.populations.tolist() == [model.after(cells, n).sum() for n in report.generations]
    assert (report.width, report.height, report.population) == (80, 50, report.populations[-1])
    assert report.digest == rowlife.run(model.after(cells, 10), 0).digest
    assert sorted(os.listdir()) == sorted(["in.board", *files])


def test_a_run_stops_when_the_board_repeats():
    glider = [[0, 1, 0], [0, 0, 1], [1, 1, 1]]
    report = rowlife.run(glider, 1e6, size=(10, 10), edges="wrap", until_stable=True)
    assert (report.stable_at, report.period, report.populations) == (0, 40, None)
    with pytest.raises(ValueError, match="until_stable"):
        rowlife.run(glider, 9, max_period=4)


def test_a_note_on_a_file_is_a_warning_in_pythons_words(folder):
    (folder / "glider.txt").write_text(".*.\n..*\n***\n")
    with pytest.warns(UserWarning, match="touch every side.*edges='grow'"):
        assert rowlife.load("glider.txt").sum() == 5


def test_a_file_that_is_cut_short_is_taken_only_if_that_is_allowed():
    with open("cut.rle", "w") as file:
        file.write("x = 3, y = 3\nbo$2bo")
    with pytest.raises(ValueError, match="allow_truncated=True"):
        rowlife.load("cut.rle")
    assert rowlife.run("cut.rle", 0, allow_truncated=True).population == 2


def test_only_restart_discards_a_checkpoint_and_resume_needs_a_file():
    def stop(fraction):
        if fraction > 0:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        rowlife.run(rowlife.Soup(2048, 2048), 1e8, rule="B2/S", output="out.board", progress=stop)
    with pytest.raises(FileExistsError, match="restart=True"):
        rowlife.save("out.board", [[1]], force=True)
    rowlife.save("out.board", [[1]], restart=True)
    for keywords in [{"resume": True}, {"checkpoint_every": 5}]:
        with pytest.raises(ValueError, match="writes no file"):
            rowlife.run("out.board", 1, **keywords)


def test_a_region_of_the_plane_stays_on_it_unless_that_is_turned_off():
    keywords = {"edges": "grow", "region": (-5, -5, 20, 20), "output": "a.rle", "force": True}
    assert rowlife.run([[1, 1, 1]], 0, **keywords).edges == "grow"
    assert rowlife.run([[1, 1, 1]], 0, on_plane=False, **keywords).edges == "dead"


def test_a_run_hands_back_its_cells_and_its_activity_with_or_without_a_file():
    cells = model.random_cells(20, 30)
    changed = [np.nan] + [(model.after(cells, n) != model.after(cells, n + 1)).sum() for n in range(4)]
    report = rowlife.run(cells, 4, stats=True, activity=True, cells=True)
    assert_array_equal(report.cells, model.after(cells, 4))
    assert_array_equal(report.changed, changed)
    assert_array_equal(rowlife.run(cells, 4, stats=True, activity=True, output="a.board").changed, changed)
    with pytest.raises(ValueError, match="not both"):
        rowlife.run(cells, 4, cells=True, output="b.board")
    with pytest.raises(ValueError, match=r"activity=True.*stats="):
        rowlife.run(cells, 4, activity=True)


def test_a_string_is_a_patterns_text_or_an_apgcode_unless_it_names_a_file():
    for text in [
        "3o!",
        "#N blinker\nx = 3, y = 1\n3o!\n",
        "\ufeffx = 3, y = 1\r\n3o!",
        "!Name: blinker\nOOO\n",
    ]:
        assert rowlife.load(text).tolist() == [[1, 1, 1]]
    assert rowlife.load("xp2_7", 1).tolist() == [[1, 1, 1]]
    with pytest.raises(FileNotFoundError):
        rowlife.load(Path("xp2_7"))
    with pytest.raises(ValueError, match="the text"):
        rowlife.load("x = 3, y = 1\n3o$?!")
    for name in ["xp2_7", "3o!"]:
        Path(name).write_text("2o$2o!")
        assert rowlife.load(name).sum() == 4


def test_any_source_can_be_pasted_and_diff_finds_what_that_changed():
    soup = rowlife.Soup(40, 30)
    pastes = [("xs4_33", 3, 4, "xor"), ([[0, 0]], 20, 9, "copy"), ("o!", 39, 29)]
    expected = rowlife.load(soup)
    expected[4:6, 3:5] ^= 1
    expected[9, 20:22], expected[29, 39] = 0, 1
    assert_array_equal(rowlife.load(soup, paste=pastes), expected)
    with pytest.raises(TypeError, match="list of"):
        rowlife.load(soup, paste=pastes[0])

    difference = rowlife.diff(soup, rowlife.load(soup, paste=pastes[:1]), output="a.board")
    assert (difference.differing, difference.bounds) == (4, (3, 4, 2, 2))
    assert rowlife.load("a.board").sum() == 4
    assert rowlife.diff(soup, soup) == rowlife.Difference(0, None, [])


def test_sizes_and_memory_take_the_commands_spellings():
    assert rowlife.Soup("1Mx64Ki") == rowlife.Soup("1M", "64Ki") == rowlife.Soup(1e6, 65536)
    assert rowlife.Soup(64, density=0.3) == rowlife.Soup((64, 64), None, 0.3)
    for size, shape in [(5, (5, 5)), ("1kx4", (4, 1000)), (("1Ki", 3), (3, 1024))]:
        assert rowlife.load("3o!", size=size, memory="8MiB").shape == shape
    with pytest.raises(MemoryError, match=re.escape("1.0 MiB allowed")):
        rowlife.load(rowlife.Soup("8Ki"), memory="1MiB")
    with pytest.raises(ValueError, match="amount of bytes"):
        rowlife.load("3o!", memory="plenty")


def test_an_image_needs_to_be_told_which_colour_is_alive(tmp_path):
    path = tmp_path / "a.pgm"
    path.write_bytes(b"P5 3 1 255 \x00\xff\xff")
    assert rowlife.load(path, alive="white").tolist() == [[0, 1, 1]]
    with pytest.raises(ValueError, match="alive="):
        rowlife.load(path)


def test_a_run_writes_the_census_of_its_last_board(tmp_path):
    report = rowlife.run("xq4_153", 8, census=tmp_path / "objects.csv")
    assert report.census == rowlife.census("xq4_153", 8)
    assert report.census.generation == 8
    assert "xq4_153,glider" in (tmp_path / "objects.csv").read_text()
    assert rowlife.run("xq4_153", 8).census is None
