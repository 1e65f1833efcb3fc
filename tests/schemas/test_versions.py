import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from zhenping_schemas.versions import Source, Version


def version(partition=0, offset=0, timestamp=0, topic_id="a", updated_at=None):
    return Version(Source("reviews", partition, offset, timestamp, topic_id), updated_at)


@pytest.mark.parametrize(
    ("later", "earlier"),
    [
        (version(updated_at=2), version(offset=9, timestamp=9, updated_at=1)),
        (version(offset=1, updated_at=1), version(timestamp=9, updated_at=1)),
        (version(offset=1), version(timestamp=9, updated_at=9)),
        (version(timestamp=1, topic_id="b"), version(offset=9)),
        (version(timestamp=1, topic_id=None), version(offset=9, topic_id=None)),
        (version(offset=1, topic_id=None), version(topic_id=None)),
        (version(timestamp=1), version(partition=1, offset=9)),
        (version(partition=4), version(partition=1, offset=9)),
    ],
)
def test_the_later_version_wins(later, earlier):
    assert later.is_after(earlier)
    assert not earlier.is_after(later)


small = st.integers(0, 2)
versions = st.builds(version, small, small, small, st.sampled_from(["a", None]), st.none() | small)


@settings(derandomize=True)
@given(versions, versions)
def test_two_versions_are_never_each_after_the_other(a, b):
    assert not (a.is_after(b) and b.is_after(a))
