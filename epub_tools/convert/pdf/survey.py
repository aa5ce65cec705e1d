"""What only the whole document tells: its usual type, its words, and what its pages repeat."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from epub_tools.convert.pdf.layout import Box, Frame, Line, Run, ShapeKind, Sheet, Word
from epub_tools.convert.pdf.running_heads import Edge, edges_of, find_running_heads
from epub_tools.convert.pdf.steps import is_step

# A scan often carries a page number or the scanner's stamp as text.
_FEWEST_WORDS = 5
_MOST_WORDS_A_SLIDE = 150
_SHAPES_COMPARED = 60
_WORD = re.compile(r"[^\W\d]+(?:-[^\W\d]+)*")


@dataclass(frozen=True, slots=True)
class Survey:
    frames: list[Frame]
    labels: list[str]  # the numbers that the pages have in print
    size: float  # of the running text
    leading: float  # from one of its baselines to the next, in ems
    is_typescript: bool  # all is in type of fixed width, so that does not mean code
    is_slides: bool
    has_headings: bool  # some of its type is larger than the rest, or bold
    vocabulary: Counter[str]
    steps: set[int]  # pages that the next one repeats and adds to
    scanned: set[int]  # pages that are a picture with no text
    running_heads: dict[int, list[Edge]]
    ornaments: set[Box]  # such as a logo on every page

    @property
    def is_scan(self) -> bool:
        return len(self.scanned) > len(self.frames) / 2

    def content(self, sheet: Sheet) -> Sheet:
        """The page without what every page has."""
        heads = self.running_heads.get(sheet.number, [])
        label, inner = self.labels[sheet.number], sheet.frame.page.height * 0.1
        lines = [
            line
            for line in sheet.lines
            if not any(head.has(line) for head in heads)
            # A full slide's text runs down beside its number.
            and not (line.text == label and line.baseline > sheet.frame.page.height - inner)
        ]
        return replace(
            sheet,
            lines=[_without_code(line) for line in lines] if self.is_typescript else lines,
            shapes=[shape for shape in sheet.shapes if _rounded(shape.box) not in self.ornaments],
        )


def _rounded(box: Box) -> Box:
    return Box(*map(round, box))


def _may_be_ornaments(sheet: Sheet) -> set[Box]:
    """A large picture is content, though every slide has one in the same place."""
    page = sheet.frame.page
    return {
        _rounded(box)
        for kind, box, _ in sheet.shapes[:_SHAPES_COMPARED]
        if kind is ShapeKind.PANEL or min(box.width / page.width, box.height / page.height) < 0.2
    }


def _without_code(line: Line) -> Line:
    return line.part(
        Word.of((Run(text, look._replace(code=False)) for text, look in word.runs), word.box)
        for word in line.words
    )


def _is_scanned(sheet: Sheet) -> bool:
    page = sheet.frame.page
    covered = sum(
        box.width * box.height for kind, box, _ in sheet.shapes if kind is not ShapeKind.RULE
    )
    words = sum(len(line.words) for line in sheet.lines)
    has_picture = any(shape.kind is ShapeKind.IMAGE for shape in sheet.shapes) or not words
    return words <= _FEWEST_WORDS and has_picture and covered > page.width * page.height / 2


def _commonest(counts: Counter[float], otherwise: float) -> float:
    return max(counts, key=counts.__getitem__, default=otherwise)


def take_survey(sheets: Iterable[Sheet], labels: Sequence[str]) -> Survey:
    """`labels` are those that the file gives its pages, if any."""
    sizes: Counter[float] = Counter()
    leadings: Counter[float] = Counter()
    vocabulary: Counter[str] = Counter()
    shapes: Counter[Box] = Counter()
    frames, steps, scanned, edges = [], set(), set(), {}
    words = code_words = bold_lines = 0
    for sheet, following in pairwise(_with_end(sheets)):
        frames.append(sheet.frame)
        if is_step(sheet, following):
            steps.add(sheet.number)
            continue
        if _is_scanned(sheet):
            scanned.add(sheet.number)
        edges[sheet.number] = edges_of(sheet)
        shapes.update(_may_be_ornaments(sheet))
        is_broken = False
        for line in sheet.lines:
            text, is_code = line.text, line.is_code
            words += len(line.words)
            code_words += is_code * len(line.words)
            bold_lines += line.is_bold
            sizes[line.size] += len(text) * (1 if is_code else 10)
            found = _WORD.findall(text.lower())[is_broken:]
            is_broken = text.endswith("-")
            vocabulary.update(found[:-1] if is_broken else found)
        for line, below in pairwise(sheet.lines):
            leading = round((below.baseline - line.baseline) / line.size, 2)
            if line.size == below.size and 0.9 < leading < 3 and below.text[0].islower():
                leadings[leading] += 1
    size = _commonest(sizes, 10)
    heads, folios = find_running_heads(edges, size)
    is_wide = sum(frame.page.width > frame.page.height for frame in frames) > len(frames) / 2
    is_sparse = words < _MOST_WORDS_A_SLIDE * len(edges)
    return Survey(
        frames=frames,
        labels=[label or folios.get(n) or str(n + 1) for n, label in enumerate(labels)],
        size=size,
        leading=_commonest(leadings, 1.2),
        is_typescript=code_words > 0.9 * words,
        is_slides=is_sparse and is_wide,
        has_headings=bold_lines > 0 or max(sizes, default=0) > 1.1 * size,
        vocabulary=vocabulary,
        steps=steps,
        scanned=scanned,
        running_heads=heads,
        ornaments={box for box, count in shapes.items() if count > max(2, len(edges) / 2)},
    )


def _with_end(sheets: Iterable[Sheet]) -> Iterable[Sheet]:
    yield from sheets
    yield Sheet(-1, Frame())
