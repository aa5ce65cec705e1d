"""A page's lines -> paragraphs, headings, list items, code, captions and footnotes."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_low

from epub_tools.convert.pdf.columns import Piece, columns_of
from epub_tools.convert.pdf.displays import CONTENTS_LINE, with_displays
from epub_tools.convert.pdf.figures import find_figures
from epub_tools.convert.pdf.layout import Box, Kind, Line, Passage, Run, Sheet, Word, around
from epub_tools.convert.pdf.openings import BULLET, CAPTION, starts_item
from epub_tools.convert.pdf.survey import Survey
from epub_tools.sections.titles import is_bare_label, split_number

_LARGE = 1.14  # times the running text
_SMALL = 0.93
_LONGEST_HEADING = 160
_SENTENCE_END = re.compile(r"[.!?:。！？][\"'”’)\]]*\d{0,2}$")
_INDEX_LINE = re.compile(r", \d+[\d–-]*$")
_LETTERS = re.compile(r"[^\W\d]{3}|[\u2e80-\u9fff]")
_NOTE_MARK = re.compile(r"\d{1,3}|[*∗†‡§]+")
_POWER = re.compile(r"\W*((\d+|\w)\W*\d+|(\S*[\d/])?([kcdmµμn]?[ms]|ft)[23])\W*")  # as 10³ or cm²
_CHAPTER_LABEL = re.compile(r"([^\W\d]{4,9} )?(\d{1,2}|[IVX]{1,5}|[A-Z])\.?")
_RUNNING = (Kind.PARAGRAPH, Kind.ITEM)
_FLOATING = (Kind.FIGURE, Kind.TABLE, Kind.CAPTION, Kind.FOOTNOTE)


@dataclass(frozen=True, slots=True)
class _Column:
    measure: Box
    is_justified: bool
    leading: float
    is_index: bool
    wraps: bool  # if no sentence runs over a line, its longest line says nothing of its width

    def is_full(self, line: Line, following: Word | None = None) -> bool:
        """Whether it ended for lack of room."""
        room = self.measure.right - line.box.right
        needed = following.box.width if following else 4 * line.size
        if not self.wraps and _SENTENCE_END.search(line.text):
            return False
        if self.is_justified:
            return room < line.size + needed * (not _SENTENCE_END.search(line.text))
        return room < needed + line.size / 2 + 0.1 * self.measure.width


def passages_of(sheet: Sheet, survey: Survey) -> list[list[Passage]]:
    """Those of each column, in reading order."""
    figures, lines = find_figures(sheet, survey.size)
    columns, notes = [], []
    for pieces in columns_of([*lines, *figures]):
        column = _measured(pieces, survey)
        start = _start_of_notes(pieces, sheet, survey)
        notes += _footnotes(line for line in pieces[start:] if isinstance(line, Line))
        passages = _grouped(with_displays(pieces[:start], column.measure, survey.size), column)
        for passage in passages:
            if _is_heading(passage, survey):
                passage.kind = Kind.HEADING
        columns.append(_with_labels_joined(passages))
    if survey.is_slides:
        _keep_one_title([passage for column in columns for passage in column], sheet)
    for note in notes:
        _place(note, columns)
    return [column for column in columns if column]


def _measured(pieces: list[Piece], survey: Survey) -> _Column:
    lines = [piece for piece in pieces if isinstance(piece, Line)]
    prose = [line.box for line in lines if line.prose_words > 3]
    measure = around(prose or [piece.box for piece in pieces])
    rights = sorted(box.right for box in prose)
    edge = rights[len(rights) * 3 // 4] if rights else 0
    is_justified = sum(abs(right - edge) < 1.5 for right in rights) > max(3, len(rights) / 3)
    pitches = [
        (below.baseline - line.baseline) / line.size
        for line, below in pairwise(lines)
        if line.size == below.size and line.prose_words > 1 and below.text[0].islower()
    ]
    return _Column(
        measure._replace(right=edge) if is_justified else measure,
        is_justified,
        leading=median_low(pitches) if len(pitches) > 2 else survey.leading,
        wraps=bool(pitches) or is_justified,
        is_index=sum(bool(_INDEX_LINE.search(line.text)) for line in lines)
        > max(3, len(lines) / 2),
    )


def _mark_of(line: Line) -> str:
    text, look = line.words[0].runs[0]
    is_mark = _NOTE_MARK.fullmatch(text) and (look.script == "sup" or not text.isdigit())
    return text if is_mark else ""


def _start_of_notes(pieces: list[Piece], sheet: Sheet, survey: Survey) -> int:
    """Footnotes are in small type at the foot, and begin with a mark that the text has too."""
    raised = {
        run.text
        for line in sheet.lines
        for word in line.words
        for run in word.runs
        if run.look.script == "sup"
    }
    start = len(pieces)
    for index, piece in reversed(list(enumerate(pieces))):
        if not isinstance(piece, Line) or piece.size > _SMALL * survey.size:
            break
        is_low = piece.box.top > sheet.frame.page.height / 2
        is_called = piece.words[0].text.rstrip(".") in raised
        # On a last page they may follow the text at once.
        if (is_low and (_mark_of(piece) or is_called)) or (sheet.number and _mark_of(piece)):
            start = index
    return start


def _footnotes(lines: Iterable[Line]) -> list[Passage]:
    notes: list[Passage] = []
    for line in lines:
        if not notes or _mark_of(line) or re.fullmatch(r"\d{1,3}\.", line.words[0].text):
            notes.append(Passage(Kind.FOOTNOTE, line.page, line.box, []))
        if len(runs := line.words[0].runs) > 1 and _mark_of(line):
            box = line.words[0].box
            line = line.part([Word.of(runs[:1], box), Word.of(runs[1:], box), *line.words[1:]])
        notes[-1].lines.append(line)
    return notes


def _place(note: Passage, columns: list[list[Passage]]) -> None:
    """A note follows the paragraph that calls it, so that the two are in one section."""
    mark = note.lines[0].words[0].text.rstrip(".")
    for column in columns:
        for index, passage in enumerate(column):
            if passage.kind in (*_RUNNING, Kind.HEADING) and _take_mark(passage, mark):
                while index + 1 < len(column) and column[index + 1].kind is Kind.FOOTNOTE:
                    index += 1
                column.insert(index + 1, note)
                return
    columns[-1].append(note)


def _take_mark(passage: Passage, mark: str) -> bool:
    for index, line in enumerate(passage.lines):
        for word in line.words:
            calls = [run for run in word.runs if (run.text, run.look.script) == (mark, "sup")]
            is_power = word.runs[0].look.maths or _POWER.fullmatch(word.text)
            if calls and not is_power:
                called = Run(mark, calls[0].look._replace(script="mark"))
                marked = Word.of((called if run in calls else run for run in word.runs), word.box)
                passage.lines[index] = line.part(marked if w is word else w for w in line.words)
                return True
    return False


def _grouped(pieces: list[Piece], column: _Column) -> list[Passage]:
    passages: list[Passage] = []
    for piece in pieces:
        if isinstance(piece, Passage):
            passages.append(piece)
            continue
        if passages and _continues(passages[-1], piece, column):
            passages[-1].lines.append(piece)
            passages[-1].box = around([passages[-1].box, piece.box])
        else:
            passages.append(Passage(_kind_of(piece), piece.page, piece.box, [piece]))
        passages[-1].is_open = column.is_full(piece)
    return passages


def _kind_of(line: Line) -> Kind:
    if line.is_code:
        return Kind.CODE
    if caption := CAPTION.match(line.text):
        rest = line.text[caption.end() :].strip()
        if caption["stop"] or not rest[:1].islower() and rest[:1] not in (",", ")"):
            return Kind.CAPTION
    return Kind.ITEM if starts_item(line) else Kind.PARAGRAPH


def _continues(passage: Passage, line: Line, column: _Column) -> bool:
    if passage.kind in (Kind.FIGURE, Kind.TABLE, Kind.FORMULA):
        return False
    if column.is_index:
        return line.text[0].isdigit()
    if passage.kind in _RUNNING and _is_limit(line, passage):
        return True
    last = next(each for each in reversed(passage.lines) if not _is_limit(each, passage))
    size = max(line.size, last.size)
    pitch = (line.baseline - last.baseline) / size
    if passage.kind is Kind.CODE:
        return line.share("code") > 0.5 and not line.prose_words > 2 and pitch < 4
    if pitch < 0.75 and not (line.prose_words and last.prose_words):
        return True  # a piece of a tall formula
    # A tall formula pushes lines apart.
    is_clear = line.box.top - last.box.bottom > (column.leading - 0.85) * size
    is_full, is_ended = column.is_full(last, line.words[0]), _SENTENCE_END.search(last.text)
    runs_on = line.text[0].islower() and not is_ended and not starts_item(line)
    if pitch > column.leading + (0.5 if runs_on and is_full else 0.22) and is_clear:
        return False
    if line.is_code:
        return is_full and (not is_ended or last.words[-1].runs[-1].look.code)
    if abs(line.size - last.size) > 0.08 * size and not (last.share("code") or line.share("code")):
        return False
    if CONTENTS_LINE.search(last.text) or _ends_in_page_number(last):
        return False
    if starts_item(line):
        is_sure = passage.kind is Kind.ITEM or line.words[0].text not in "–—-*∗·"
        if is_ended or not is_full or (is_sure and BULLET.fullmatch(line.words[0].text)):
            return False
        return passage.kind is not Kind.ITEM or line.box.left > passage.box.left + size / 2
    if last.is_bold and line.is_bold:
        return not split_number(line.text)[0] and (is_full or pitch < 1.35)
    if runs_on:
        return is_full or last.box.width > column.measure.width / 2 or passage.kind is Kind.ITEM
    if last.is_bold != line.is_bold and (is_ended or len(passage.lines) == 1):
        return False
    shift = (line.box.left - last.box.left) / size
    is_hanging = len(passage.lines) == 1 and (passage.kind is Kind.ITEM or not is_ended)
    if (shift > 0.7 and not is_hanging and is_ended) or (shift < -0.7 and len(passage.lines) > 1):
        return is_full and not is_ended and passage.kind is not Kind.ITEM
    return is_full


def _is_limit(line: Line, passage: Passage) -> bool:
    """Small type that hangs under a sum or a union in a line of text."""
    is_small = line.size < 0.8 * passage.lines[0].size and line.prose_words < 3
    return is_small and line.box.top < passage.box.bottom + 2


def _ends_in_page_number(line: Line) -> bool:
    return line.words[-1].text.isdigit() and len(line.cells()[-1].words) == 1 < len(line.words)


def _is_heading(passage: Passage, survey: Survey) -> bool:
    if passage.kind not in _RUNNING or len(passage.lines) > 4:
        return False
    text, first, last = passage.text, passage.lines[0], passage.lines[-1]
    if len(text) > _LONGEST_HEADING or CONTENTS_LINE.search(text) or BULLET.match(text):
        return False
    if _ends_in_page_number(last) and not is_bare_label(text):
        return False
    has_words = any(line.prose_words for line in passage.lines)
    if first.size > _LARGE * survey.size:
        return bool(_LETTERS.search(text) or _CHAPTER_LABEL.fullmatch(text))
    if not has_words or first.size < 0.97 * survey.size or text.endswith((".", ",", ";", ":")):
        return False
    number, name = split_number(text)
    is_marked = name.isupper() or first.share("italic") > 0.7 or first.size > 1.05 * survey.size
    is_bold = all(line.share("bold") + line.share("maths") > 0.85 for line in passage.lines)
    return len(passage.lines) <= 2 and (is_bold or (bool(number) and is_marked))


def _with_labels_joined(passages: list[Passage]) -> list[Passage]:
    """ "Chapter 3" and the title under it are one heading, as are the lines of a large title."""
    joined: list[Passage] = []
    for passage in passages:
        above = joined[-1] if joined else None
        if above and passage.kind is Kind.HEADING and not split_number(passage.text)[0]:
            size = passage.lines[0].size
            is_label = is_bare_label(above.text) or (
                above.kind is Kind.HEADING and _CHAPTER_LABEL.fullmatch(above.text)
            )
            is_alike = above.kind is Kind.HEADING and above.lines[-1].size == size
            if (is_label and above.lines[0].size <= size * 4) or (
                is_alike and passage.box.top - above.box.bottom < size / 2
            ):
                passage.lines[:0] = above.lines
                passage.box = around([above.box, passage.box])
                joined.pop()
        joined.append(passage)
    return joined


def _keep_one_title(passages: list[Passage], sheet: Sheet) -> None:
    """On a slide, large type is no heading unless it comes first."""
    texts = [passage for passage in passages if passage.kind in (*_RUNNING, Kind.HEADING)]
    for passage in texts[1:]:
        if passage.kind is Kind.HEADING:
            passage.kind = _kind_of(passage.lines[0])
    for first in texts[:1]:
        is_at_top = first.box.bottom < sheet.frame.page.height / 6
        if is_at_top and first.kind is Kind.PARAGRAPH and first.lines[0].is_bold:
            first.kind = Kind.HEADING


def joined_across_columns(columns: Iterable[list[Passage]], survey: Survey) -> Iterator[Passage]:
    """Mend the paragraphs that a column's or page's end broke. What floated between follows."""
    held: list[Passage] = []  # the latest passage of the text, and the floats since
    for column in columns:
        may_join = not survey.is_slides
        for passage in column:
            if passage.kind in _FLOATING:
                held.append(passage)
                continue
            if may_join and held and _runs_on(held[0], passage):
                held[0].lines += passage.lines
                held[0].is_open = passage.is_open
            else:
                yield from held
                held = [passage]
            may_join = False
    yield from held


def _runs_on(passage: Passage, following: Passage) -> bool:
    if passage.kind is following.kind is Kind.CODE:
        return following.page == passage.lines[-1].page + 1
    if passage.kind not in _RUNNING or following.kind is not Kind.PARAGRAPH:
        return False
    last, first = passage.lines[-1], following.lines[0]
    if abs(last.size - first.size) > 0.08 * last.size or first.page > last.page + 2:
        return False
    if _SENTENCE_END.search(last.text) or _ends_in_page_number(last):
        return False
    is_lower = first.text[0].islower()
    return (passage.is_open and not first.is_bold) or (is_lower and last.prose_words > 3)
