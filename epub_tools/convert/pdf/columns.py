"""Puts what stands on a page into reading order, a column at a time."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from epub_tools.convert.pdf.layout import Line, Passage, around

Piece = Line | Passage

_GUTTER = 0.75  # ems, at least
_FEWEST_LINES = 3
_NARROWEST = 11  # ems, of a column that the file writes across, like the rows of a table
_MOST_GUTTERS = 8


@dataclass(slots=True)
class _Band:
    """A stretch of the page in which nothing crosses a gutter."""

    whole: list[Piece] = field(default_factory=list)
    left: list[Piece] = field(default_factory=list)
    right: list[Piece] = field(default_factory=list)

    @property
    def weight(self) -> int:
        """How many lines of text stand side by side, if these are columns at all."""
        is_written_across = len(self.left) + len(self.right) > 1.3 * len(self.whole)
        sides = [
            [
                line
                for line in side
                if isinstance(line, Line)
                and line.prose_words
                and (not is_written_across or line.cells()[edge].box.width > _NARROWEST * line.size)
            ]
            for side, edge in ((self.left, -1), (self.right, 0))
        ]
        # A picture beside the text counts as the lines that it stands in for.
        pictures = [
            [piece.box for piece in side if isinstance(piece, Passage)]
            for side in (self.left, self.right)
        ]
        counts = [
            len(side) + _FEWEST_LINES * len(own) for side, own in zip(sides, pictures, strict=True)
        ]
        if min(counts) < _FEWEST_LINES:
            return 0
        boxes = [
            around([*(line.box for line in side), *own])
            for side, own in zip(sides, pictures, strict=True)
        ]
        is_beside = boxes[0].within(boxes[1]).height > min(box.height for box in boxes) / 2
        return sum(counts) * is_beside


def columns_of(pieces: list[Piece]) -> list[list[Piece]]:
    """Each column from top to bottom. Text that spans columns is a column of its own."""
    pieces = sorted(pieces, key=_height)
    choices = [list(_bands(pieces, gutter)) for gutter in _gutters(pieces)]
    bands = max(choices, key=lambda bands: sum(band.weight for band in bands), default=[])
    if not any(band.weight for band in bands):
        return [in_rows(pieces)] if pieces else []
    columns: list[list[Piece]] = []
    plain: list[Piece] = []
    for band in bands:
        if band.weight:
            columns += [in_rows(plain), *columns_of(band.left), *columns_of(band.right)]
            plain = []
        else:
            plain += band.whole
    return [column for column in (*columns, in_rows(plain)) if column]


def _height(piece: Piece) -> float:
    return piece.baseline if isinstance(piece, Line) else piece.box.top


def _gutters(pieces: list[Piece]) -> list[float]:
    """Just left of where many lines start, or a picture does."""
    cells = [cell for line in pieces if isinstance(line, Line) for cell in line.cells(_GUTTER)]
    first_end = min((cell.box.right for cell in cells if cell.prose_words), default=0)
    starts = Counter(round(cell.box.left / 2) * 2 for cell in cells if cell.box.left > first_end)
    usual = [start - 4.0 for start, count in starts.most_common(_MOST_GUTTERS) if count > 1]
    pictures = [piece.box for piece in pieces if isinstance(piece, Passage)][:_MOST_GUTTERS]
    return usual + [box.left - 4 for box in pictures if box.left > first_end]


def _bands(pieces: list[Piece], gutter: float) -> Iterator[_Band]:
    band = _Band()
    for piece in pieces:
        halves = _halves(piece, gutter)
        if halves is None:
            yield from (band, _Band([piece]))
            band = _Band()
        else:
            band.whole.append(piece)
            band.left += halves[0]
            band.right += halves[1]
    yield band


def _halves(piece: Piece, gutter: float) -> tuple[list[Piece], list[Piece]] | None:
    if piece.box.right <= gutter:
        return [piece], []
    if piece.box.left >= gutter:
        return [], [piece]
    if not isinstance(piece, Line):
        return None
    left = [word for word in piece.words if word.box.right <= gutter]
    right = [word for word in piece.words if word.box.left >= gutter]
    if not left or not right or len(left) + len(right) < len(piece.words):
        return None
    first, second = piece.part(left), piece.part(right)
    return ([first], [second]) if second.box.left - first.box.right > _GUTTER * piece.size else None


def _is_aside(line: Line, other: Line) -> bool:
    """Such as a note in the margin."""
    is_apart = not line.box.grown(line.size).meets(other.box)
    has_words = line.prose_words and other.prose_words
    return bool(is_apart and has_words) and abs(line.size - other.size) > 0.15 * line.size


def in_rows(pieces: Iterable[Piece]) -> list[Piece]:
    """Lines that the file writes apart but that stand on one baseline become one."""
    rows: list[Piece] = []
    for piece in sorted(pieces, key=_height):
        last = rows[-1] if rows else None
        if (
            isinstance(piece, Line)
            and isinstance(last, Line)
            and piece.baseline - last.baseline < 0.45 * max(piece.size, last.size)
            and not _is_aside(piece, last)
        ):
            first, second = sorted((last, piece), key=lambda line: line.box.left)
            main = max(last, piece, key=lambda line: line.box.width)
            rows[-1] = main.part(first.words + second.words)
        else:
            rows.append(piece)
    return rows
