"""Fills the templates. The desk and `zhenping report` share it, so it knows nothing of HTTP."""

import tomllib
from datetime import UTC, datetime
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlencode

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from zhenping.themes import Themes
from zhenping_desk.escapes import unescaped
from zhenping_desk.pages.charts import axis_top, block, runs, spark_bars
from zhenping_desk.pages.marking import in_brief, mark_evidence, mark_opinions, mark_review
from zhenping_desk.pages.quoting import opinions_for
from zhenping_store import Selection

Language = Literal["zh", "en"]

_HERE = Path(__file__).parent
STATIC = _HERE / "static"
# Joined, the files are one document, in which a key that comes twice is an error.
WORDS: dict[str, list[str]] = tomllib.loads(
    "\n".join(each.read_text(encoding="utf-8") for each in sorted(_HERE.glob("words/*.toml")))
)


def say(language: Language, key: str, /, **values: object) -> str:
    chinese, english = WORDS[key]
    return (chinese if language == "zh" else english).format(**values)


def link(path: str, /, **query: object) -> str:
    """Leaves out what is None, False or empty."""
    given = "&".join(
        _parameter(name, "true" if value is True else str(value))
        for name, value in query.items()
        if value is not None and value is not False and value != ""
    )
    return f"{path}?{given}" if given else path


@lru_cache(1024)
def _parameter(name: str, value: str) -> str:
    """A page has hundreds of links, which share most of their parameters."""
    return urlencode({name: value})


def query_of(selection: Selection) -> dict[str, Any]:
    """A filter that is false is a filter too."""
    given = selection.model_dump(mode="json", include=set(selection.given()))
    return {name: "false" if value is False else value for name, value in given.items()}


def behind(selection: Selection, **narrower: object) -> str:
    """The address of the reviews that a number counts."""
    return link("/reviews", **query_of(selection.but(**narrower)))


def share(part: float, whole: float, precise: bool = False) -> str:
    """Small shares keep a decimal, so that a rare complaint is never 0%."""
    if not whole:
        return "–"
    if 0 < part / whole < 0.001:
        return "<0.1%"
    return f"{part / whole:.{int(precise or 0 < part / whole < 0.0995)}%}"


def _age(language: Language, time: datetime) -> str:
    minutes = int((datetime.now(UTC) - time).total_seconds() // 60)
    for key, size in ("days_ago", 1440), ("hours_ago", 60), ("minutes_ago", 1):
        if minutes >= size:
            return say(language, key, n=minutes // size)
    return say(language, "just_now")


_TEMPLATES = Environment(
    loader=FileSystemLoader([_HERE / "templates", STATIC]),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.globals.update(
    link=link,
    query_of=query_of,
    behind=behind,
    runs=runs,
    block=block,
    spark_bars=spark_bars,
    brief=in_brief,
    opinions_for=opinions_for,
    mark_evidence=mark_evidence,
    mark_opinions=mark_opinions,
    mark_review=mark_review,
)
_TEMPLATES.filters.update(
    axis_top=axis_top,
    number="{:,}".format,
    share=share,
    extent=lambda part, whole: f"{part / (whole or 1):.2%}",
    unescaped=unescaped,
)


def render(template: str, language: Language, themes: Themes, /, **values: object) -> str:
    return _TEMPLATES.get_template(template).render(
        values,
        language=language,
        t=partial(say, language),
        age=partial(_age, language),
        themes=themes,
        theme_name=themes.english if language == "en" else str,
    )
