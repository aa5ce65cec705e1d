"""Finds what a column sets out in two dimensions: display formulas, and tables without rules."""

import re
from bisect import insort
from dataclasses import replace
from itertools import chain, pairwise
from typing import TypeGuard

from epub_tools.convert.pdf.columns import Piece
from epub_tools.convert.pdf.layout import Box, Kind, Line, Passage, around
from epub_tools.convert.pdf.openings import CAPTION, starts_item

CONTENTS_LINE = re.compile(r"(\. ?){4,} ?\w{1,5}$")
_SIGN = re.compile(r"[=<>±×÷\u2190-\u22ff\u27e6-\u27ff\u2a00-\u2aff]")
_EQUATION_NUMBER = re.compile(r"\([A-Z]?[\d.]+[a-z]?\)")
_FEWEST_ROWS = 3
_TABLE_GAP = 0.9  # ems between the cells of what is known to be a table


def with_displays(column: list[Piece], measure: Box, size: float) -> list[Piece]:
    """`measure` is the width that the column's text runs to, and `size` that of its type."""
    pieces = _with_formulas(column, measure, size)
    return _with_tables([_with_number_apart(piece) for piece in pieces])


def _pictured(kind: Kind, lines: list[Line]) -> Passage:
    return Passage(kind, lines[0].page, around(line.box for line in lines), lines)


def _has_maths(line: Line) -> bool:
    return not line.is_code and bool(line.share("maths") or _SIGN.search(line.text))


def _is_formula(line: Line, measure: Box) -> bool:
    is_sentence = line.words[0].is_prose and line.prose_words > 3
    if starts_item(line) or is_sentence or CAPTION.match(line.text) or len(line.text) == 1:
        return False
    if not _has_maths(line):
        return False
    prose = sum(len(word.text) for word in line.words if word.is_prose) / len(line.text)
    indent = (line.box.left - measure.left) / line.size
    is_centred = abs(line.box.centre - measure.centre) < line.size
    is_numbered = len(line.cells()) > 1 and _EQUATION_NUMBER.fullmatch(line.words[-1].text)
    if indent > 1 and (is_numbered or (is_centred and indent > 3)):
        return prose < 0.6
    return indent > 3.5 and prose < 0.25


def _with_formulas(column: list[Piece], measure: Box, size: float) -> list[Piece]:
    """A formula takes in the scraps that touch it: limits, rows of a matrix, its number."""
    pieces: list[Piece] = []
    for piece in column:
        last = pieces[-1] if pieces else None
        if not isinstance(piece, Line):
            pieces.append(piece)
            continue
        is_formula = piece.size > 0.75 * size and _is_formula(piece, measure)
        if isinstance(last, Passage) and last.kind is Kind.FORMULA:
            gap = (piece.box.top - last.box.bottom) / piece.size
            if (is_formula and gap < 0.9) or _is_scrap(piece, last.box, measure):
                pieces[-1] = _pictured(Kind.FORMULA, [*last.lines, piece])
                continue
        if not is_formula or _continues_text(piece, last):
            pieces.append(piece)
            continue
        formula = _pictured(Kind.FORMULA, [piece])
        while (
            pieces and isinstance(top := pieces[-1], Line) and _is_scrap(top, formula.box, measure)
        ):
            formula = _pictured(Kind.FORMULA, [top, *formula.lines])
            pieces.pop()
        pieces.append(formula)
    return pieces


def _with_number_apart(piece: Piece) -> Piece:
    """A picture that reached to the number in the margin would shrink on a phone."""
    if not isinstance(piece, Passage) or piece.kind is not Kind.FORMULA:
        return piece
    ends = [line.cells()[-1] for line in piece.lines]
    numbers = [end for end in ends if _EQUATION_NUMBER.fullmatch(end.text)]
    if len(numbers) != 1 or numbers[0].box.right < piece.box.right - 1:
        return piece
    rest = ([word for word in line.words if word not in numbers[0].words] for line in piece.lines)
    lines = [line.part(words) for line, words in zip(piece.lines, rest, strict=True) if words]
    return replace(_pictured(Kind.FORMULA, lines), number=numbers[0]) if lines else piece


def _continues_text(line: Line, above: Piece | None) -> bool:
    """As in an indented paragraph, whose last line may be all symbols."""
    if not isinstance(above, Line) or not above.prose_words:
        return False
    starts = [word.box.left for word in above.words[:2]]
    is_flush = any(abs(line.box.left - start) < 1 for start in starts)
    return line.box.top < above.box.bottom - 2 or (is_flush and line.box.top - above.box.bottom < 5)


def _is_scrap(line: Line, formula: Box, measure: Box) -> bool:
    gap = max(line.box.top - formula.bottom, formula.top - line.box.bottom) / line.size
    is_indented = line.box.left - measure.left > 1.5 * line.size
    is_wordless = not line.prose_words and not line.is_code and not starts_item(line)
    return is_indented and (gap < -0.2 or (gap < 0.5 and is_wordless))


def _is_row(piece: Piece) -> TypeGuard[Line]:
    if not isinstance(piece, Line) or piece.is_code or CONTENTS_LINE.search(piece.text):
        return False
    return len(piece.cells()) > 1 + starts_item(piece)


def _line_up(rows: list[Line], below: Line) -> bool:
    """Whether their cells make columns, which the wide spaces of justified text do not."""
    upper = [cell.box for row in rows for cell in row.cells()[1:]]
    lower = [cell.box for cell in below.cells()[1:]]
    aligned = sum(
        any(
            min(abs(a.left - b.left), abs(a.right - b.right), abs(a.centre - b.centre)) < 2
            for a in upper
        )
        for b in lower
    )
    return aligned >= len(lower) / 2 and below.baseline - rows[-1].baseline < 3 * below.size


def _with_tables(column: list[Piece]) -> list[Piece]:
    groups: list[list[Piece]] = [column[:1]]
    for above, below in pairwise(column):
        # The row above may have an empty cell where this one has a full one.
        rows = [row for row in groups[-1][-_FEWEST_ROWS:] if isinstance(row, Line)]
        if not (_is_row(above) and _is_row(below) and _line_up(rows, below)):
            groups.append([])
        groups[-1].append(below)
    pieces: list[Piece] = []
    for group in groups:
        rows = [row for row in group if isinstance(row, Line)]
        # Two columns of which one is prose are a list of terms, and read well as text.
        is_list = any(len(row.cells()) == 2 and row.prose_words > 6 for row in rows)
        is_table = len(rows) >= _FEWEST_ROWS and not is_list
        pieces += [_pictured(Kind.TABLE, rows)] if is_table else group
    return pieces


def in_columns(lines: list[Line]) -> list[list[list[Line]]]:
    """A table's rows, with each cell's words under their heading though a cell before is empty."""
    rows = [line.cells(_TABLE_GAP) for line in lines]
    columns = [cell.box for cell in max(rows, key=len, default=[])]
    for cell in sorted(chain(*rows), key=lambda cell: cell.box.width):
        if all(cell.box.within(column).width <= 0 for column in columns):
            insort(columns, cell.box)
    table: list[list[list[Line]]] = []
    for row in rows:
        table.append([[] for _ in columns])
        place = 0
        for cell in row:
            shared = [cell.box.within(column).width for column in columns]
            place = max(range(place, len(columns)), key=shared.__getitem__)
            table[-1][place].append(cell)
    return table
