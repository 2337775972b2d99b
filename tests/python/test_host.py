"""Living in someone else's process."""

import os
import signal
import subprocess
import sys
import threading
import time

import pytest
from numpy.testing import assert_array_equal

import rowlife

ENDLESS = rowlife.Soup(1_000_000, 1_000_000)


class EnoughError(Exception):
    pass


@pytest.fixture(autouse=True)
def ctrl_c():
    """A shell's background job starts with SIGINT ignored, and Python leaves it so."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def test_ctrl_c_saves_a_checkpoint_and_the_resumed_run_has_every_population():
    soup = rowlife.Soup(8192, 8192)
    keywords = {"rule": "B2/S", "k": 64, "output": "out.board", "stats": True, "resume": True}

    def press_ctrl_c(fraction):
        if fraction > 0.05:
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt) as raised:
        rowlife.run(soup, 2048, progress=press_ctrl_c, threads=1, **keywords)
    assert "a checkpoint is saved" in raised.value.__notes__[0]
    resumed = rowlife.run(soup, 2048, **keywords)
    whole = rowlife.run(soup, 2048, rule="B2/S", stats=True)
    assert resumed.resumed_from["generation"] > 0
    assert resumed.digest == whole.digest
    assert_array_equal(resumed.populations, whole.populations)
    assert_array_equal(rowlife.run(soup, 2048, **keywords).populations, whole.populations)


@pytest.mark.parametrize(
    "call",
    [
        lambda: rowlife.run(ENDLESS, 100),
        lambda: rowlife.census(ENDLESS, 100),
        lambda: rowlife.load(ENDLESS, 50_000, region=(0, 0, 9, 9)),
        lambda: rowlife.advance(rowlife.load(rowlife.Soup(64, density=0.2)), 1e15, rule="B2/S"),
        lambda: rowlife.ensemble(rowlife.Soup(64), 1e4, count=1e12),
        lambda: rowlife.history(rowlife.Soup(64, density=0.2), 1e15, every=1e14, rule="B2/S"),
        lambda: rowlife.Stepper(rowlife.Soup(64, density=0.2), rule="B2/S").settle(1e15),
        lambda: rowlife.diff(ENDLESS, ENDLESS),
    ],
)
def test_other_threads_run_during_a_long_call_and_ctrl_c_ends_it(call):
    def press_ctrl_c():
        time.sleep(0.3)
        os.kill(os.getpid(), signal.SIGINT)

    presser = threading.Thread(target=press_ctrl_c)
    presser.start()
    with pytest.raises(KeyboardInterrupt):
        call()
    presser.join()
    assert os.listdir() == []


def test_progress_rises_on_the_calling_thread_and_its_exception_comes_back():
    seen = []

    def note(fraction):
        seen.append((fraction, threading.get_ident()))
        if len(seen) == 3:
            raise EnoughError

    with pytest.raises(EnoughError):
        rowlife.run(ENDLESS, 10, progress=note)
    rowlife.advance([[1]], progress=note)
    fractions, threads = zip(*seen, strict=True)
    assert list(fractions) == sorted(fractions)
    assert (fractions[-1], set(threads)) == (1, {threading.get_ident()})


def test_no_signal_is_taken_over_even_while_a_file_is_read():
    script = """
import re, numpy
def handled():
    return re.findall(r"Sig(?:Ign|Cgt):.*", open("/proc/self/status").read())
import threading
threading.Thread(target=int).start()  # The C library keeps signals of its own for threads.
before = handled()
import rowlife
rowlife.save("in.board", rowlife.Soup(16384, 16384))
during = []
rowlife.run("in.board", 512, rule="B2/S", threads=1, progress=lambda _: during.append(handled()))
assert all(now == before for now in [*during, handled()]) and during
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_child_that_was_forked_during_a_run_does_not_keep_its_lock():
    script = """
import os, rowlife
def fork_and_die(fraction):
    if fraction > 0:
        if os.fork() == 0:
            os.read(0, 1)
        os._exit(0)
rowlife.run(rowlife.Soup(4096, 4096), 1e9, rule="B2/S", output="out.board", progress=fork_and_die)
"""
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE) as parent:
        assert parent.wait() == 0
        assert os.path.exists("out.board.lock")
        rowlife.save("out.board", [[1]])


def test_memory_that_the_system_refuses_is_a_memory_error():
    with pytest.raises(MemoryError):
        rowlife.load(rowlife.Soup(2**29, 2**29), memory=2**62)
