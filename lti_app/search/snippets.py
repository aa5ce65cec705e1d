"""Where a query's terms stand in one section, and the lines that show them best."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from epub_tools.book import Section, Span
from epub_tools.clean.sanitiser import page_tree
from epub_tools.markup.parser import all_text
from epub_tools.write.marks import Mark
from epub_tools.write.quotations import Quotation, quote
from lti_app.search.index import BLOCK_BREAK, IndexedSection

SNIPPET = 220  # characters
MOST_TINTED = 60  # matches in one link
CANDIDATES = 20  # a section's first matches, of which the snippet shows the best
_SPACE = re.compile(r"[ \n]")


@dataclass(frozen=True)
class Snippet:
    words: Quotation
    follows_more: bool
    goes_on: bool


@dataclass(frozen=True)
class Hit:
    section: Section
    block_edges: list[int]
    by_term: list[list[Span]]

    @cached_property
    def matches(self) -> list[Span]:
        """In reading order. Terms that stand side by side are one match."""
        joined: list[Span] = []
        for span in sorted(chain(*self.by_term), key=lambda span: span.start):
            if joined and span.start <= joined[-1].end + 1 < self._block(joined[-1]).end:
                joined[-1] = Span(joined[-1].start, max(joined[-1].end, span.end))
            else:
                joined.append(span)
        return joined

    @cached_property
    def best(self) -> Span:
        """The match with the most other terms close behind it in its paragraph."""
        starts = [[span.start for span in spans] for spans in self.by_term]

        def merit(match: Span) -> tuple[int, int, bool]:
            block = self._block(match)
            end = min(block.end, match.start + SNIPPET // 2)
            found = [s[at] for s in starts if (at := bisect_right(s, match.start - 1)) < len(s)]
            near = [start for start in found if start < end]
            return len(near), match.start - max(near), block.end - block.start > SNIPPET // 3

        return max(self.matches[:CANDIDATES], key=merit)

    @property
    def anchor(self) -> str:
        """The best match comes first, since the page opens there."""
        spans = list(dict.fromkeys([self.best, *self.matches]))[:MOST_TINTED]
        return "passage=" + ",".join(f"{span.start}-{span.end}" for span in spans)

    def snippet(self) -> Snippet:
        """The best match in its paragraph, or in its row of a table."""
        text, best = self.section.text, self.best
        whole = _row_around(self.section, best.start) or self._block(best)
        start = max(whole.start, best.start - SNIPPET // 3)
        end = max(best.end, min(whole.end, start + SNIPPET))
        if start > whole.start:
            start = self._next_word(start, best.start)
        if end < whole.end:
            end = self._next_word(end, min(whole.end, end + SNIPPET // 3))
        marks = [
            Mark(match.start, match.end, "mark", {"data-look": "yellow"})
            for match in self.matches
            if start < match.end and match.start < end
        ]
        before, after = text[whole.start : start].strip(), text[end : whole.end].strip()
        words = quote(self.section, start, end, marks, dict.fromkeys(self.section.solutions, ""))
        return Snippet(words, bool(before), bool(after))

    def _next_word(self, offset: int, limit: int) -> int:
        """Where to cut so that no word or number is halved. Cells may have no space between."""
        space = _SPACE.search(self.section.text, offset, limit)
        edge = self.block_edges[bisect_left(self.block_edges, offset)]
        return min(space.start() if space else limit, edge)

    def _block(self, match: Span) -> Span:
        starts = self.block_edges
        at = bisect_right(starts, match.start)
        return Span(starts[at - 1], starts[at])


def _row_around(section: Section, offset: int) -> Span | None:
    """The innermost row of a table that holds this offset."""
    page = page_tree(section.html)
    row, start, children = None, len(page.text or ""), iter(page)
    while (element := next(children, None)) is not None:
        end = start + len(all_text(element))
        if start <= offset < end:
            row = Span(start, end) if element.tag == "tr" else row
            start, children = start + len(element.text or ""), iter(element)
        else:
            start = end + len(element.tail or "")
    return row


def hit_on(page: IndexedSection, section: Section, patterns: list[re.Pattern[str]]) -> Hit:
    breaks = [found.start() for found in re.finditer(BLOCK_BREAK, page.text)]

    def in_text(found: re.Match[str]) -> Span:
        shift = bisect_right(breaks, found.start())
        return Span(found.start() - shift, found.end() - shift)

    edges = [0, *(at - before for before, at in enumerate(breaks)), len(section.text)]
    by_term = [list(map(in_text, pattern.finditer(page.text))) for pattern in patterns]
    return Hit(section, edges, by_term)
