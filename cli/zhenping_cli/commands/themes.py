"""`zhenping themes`."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from zhenping_cli.commands.options import (
    FILE_HELP,
    ColumnOption,
    ModelOption,
    ThemesOption,
    with_options,
)

if TYPE_CHECKING:
    from zhenping.themes import Themes
    from zhenping.themes.proposals import Proposal
    from zhenping.themes.survey import Survey

_MOST_PROPOSALS = 10


def themes(
    context: typer.Context,
    file: Annotated[Path | None, typer.Argument(help=FILE_HELP, metavar="FILE")] = None,
    product: Annotated[
        str | None, typer.Option(metavar="ID", help="Only the reviews of this product.")
    ] = None,
    top: Annotated[int, typer.Option(min=1, help="How many themes to show.")] = 30,
    proposals: Annotated[
        bool, typer.Option("--proposals", help="Print only the proposed themes, as TOML.")
    ] = False,
    list_: Annotated[
        bool, typer.Option("--list", help="Check your themes file, and list every theme.")
    ] = False,
    column: ColumnOption = None,
    model: ModelOption = None,
    themes: ThemesOption = None,
) -> None:
    """Count what reviews fault and praise, and propose new themes."""
    if (file is not None) == list_:
        raise typer.BadParameter("give either FILE or --list.")

    from zhenping.themes import Themes
    from zhenping.themes.survey import Survey
    from zhenping_cli.file_progress import FileProgress
    from zhenping_cli.settings import load_settings
    from zhenping_files import ReviewFile
    from zhenping_files.file_scoring import distinct_verdicts
    from zhenping_schemas.errors import ZhenpingError

    settings = with_options(load_settings(context.obj), model=model, themes=themes)
    known = Themes.load(settings.themes)
    if file is None:
        rows = [(theme.name, theme.english, theme.topic) for theme in known.by_name.values()]
        _print_table(("theme", "English", "topic"), sorted(rows, key=lambda row: row[2]))
        return

    survey = Survey(known)
    with ReviewFile(file, column or (), settings) as reviews, FileProgress(reviews) as progress:
        for verdicts in distinct_verdicts(reviews, settings):
            survey.add(v for v in verdicts if product in (None, v["product_id"]))
            progress.advance()
    if not survey.reviews:
        raise ZhenpingError(f"{reviews.name} has no review of the product {product}.")
    faulting, themed = survey.faulting()
    progress.finish(
        f"Reviews: {survey.reviews:,}. With a fault: {faulting:,}, and {themed:,} have a theme."
    )
    if not proposals:
        _print_counts(survey, known, top)
    typer.echo("\n".join(_as_toml(survey.proposals(_MOST_PROPOSALS))))


def _print_counts(survey: "Survey", known: "Themes", top: int) -> None:
    counts = survey.counts()
    rows = [
        (
            count.theme,
            known.english(count.theme),
            known.by_name[count.theme].topic,
            count.complaints,
            count.praise,
            " · ".join(count.examples),
        )
        for count in counts[:top]
    ]
    _print_table(("theme", "English", "topic", "faults", "praise", "examples"), rows)
    if len(counts) > top:
        typer.echo(f"{len(counts) - top} more: --top {len(counts)} shows all.")


def _print_table(header: Sequence[str], rows: Sequence[Sequence[str | int]]) -> None:
    """Numbers stand to the right. The last column is cut to fit a terminal."""
    import shutil

    from rich.cells import cell_len

    from zhenping_cli.terminal import fit

    texts = [header, *([f"{c:,}" if isinstance(c, int) else c for c in row] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*texts, strict=True)][:-1]
    room = max(20, shutil.get_terminal_size((200, 0)).columns - sum(widths) - 2 * len(widths) - 1)
    for row, (*cells, last) in zip([header, *rows], texts, strict=True):
        padded = []
        for value, cell, width in zip(row, cells, widths, strict=False):
            gap = " " * (width - cell_len(cell))
            padded.append(gap + cell if isinstance(value, int) else cell + gap)
        typer.secho("  ".join([*padded, fit(last, room)]), bold=row is header)


def _as_toml(proposals: Sequence["Proposal"]) -> Iterator[str]:
    from zhenping_cli.terminal import fit

    yield ""
    if not proposals:
        yield "# No new theme to propose: nothing recurs in the complaints that have none."
        return
    yield "# Proposed themes. Paste those that you want into your themes file (ZHENPING_THEMES)."
    for proposal in proposals:
        examples = " · ".join(fit(example, 40) for example in proposal.examples)
        yield f"\n# {proposal.complaints:,} complaints: {examples}"
        yield proposal.as_toml()
