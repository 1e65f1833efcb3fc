"""`zhenping label`."""

from pathlib import Path
from typing import Annotated

import typer

from zhenping_cli.commands.options import ColumnOption, ModelOption, with_options


def label(
    context: typer.Context,
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[FILE]...", help="Exports. Without one, the desk's reviews."),
    ] = None,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The folder for the workbooks.")
    ] = Path("labels"),
    teach: Annotated[
        int, typer.Option(min=0, max=100_000, help="How many to pick for the model to learn from.")
    ] = 1000,
    test: Annotated[
        int, typer.Option(min=0, max=100_000, help="How many to draw at random, to test on.")
    ] = 2000,
    desk: Annotated[
        bool, typer.Option("--desk", help="Have them labelled on the desk, not in workbooks.")
    ] = False,
    llm: Annotated[
        str | None,
        typer.Option(metavar="URL", help="Have a language model at this address label them."),
    ] = None,
    llm_model: Annotated[
        str | None, typer.Option(metavar="NAME", help="The model's name on that server.")
    ] = None,
    guide: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Its instructions, in place of guide.md in the folder."),
    ] = None,
    per_minute: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Send at most N requests a minute.")
    ] = None,
    jobs: Annotated[int, typer.Option(min=1, max=64, help="Requests at a time.")] = 4,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Send without asking first.")] = False,
    model: ModelOption = None,
    column: ColumnOption = None,
) -> None:
    """Pick the reviews most worth labelling, and get them labelled."""
    if llm and desk:
        raise typer.BadParameter("give either it or --desk.", param_hint="--llm")
    if bool(llm) != bool(llm_model):
        raise typer.BadParameter("it goes together with --llm-model.", param_hint="--llm")
    if not teach + test:
        raise typer.BadParameter("it and --test cannot both be 0.", param_hint="--teach")
    from zhenping_cli import labelling
    from zhenping_cli.settings import load_settings
    from zhenping_training.labelling.chat import Chat

    settings = with_options(load_settings(context.obj), model=model)
    chat = None
    if llm and llm_model:
        key = settings.llm_api_key
        chat = Chat(llm, llm_model, key.get_secret_value() if key else None, per_minute)
    if not desk:
        labelling.refuse_to_overwrite(output)
    picked = labelling.picked_from(files or (), column or (), settings, teach, test)
    if desk:
        labelling.to_desk(picked, settings)
    else:
        labelling.to_workbooks(picked, output, guide, chat, jobs, yes)
