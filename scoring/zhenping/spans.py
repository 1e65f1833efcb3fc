"""From a graph's marks on each token to opinions: runs of tokens, and what they are about.

Each function gives a row per opinion: first token, last token, and its places in SENTIMENTS,
ASPECTS and TOPICS.
"""

import numpy as np

from zhenping.arrays import Bools, Floats, Ints
from zhenping.graph import BEGINS, FIRST_TOPIC, NEUTRAL, PRAISE, PROBLEM, SENTIMENTS
from zhenping_schemas.complaints import ASPECT_OF, ASPECTS, TOPICS

POSITIVE_AT, NEUTRAL_AT, NEGATIVE_AT = range(len(SENTIMENTS))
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
# A review with a problem shows where: its likeliest token is raised to this logit.
_LIKELIEST = 1.2


def marked_opinions(marks: Floats, indices: Ints, padding: int, has_problem: Bools) -> Ints:
    """`has_problem` is, for each window, whether its level is above none."""
    real = indices != padding
    problem = np.where(real, marks[:, :, PROBLEM], -np.inf)
    lift = np.maximum(0, _LIKELIEST - problem.max(axis=1, keepdims=True))
    # What reads like a fault in a contented review is about something else, such as an old device.
    problem = np.where(has_problem[:, None], problem + lift, np.minimum(problem, _GAP))
    praise = np.where(real & (marks[:, :, PROBLEM] <= 0), marks[:, :, PRAISE], -np.inf)
    praise[problem > 0] = -np.inf

    # Both kinds in one pass: the rows of problems, and then those of praise.
    goes_on = marks[:, 1:, BEGINS] <= _SURE
    rows, first, last = _runs(np.concatenate([problem, praise]), np.concatenate([goes_on] * 2))
    windows = rows % len(marks)
    ends = marks[windows, first] + marks[windows, last]
    sentiments = np.where(rows < len(marks), NEGATIVE_AT, ends[:, NEUTRAL] > 0)
    logits = ends[:, FIRST_TOPIC:] / 2
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    aspects = (odds @ IN_ASPECT.T).argmax(axis=1)
    topics = (odds * IN_ASPECT[aspects]).argmax(axis=1)
    return np.array(
        [indices[windows, first], indices[windows, last], sentiments, aspects, topics]
    ).T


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
