import pytest

from zhenping_consumer.batch import Batch
from zhenping_consumer.invalid_run import find_run
from zhenping_consumer.letters import Letter
from zhenping_consumer.notes import Note
from zhenping_runtime.kafka import Record


@pytest.mark.parametrize(
    ("kinds", "earlier", "expected"),
    [
        # v is valid, x invalid, p partly both, t a tombstone, and a dot no review. The limit is 3.
        ("vv", 2, (2, 0, 0)),
        ("vxvx.", 0, (3, 0, 1)),
        ("x.x", 0, (0, 0, 2)),
        ("xtx", 0, (0, 0, 2)),
        ("t", 2, (1, 2, 2)),
        ("..", 2, (2, 2, 2)),
        (".xv", 2, (1, 2, 3)),
        ("vxxxvx", 0, (1, 0, 3)),
        ("xxpx", 0, (3, 0, 1)),
    ],
)
def test_a_run_is_broken_only_by_a_review(kinds, earlier, expected):
    records = [
        Record("in", 0, at, 0, None, None if kind == "t" else b"x", [])
        for at, kind in enumerate(kinds)
    ]
    batch = Batch(
        sources=[record for record in records if kinds[record.offset] in "vpt"],
        letters={id(r): Letter(r, "", "") for r in records if kinds[r.offset] in "xp"},
    )
    assert find_run(records, batch, earlier, 3)[:3] == expected


def test_the_length_is_read_back_from_our_notes_alone():
    assert Note.read(str(Note(7, "a/b+c"))) == (7, "a/b+c")
    assert Note.read("zhenping/1 invalid=7") == (7, None)
    assert Note.read("theirs 9") == Note.read("") == (0, None)
