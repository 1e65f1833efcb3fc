"""What pytest needs before it finds tests/conftest.py: options, and servers for xdist's workers."""

import os
from contextlib import ExitStack, suppress

import pytest

from stack import MissingProgram
from tests.servers import SERVERS

LONGEST = "test_brokers.py", "test_faults.py", "test_distilling.py", "test_tune.py"


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the tests marked slow")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_setupnodes(config):
    """The workers inherit these, and so share one server of each kind."""
    servers = ExitStack()
    config.add_cleanup(servers.close)
    for variable, start in SERVERS.items():
        # The tests that need a missing one then skip or fail by themselves.
        with suppress(MissingProgram):
            os.environ[variable] = os.environ.get(variable) or servers.enter_context(start())
    # With a pool each, the workers' numerical libraries would spin against one another.
    for variable in "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "TF_NUM_INTRAOP_THREADS":
        os.environ.setdefault(variable, "1")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """Half of the time of a test on real servers is waiting."""
    return min(2 * os.cpu_count(), 12)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    if not config.getoption("--slow"):
        config.hook.pytest_deselected(items=[i for i in items if i.get_closest_marker("slow")])
        items[:] = [item for item in items if not item.get_closest_marker("slow")]
    # Begun last, these would run on alone while the cores are idle.
    items.sort(key=lambda item: item.path.name not in LONGEST)
