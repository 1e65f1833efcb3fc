"""A model's readings as the opinions and topics of each verdict."""

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np

from zhenping.arrays import Floats
from zhenping.evidence import CLAUSE
from zhenping.graph import COMPLAINT, SENTIMENTS
from zhenping.reader import Reader, Readings
from zhenping_schemas.complaints import ASPECT_OF, ASPECTS, TOPICS, Topic

# A Verdict, or one of its opinions, as a plain dict.
Record = dict[str, Any]
Spans = Sequence[tuple[int, int]]

# Keeps the verdict of the longest review far below a Kafka record's size limit.
MAX_OPINIONS = 50


def opinions_of(
    texts: list[str], readings: Readings, followed: list[int], watched: Mapping[int, Spans]
) -> list[list[Record]]:
    """Each review's opinions: those of its text, and then those of its follow-up."""
    found: list[list[Record]] = [[] for _ in texts]
    for index, start, end, sentiment, aspect, topic in readings.opinions.tolist():
        found[index].append(
            {
                "aspect": ASPECTS[aspect],
                "sentiment": SENTIMENTS[sentiment],
                "words": texts[index][start:end],
                "span": (start, end),
                "topic": TOPICS[topic],
                "theme": None,
            }
        )
    for index, spans in watched.items():
        found[index] = _with_watched(found[index], texts[index], spans[:MAX_OPINIONS])
    count = len(texts) - len(followed)
    for index, added in zip(followed, found[count:], strict=True):
        found[index] += [opinion | {"source": "follow_up"} for opinion in added]
    return [own if len(own) <= MAX_OPINIONS else _complaints_first(own) for own in found[:count]]


def _problem(text: str, span: tuple[int, int], topic: Topic) -> Record:
    return {
        "aspect": ASPECT_OF[topic],
        "sentiment": "negative",
        "words": text[slice(*span)],
        "span": span,
        "topic": topic,
        "theme": None,
    }


def _with_watched(opinions: list[Record], text: str, spans: Spans) -> list[Record]:
    """A watch word is part of a problem, whatever the model made of it, so its alert quotes it."""
    for start, end in spans:
        touched = [each for each in opinions if each["span"][0] < end and start < each["span"][1]]
        edges = [start, end, *(edge for each in touched for edge in each["span"])]
        topic: Topic = touched[0]["topic"] if touched else "other"
        opinions = [each for each in opinions if each not in touched]
        opinions.append(_problem(text, (min(edges), max(edges)), topic))
    return sorted(opinions, key=lambda each: each["span"])


def _complaints_first(opinions: list[Record]) -> list[Record]:
    ranked = sorted(range(len(opinions)), key=lambda at: opinions[at]["sentiment"] != "negative")
    return [opinions[at] for at in sorted(ranked[:MAX_OPINIONS])]


def problems(verdict: Record) -> list[Record]:
    return [opinion for opinion in verdict["opinions"] if opinion["sentiment"] == "negative"]


def explain(alerts: Sequence[Record], reader: Reader, by_level: bool) -> None:
    """An alert always says why. Where no words were marked, its worst clause does."""
    clauses = [
        [
            (source, match)
            for source in ("text", "follow_up")
            for match in CLAUSE.finditer(alert[source] or "")
        ]
        for alert in alerts
    ]
    readings = reader.read([match[0] for own in clauses for _, match in own])
    badness = readings.p_levels[:, COMPLAINT] if by_level else readings.p_negative
    scores = iter(np.nan_to_num(badness, nan=-1).tolist())
    for alert, own in zip(alerts, clauses, strict=True):
        if own:
            source, match = own[np.argmax(list(islice(scores, len(own))))]
            topic: Topic = next(iter(alert["topics"]), "other")
            added = {"source": source} if source == "follow_up" else {}
            alert["opinions"].append(_problem(alert[source], match.span(), topic) | added)


def likely_topics(chances: Floats, threshold: float) -> list[list[str]]:
    """For each row of chances, the likeliest topic and any other that reaches the threshold."""
    ranked = np.argsort(-chances, axis=1, kind="stable").tolist()
    counts = np.maximum((chances >= threshold).sum(axis=1), chances.any(axis=1)).tolist()
    return [[TOPICS[at] for at in row[:count]] for row, count in zip(ranked, counts, strict=True)]
