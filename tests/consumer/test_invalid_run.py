import pytest

from zhenping_consumer.batch import Batch
from zhenping_consumer.invalid_run import as_note, find_run, from_notes
from zhenping_consumer.letters import Letter
from zhenping_runtime.kafka import Offset, Record


@pytest.mark.parametrize(
    ("kinds", "earlier", "expected"),
    [
        # v is valid, x invalid, p partly both, and a dot holds no review. The limit is 3.
        ("vv", 2, (2, 0, 0)),
        ("vxvx.", 0, (3, 0, 1)),
        ("x.x", 0, (0, 0, 2)),
        ("..", 2, (2, 2, 2)),
        (".xv", 2, (1, 2, 3)),
        ("vxxxvx", 0, (1, 0, 3)),
        ("xxpx", 0, (3, 0, 1)),
    ],
)
def test_a_run_is_broken_only_by_a_review(kinds, earlier, expected):
    records = [Record("in", 0, offset, 0, None, None, []) for offset in range(len(kinds))]
    batch = Batch(
        sources=[record for record in records if kinds[record.offset] in "vp"],
        letters={id(r): Letter(r, "", "") for r in records if kinds[r.offset] in "xp"},
    )
    assert find_run(records, batch, earlier, 3)[:3] == expected


def test_the_length_is_read_back_from_our_notes_alone():
    assert from_notes([Offset(1, as_note(7)), Offset(1, as_note(0)), Offset(1, "theirs 9")]) == 7
