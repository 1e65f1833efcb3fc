import sys
from typing import NamedTuple

import pytest

from zhenping_cli.main import main


class Done(NamedTuple):
    returncode: int
    stdout: str
    stderr: str


@pytest.fixture
def run(monkeypatch, capsys):
    """Runs a command in this process, which saves the seconds that one takes to start."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["zhenping", *map(str, arguments)])
        with pytest.raises(SystemExit) as end:
            main()
        return Done(end.value.code, *capsys.readouterr())

    return run
