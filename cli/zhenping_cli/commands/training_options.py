"""Options that the training commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

_TAKE_LISTS = ("--data", "--dev", "--untaught", "--test", "--recipe")

DataOption = Annotated[list[Path], typer.Option(metavar="FILE...", help="Labelled reviews.")]
OutputOption = Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="Where to save.")]
EpochsOption = Annotated[int | None, typer.Option(min=1, help="Instead of the recipe's.")]
BatchSizeOption = Annotated[int | None, typer.Option(min=1, help="Instead of the recipe's.")]
EncoderOption = Annotated[
    str, typer.Option(help="For BERT recipes: a folder, or hf:// and a model's name.")
]
DictionaryOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Words to keep whole, one a line.")
]
StopwordsOption = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="For word2vec-lstm and its baselines: words to drop."),
]
VectorsOption = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="For word2vec-lstm and its baselines: a word2vec file."),
]


class TakesFileLists(TyperCommand):
    """Reads `--data a b` as `--data a --data b`, so that a shell pattern can follow an option."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        spread: list[str] = []
        for word in args:
            if len(spread) > 1 and spread[-2] in _TAKE_LISTS and not word.startswith("-"):
                spread.append(spread[-2])
            spread.append(word)
        return super().parse_args(ctx, spread)
