"""A page as a row of lines, each with the elements that begin there."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from operator import itemgetter

from epub_tools.book import BlockKind, Section, Span
from epub_tools.extract.exercises.wording import mark_of
from epub_tools.extract.text import PageWalk
from epub_tools.markup import roles
from epub_tools.markup.parser import Element


@dataclass(slots=True)
class Line:
    """A block, or a part of one between line breaks."""

    start: int
    end: int
    text: str
    kind: BlockKind
    opens: list[Element] = field(default_factory=list)  # the outermost first
    marks: tuple[tuple[str, Element], ...] = ()  # those of them that `mark` has a name for


class Page:
    def __init__(self, section: Section, walk: PageWalk) -> None:
        self.section, self.text, self.spans = section, section.text, walk.spans
        self._anchors = sorted((offset, name) for name, offset in walk.anchors.items())
        self.lines = _lines(section, walk.breaks)
        self._ends = [line.end for line in self.lines]
        self._bold = {span.start: span.end for span in section.emphasis}
        self.links: list[tuple[int, int, str]] = []
        self.shown: dict[str, Span] = {}  # figures and tables, by their address
        self._lists: list[tuple[int, int, Element]] = []
        # The walk lists an element as it ends, so after all that it holds.
        for element, (start, end) in reversed(walk.spans.items()):
            if (tag := element.tag) != "a":
                self._note_block(element, str(tag), start, end)
            elif start < end and ("href" in element.attrib or "id" not in element.attrib):
                self.links.append((start, end, element.get("href", "")))  # "" if it was broken
        self.links.sort()
        self._lists.sort(key=itemgetter(0))

    def _note_block(self, element: Element, tag: str, start: int, end: int) -> None:
        if tag in ("ol", "ul"):
            self._lists.append((start, end, element))
        first = bisect_right(self._ends, start)
        if first == len(self.lines) or (line := self.lines[first]).start >= end:
            return
        line.opens.append(element)
        if element.attrib:
            if name := mark(element):
                line.marks += ((name, element),)
            is_shown = tag in ("figure", "table") or element.get("data-kind") == roles.FIGURE
            if is_shown and (anchor := element.get("id")):
                self.shown[f"{self.section.id}#{anchor}"] = Span(start, end)

    def index_at(self, offset: int) -> int:
        """Of the line that holds the offset, or else the next."""
        return bisect_right(self._ends, offset)

    def lines_in(self, start: int, end: int) -> list[Line]:
        near = self.lines[self.index_at(start) : self.index_at(end) + 1]
        return [line for line in near if line.start < end]

    def links_in(self, start: int, end: int) -> list[tuple[int, int, str]]:
        return self.links[bisect_left(self.links, (start,)) : bisect_left(self.links, (end,))]

    def lists_in(self, start: int, end: int) -> list[tuple[int, int, Element]]:
        """Of those that start together, the outermost comes first."""
        first, last = (
            bisect_left(self._lists, edge, key=itemgetter(0)) for edge in (start, end + 1)
        )
        return [found for found in self._lists[first:last] if found[1] <= end]

    def anchors_in(self, start: int, end: int) -> list[str]:
        first, last = (bisect_left(self._anchors, (edge,)) for edge in (start, end))
        return [name for _, name in self._anchors[first:last]]

    def end_of(self, element: Element | None) -> int:
        return len(self.text) if element not in self.spans else self.spans[element][1]

    def bold_length(self, line: Line) -> int:
        """How many of its first characters are emphasised."""
        return self._bold.get(line.start, line.start) - line.start


def mark(element: Element) -> str:
    return mark_of(element.get("data-type"), element.get("class"))


def marked(line: Line, name: str) -> Element | None:
    return dict(reversed(line.marks)).get(name) if line.marks else None


def is_lettered(element: Element) -> bool:
    return element.tag == "ol" and (
        element.get("type") in ("a", "A")
        or any(style in element.get("class", "") for style in ("alpha", "latin"))
    )


def _lines(section: Section, breaks: list[int]) -> list[Line]:
    lines = []
    for block in section.blocks:
        inside = (
            breaks and breaks[bisect_right(breaks, block.start) : bisect_left(breaks, block.end)]
        )
        start = block.start
        for end in (*inside, block.end):
            if text := section.text[start:end].lstrip():
                start, text = end - len(text), text.rstrip()
                lines.append(Line(start, start + len(text), text, block.kind))
            start = end
    return lines
