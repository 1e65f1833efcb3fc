import io
from contextlib import ExitStack

import pytest
import xlsxwriter

from zhenping_files import ReviewFile
from zhenping_schemas.mapping import MappingSettings


@pytest.fixture
def opened(tmp_path):
    """Opens a file of this content."""

    def opened(content, *options, **settings):
        path = tmp_path / f"export{len(list(tmp_path.iterdir()))}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return stack.enter_context(ReviewFile(path, options, MappingSettings(**settings)))

    with ExitStack() as stack:
        yield opened


@pytest.fixture
def read(opened):
    """The reviews in a file of this content, and the reports of its bad rows."""

    def read(content, *options, **settings):
        file = opened(content, *options, **settings)
        reviews = [row.review for rows in file.read() for row in rows]
        return reviews, list(map(str, file.counts.bad_rows))

    return read


@pytest.fixture
def workbook():
    def workbook(**sheets):
        out = io.BytesIO()
        with xlsxwriter.Workbook(out, {"default_date_format": "yyyy-mm-dd hh:mm"}) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for at, row in enumerate(rows):
                    sheet.write_row(at, 0, row)
        return out.getvalue()

    return workbook
