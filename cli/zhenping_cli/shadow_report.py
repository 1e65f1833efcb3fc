"""A comparison of two models, for a person or a program."""

import math
from collections.abc import Iterator

import orjson

from zhenping_cli.terminal import fit
from zhenping_consumer.shadow import Answer, Comparison
from zhenping_files.inert import inert_json, inert_text

TEXT_CELLS = 200


def lines(comparison: Comparison, show: int) -> Iterator[str]:
    alerts, reviews = _alerts(comparison), comparison.reviews
    differences = comparison.differences
    yield f"Current model   {comparison.current}"
    yield f"Candidate       {comparison.candidate}"
    yield f"Reviews         {reviews:,}"
    if comparison.invalid_records:
        yield f"Invalid records {comparison.invalid_records:,}"
    yield f"Agreement       {_percent(reviews - len(differences), reviews)} on sentiment and alert"
    yield f"Same sentiment  {_percent(comparison.same_sentiment, reviews)}"
    yield (
        f"Alerts          {alerts['both']:,} from both, {alerts['only_current']:,} only from the "
        f"current model, {alerts['only_candidate']:,} only from the candidate"
    )
    for review, current, candidate in differences[:show]:
        stars = "*" * (review.rating or 0)
        yield f"\n{inert_text(review.review_id)}  {stars:5}  {_said(current)} -> {_said(candidate)}"
        yield f"  {fit(review.text, TEXT_CELLS)}"
        if review.follow_up:
            yield f"  [追评] {fit(review.follow_up, TEXT_CELLS)}"
    if len(differences) > show:
        yield f"\n{show:,} of {len(differences):,} differences. --show N or --json gives more."


def as_json(comparison: Comparison) -> str:
    report = {
        "current": comparison.current,
        "candidate": comparison.candidate,
        "reviews": comparison.reviews,
        "invalid_records": comparison.invalid_records,
        "agreement": comparison.agreement,
        "same_sentiment": comparison.same_sentiment / comparison.reviews,
        "alerts": _alerts(comparison),
        "differences": [
            review.model_dump(include={"review_id", "product_id", "rating", "text", "follow_up"})
            | {"current": current._asdict(), "candidate": candidate._asdict()}
            for review, current, candidate in comparison.differences
        ],
    }
    return inert_json(orjson.dumps(report).decode())


def _alerts(comparison: Comparison) -> dict[str, int]:
    kinds = {"both": (True, True), "only_current": (True, False), "only_candidate": (False, True)}
    return {name: comparison.alerts[kind] for name, kind in kinds.items()}


def _percent(part: int, whole: int) -> str:
    """Rounded down, so that 100% means all."""
    return f"{math.floor(1000 * part / whole) / 10}%"


def _said(answer: Answer) -> str:
    if answer.p_negative is None:
        return "unread"
    return f"{answer.sentiment} {answer.p_negative:.2f}" + " ALERT" * answer.alert
