import csv
import io

import pytest

from lti_app.core.errors import Refusal
from lti_app.core.spreadsheets import MAX_SHEET_BYTES, read_table, write_table

COLUMNS = {"term": ["word"], "rating": []}
CLEAN = "term,rating\ncafé au lait,2\nOhm’s law,4\n"


def cells(content, optional=None):
    return [row.cells for row in read_table(content, COLUMNS, optional)]


@pytest.mark.parametrize(
    "content",
    [
        *(CLEAN.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")),
        *(CLEAN.replace(",", delimiter).encode() for delimiter in (";", "\t", " , ")),
        *(CLEAN.replace("\n", ending).encode() for ending in ("\r\n", "\r", ",,\n,,\n")),
        f"sep=,\nOur survey; spring\n\n{CLEAN}term,rating\n".encode(),
        'Rating (1-5),Who," WORD "\n2,a,cafe\u0301\xa0au lait\n4,b,"Ohm’s law"'.encode(),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(content):
    assert cells(content) == [
        {"term": "café au lait", "rating": "2"},
        {"term": "Ohm’s law", "rating": "4"},
    ]


def test_missing_cells_and_optional_columns_are_empty():
    assert cells(b"term,rating\nion", {"note": []}) == [{"term": "ion", "rating": "", "note": ""}]


def test_rows_know_their_line_in_the_file():
    rows = read_table(b'Title\nterm,rating\n"two\nlines",1\n\nion,2\n', COLUMNS)
    assert [row.line for row in rows] == [3, 6]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no row of headings"),
        (b"ion,2\n", "“term” and “rating”"),
        (b"term,rating\nion,2,5\n", "Line 2 has more cells"),
        (b"term,rating,Rating\nion,2,5\n", "2 columns for “rating”"),
        (b'term,rating\nion,2\n"pH,3\nacid,1\n', "Line 3 has a quotation mark"),
        (b"PK\x03\x04", "workbook"),
        (b"x" * (MAX_SHEET_BYTES + 1), "larger than 5 MB"),
    ],
    ids=range(7),
)
def test_a_table_that_cannot_be_read_is_refused_with_the_cause(content, cause):
    with pytest.raises(Refusal, match=cause):
        cells(content)


@pytest.mark.parametrize("text", ["=1+1", "+1", "-x", "@SUM(A1)", " =1", "'=1"])
def test_text_is_never_written_as_a_formula_and_reads_back(text):
    content = write_table(["term", "rating"], [[text, -2]])
    assert list(csv.reader(io.StringIO(content.decode("utf-8-sig"))))[1] == [f"'{text}", "-2"]
    assert cells(content) == [{"term": text, "rating": "-2"}]
