"""Reads and checks a shop's themes file."""

import difflib
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError
from pydantic_core import ErrorDetails

from zhenping.themes.catalogue import catalogue
from zhenping.themes.plain import BREAK, plain
from zhenping_schemas.complaints import TOPICS, Topic
from zhenping_schemas.errors import ZhenpingError

MAX_BYTES = 1_000_000

Name = Annotated[str, StringConstraints(pattern=r"^[^\p{C}\s](?:\P{C}{0,38}[^\p{C}\s])?$")]
Phrase = Annotated[str, StringConstraints(strip_whitespace=True, max_length=100)]


class ThemesError(ZhenpingError):
    """A themes file cannot be read, or contradicts itself."""


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Entry(_Table):
    topic: Topic | None = None
    en: Name | None = None
    words: list[Phrase] = []
    examples: list[Phrase] = []
    replaces: list[str] = []
    remove: Annotated[bool, Field(strict=True)] = False


class Watch(_Table):
    words: list[Phrase] = []


class ShopFile(_Table):
    themes: dict[Name, Entry] = {}
    watch: Watch = Watch()


def read_shop_file(path: Path) -> ShopFile:
    """The file with its words and examples in plain spelling, or ThemesError with the cause."""
    try:
        return _checked(ShopFile.model_validate(tomllib.loads(_text_of(path))))
    except OSError as error:
        raise ThemesError(f"Cannot read the themes file {path}: {error.strerror}.") from None
    except tomllib.TOMLDecodeError as error:
        cause = (
            f'{error}. Names need straight quotes, as in [themes."续航"], and lists ASCII commas'
        )
    except RecursionError:
        cause = "its brackets are nested too deeply"
    except ValidationError as error:
        cause = "; ".join(map(_describe, error.errors()[:5]))
    except ValueError as error:
        cause = str(error)
    raise ThemesError(f"The themes file {path} is refused: {cause}.")


def _text_of(path: Path) -> str:
    with path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise ValueError(f"it is larger than {MAX_BYTES:,} bytes")
    # The encodings that Notepad offers on a Chinese Windows.
    utf_16 = content.startswith((b"\xff\xfe", b"\xfe\xff"))
    for encoding in ("utf-16",) if utf_16 else ("utf-8-sig", "gb18030"):
        try:
            return content.decode(encoding)
        except UnicodeDecodeError:
            continue
    raise ValueError("it is not text. Save it as UTF-8")


def _describe(error: ErrorDetails) -> str:
    place = [str(step) for step in error["loc"] if step != "[key]"]
    match error["type"]:
        case "extra_forbidden":
            table = (ShopFile, Watch, Entry)[len(place) - 1]
            cause = f"there is no such key. The keys here are {', '.join(table.model_fields)}"
        case "literal_error":
            cause = f"it must be one of {', '.join(TOPICS)}"
        case "list_type":
            cause = 'it must be a list, as in ["遥控", "按键"]'
        case "string_type":
            cause = 'it must stand in quotes, as in "12315"'
        case "model_type" | "dict_type":
            cause = 'it must be a table, as in [themes."续航"] or [watch]'
        case "string_pattern_mismatch":
            cause = "a name has 1 to 40 characters, and no space at either end"
        case _:
            cause = error["msg"]
    return f"{'.'.join(place)}: {cause}"


def _checked(file: ShopFile) -> ShopFile:
    themes: dict[str, Entry] = {}
    owners: dict[tuple[str, str], str] = {}
    for name, entry in file.themes.items():
        _check_entry(name, entry, file)
        lists = {
            key: _plain_phrases(getattr(entry, key), f"themes.{name}.{key}")
            for key in ("words", "examples")
        }
        for key, items in (*lists.items(), ("replaces", entry.replaces)):
            for item in items:
                if (owner := owners.setdefault((key, item), name)) != name:
                    raise ValueError(f"{item} is in the {key} of both {owner} and {name}")
        themes[name] = entry.model_copy(update=lists)
    return ShopFile(
        themes=themes, watch=Watch(words=_plain_phrases(file.watch.words, "watch.words"))
    )


def _check_entry(name: str, entry: Entry, file: ShopFile) -> None:
    shipped = catalogue().themes
    if entry.remove and entry != Entry(remove=True):
        raise ValueError(f"themes.{name}: a theme that is removed takes no other key")
    for old in [name] if entry.remove else entry.replaces:
        if old not in shipped:
            raise ValueError(f"themes.{name}: the catalogue has no {old}{_hint(old, shipped)}")
        if old != name and old in file.themes:
            raise ValueError(f"themes.{name} replaces {old}, so {old} can have no table of its own")
    if name not in shipped and not entry.replaces:
        if not (entry.words or entry.examples):
            raise ValueError(f"themes.{name}: a new theme needs words, examples or replaces")
        if entry.topic is None:
            raise ValueError(f"themes.{name}: a new theme needs a topic: {', '.join(TOPICS)}")


def _hint(name: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(name, known, n=1, cutoff=0.5)
    return f" (is it {close[0]}?)" if close else " (`zhenping themes --list` shows what it has)"


def _plain_phrases(phrases: list[str], place: str) -> list[str]:
    cleaned = [phrase.strip(BREAK) for phrase in plain(phrases)]
    for written, phrase in zip(phrases, cleaned, strict=True):
        if not any(map(str.isalnum, phrase)):
            raise ValueError(f"{place}: {written!r} has no letter or digit, so it cannot be sought")
        if place.endswith("words") and set(written) & set(",，、;；|"):
            raise ValueError(f'{place}: {written!r} is several words. Write them as ["a", "b"]')
    return list(dict.fromkeys(cleaned))
