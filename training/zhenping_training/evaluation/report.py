"""An evaluation as tables, which the terminal and the HTML report both show."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from zhenping_schemas.complaints import LEVELS
from zhenping_training.evaluation.figures import SENTIMENTS, Evaluation
from zhenping_training.evaluation.intervals import Estimate
from zhenping_training.evaluation.workload import Operating

_THRESHOLDS = (0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)
# A count this large is known to within about a third.
_FEWEST_ALERTS = 30


@dataclass(frozen=True)
class Team:
    reviews_a_day: int
    # As many as it can take.
    alerts_a_day: int | None = None

    def fitting(self, result: Evaluation) -> Operating | None:
        if self.alerts_a_day is None:
            return None
        return result.workload.within(self.alerts_a_day / self.reviews_a_day)


@dataclass(frozen=True)
class Section:
    title: str
    header: list[str]
    rows: list[list[str]]


def _section(title: str, header: list[str], rows: list[list[object]]) -> Section:
    def cell(value: object) -> str:
        return f"{value:.3f}" if isinstance(value, float) else "" if value is None else str(value)

    return Section(title, header, [[cell(value) for value in row] for row in rows])


def with_interval(estimate: Estimate, sign: str = "") -> str:
    value, low, high = (f"{x:{sign}.3f}" for x in (estimate.value, estimate.low, estimate.high))
    return f"{value} ({low} to {high})"


def sections(result: Evaluation, team: Team) -> Iterator[Section]:
    if levels := result.levels:
        yield _section(
            f"Levels, on {levels.count:,} labelled reviews",
            ["", "Value (95% interval)"],
            [[name, with_interval(estimate)] for name, estimate in levels.estimates.items()],
        )
        yield _confusion("Levels: confusion matrix", LEVELS, levels.confusion)
    yield _workload(result, team)
    if sentiment := result.sentiment:
        yield _section(
            "Sentiment, with p_negative cut at 0.5",
            ["Reviews", "Accuracy", "F1 of negative", "Calibration error"],
            [
                [
                    sentiment.count,
                    f"{sentiment.accuracy:.2%}",
                    sentiment.f1_negative,
                    sentiment.calibration_error,
                ]
            ],
        )
        yield _confusion("Sentiment: confusion matrix", SENTIMENTS, sentiment.confusion)
        yield _section(
            "Calibration",
            ["Mean p_negative", "Share labelled negative", "Reviews"],
            [[b.mean_p_negative, b.share_negative, b.count] for b in sentiment.bins],
        )
    if category := result.category:
        yield _section(
            f"Category: accuracy {category.accuracy:.2%}, with null counted as wrong",
            ["Category", "Reviews", "Precision", "Recall", "F1", "Sentiment accuracy"],
            [
                [r.name, r.count, r.precision, r.recall, r.f1, r.sentiment_accuracy]
                for r in category.rows
            ],
        )
    if opinions := result.opinions:
        yield _section(
            "Opinions",
            ["Reviews", "F1 of (aspect, sentiment)", "F1 of negative pairs", "Span overlap F1"],
            [[opinions.count, opinions.f1, opinions.f1_negative, opinions.span_f1]],
        )


def _confusion(title: str, names: Sequence[str], counts: list[list[int]]) -> Section:
    rows: list[list[object]] = [[name, *row] for name, row in zip(names, counts, strict=True)]
    return _section(title, ["Label \\ verdict", *names, "unread"], rows)


def _workload(result: Evaluation, team: Team) -> Section:
    notes = dict.fromkeys(_THRESHOLDS, "") | {result.threshold: "in use"}
    if fitting := team.fitting(result):
        notes[fitting.threshold] = f"for {team.alerts_a_day:,} a day"
    return _section(
        f"Thresholds, at {team.reviews_a_day:,} reviews like these a day",
        ["Threshold", "Alerts a day", "Precision", "Recall"],
        [
            [
                f"{point.threshold:g} {notes[point.threshold]}".strip(),
                f"{point.alert_share * team.reviews_a_day:,.1f}",
                point.precision,
                point.recall,
            ]
            for point in map(result.workload.at, sorted(notes))
        ],
    )


def remarks(result: Evaluation, team: Team) -> Iterator[str]:
    """What the tables cannot say."""
    if not result.levels:
        yield (
            "No review has a level, so alerts were not measured: stars and sentiments do not say "
            "what a complaint is. `zhenping label` gets reviews labelled."
        )
    if fitting := team.fitting(result):
        alerts = fitting.alert_share * team.reviews_a_day
        yield f"For {alerts:,.1f} alerts a day, set ZHENPING_ALERT_THRESHOLD={fitting.threshold:g}"
        if (count := round(fitting.alert_share * result.count)) < _FEWEST_ALERTS:
            yield (
                f"That rests on only {count} alerts. For a surer threshold, name a whole export "
                "too: its reviews need no labels."
            )


def print_report(result: Evaluation, team: Team) -> None:
    print(f"{result.model} on {result.count:,} reviews\n")
    for section in sections(result, team):
        print_section(section)
    for remark in remarks(result, team):
        print(remark)


def print_section(section: Section) -> None:
    console = Console(highlight=False, markup=False)
    first, *others = section.header
    columns = [Column(first, no_wrap=True), *(Column(name, justify="right") for name in others)]
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, collapse_padding=True)
    for row in section.rows:
        table.add_row(*map(Text, row))
    console.print(section.title, style="bold")
    console.print(table, "")
