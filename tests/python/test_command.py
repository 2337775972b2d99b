"""The command that is installed with the package."""

import json
import os
import signal
import subprocess
import sys
import sysconfig
import time
from pathlib import Path

import pytest

import rowlife

PROGRAM = str(Path(sysconfig.get_path("scripts")) / "rowlife")


@pytest.mark.parametrize("program", [[PROGRAM], [sys.executable, "-m", "rowlife"]])
def test_the_command_runs_and_gives_its_own_exit_statuses(program):
    def command(line):
        return subprocess.run([*program, *line.split()], capture_output=True, text=True)

    report = json.loads(command("run --soup 0.5 --size 100 -n 9 --json").stdout)
    assert report["digest"] == rowlife.run(rowlife.Soup(100), 9).digest
    assert command("--version").stdout == f"rowlife {rowlife.__version__}\n"
    assert [command(line).returncode for line in ["info missing.board", "run --what"]] == [1, 2]


def test_ctrl_c_saves_a_checkpoint_and_the_command_that_continues_is_the_one_that_was_typed():
    arguments = "run --soup 0.2 --size 2048 --rule B2/S -n 1e9 -o out.board"
    line = [PROGRAM, *arguments.split()]
    with subprocess.Popen(
        line,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as child:
        while not os.path.exists("out.board.lock") and child.poll() is None:
            time.sleep(0.01)
        time.sleep(0.5)
        child.send_signal(signal.SIGINT)
        said = child.communicate()[1]
    assert child.returncode == -signal.SIGINT
    assert " ".join([*line, "--resume"]) in said
    assert "Traceback" not in said
