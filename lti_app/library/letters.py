"""Following a passage from one reading of a file to another.

Two readings of a PDF disagree on spaces, paragraphs and even the order of a table's cells, which
defeats an alignment of sentences. But they have nearly the same letters, so those are tried too.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from dataclasses import replace
from itertools import accumulate, islice

from rapidfuzz.distance import Indel

from analysis.findings import Passage
from epub_tools.book import Book, Section
from lti_app.notes import selectors
from lti_app.notes.anchoring import Alignment

ANCHOR = 24  # letters that must occur just once in the new reading
REACH = 1200  # letters on each side in which an anchor is looked for
CONTEXT = 200  # letters on each side that are compared too
SHORTEST_RUN = 3  # fewer equal letters in a row are chance
LEAST_KEPT = 0.7

_LETTER = re.compile(r"\S")


def letters_of(text: str) -> str:
    return "".join(text.split())


class _Letters:
    def __init__(self, book: Book) -> None:
        self.sections = book.sections
        parts = [letters_of(section.text) for section in book.sections]
        self.all = "".join(parts)
        self.starts = [0, *accumulate(map(len, parts))]
        self.numbers = {section.id: number for number, section in enumerate(book.sections)}

    def span(self, passage: Passage) -> tuple[int, int]:
        number = self.numbers[passage.section]
        text = self.sections[number].text
        start = self.starts[number] + len(letters_of(text[: passage.start]))
        return start, start + len(letters_of(text[passage.start : passage.end]))

    def passage(self, places: list[int]) -> Passage:
        """In the section that has most of them."""
        by_section = defaultdict(list)
        for place in places:
            number = bisect_right(self.starts, place) - 1
            by_section[number].append(place - self.starts[number])
        number, kept = max(by_section.items(), key=lambda entry: len(entry[1]))
        section = self.sections[number]
        found = list(islice(_LETTER.finditer(section.text), kept[0], kept[-1] + 1))
        return Passage(section.id, found[0].start(), found[-1].end())


class LetterAlignment:
    def __init__(self, old: Book, new: Book) -> None:
        self._old, self._new = _Letters(old), _Letters(new)

    def follow(self, passage: Passage) -> Passage | None:
        if passage.section not in self._old.numbers:
            return None
        start, end = self._old.span(passage)
        if start == end or (anchor := self._anchor(start)) is None:
            return None
        here, there = anchor
        first = max(0, min(start, here) - CONTEXT)
        last = max(end, here + ANCHOR) + CONTEXT
        opposite = max(0, first + there - here)
        old, new = self._old.all[first:last], self._new.all[opposite : last + there - here]
        places = [
            opposite + run.b + step
            for run in Indel.opcodes(old, new).as_matching_blocks()
            if run.size >= SHORTEST_RUN
            for step in range(run.size)
            if start <= first + run.a + step < end
        ]
        return self._new.passage(places) if len(places) >= LEAST_KEPT * (end - start) else None

    def _anchor(self, start: int) -> tuple[int, int] | None:
        """The nearest stretch that the new reading has once, by its place in each."""
        for distance in sorted(range(-REACH, REACH, ANCHOR), key=lambda step: abs(step - 1)):
            here = max(0, start + distance)
            letters = self._old.all[here : here + ANCHOR]
            there = self._new.all.find(letters)
            if len(letters) == ANCHOR and there >= 0 and self._new.all.find(letters, there + 1) < 0:
                return here, there
        return None


class Reparse:
    """Two readings of one file."""

    def __init__(self, old: Book, new: Book) -> None:
        self._before, self._after = ({s.id: s for s in book.sections} for book in (old, new))
        self.has_moved = not all(map(self._has_same_text, self._before))
        if self.has_moved:
            self._sentences, self._letters = Alignment(old, new), LetterAlignment(old, new)

    def _has_same_text(self, key: str) -> bool:
        before, after = self._before.get(key), self._after.get(key)
        return before is not None and after is not None and before.text == after.text

    def follow(self, passage: Passage) -> Passage | None:
        if not self.has_moved or self._has_same_text(passage.section):
            return passage
        found = self._sentences.follow(passage)
        if found and _letters_in(self._after, found) == _letters_in(self._before, passage):
            return found
        if found := self._letters.follow(passage) or found:
            return found
        # The file is the same, so words that now read otherwise still lie between their neighbours.
        lead = replace(passage, start=max(0, passage.start - selectors.CONTEXT), end=passage.start)
        tail = replace(passage, start=passage.end, end=passage.end + selectors.CONTEXT)
        before, after = map(self._sentences.follow, (lead, tail))
        if not (before and after and before.section == after.section):
            return None
        between = self._after[before.section].text[before.end : after.start]
        start = after.start - len(between.lstrip())
        end = start + len(between.strip())
        return Passage(before.section, start, end) if start < end else None


def _letters_in(sections: dict[str, Section], passage: Passage) -> str:
    return letters_of(sections[passage.section].text[passage.start : passage.end])
