"""Writes a plain workbook as a stream, with no temporary file.

A library spends more on each cell than the model does on reading it, and only in one process.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain, islice
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

SHEET_ROWS = 1_048_576
# More needs Zip64, which not every spreadsheet opens.
_SHEET_BYTES = 1_900_000_000
_CELL_UNITS = 32_767
_ROWS_AT_ONCE = 200

_XML = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_SPECS = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_SPECS}/spreadsheetml/2006/main"'
_LINKS = f"{_SPECS}/officeDocument/2006/relationships"
_TYPE = "application/vnd.openxmlformats-"
_STYLES = (
    f'<styleSheet {_MAIN}><fonts count="2"><font><sz val="11"/><name val="Calibri"/></font>'
    '<font><b/><sz val="11"/><name val="Calibri"/></font></fonts>'
    '<fills count="2"><fill><patternFill patternType="none"/></fill>'
    '<fill><patternFill patternType="gray125"/></fill></fills>'
    '<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>'
    '<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>'
    '<cellXfs count="2"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>'
    '<xf numFmtId="0" fontId="1" fillId="0" borderId="0" xfId="0" applyFont="1"/></cellXfs>'
    '<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>'
    "</styleSheet>"
)
# What XML cannot hold as it is, and a text that looks like the format's own escape, _x000B_.
_SPECIAL = re.compile("[&<>\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"}


def sheet_row(cells: Sequence[Any], style: str = "") -> bytes:
    """A row's XML, with a zero byte wherever its number will go.

    A short number stays one. All else is text, which no spreadsheet rounds or runs.
    """
    parts = []
    for letters, cell in zip(_column_letters(len(cells)), cells, strict=True):
        if type(cell) is not str:
            if type(cell) in (int, float) and abs(cell) < 1e11:
                parts.append(f'<c r="{letters}\0"><v>{cell}</v></c>')
                continue
            cell = "" if cell is None else str(cell)
        if cell:
            text = _SPECIAL.sub(_escaped, cell if len(cell) < _CELL_UNITS // 2 else _cut(cell))
            parts.append(
                f'<c r="{letters}\0" t="inlineStr"{style}>'
                f'<is><t xml:space="preserve">{text}</t></is></c>'
            )
    return f'<row r="\0">{"".join(parts)}</row>'.encode()


def _escaped(found: re.Match[str]) -> str:
    return _ENTITIES.get(found[0]) or f"_x{ord(found[0]):04X}_"


def _cut(text: str) -> str:
    units = text.encode("utf-16-le", "surrogatepass")
    if len(units) <= 2 * _CELL_UNITS:
        return text
    return units[: 2 * _CELL_UNITS - 10].decode("utf-16-le", "ignore") + "[cut]"


@cache
def _column_letters(width: int) -> list[str]:
    letters = [chr(code) for code in range(ord("A"), ord("Z") + 1)]
    for number in range(26, width):
        letters.append(letters[number // 26 - 1] + letters[number % 26])
    return letters[:width]


def write_workbook(out: IO[bytes], header: Sequence[str], rows: Iterator[bytes]) -> None:
    """`rows` come from `sheet_row`. A full sheet goes on in the next."""
    with ZipFile(out, "w", ZIP_DEFLATED, compresslevel=1) as book:
        sheets, waiting = 0, list(islice(rows, 1))
        while waiting or not sheets:
            sheets += 1
            with book.open(f"xl/worksheets/sheet{sheets}.xml", "w") as sheet:
                _write_sheet(sheet, header, chain(waiting, rows))
            waiting = list(islice(rows, 1))
        for name, content in _other_parts(range(1, sheets + 1)).items():
            book.writestr(name, _XML + content)


def _write_sheet(sheet: IO[bytes], header: Sequence[str], rows: Iterator[bytes]) -> None:
    sheet.write(
        f'{_XML}<worksheet {_MAIN}><sheetViews><sheetView workbookViewId="0">'
        '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>'
        f'</sheetView></sheetViews><cols><col min="1" max="{len(header)}" width="20" '
        'customWidth="1"/></cols><sheetData>'.encode()
    )
    numbered = enumerate(islice(chain([sheet_row(header, ' s="1"')], rows), SHEET_ROWS), 1)
    size = 0
    while size < _SHEET_BYTES and (some := list(islice(numbered, _ROWS_AT_ONCE))):
        size += sheet.write(b"".join([row.replace(b"\0", b"%d" % at) for at, row in some]))
    sheet.write(b"</sheetData></worksheet>")


def _other_parts(sheets: range) -> dict[str, str]:
    def links(targets: list[tuple[str, str]]) -> str:
        each = (
            f'<Relationship Id="rId{number}" Type="{_LINKS}/{kind}" Target="{target}"/>'
            for number, (kind, target) in enumerate(targets, 1)
        )
        space = f"{_SPECS}/package/2006/relationships"
        return f'<Relationships xmlns="{space}">{"".join(each)}</Relationships>'

    inside = [("worksheet", f"worksheets/sheet{n}.xml") for n in sheets] + [
        ("styles", "styles.xml")
    ]
    types = "".join(
        f'<Override PartName="/xl/{name}" '
        f'ContentType="{_TYPE}officedocument.spreadsheetml.{kind}+xml"/>'
        for kind, name in [("sheet.main", "workbook.xml"), *inside]
    )
    listed = "".join(f'<sheet name="Sheet{n}" sheetId="{n}" r:id="rId{n}"/>' for n in sheets)
    return {
        "[Content_Types].xml": f'<Types xmlns="{_SPECS}/package/2006/content-types">'
        f'<Default Extension="rels" ContentType="{_TYPE}package.relationships+xml"/>'
        f'<Default Extension="xml" ContentType="application/xml"/>{types}</Types>',
        "_rels/.rels": links([("officeDocument", "xl/workbook.xml")]),
        "xl/workbook.xml": f'<workbook {_MAIN} xmlns:r="{_LINKS}">'
        f"<bookViews><workbookView/></bookViews><sheets>{listed}</sheets></workbook>",
        "xl/_rels/workbook.xml.rels": links(inside),
        "xl/styles.xml": _STYLES,
    }
