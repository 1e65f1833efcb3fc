"""`zhenping dead`."""

import json
from itertools import islice
from typing import Annotated

import typer

app = typer.Typer(
    help="List and replay the records that could not be scored.", no_args_is_help=True
)


@app.command("list")
def list_letters(
    context: typer.Context,
    as_json: Annotated[
        bool, typer.Option("--json", help="One object a line, with the key and the value.")
    ] = False,
    limit: Annotated[int | None, typer.Option(min=1, help="Stop after this many.")] = None,
) -> None:
    """Show the dead letters that no replay has mended, oldest first."""
    from zhenping_cli.settings import load_settings
    from zhenping_consumer.dead import open_letters
    from zhenping_files.inert import inert_json, inert_text

    letter = None
    for letter in islice(open_letters(load_settings(context.obj)), limit):
        topic, partition, offset, _, key, value, _ = letter.record
        if as_json:
            fields = {"reason": letter.reason, "detail": letter.detail, "topic": topic}
            place = {"partition": partition, "offset": offset, "truncated": letter.truncated}
            content = {"key": _text(key), "value": _text(value)}
            typer.echo(inert_json(json.dumps(fields | place | content, ensure_ascii=False)))
        else:
            line = f"{topic}[{partition}]@{offset}  {letter.reason}  {letter.detail}"
            typer.echo(inert_text(line))
    if letter is None:
        typer.echo("No dead letters.", err=True)


@app.command()
def replay(context: typer.Context) -> None:
    """Score the dead letters again, under the present settings. The input topic is not written."""
    from zhenping_cli.settings import load_settings
    from zhenping_consumer import dead

    mended, verdicts, still_dead, outdated = dead.replay(load_settings(context.obj))
    typer.echo(f"Mended: {mended}. Verdicts written: {verdicts}. Still dead: {still_dead}.")
    if outdated:
        typer.echo(f"Left out, as they were edited or deleted since: {outdated}.")


def _text(content: bytes | None) -> str | None:
    return None if content is None else content.decode(errors="backslashreplace")
