"""Tables as spreadsheets save them, and tables that are safe to open in one."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from charset_normalizer import from_bytes

from lti_app.core.errors import Refusal

MAX_SHEET_BYTES = 5_000_000
DELIMITERS = ",;\t|"
ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # what Excel, Numbers and LibreOffice write
HEADER_WITHIN = 50  # rows; titles and notes may stand above it
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# A spreadsheet runs a cell that starts so. The apostrophes make the escape reversible.
_FORMULA = re.compile(r"'*(?:\s*[=+\-@]|[\t\r])")

Columns = Mapping[str, Sequence[str]]  # each column's name, and other headings that it may have


@dataclass(frozen=True, slots=True)
class SheetRow:
    line: int  # in the file, for messages
    cells: dict[str, str]  # by column; "" where the cell or an optional column is missing


def read_table(
    content: bytes, required: Columns, optional: Columns | None = None
) -> list[SheetRow]:
    """The rows under the first line that names every required column.

    >>> read_table(b"Survey\\n\\nWord;Rating\\nion;2,5\\n", {"term": ["word"], "rating": []})
    [SheetRow(line=4, cells={'term': 'ion', 'rating': '2,5'})]
    """
    text = _decode(content)
    columns = {**required, **(optional or {})}
    for delimiter in DELIMITERS:
        records = _records(text, delimiter)
        if header := _find_header(records, required):
            return list(_rows(records, header, columns))
    raise Refusal(
        f"The table has no row of headings with {' and '.join(f'“{name}”' for name in required)}. "
        "Add that row above the values, and save the sheet as CSV."
    )


def write_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """CSV in which text stays text. The byte-order mark tells Excel that it is UTF-8."""
    file = io.StringIO()
    # Quoting all text keeps it in one cell where a spreadsheet splits on semicolons too.
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    for row in (header, *rows):
        writer.writerow(
            f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row
        )
    return file.getvalue().encode("utf-8-sig")


def _decode(content: bytes) -> str:
    if len(content) > MAX_SHEET_BYTES:
        raise Refusal(
            f"The table is larger than {MAX_SHEET_BYTES // 1_000_000} MB. Remove some rows."
        )
    if content.startswith(WORKBOOKS):
        raise Refusal("This file is a workbook or an archive. Save the sheet as CSV and use that.")
    text = from_bytes(content, cp_isolation=ENCODINGS, threshold=1.0).best()
    if text is None:
        raise Refusal("This file is not text. Save the sheet as CSV UTF-8 and use that.")
    return str(text)


def _records(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not empty, with the line on which it starts."""
    # The added blank line is the last record, unless an open quotation mark swallows it.
    lines = io.StringIO(text + "\n\n", newline=None)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    last, line = lines.getvalue().count("\n"), 1
    with suppress(csv.Error):  # a cell beyond the module's limit, which has the same cause
        for record in reader:
            if reader.line_num == last:
                break
            if any(cells := [_clean(cell) for cell in record]):
                yield line, cells
            line = reader.line_num + 1
    if line != last:
        raise Refusal(f"Line {line} has a quotation mark that never closes. Close or remove it.")


def _find_header(records: Iterator[tuple[int, list[str]]], required: Columns) -> list[str] | None:
    with suppress(Refusal):  # with the wrong delimiter, quotation marks may not pair up
        for _, record in islice(records, HEADER_WITHIN):
            if _places(record, required).keys() == required.keys():
                return record
    return None


def _clean(cell: str) -> str:
    cell = re.sub("[\0\u200b\ufeff\x1a]", "", unicodedata.normalize("NFC", cell))
    cell = cell.replace("\xa0", " ").strip()
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _heading(cell: str) -> str:
    """Without case, punctuation, or a note in brackets such as "(1 to 5)"."""
    return re.sub(r"\(.*?\)|[\W_]", "", cell.casefold())


def _places(header: list[str], columns: Columns) -> dict[str, list[int]]:
    """Where each column stands, under the first of its headings that the row has."""
    headings = [_heading(cell) for cell in header]
    places: dict[str, list[int]] = {}
    for name, others in columns.items():
        for wanted in map(_heading, (name, *others)):
            if wanted in headings:
                places.setdefault(name, [i for i, found in enumerate(headings) if found == wanted])
    return places


def _rows(
    records: Iterator[tuple[int, list[str]]], header: list[str], columns: Columns
) -> Iterator[SheetRow]:
    places = _places(header, columns)
    for name, found in places.items():
        if len(found) > 1:
            raise Refusal(f"The table has {len(found)} columns for “{name}”. Keep one of them.")
    for line, record in records:
        if any(record[len(header) :]):
            raise Refusal(
                f"Line {line} has more cells than there are headings. "
                "Put quotation marks around any value with a comma or semicolon in it."
            )
        record += [""] * (len(header) - len(record))
        cells = {name: record[places[name][0]] if name in places else "" for name in columns}
        if record != header and any(cells.values()):  # joined exports repeat the headings
            yield SheetRow(line, cells)
