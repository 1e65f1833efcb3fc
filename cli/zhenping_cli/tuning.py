"""What `zhenping tune` takes from the desk, and what it tells the user."""

from pathlib import Path

import typer

from zhenping_cli.labels import whole_text
from zhenping_cli.settings import Settings
from zhenping_files.inert import inert_text
from zhenping_files.spreadsheet import csv_header, csv_rows
from zhenping_store import Store
from zhenping_store.labels import LabelSource
from zhenping_store.masking import masked
from zhenping_training.data.labelled import LabelledReview, TrainingError
from zhenping_training.evaluation.report import Section, print_section
from zhenping_training.tuning.contest import Change, Contest
from zhenping_training.tuning.shop_data import Given, ShopData

_CHANGES_SHOWN = 10
_CHARACTERS_SHOWN = 40
# With fewer, an interval of recall is wider than most gains.
_FEWEST_COMPLAINTS = 50


def with_desk(given: Given, settings: Settings) -> Given:
    with Store(settings) as store:

        def labelled(source: LabelSource) -> list[LabelledReview]:
            return [
                LabelledReview(
                    text=whole_text(label.text, label.follow_up),
                    rating=label.rating,
                    level=label.level,
                    topics=label.topics,
                )
                for page in store.labels.scan([source])
                for label in page
            ]

        return Given(
            [*given.rows, *labelled("teach")],
            labelled("mark"),
            [*given.decisions, *labelled("decision")],
            [*given.test, *labelled("test")],
        )


def print_data(data: ShopData) -> None:
    lines = [[inert_text(name), f"{count:,}"] for name, count in data.counts.items()]
    print_section(Section("The data", ["", "Reviews"], lines))


def report(result: Contest, data: ShopData, folder: Path, bundle: Path) -> None:
    """Raises TrainingError if the new model is worse."""
    print_section(result.table)
    changes = [change._replace(text=masked(change.text)) for change in result.changes]
    (path := folder / "changed.csv").write_bytes(csv_header(Change._fields) + csv_rows(changes))
    typer.echo(f"The level of {len(changes):,} test reviews changed. {path} has them all.")
    for text, label, old, new in changes[:_CHANGES_SHOWN]:
        cut = text if len(text) <= _CHARACTERS_SHOWN else text[:_CHARACTERS_SHOWN] + "…"
        typer.echo(f"  {old} → {new}, labelled {label}: {inert_text(cut)}")
    typer.echo()
    levelled = [review for review in data.test if review.level]
    if not levelled:
        typer.echo("The test has no levels, so it cannot say whether the alerts are better.")
    elif (count := sum(review.complains for review in levelled)) < _FEWEST_COMPLAINTS:
        typer.echo(f"The test has only {count} complaints, so only a large difference can show.")
    if result.losses:
        raise TrainingError(
            f"The new model is worse than the old one: {', '.join(result.losses)}. No bundle was "
            f"written. To have it all the same: zhenping export {folder} -o {bundle}"
        )
    verdict = (
        f"is better: {', '.join(result.gains)}" if result.gains else "makes no clear difference"
    )
    typer.echo(f"The new model {verdict}. To use it, set ZHENPING_MODEL={bundle}")
