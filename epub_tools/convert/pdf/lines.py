"""A page's glyphs -> its lines of words."""

import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from itertools import groupby
from statistics import median

import pypdfium2 as pdfium

from epub_tools.convert.pdf.fonts import UNKNOWN
from epub_tools.convert.pdf.glyphs import Glyph, frame_of, read_glyphs
from epub_tools.convert.pdf.ink import seen
from epub_tools.convert.pdf.layout import (
    Frame,
    Line,
    Look,
    Run,
    Shape,
    ShapeKind,
    Sheet,
    Word,
    around,
)
from epub_tools.convert.pdf.notation import (
    join_accents,
    mark_inner_scripts,
    read_bars,
    read_strikes,
)
from epub_tools.convert.pdf.shapes import read_shapes

_SPACE, _TIGHT_SPACE = 0.19, 0.11  # ems
_GARBLED = 0.3  # the share of unknown characters at which the rest cannot be trusted
_MOST_TILTED = 200  # characters, which the labels of a chart or a stamp in the margin may have


def read_sheet(document: pdfium.PdfDocument, number: int) -> Sheet:
    try:
        with closing(document[number]) as page:
            text = page.get_textpage()
            frame = frame_of(page, text)
            if frame.turns != frame.rotation:  # PDFium orders a line as a viewer would show it
                page.set_rotation(frame.turns * 90)
                text = page.get_textpage()
            glyphs, tilted = read_glyphs(text, frame)
            shapes = read_shapes(page, frame)
            glyphs = join_accents(seen(glyphs, shapes, text, frame))
    except pdfium.PdfiumError:
        return Sheet(number, Frame(), faults=("pdf-damaged-page",))
    faults = ["pdf-tilted-text"] if len(tilted) > _MOST_TILTED else []
    if unknown := sum(UNKNOWN in glyph.text for glyph in glyphs):
        faults.append("pdf-unknown-characters")
    if unknown > _GARBLED * len(glyphs):
        return Sheet(number, frame, [], [Shape(ShapeKind.IMAGE, frame.page)], tuple(faults))
    shapes = read_bars(glyphs, read_strikes(glyphs, shapes))
    lines = [line for row in _rows(glyphs) if (line := _line(row, number))]
    # Shadows and false bold print a line twice.
    once = {(line.text, round(line.box.left / 3), round(line.baseline / 3)): line for line in lines}
    return Sheet(number, frame, list(once.values()), shapes, tuple(faults))


def _rows(glyphs: list[Glyph]) -> Iterator[list[Glyph]]:
    row: list[Glyph] = []
    for glyph in glyphs:
        if not row:
            main = glyph
        elif not _continues(glyph, row[-1], main):
            yield row
            row, main = [], glyph
        elif glyph.size > 0.95 * main.size:
            main = glyph
        row.append(glyph)
    if row:
        yield row


def _continues(glyph: Glyph, last: Glyph, main: Glyph) -> bool:
    """`main` is the row's latest glyph that is not a power or an index."""
    if abs(glyph.baseline - last.baseline) < 0.2 * min(glyph.size, last.size):
        return True
    is_near = -4 * glyph.size < glyph.box.left - last.box.right < 2 * glyph.size
    reach = 0.7 * max(glyph.size, main.size)
    is_inner_script = glyph.size < 0.9 * last.size < 0.81 * main.size
    level = last.baseline if is_inner_script else main.baseline
    return is_near and glyph.box.left > main.box.left and abs(glyph.baseline - level) < reach


def _line(row: list[Glyph], page: int) -> Line | None:
    sizes = Counter(round(glyph.size, 1) for glyph in row)
    size = max((s for s, count in sizes.items() if count >= len(row) / 4), default=max(sizes))
    baseline = median(glyph.baseline for glyph in row if round(glyph.size, 1) == size)
    groups = [[row[0]]]
    for glyph in row[1:]:
        last = groups[-1][-1]
        gap = max(glyph.box.left - last.box.right, last.box.left - glyph.box.right)
        is_script = glyph.size < 0.9 * size and abs(glyph.baseline - baseline) > 0.08 * size
        is_level = abs(glyph.baseline - last.baseline) < 0.1 * size
        em = size if is_script else min(glyph.size, last.size)
        # PDFium misses a tight space where the font changes.
        is_tight = glyph.look.bold != last.look.bold and (glyph.text + last.text).isalpha()
        is_wide = gap > (_TIGHT_SPACE if is_tight else _SPACE) * em
        is_spaced = (glyph.after_space and (is_level or not is_script)) or is_wide
        is_under_power = is_script and glyph.box.left < last.box.left
        # TeX leaves a little room after a slanted letter.
        is_stop = last.look.maths and glyph.text in (".", ",", ")", "}") and gap < 0.3 * size
        if is_spaced and not is_under_power and not is_stop:
            groups.append([])
        groups[-1].append(glyph)
    words = [word for group in groups if (word := _word(group, size, baseline)).text]
    if not words:
        return None
    return Line(tuple(words), around(glyph.box for glyph in row), size, baseline, page)


def _word(glyphs: list[Glyph], size: float, baseline: float) -> Word:
    def look(glyph: Glyph) -> Look:
        rise = (baseline - glyph.baseline) / size
        if -0.08 < rise < 0.15 or glyph.size > 1.1 * size or glyph.text in "′•":
            return glyph.look
        if glyph.size > 0.9 * size and (abs(rise) < 0.25 or not glyph.text.isalnum()):
            return glyph.look
        return glyph.look._replace(script="sup" if rise > 0 else "sub")

    for script, alike in groupby(glyphs, key=lambda glyph: look(glyph).script):
        if script:
            mark_inner_scripts(list(alike))
    runs = [
        Run(unicodedata.normalize("NFC", "".join(glyph.text for glyph in alike)), shared)
        for shared, alike in groupby(glyphs, key=look)
    ]
    if len(runs) > 1 and _is_initial(*runs[:2]):
        runs[1] = runs[1]._replace(look=runs[0].look)
    return Word.of(runs, around(glyph.box for glyph in glyphs))


def _is_initial(first: Run, rest: Run) -> bool:
    """A word is marked as a whole, though the page marks only its first letter."""
    is_marked = first.look in (Look(bold=True), Look(code=True)) and rest.look == Look()
    return is_marked and len(first.text) == 1 and (first.text + rest.text[:1]).isalnum()
