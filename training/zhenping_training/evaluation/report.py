"""An evaluation as tables, which the terminal and the HTML report both show."""

from collections.abc import Iterator
from dataclasses import dataclass

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from zhenping_training.evaluation.figures import SENTIMENTS, Evaluation


@dataclass(frozen=True)
class Section:
    title: str
    header: list[str]
    rows: list[list[str]]


def _section(title: str, header: list[str], rows: list[list[object]]) -> Section:
    def cell(value: object) -> str:
        return f"{value:.3f}" if isinstance(value, float) else "" if value is None else str(value)

    return Section(title, header, [[cell(value) for value in row] for row in rows])


def sections(result: Evaluation) -> Iterator[Section]:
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
        yield _section(
            "Confusion matrix",
            ["Label \\ verdict", *SENTIMENTS],
            [[name, *row] for name, row in zip(SENTIMENTS, sentiment.confusion, strict=False)],
        )
        yield _section(
            "Calibration",
            ["Mean p_negative", "Share labelled negative", "Reviews"],
            [[b.mean_p_negative, b.share_negative, b.count] for b in sentiment.bins],
        )
    if result.alerts:
        yield _section(
            f"Alerts, if {result.complaint_rate * 100:g}% of five-star reviews complain",
            ["Labels", "Precision", "Recall", "Best recall at precision 0.9"],
            [
                [name, figures.precision, figures.recall, figures.curve.recall_at(0.9)]
                for name, figures in result.alerts_by_labels().items()
            ],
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


def print_report(result: Evaluation) -> None:
    console = Console(highlight=False, markup=False)
    console.print(f"{result.model} on {result.count:,} reviews\n")
    for section in sections(result):
        print_section(section)


def print_section(section: Section) -> None:
    console = Console(highlight=False, markup=False)
    first, *others = section.header
    columns = [Column(first, no_wrap=True), *(Column(name, justify="right") for name in others)]
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, collapse_padding=True)
    for row in section.rows:
        table.add_row(*map(Text, row))
    console.print(section.title, style="bold")
    console.print(table, "")
