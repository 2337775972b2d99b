"""The examples in the manual run, and print what it says that they print."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
EXAMPLE = re.compile(r"```python\n(.*?)```\n(?:\n```text\n(.*?)```)?", re.DOTALL)


@pytest.mark.parametrize("page", ["README.md", "notes/python.md", "notes/ensembles.md"])
def test_examples(page, capsys):
    examples = EXAMPLE.findall((ROOT / page).read_text())
    assert examples
    names = {}
    for code, printed in examples:
        exec(code, names)
        assert capsys.readouterr().out == printed
