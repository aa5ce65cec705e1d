"""Maps a section's offsets back to places in the markup of the original files.

The markup is scanned and never parsed into a tree, so that a patch leaves every other byte as
it was, even in a file that is not well formed. Texts are compared by their letters, which here
means every character but white space and soft hyphens.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import unescape
from itertools import pairwise
from typing import TypeAlias

from epub_tools.book import BlockKind, Section, Span
from epub_tools.clean.sanitiser import page_tree
from epub_tools.markup.parser import BREAK_HINTS, VOID, Element, all_text

_TOKEN = re.compile(
    r"""<!--.*?(?:-->|\Z) | <!\[CDATA\[.*?(?:\]\]>|\Z) | <[!?][^>]*>?
      | <(?P<closing>/?)(?:[\w.-]+:)?(?P<name>[a-z][\w.-]*)(?:[^>=]+|=\s*(?:"[^"]*"|'[^']*')?)*+>?
      | (?P<text>[^<]+|<)""",
    re.S | re.X | re.I,
)
_LETTER = re.compile(r"&#?\w+;|\S")
_UNSEEN = re.compile(rf"[\s{BREAK_HINTS}]+")
_OVERLONG_REFERENCE = re.compile(r"&#(?=\d{10})")
# Their text is not on our pages as it stands, or can hold no markup.
_CLOSED_OFF = re.compile("head|script|style|math|svg|select|textarea|nav|case")
_SURE_LENGTH = 24  # letters enough to tell one place from all others
_NEARBY = 400


@dataclass(eq=False, slots=True)
class Tag:
    name: str
    parent: "Tag | None"
    start: int
    content_start: int
    content_end: int = 0
    end: int = 0  # stays 0 if it is never closed

    def outwards(self) -> Iterator["Tag"]:
        tag: Tag | None = self
        while tag:
            yield tag
            tag = tag.parent


@dataclass(frozen=True, slots=True)
class Run:
    """Text between two tags, or a whole formula."""

    path: str
    start: int
    markup: str
    parent: Tag

    def position(self, letter: int, *, after: bool = False) -> int:
        """Where in the file the run's nth letter starts or ends."""
        for match in _LETTER.finditer(self.markup):
            letter -= len(_source_letters(match[0]))
            if letter < 0:
                return self.start + (match.end() if after else match.start())
        return self.start + len(self.markup)


Piece: TypeAlias = tuple[Run, int, int]  # with where in the file a part of it starts and ends


@dataclass(frozen=True, slots=True)
class Match:
    """A stretch of a section's text, and the first of its letters in the source."""

    start: int
    end: int
    letter: int


class SourceText:
    """The letters of a book's files, one after another."""

    def __init__(self, files: dict[str, str]) -> None:
        self.bodies: dict[str, Tag] = {}
        self._runs: list[Run] = []
        self._run_starts = [0]
        self._extents: dict[str, tuple[int, int]] = {}
        self._formulas: defaultdict[int, list[Run]] = defaultdict(list)  # by the letter after
        letters = []
        for path, markup in files.items():
            first = self._run_starts[-1]
            for run in self._scan(path, markup):
                letters.append(_source_letters(run.markup))
                self._runs.append(run)
                self._run_starts.append(self._run_starts[-1] + len(letters[-1]))
            self._extents[path] = (first, self._run_starts[-1])
        self._letters = "".join(letters)

    def align(self, sections: Sequence[Section], paths: Sequence[str]) -> list[list[Match]]:
        """For each section, which starts in the file of the same index, where its text is."""
        aligned = []
        cursor = 0
        for section, path in zip(sections, paths, strict=True):
            first, last = self._extents.get(path, (cursor, cursor))
            cursor = cursor if first <= cursor < last else first
            matches, cursor = self._align(section, cursor, first)
            aligned.append(matches)
        return aligned

    def pieces(
        self, section: Section, matches: list[Match], start: int, end: int
    ) -> Iterator[Piece]:
        """The stretches of markup, free of tags, that hold the section's text between offsets."""
        for match in matches[bisect_right(matches, start, key=lambda match: match.end) :]:
            if match.start >= end:
                return
            left, right = (
                match.letter + len(_letters(section.text[match.start : offset]))
                for offset in (max(start, match.start), min(end, match.end))
            )
            while left < right:
                index = bisect_right(self._run_starts, left) - 1
                run, base = self._runs[index], self._run_starts[index]
                stop = min(right, self._run_starts[index + 1])
                yield run, run.position(left - base), run.position(stop - 1 - base, after=True)
                left = stop

    def formulas(self, section: Section, matches: list[Match]) -> dict[Span, Run]:
        """The source of the section's formulas, which are known by the text beside them."""
        spans = list(_formula_spans(page_tree(section.html))) if "<math" in section.html else []
        words = [m for m in matches if not any(m.start < s.end and s.start < m.end for s in spans)]
        between = defaultdict(list)
        for span in spans:
            between[bisect_right(words, span.start, key=lambda match: match.end)].append(span)
        found: dict[Span, Run] = {}
        for index, together in between.items():
            for after in words[index : index + 1]:
                runs = self._formulas.get(after.letter, [])
                found.update(zip(together[::-1], runs[::-1], strict=False))
            for before in words[max(0, index - 1) : index]:
                letter = before.letter + len(_letters(section.text[before.start : before.end]))
                found.update(zip(together, self._formulas.get(letter, []), strict=False))
        return found

    def _scan(self, path: str, markup: str) -> Iterator[Run]:
        current = outside = Tag("", None, 0, 0)
        position = 0
        while token := _TOKEN.match(markup, position):
            position, name = token.end(), (token["name"] or "").lower()
            if token["text"]:
                if path in self.bodies and current.parent and not token[0].isspace():
                    yield Run(path, token.start(), token[0], current)
            elif token["closing"]:
                closed = next((tag for tag in current.outwards() if tag.name == name), None)
                if closed and closed.parent:
                    closed.content_end, closed.end = token.start(), position
                    current = closed.parent
            elif name and name not in VOID and not token[0].endswith("/>"):
                if _CLOSED_OFF.fullmatch(name):
                    end = re.compile(rf"</(?:[\w.-]+:)?{name}\s*>|\Z", re.I).search(
                        markup, position
                    )
                    position = end.end() if end else position
                    if name == "math" and end and end[0] and path in self.bodies:
                        formula = Run(
                            path, token.start(), markup[token.start() : position], current
                        )
                        self._formulas[self._run_starts[-1]].append(formula)
                else:
                    current = Tag(name, current, token.start(), position)
                    if name == "body" and path not in self.bodies:
                        current.parent = outside  # nothing may be added beyond the body
                        self.bodies[path] = current

    def _align(self, section: Section, cursor: int, file_start: int) -> tuple[list[Match], int]:
        matches = []
        note_cursor = cursor
        passed: Counter[int] = Counter()  # formulas, by the letter after them
        for start, end, is_symbol, kind in _stretches(section):
            letters = _letters(section.text[start:end])
            if not letters:
                continue
            if is_symbol and passed[cursor] < len(self._formulas.get(cursor, ())):
                passed[cursor] += 1  # or the formula "a" would take the first letter of "and"
                continue
            if self._letters.startswith(letters, cursor):
                found, cursor = cursor, cursor + len(letters)
            elif kind == BlockKind.FOOTNOTE:
                # Our page has the note, but the source has it further on.
                found = self._find(letters, note_cursor, file_start, is_symbol)
                note_cursor = found + len(letters) if found >= 0 else note_cursor
            else:
                found = self._find(letters, cursor, file_start, is_symbol)
                cursor = found + len(letters) if found >= 0 else cursor
            if found >= 0:
                matches.append(Match(start, end, found))
        return matches, cursor

    def _find(self, letters: str, cursor: int, file_start: int, is_symbol: bool) -> int:
        """A formula is not in the source at all, and a few letters could be anywhere."""
        if len(letters) < _SURE_LENGTH:
            return self._letters.find(
                letters, cursor, cursor + len(letters) + (0 if is_symbol else _NEARBY)
            )
        if is_symbol:
            return self._letters.find(letters, cursor, cursor + len(letters) + _NEARBY)
        found = self._letters.find(letters, cursor)
        return (
            found if found >= 0 else self._letters.find(letters, file_start, cursor + len(letters))
        )


def _formula_spans(parent: Element, offset: int = 0) -> Iterator[Span]:
    offset += len(parent.text or "")
    for child in parent:
        end = offset + len(all_text(child))
        if child.tag == "math":
            yield Span(offset, end)
        elif child.find(".//math") is not None:
            yield from _formula_spans(child, offset)
        offset = end + len(child.tail or "")


def _stretches(section: Section) -> Iterator[tuple[int, int, bool, BlockKind]]:
    """Each block, cut at the edges of its symbols."""
    symbols = {(symbol.start, symbol.end) for symbol in section.symbols}
    edges = sorted({edge for symbol in symbols for edge in symbol})
    for block in section.blocks:
        inside = edges[bisect_right(edges, block.start) : bisect_left(edges, block.end)]
        for stretch in pairwise([block.start, *inside, block.end]):
            yield *stretch, stretch in symbols, block.kind


def _letters(text: str) -> str:
    return _UNSEEN.sub("", text)


def _source_letters(markup: str) -> str:
    # A number that long is no character, and thousands of digits would stop `unescape`.
    return _letters(unescape(_OVERLONG_REFERENCE.sub("&amp;#", markup)))
