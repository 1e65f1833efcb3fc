import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from zhenping_consumer.letters import Letter, LetterError
from zhenping_runtime.kafka import Record, size_of

contents = st.none() | st.builds(lambda size: b"x" * size, st.integers(0, 2000))


def stored(message):
    return Record(message[0], 0, 0, 0, *message[1:])


@settings(derandomize=True, deadline=None)
@given(contents, contents, st.lists(st.tuples(st.just("头"), contents), max_size=3))
def test_a_letter_fits_its_topic_and_reads_back_whole_or_marked(key, value, headers):
    letter = Letter(Record("in", 2, 7, 99, key, value, headers), "too_large", "why", [0, 3])
    message = letter.message("dead", 1500)
    assert size_of(*message[1:]) <= 1500
    found = Letter.read(stored(message))
    assert found == letter or found.truncated
    assert (found.record[:4], found.rows) == (("in", 2, 7, 99), [0, 3])


def test_a_newer_letter_is_refused():
    with pytest.raises(LetterError, match="newer zhenping"):
        Letter.read(stored(("dead", None, b"", [("zhenping.dead.version", b"2")])))


def test_another_programs_record_is_shown_as_unknown():
    assert Letter.read(stored(("dead", None, b"theirs", []))).reason == "unknown"
