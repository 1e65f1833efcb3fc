import io
import sys
from contextlib import redirect_stderr, redirect_stdout
from unittest.mock import patch

import pytest

from tests.training.reviews import made_up, write
from zhenping_cli.main import main
from zhenping_training.data.written_samples import written_samples


@pytest.fixture(scope="session")
def zhenping():
    """Runs a command in this process, where TensorFlow loads once. Gives status, output, errors."""

    def run(*arguments):
        output = io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True)
        with (
            patch.object(sys, "argv", ["zhenping", *map(str, arguments)]),
            redirect_stdout(output),
            redirect_stderr(io.StringIO()) as errors,
            pytest.raises(SystemExit) as end,
        ):
            main()
        return end.value.code, output.buffer.getvalue().decode(), errors.getvalue()

    return run


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    return write(tmp_path_factory.mktemp("data") / "reviews.jsonl", made_up(400))


@pytest.fixture(scope="session")
def written():
    return written_samples()


@pytest.fixture
def few_written(written, monkeypatch):
    """All of them would take a minute an epoch."""
    monkeypatch.setattr("zhenping_training.train.written_samples", lambda: written[::100])
