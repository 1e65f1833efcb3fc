"""From a graph's marks on each token to opinions: runs of tokens, and what they are about.

An opinion is a row: first token, last token, and its places in SENTIMENTS,
ASPECTS and TOPICS.
"""

from collections.abc import Mapping, Sequence
from unicodedata import category

import numpy as np

from zhenping.arrays import Bools, Floats, Ints
from zhenping.graph import BEGINS, FIRST_TOPIC, NEUTRAL, PRAISE, PROBLEM, SENTIMENTS
from zhenping.tokenizer import Tokens
from zhenping_schemas.complaints import ASPECT_OF, ASPECTS, TOPICS

POSITIVE_AT, NEUTRAL_AT, NEGATIVE_AT = range(len(SENTIMENTS))
# In place of a sentiment: praise that may as well be a fault. It only keeps others off its words.
DOUBTFUL = len(SENTIMENTS)
IN_ASPECT = np.array([[ASPECT_OF[topic] == aspect for topic in TOPICS] for aspect in ASPECTS])
# Where a model knows no topics, an opinion gets the commonest of its aspect.
_USUAL_TOPIC = np.array(
    [
        TOPICS.index(t)
        for t in ("other", "delivery", "price", "service", "packaging", "authenticity")
    ]
)
# Logits of a mark: from where the model is sure of it, and from where it is sure against it.
_SURE, _GAP = 1.0, -1.5
# The model is surest of an opinion's middle. So an opinion needs one token at the first of these
# logits, and reaches as far as they stay above the second, which takes in its subject and its end.
CORE, EDGE = -0.3, -1.6
# Praise is doubtful unless its logit leads that of a problem by this much: 性价比超低.
_LEAD = 3.5
# These stand between two statements, as a comma does. It is also a regular expression.
CONJUNCTIONS = "但是|但|不过|可是|只是|就是|虽然|可惜|而且|并且|另外|还有|然后|所以|因为|结果"
# No statement ends in these. The first lead on to its last word, and the rest begin the next one.
_UNFINISHED = """
不 没 很 太 挺 有点 有些 比较 非常 特别 不是 不太 任何 只能 还是 也 都 就 还 又 才 : 值得 很有
"""
_STRAY = "我 我们 你 他 大家 这 那 这种 和 跟 让 请 申请 联系 为什么 怎么 无"
# These are the subject of a statement, a brand or the label of a form, and say nothing alone.
_SUBJECTS = """
感觉 质量 做工 外观 外形 屏幕 电池 续航 音质 音效 声音 信号 拍照 速度 性能 功能 效果 风力 味道
口感 量 尺码 大小 价格 包装 物流 快递 客服 服务 售后 安装 东西 产品 商品 总体 整体 看起来 快递员
小哥 师傅 态度 手感 质感 颜色 系统 像素 时间 发货 面料 舒适度 手机 电脑 京东 苏宁 淘宝 华为
小米 苹果
"""
_BETWEEN, _GOES_BACK, _GOES_ON, _SUBJECT = -2, -1, 1, 2
# An opinion takes in the rest of its statement on either side, if that is so few characters.
_REST = 4


def endings(vocabulary: Sequence[str]) -> Ints:
    """For each word, what it means at the edge of an opinion."""
    marks = [word for word in vocabulary if len(word) == 1 and category(word) == "Po"]
    lists = {
        _BETWEEN: [*CONJUNCTIONS.split("|"), *marks],
        _GOES_BACK: _STRAY.split(),
        _GOES_ON: _UNFINISHED.split(),
        _SUBJECT: _SUBJECTS.split(),
    }
    return roles_in(vocabulary, lists)


def roles_in(vocabulary: Sequence[str], lists: Mapping[int, Sequence[str]]) -> Ints:
    """For each word, the key of the list that holds it, or 0."""
    roles = {word: role for role, words in lists.items() for word in words}
    return np.array([roles.get(word, 0) for word in vocabulary], np.int8)


def marked_opinions(
    marks: Floats, indices: Ints, padding: int, has_problem: Bools, edge: float
) -> Ints:
    """`has_problem` is, for each window, whether its level is above none."""
    real = indices != padding
    problem = np.where(real, marks[:, :, PROBLEM], -np.inf)
    # A review with a problem shows where, however faint its marks.
    problem += np.maximum(0, 0.2 - problem.max(axis=1, keepdims=True))
    # What reads like a fault in a contented review is about something else, such as an old device.
    problem[~has_problem] = -np.inf
    praise = np.where(real & (marks[:, :, PROBLEM] <= 0), marks[:, :, PRAISE], -np.inf)
    is_praise = praise > np.maximum(problem, edge)
    problem[is_praise & (problem < CORE)] = -np.inf
    praise[problem > edge] = -np.inf

    # Both kinds in one pass: the rows of problems, and then those of praise.
    logits, goes_on = np.concatenate([problem, praise]), marks[:, 1:, BEGINS] <= _SURE
    rows, first, last = _runs(logits - edge, np.concatenate([goes_on] * 2))
    kept = _any_in(logits > CORE, rows, first, last)
    rows, first, last = rows[kept], first[kept], last[kept]
    windows = rows % len(marks)
    ends = marks[windows, first] + marks[windows, last]
    sentiments = np.where(rows < len(marks), NEGATIVE_AT, ends[:, NEUTRAL] > 0)
    if edge < CORE:
        leads = praise > np.maximum(marks[:, :, PROBLEM] + _LEAD, CORE)
        sentiments[(sentiments == POSITIVE_AT) & ~_any_in(leads, windows, first, last)] = DOUBTFUL
    about = ends[:, FIRST_TOPIC:] / 2
    odds = np.exp(about - about.max(axis=1, keepdims=True))
    aspects = (odds @ IN_ASPECT.T).argmax(axis=1)
    topics = (odds * IN_ASPECT[aspects]).argmax(axis=1)
    return np.array(
        [indices[windows, first], indices[windows, last], sentiments, aspects, topics]
    ).T


def finished(opinions: Ints, tokens: Tokens, roles: Ints) -> Ints:
    """Opinions in reading order, with no end left hanging. `roles` is from `endings`."""
    first, last = opinions[:, 0], opinions[:, 1]
    role = roles[tokens.ids[last]]
    if not role.any():
        return opinions
    is_subject, is_alone = role == _SUBJECT, first == last
    goes_on = (tokens.starts[last + 1] == tokens.ends[last]) & (roles[tokens.ids[last + 1]] >= 0)
    is_taken = last + 1 == np.concatenate([first[1:], [len(tokens.ids) - 1]])
    last += goes_on & ~is_taken & ((role == _GOES_ON) | is_subject & is_alone)
    last -= (role < 0) & ~is_alone
    # Where the next opinion holds its last word, the two are one: 效果： and 很不错.
    joined = _join(first, (goes_on & is_taken & (role > 0))[:-1])
    kept = ~((is_subject | (role < 0)) & is_alone & (first == last))
    kept[joined] = False
    return opinions.compress(kept, axis=0)


def widened(opinions: Ints, tokens: Tokens, roles: Ints) -> Ints:
    """The same opinions, as whole statements where little was missing: 对得起 and 这个价."""
    if not len(opinions):
        return opinions
    first, last = opinions[:, 0], opinions[:, 1]
    between = roles[tokens.ids] == _BETWEEN
    opens = np.ones(len(between), bool)
    opens[1:-1] = (between[1:] | between[:-1] | (tokens.starts[1:] != tokens.ends[:-1]))[:-1]
    statements = opens.nonzero()[0]
    start = statements[statements.searchsorted(first, "right") - 1]
    end = statements[statements.searchsorted(last, "right")] - 1
    leads = tokens.starts[first] - tokens.starts[start] <= _REST
    trails = tokens.ends[end] - tokens.ends[last] <= _REST
    leads[1:] &= start[1:] > last[:-1]
    trails[:-1] &= end[:-1] < first[1:]
    first[leads], last[trails] = start[leads], end[trails]
    # Two may have grown together in the middle of a thought: 态度不太 and 满意.
    touches = tokens.ends[last[:-1]] == tokens.starts[first[1:]]
    is_alike = opinions[:-1, 2] == opinions[1:, 2]
    joined = _join(first, touches & is_alike & (roles[tokens.ids[last[:-1]]] == _GOES_ON))
    return np.delete(opinions, joined, axis=0) if len(joined) else opinions


def _join(first: Ints, runs_on: Bools) -> Ints:
    """Gives the start of each opinion that runs on to the next one, and returns their rows."""
    rows = runs_on.nonzero()[0]
    for row in rows.tolist():
        first[row + 1] = first[row]
    return rows


def tagged_opinions(tags: Floats, indices: Ints, padding: int) -> Ints:
    """The same from the `tags` of bundle format 1: inside, begins, then aspect by sentiment."""
    inside = np.where(indices != padding, tags[:, :, 0], -np.inf)
    rows, first, last = _runs(inside, tags[:, 1:, 1] <= _SURE)
    kinds = (tags[rows, first, 2:] + tags[rows, last, 2:]).argmax(axis=1)
    aspects, sentiments = np.divmod(kinds, len(SENTIMENTS))
    tokens = [indices[rows, first], indices[rows, last]]
    return np.array([*tokens, sentiments, aspects, _USUAL_TOPIC[aspects]]).T


def _runs(sureness: Floats, goes_on: Bools) -> tuple[Ints, Ints, Ints]:
    """The row, first column and last column of each run of tokens that the model holds inside."""
    inside = sureness > 0
    # One doubtful token does not cut an opinion in two.
    inside[:, 1:-1] |= inside[:, :-2] & inside[:, 2:] & goes_on[:, 1:] & (sureness[:, 1:-1] > _GAP)
    joined = inside[:, 1:] & inside[:, :-1] & goes_on
    opens, closes = inside.copy(), inside
    opens[:, 1:] &= ~joined
    closes[:, :-1] &= ~joined
    (rows, first), (_, last) = opens.nonzero(), closes.nonzero()
    # Nor is one doubtful token an opinion.
    kept = (first < last) | (sureness[rows, first] > _SURE)
    return rows[kept], first[kept], last[kept]


def _any_in(holds: Bools, rows: Ints, first: Ints, last: Ints) -> Bools:
    """For each run, whether it holds for one of its tokens."""
    so_far = holds.cumsum(axis=1)
    found: Bools = (so_far[rows, last] > so_far[rows, first]) | holds[rows, first]
    return found
