import re
import tomllib
from pathlib import Path

import pytest

import zhenping_desk
from zhenping_training.labelling.answers import GUIDE
from zhenping_training.labelling.names import CHINESE_LEVELS, CHINESE_TOPICS


@pytest.mark.parametrize(("kind", "names"), [("level", CHINESE_LEVELS), ("topic", CHINESE_TOPICS)])
def test_the_desk_the_guide_and_the_workbook_use_the_same_names(kind, names):
    path = Path(zhenping_desk.__file__).parent / "pages/words/frame.toml"
    desk = tomllib.loads(path.read_text("utf-8"))
    guide = dict(re.findall(r"`(\w+)`（(?:\d，)?(\w+)）", GUIDE.read_text("utf-8")))
    for name, words in names.items():
        assert desk[f"{kind}_{name}"][0] == guide[name] == words[0]
