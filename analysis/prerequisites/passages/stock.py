"""All the passages of a book, numbered, with the words and concepts that each holds."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from analysis.concepts.index import ConceptIndex
from analysis.findings import Passage
from analysis.prerequisites.passages.cuts import Cut, cut_up
from analysis.text.token_arrays import Flags, Ints
from epub_tools.book import Book, Section, SectionKind, Span

_ROOM = 2**32  # for the offsets of one section, so that one number places a thing in the book


@dataclass(frozen=True, slots=True)
class Mentions:
    """Those of concepts that lie in a passage, in reading order."""

    passage: Ints
    concept: Ints  # its place in the index
    is_marked: Flags  # as a term, or in bold or italic
    introduces: Flags  # it is the first where the concept is explained


@dataclass(frozen=True, slots=True)
class Stock:
    """Passages are numbered in reading order, and sections by their place in the book."""

    sections: tuple[Section, ...]
    cuts: list[Cut]
    section: Ints  # of each passage
    extents: Ints  # a row of their starts and a row of their ends, as positions in the book
    of_sentence: Ints  # the passage that each sentence of the `Text` is in, or -1
    mentions: Mentions

    def at(self, section: int, offset: int) -> int | None:
        """The passage that holds an offset, if any does."""
        position = section * _ROOM + offset
        last = int(self.extents[0].searchsorted(position, side="right")) - 1
        return last if last >= 0 and position < self.extents[1, last] else None

    def passage(self, number: int) -> Passage:
        section, cut = self.sections[self.section[number]], self.cuts[number]
        return Passage(
            section.id, section.blocks[cut.first].start, section.blocks[cut.last - 1].end
        )

    def by_concept(self, kept: Flags, concepts: int) -> csr_array:
        """How many of the kept mentions of each concept each passage has."""
        cells = self.mentions.passage[kept], self.mentions.concept[kept]
        return csr_array((np.ones(kept.sum()), cells), shape=(len(self.cuts), concepts))


def take_stock(book: Book, index: ConceptIndex) -> Stock:
    sections = book.sections
    placed = [
        (place, cut)
        for place, section in enumerate(sections)
        if section.kind is SectionKind.BODY
        for cut in cut_up(section)
    ]
    extents = _extents(
        (place, Span(blocks[cut.first].start, blocks[cut.last - 1].end))
        for place, cut in placed
        for blocks in [sections[place].blocks]
    )
    starts = np.array([sentence.start for sentence in index.text.sentences], np.int64)
    return Stock(
        sections,
        [cut for _, cut in placed],
        np.array([place for place, _ in placed], np.int64),
        extents,
        _holding(extents, index.text.section * _ROOM + starts),
        _mentions(book, index, extents),
    )


def _mentions(book: Book, index: ConceptIndex, extents: Ints) -> Mentions:
    numbers = {name: number for number, name in enumerate(index.concepts)}
    places = {section.id: place for place, section in enumerate(book.sections)}
    found = [
        (places[section] * _ROOM + mention.start, numbers[mention.concept])
        for section, mentions in index.mentions.items()
        for mention in mentions
    ]
    position, concept = np.array(found, np.int64).reshape(-1, 2).T
    passage = _holding(extents, position)
    position, concept, passage = (column[passage >= 0] for column in (position, concept, passage))

    marks = _extents(
        (place, span)
        for place, section in enumerate(book.sections)
        for span in section.terms or section.emphasis
    )
    explained = _extents(
        (places[passage.section], Span(passage.start, passage.end))
        for passage in (concept.passage for concept in index.concepts.values())
    )
    starts, ends = explained[:, concept]
    inside = np.flatnonzero((starts <= position) & (position < ends))
    introduces = np.zeros(len(position), bool)
    introduces[inside[np.unique(concept[inside], return_index=True)[1]]] = True
    return Mentions(passage, concept, _holding(marks, position) >= 0, introduces)


def _extents(spans: Iterator[tuple[int, Span]]) -> Ints:
    pairs = [(place * _ROOM + span.start, place * _ROOM + span.end) for place, span in spans]
    return np.array(pairs, np.int64).reshape(-1, 2).T


def _holding(extents: Ints, positions: Ints) -> Ints:
    """For each position, which of the ordered extents it lies in, or -1."""
    last = np.searchsorted(extents[0], positions, side="right") - 1
    return np.where(positions < np.append(extents[1], 0)[last], last, -1)
