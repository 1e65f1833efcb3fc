"""The workbook that goes out to be labelled, and that `tune` and `evaluate` read back."""

from collections.abc import Iterable
from pathlib import Path

from xlsxwriter import Workbook

from zhenping.opinions import Record
from zhenping_files.writer import open_output
from zhenping_training.labelling.answers import Answer
from zhenping_training.labelling.names import CHINESE_LEVELS, CHINESE_TOPICS

# No verdict is shown, and the stars come last: both would sway the person who labels.
_WIDTHS = {"评论内容": 70, "追评": 30, "级别": 10, "问题类型": 18, "问题原话": 24, "评分": 6}
_LEVEL, _TOPICS = 2, 3


def write_workbook(path: Path, rows: Iterable[tuple[Record, Answer | None]]) -> None:
    as_text = {"strings_to_formulas": False, "strings_to_urls": False, "in_memory": True}
    with open_output(path) as out, Workbook(out, as_text) as book:
        sheet = book.add_worksheet()
        wrapped = book.add_format({"text_wrap": True, "valign": "top"})
        for column, width in enumerate(_WIDTHS.values()):
            sheet.set_column(column, column, width, wrapped)
        sheet.write_row(0, 0, _WIDTHS, book.add_format({"bold": True}))
        sheet.freeze_panes(1, 0)
        # Unlike `write`, this never takes {=…} for a formula.
        sheet.add_write_handler(str, lambda own, *cell: own.write_string(*cell))
        last = 1
        for last, (verdict, answer) in enumerate(rows, 1):
            cells = verdict["text"], verdict["follow_up"], *_cells(answer), verdict["rating"]
            sheet.write_row(last, 0, cells)
        for column, names in (_LEVEL, CHINESE_LEVELS), (_TOPICS, CHINESE_TOPICS):
            # Not enforced: a level may be typed as its digit, and a review may have two topics.
            choices = [words[0] for words in names.values()]
            offer = {"validate": "list", "source": choices, "show_error": False}
            sheet.data_validation(1, column, last, column, offer)


def _cells(answer: Answer | None) -> tuple[str | None, ...]:
    if answer is None:
        return None, None, None
    topics = "、".join(CHINESE_TOPICS[topic][0] for topic in answer.topics)
    return CHINESE_LEVELS[answer.level][0], topics or None, answer.quote
