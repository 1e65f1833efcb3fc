"""The steps of `zhenping label`: where reviews come from, and the three ways to their labels."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path

import typer

from zhenping import Review, Scorer
from zhenping.opinions import Record
from zhenping_cli.commands.training_setup import progress_bars
from zhenping_cli.file_progress import FileProgress
from zhenping_cli.settings import Settings
from zhenping_files import FileError, ReviewFile
from zhenping_files.file_scoring import distinct_verdicts
from zhenping_store import Label, Selection, Store
from zhenping_store.masking import masked
from zhenping_training.labelling.answers import GUIDE, Answer, Question
from zhenping_training.labelling.chat import Chat, ChatError
from zhenping_training.labelling.labeller import Labeller
from zhenping_training.labelling.picking import Picked, pick, shuffled
from zhenping_training.labelling.workbook import write_workbook

_TEACH, _TEST = "teach.xlsx", "test.xlsx"
# An empty review belongs in a fair sample, but nobody need read it.
_EMPTY = Answer("none", [], None)


def refuse_to_overwrite(folder: Path) -> None:
    for path in (folder / _TEACH, folder / _TEST):
        if path.exists():
            raise FileError(
                f"{path} may hold labels. Move it away, or name another folder with -o."
            )


def picked_from(
    files: Sequence[Path], columns: Sequence[str], settings: Settings, teach: int, test: int
) -> Picked:
    picked = pick(_of_files(files, columns, settings) if files else _stored(settings), teach, test)
    if not (picked.teach or picked.test):
        hint = "" if files else " Name an export, or bring one in with `zhenping import`."
        raise FileError(f"There are no reviews to pick from.{hint}")
    typer.echo(
        f"Of {picked.read:,} reviews, picked {len(picked.teach):,} to learn from, "
        f"and drew {len(picked.test):,} at random to test on."
    )
    return picked


def _of_files(
    files: Sequence[Path], columns: Sequence[str], settings: Settings
) -> Iterator[Record]:
    for path in files:
        with ReviewFile(path, columns, settings) as file, FileProgress(file) as progress:
            for verdicts in distinct_verdicts(file, settings):
                yield from verdicts
                progress.advance()
        progress.finish(f"Read {file.name}.")


def _stored(settings: Settings) -> Iterator[Record]:
    """Scored anew, as it is this model's doubts that count."""
    scorer = Scorer.from_settings(settings)
    with Store(settings) as store:
        for page in store.reviews.scan(Selection()):
            reviews = [Review.model_validate(row) for row in page if row.get("text") is not None]
            yield from scorer.score_records(reviews)


def to_desk(picked: Picked, settings: Settings) -> None:
    tested = set(map(id, picked.test))
    # The desk serves them in the order of their times. Mixed, both parts fill at the same pace.
    now = datetime.now(UTC)
    asked = [
        Label.on(
            Review.model_validate(verdict),
            "test" if id(verdict) in tested else "teach",
            level="none" if _is_empty(verdict) else None,
            at=now + timedelta(milliseconds=place),
        )
        for place, verdict in enumerate(shuffled([*picked.teach, *picked.test]))
    ]
    with Store(settings) as store:
        store.labels.ask(asked)
        waiting = sum(total - done for done, total in store.labels.progress().values())
    typer.echo(f"{waiting:,} wait on the desk's page /label. Then: zhenping tune --desk -o ours")


def to_workbooks(
    picked: Picked, folder: Path, guide: Path | None, chat: Chat | None, jobs: int, agreed: bool
) -> None:
    """Both workbooks and requests leave the shop, so both are masked."""
    parts = {
        folder / name: [v | {n: v[n] and masked(v[n]) for n in ("text", "follow_up")} for v in own]
        for name, own in ((_TEACH, picked.teach), (_TEST, picked.test))
        if own
    }
    folder.mkdir(parents=True, exist_ok=True)
    if not (own_guide := folder / GUIDE.name).exists():
        own_guide.write_bytes(GUIDE.read_bytes())
    guide = guide or own_guide
    labeller = chat and Labeller(chat, _read_guide(guide), folder / "answers.jsonl")
    if chat and labeller:
        questions = (_question(v) for own in parts.values() for v in own if not _is_empty(v))
        _ask(labeller, labeller.unanswered(questions), chat, guide, jobs, agreed)

    def answer(verdict: Record) -> Answer | None:
        if _is_empty(verdict):
            return _EMPTY
        return labeller.answer(_question(verdict)) if labeller else None

    for path, own in parts.items():
        write_workbook(path, ((verdict, answer(verdict)) for verdict in own))
    todo = "Read some of the labels" if chat else f"Fill in the column 级别 by {guide}"
    typer.echo(f"Wrote {' and '.join(map(str, parts))}. {todo}.")
    if len(parts) == 2:
        typer.echo(f"Then: zhenping tune {folder / _TEACH} --test {folder / _TEST} -o ours")


def _ask(
    labeller: Labeller, questions: list[Question], chat: Chat, guide: Path, jobs: int, agreed: bool
) -> None:
    if not questions:
        return
    typer.echo(
        f"This sends {len(questions):,} reviews to {chat.model} at {chat.host}, with contact "
        f"details masked. Each is one request, with {guide} as its prompt: "
        f"{labeller.characters(questions):,} characters in all."
    )
    if not agreed:
        typer.confirm("Send them?", abort=True)
    with progress_bars() as progress:
        task = progress.add_task("Labelling", total=len(questions))
        try:
            labeller.ask(questions, jobs, lambda: progress.advance(task))
        except ChatError as error:
            raise ChatError(f"{error} Answers are kept, and the same command goes on.") from None
    for reason, count in labeller.failures.items():
        typer.echo(f"Left without a label: {count:,} ({reason}).")


def _read_guide(path: Path) -> str:
    try:
        text = path.read_text("utf-8-sig")
    except UnicodeError:
        raise FileError(f"{path} is not UTF-8. Save it as UTF-8.") from None
    if not text.strip():
        raise FileError(f"{path} is empty. Delete it to get the shipped guide again.")
    return text


def _question(verdict: Record) -> Question:
    return Question(verdict["text"], verdict["follow_up"])


def _is_empty(verdict: Record) -> bool:
    return "no_text" in verdict["flags"]
