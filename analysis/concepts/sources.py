"""Where in the book a concept's words stand, so that they can be quoted with their markup."""

import re
from collections.abc import Mapping
from dataclasses import replace

from analysis.findings import Concept, Passage
from analysis.text.english.quotability import FIGURE_REFERENCE
from epub_tools.book import Book, GlossaryEntry, Section

_SENTENCE_END = re.compile(r"(?<=[.?!”)]) ")
_LETTER = re.compile(r"[^\s\xad]")
_SLACK = 2000  # characters of layout and of a paragraph's other sentences


def with_sources(book: Book, concepts: Mapping[str, Concept]) -> dict[str, Concept]:
    sections = {section.id: section for section in book.sections}
    entries: dict[str, list[GlossaryEntry]] = {}
    for entry in book.glossary:
        entries.setdefault(entry.definition, []).append(entry)

    def source(concept: Concept) -> tuple[Passage, ...]:
        if not (words := concept.definition or concept.excerpt):
            return ()
        if listed := entries.get(words):
            entry = max(listed, key=lambda entry: concept.name.lower() in entry.term.lower())
            return find_words(sections[entry.section], words, entry.offset + len(entry.term))
        section = sections[concept.passage.section]
        start, end = concept.passage.start, concept.passage.end
        nearby = find_words(section, words, start, until=end)
        return nearby or find_words(section, words, 0, until=len(section.text))  # in its summary

    return {key: replace(concept, source=source(concept)) for key, concept in concepts.items()}


def find_words(section: Section, words: str, start: int, until: int = 0) -> tuple[Passage, ...]:
    """The stretches that spell `words`, from `start` to soon after `until`; none if none do.

    White space does not count. A reference to a figure may be left out, and so may whatever
    stands between two sentences, such as a note's mark.
    """
    end = max(start, until) + 4 * len(words) + _SLACK
    places = [letter.start() for letter in _LETTER.finditer(section.text, start, end)]
    if not FIGURE_REFERENCE.search(words):
        asides = FIGURE_REFERENCE.finditer(section.text, start, end)
        left_out = {place for aside in asides for place in range(*aside.span())}
        places = [place for place in places if place not in left_out]
    letters = "".join([section.text[place] for place in places])
    kept: list[int] = []
    position = 0
    for sentence in _SENTENCE_END.split(words):
        wanted = "".join(_LETTER.findall(sentence))
        if (position := letters.find(wanted, position)) < 0:
            return ()
        kept += places[position : position + len(wanted)]
        position += len(wanted)
    return _stretches(section, kept)


def _stretches(section: Section, places: list[int]) -> tuple[Passage, ...]:
    bounds: list[list[int]] = []
    for place in places:
        if bounds and not _LETTER.search(section.text, bounds[-1][1], place):
            bounds[-1][1] = place + 1
        else:
            bounds.append([place, place + 1])
    return tuple(Passage(section.id, start, end) for start, end in bounds)
