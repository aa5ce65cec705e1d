"""Finds running heads, running feet and page numbers, by comparing the edges of pages."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from epub_tools.convert.pdf.layout import Line, Sheet

_ROWS = 3  # at each edge
_LARGE = 1.15  # times the running text
_APART = 1.7  # ems from the next baseline
_NEARBY = 4  # pages
_FOLIO = re.compile(
    r"(?:page |p\. ?)?[-–— ]*(\d{1,4}|[ivxl]{1,6})(?: ?(?:/|of) ?\d+)?[-–— ]*", re.I
)
# With one to a page, these count the pages as a page's number does.
_TASK = re.compile(r"(q|question|problem|exercise|task|step|example|case|day|week) ?\d+", re.I)
_OUTER_NUMBER = re.compile(r"^\d{1,4}(?= |$)|(?<= )\d{1,4}(?=(?: ?/ ?\d+| of \d+)?$)")


@dataclass(frozen=True, slots=True)
class Edge:
    """A row of text at the head or foot of a page."""

    page: int
    is_head: bool
    rank: int  # 0 is the outermost
    text: str
    baseline: float
    inset: float  # from the paper's edge, in points
    size: float
    is_apart: bool
    is_in_margin: bool

    def has(self, line: Line) -> bool:
        return abs(line.baseline - self.baseline) < self.size / 2

    @property
    def wording(self) -> str:
        return " ".join(re.sub(r"\d+|\b[ivxl]+\b", " ", self.text).split())

    def repeats(self, other: "Edge") -> bool:
        """Only the page's number may differ, or "(5 marks)" would repeat "(10 marks)"."""
        if self.wording != other.wording:
            return False
        own, others = (re.findall(r"\d{1,9}", _OUTER_NUMBER.sub("", e.text)) for e in (self, other))
        steps = (int(a) - int(b) for a, b in zip(own, others, strict=False))
        return all(step in (0, self.page - other.page) for step in steps)

    @property
    def offsets(self) -> set[int]:
        """By how much its numbers exceed the page's place in the file."""
        return {int(number) - self.page for number in _OUTER_NUMBER.findall(self.text)}


def edges_of(sheet: Sheet) -> list[Edge]:
    rows: list[list[Line]] = []
    for line in sorted(sheet.lines, key=lambda line: line.baseline):
        if not rows or line.baseline - rows[-1][0].baseline >= rows[-1][0].size / 2:
            rows.append([])
        rows[-1].append(line)
    height, edges = sheet.frame.page.height, []
    for is_head, inwards in ((True, rows), (False, rows[::-1])):
        for rank, row in enumerate(inwards[:_ROWS]):
            baseline, size = row[0].baseline, max(line.size for line in row)
            inset = baseline if is_head else height - baseline
            gaps = [abs(inner[0].baseline - baseline) for inner in inwards[rank + 1 : rank + 2]]
            text = " ".join(line.text for line in sorted(row, key=lambda line: line.box.left))
            is_apart = all(gap > _APART * size for gap in gaps)
            is_in_margin = inset < height / 6
            edges.append(
                Edge(
                    sheet.number, is_head, rank, text, baseline, inset, size, is_apart, is_in_margin
                )
            )
    return edges


def find_running_heads(
    edges: Mapping[int, list[Edge]], size: float
) -> tuple[dict[int, list[Edge]], dict[int, str]]:
    """The rows to leave out of each page, and the numbers that the pages bear."""
    running: defaultdict[int, list[Edge]] = defaultdict(list)
    for rank in range(_ROWS):
        for is_head in (True, False):
            rows = [
                edge
                for page, own in edges.items()
                for edge in own
                if (edge.rank, edge.is_head) == (rank, is_head)
                and edge.size < _LARGE * size
                and sum(outer.is_head == is_head for outer in running[page]) == rank
            ]
            for edge in _running(rows, len(edges)):
                running[edge.page].append(edge)
    return running, _folios(running)


def _running(rows: list[Edge], pages: int) -> list[Edge]:
    """Where most rows at one height repeat or count the pages, all at that height are heads."""
    tasks = {edge: task[0] for edge in rows if (task := _TASK.match(edge.text))}
    times = Counter(tasks.values())
    rows = [edge for edge in rows if edge not in tasks or times[tasks[edge]] > 1]
    by_page = {edge.page: edge for edge in rows}
    wordings = Counter(edge.wording for edge in rows)
    evident = set()
    for edge in rows:
        nearby = (by_page.get(edge.page + step) for step in range(-_NEARBY, _NEARBY + 1) if step)
        level = [other for other in nearby if other and abs(other.inset - edge.inset) < 3]
        counts = any(edge.offsets & other.offsets for other in level)
        repeats = any(edge.repeats(other) for other in level)
        is_usual = wordings[edge.wording] > max(2, pages / 2)
        stands_out = edge.is_in_margin and edge.is_apart
        is_folio = not edge.rank and _FOLIO.fullmatch(edge.text)
        if (
            (stands_out and (repeats or is_folio))
            or (repeats and is_usual and (edge.is_in_margin or is_folio))
            or (counts and not edge.rank and (edge.is_in_margin or is_folio))
        ):
            evident.add(edge)
    heights = Counter(round(edge.inset) for edge in rows)
    proven = Counter(round(edge.inset) for edge in evident)

    def is_at_running_height(edge: Edge) -> bool:
        near = range(round(edge.inset) - 1, round(edge.inset) + 2)
        share = sum(proven[each] for each in near) / sum(heights[each] for each in near)
        is_folio = edge in evident and _FOLIO.fullmatch(edge.text)
        return bool(is_folio) or (share > 0.5 and (edge in evident or edge.is_apart))

    return [edge for edge in rows if is_at_running_height(edge)]


def _folios(running: Mapping[int, list[Edge]]) -> dict[int, str]:
    """A page with no number of its own, as a chapter's first, counts on from its neighbours."""
    offsets = {page: {n for edge in own for n in edge.offsets} for page, own in running.items()}
    counts = Counter(offset for own in offsets.values() for offset in own)
    folios = {}
    for page, own in running.items():
        nearby = [
            offset
            for step in sorted(range(-_NEARBY, _NEARBY + 1), key=abs)
            for offset in sorted(offsets.get(page + step, ()), key=counts.__getitem__, reverse=True)
            if counts[offset] > 1 and page + offset > 0
        ]
        bare = [match[1] for edge in own if (match := _FOLIO.fullmatch(edge.text))]
        if found := bare or [str(page + offset) for offset in nearby]:
            folios[page] = found[0]
    return folios
