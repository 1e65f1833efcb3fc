import os

import pytest

from tests.desk.rig import Rig


@pytest.fixture
def rig():
    """On SQLite, unless the test also asks for `database_url` first."""
    with Rig(os.environ["ZHENPING_DATABASE_URL"]) as rig:
        yield rig


@pytest.fixture(scope="module")
def shared_rig(tmp_path_factory):
    """For tests that leave its alerts as they are."""
    with Rig(f"sqlite:///{tmp_path_factory.mktemp('desk')}/desk.db") as rig:
        yield rig
