"""What stands on a page, from words up to passages.

Places are in points from the top left of the page, turned so that its text is upright.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

_PROSE_WORD = re.compile(r"\W*[^\W\d]{3,}(?:[-'’/][^\W\d]+)*\W*")
_FUNCTION = re.compile(
    r"\W*(a(rc)?)?(sinh?|cosh?|tanh?|cot|log|exp|lim|max|min|sup|inf|det|mod)\W*"
)
CELL_GAP = 1.3  # ems; no space between words is so wide


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    def grown(self, margin: float) -> "Box":
        return Box(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)

    def within(self, outer: "Box") -> "Box":
        return Box(*map(max, self[:2], outer[:2]), *map(min, self[2:], outer[2:]))

    def meets(self, other: "Box") -> bool:
        across = self.left <= other.right and other.left <= self.right
        return across and self.top <= other.bottom and other.top <= self.bottom

    def holds(self, other: "Box") -> bool:
        """Whether the other's centre is inside."""
        return self.left <= other.centre <= self.right and self.top <= other.middle <= self.bottom


def around(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))


class Look(NamedTuple):
    bold: bool = False
    italic: bool = False
    code: bool = False
    maths: bool = False
    struck: bool = False
    script: str = ""  # "sup", "sub", or "mark" for the sign that calls a footnote


class Run(NamedTuple):
    text: str
    look: Look


class Word(NamedTuple):
    text: str
    runs: tuple[Run, ...]
    box: Box

    @classmethod
    def of(cls, runs: Iterable[Run], box: Box) -> "Word":
        kept = tuple(run for run in runs if run.text)
        return cls("".join(run.text for run in kept), kept, box)

    @property
    def is_prose(self) -> bool:
        if not _PROSE_WORD.fullmatch(self.text) or _FUNCTION.fullmatch(self.text):
            return False
        longest = max(self.runs, key=lambda run: len(run.text)).look
        return not (longest.maths or longest.code)


@dataclass(frozen=True, eq=False)
class Line:
    words: tuple[Word, ...]
    box: Box
    size: float
    baseline: float
    page: int

    def part(self, words: Iterable[Word]) -> "Line":
        kept = tuple(words)
        return Line(kept, around(word.box for word in kept), self.size, self.baseline, self.page)

    @cached_property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @cached_property
    def prose_words(self) -> int:
        return sum(word.is_prose for word in self.words)

    @cached_property
    def is_code(self) -> bool:
        return self.share("code") > 0.9

    @cached_property
    def is_bold(self) -> bool:
        return self.share("bold") > 0.85

    def share(self, quality: str) -> float:
        """Of its characters, how many have this quality of `Look`."""
        runs = [run for word in self.words for run in word.runs]
        having = sum(len(run.text) for run in runs if getattr(run.look, quality))
        return having / max(1, sum(len(run.text) for run in runs))

    def cells(self, gap: float = CELL_GAP) -> list["Line"]:
        """Its parts between gaps of so many ems."""
        cells = [[self.words[0]]]
        for word in self.words[1:]:
            if word.box.left - cells[-1][-1].box.right > gap * self.size:
                cells.append([])
            cells[-1].append(word)
        return [self] if len(cells) == 1 else [self.part(cell) for cell in cells]


class ShapeKind(Enum):
    RULE = auto()
    PANEL = auto()  # a rectangle
    DRAWING = auto()
    IMAGE = auto()


class Shape(NamedTuple):
    kind: ShapeKind
    box: Box
    digest: int = 0  # of what an image or a drawing shows, wherever it stands


@dataclass(frozen=True, slots=True)
class Frame:
    """How the upright page lies in the PDF."""

    bounds: tuple[float, float, float, float] = (0, 0, 595, 842)  # left, foot, right, head
    rotation: int = 0  # the quarter turns clockwise that a viewer gives the page
    turns: int = 0  # those that make its text upright

    def size(self, turns: int) -> tuple[float, float]:
        left, foot, right, head = self.bounds
        return (head - foot, right - left) if turns % 2 else (right - left, head - foot)

    @property
    def page(self) -> Box:
        return Box(0, 0, *self.size(self.turns))

    def upright(self, left: float, foot: float, right: float, head: float) -> Box:
        """From the page's own space."""
        edge, top = self.bounds[0], self.bounds[3]
        box = Box(left - edge, top - head, right - edge, top - foot)
        return self._turned(box, 0, self.turns) if self.turns else box

    def as_shown(self, box: Box) -> Box:
        return self._turned(box, self.turns, self.rotation)

    def _turned(self, box: Box, turns: int, wanted: int) -> Box:
        while (wanted - turns) % 4:
            height = self.size(turns)[1]
            box, turns = Box(height - box.bottom, box.left, height - box.top, box.right), turns + 1
        return box


@dataclass(frozen=True, slots=True)
class Sheet:
    """One page, read but not yet understood."""

    number: int
    frame: Frame
    lines: list[Line] = field(default_factory=list)
    shapes: list[Shape] = field(default_factory=list)
    faults: tuple[str, ...] = ()  # the codes of warnings


class Kind(Enum):
    PARAGRAPH = auto()
    HEADING = auto()
    ITEM = auto()
    CODE = auto()
    CAPTION = auto()
    FOOTNOTE = auto()
    FIGURE = auto()
    TABLE = auto()
    FORMULA = auto()


@dataclass(slots=True, eq=False)
class Passage:
    """A paragraph or the like. A figure, table or formula is shown as a picture of its box."""

    kind: Kind
    page: int
    box: Box  # on the page where it starts
    lines: list[Line]
    is_open: bool = False  # its last line is full, so the next column or page may continue it
    picture: str = ""
    number: Line | None = None  # a formula's, such as "(3)"

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)


PICTURED = (Kind.FIGURE, Kind.TABLE, Kind.FORMULA)
