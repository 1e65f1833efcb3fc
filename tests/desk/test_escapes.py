import random

import pytest

from tests.store.verdicts import opinion, verdict
from zhenping_desk.escapes import unescaped, unescaped_verdict
from zhenping_schemas import Verdict


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("还行&hellip;&amp;hellip;&#8230;&#x2026;", "还行…………"),
        ("外观：好\\n屏幕：差\\r\\n完", "外观：好\n屏幕：差\n完"),
        ("&lt;b&gt;", "<b>"),
        ("R&notes &nonsense; &notit; a&b", "R&notes &nonsense; &notit; a&b"),
    ],
)
def test_escapes_become_their_characters_and_look_alikes_stay(text, shown):
    assert unescaped(text) == shown


def test_a_span_still_points_at_its_words():
    chance, parts = random.Random(1), ["好", "&hellip;", "\\n", "&nope;", "😀", "&amp;", " "]
    for _ in range(300):
        before, after = ("".join(chance.choices(parts, k=chance.randrange(6))) for _ in range(2))
        said = opinion("坏&hellip;了") | {"span": (len(before), len(before) + 10)}
        plain = unescaped_verdict(
            Verdict(**verdict("r1", f"{before}坏&hellip;了{after}", opinions=[said]))
        )
        assert plain.text[slice(*plain.opinions[0].span)] == plain.opinions[0].words == "坏…了"
