"""Arguments and options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

if TYPE_CHECKING:
    from pydantic import BaseModel

Settings = TypeVar("Settings", bound="BaseModel")

NO_STARS = " No stars were found: if there are some, name them with --column rating=NAME."
FILE_HELP = "CSV, JSON Lines, Parquet or a workbook, gzipped or not. - is standard input."

StrictOption = Annotated[
    bool, typer.Option("--strict", help="Exit with 1 if any row or cell was unreadable.")
]
ColumnOption = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        "-c",
        metavar="FIELD=NAME",
        help="Say which column holds a field, as in text=买家的话 or rating=得分/10. Repeatable.",
    ),
]
ModelOption = Annotated[
    Path | None,
    typer.Option(
        "--model", metavar="BUNDLE", help="A model bundle, in place of ZHENPING_MODEL or ours."
    ),
]


def _threshold(value: float | None) -> float | None:
    if value is not None and not 0 < value <= 1:
        raise typer.BadParameter("it must be above 0, and at most 1.")
    return value


ThresholdOption = Annotated[
    float | None,
    typer.Option(
        "--threshold",
        metavar="P",
        callback=_threshold,
        help="The p_complaint from which a review is a complaint. By default the model's.",
    ),
]
ThemesOption = Annotated[
    Path | None,
    typer.Option("--themes", metavar="FILE", help="Your own themes, in place of ZHENPING_THEMES."),
]


def with_options(settings: Settings, **options: object) -> Settings:
    """The options that were given win over the settings of the same names."""
    return settings.model_copy(update={k: v for k, v in options.items() if v is not None})
