"""What to say of a chosen passage: its heading, why it matters, and which sentence leans on it."""

import re
from bisect import bisect_right
from collections import Counter
from functools import cache

import numpy as np

from analysis.concepts.index import ConceptIndex
from analysis.findings import Concept, Passage, Reminder, Use, Why, digest_words
from analysis.prerequisites.passages.bounds import standing_alone
from analysis.prerequisites.passages.signs import names_in_code
from analysis.prerequisites.passages.stock import Stock
from analysis.prerequisites.significance import Uses
from analysis.text.english.word_lists import FUNCTION_WORDS
from analysis.text.pace import minutes_to_read
from analysis.text.prose import Prose
from epub_tools.book import Section

NAMED = 3
LEAST_TERM = 0.15  # a concept of less weight is often a word from an example
LEAST_USE = 0.03  # the significance of a use
LESSER_USE = 0.25  # a share of the first use's strength, below which another is not named
MERE_WORDING = 0.75  # of its weight is left to a passage that explains no term the reader uses
DWELT_ON = 2  # mentions in a passage
COMMON_NAME = 0.25  # a share of the sections with code; a name in more, such as "print", is no news
STOCK_HEADING = 3  # sections; a heading in so many, such as "Note", tells nothing
LONGEST_HEADING = 80  # characters

_LABEL = re.compile(r"(?i)^(?:(?:example|figure|table|(?:sub)?section)\s+\S+|[\d.]+)(?:\s+|$)")


class Grounds:
    """A passage for which no reason can be given is not offered."""

    def __init__(self, stock: Stock, prose: Prose, index: ConceptIndex, uses: Uses) -> None:
        self._stock, self._prose, self._concepts = stock, prose, list(index.concepts.values())
        self._uses = cache(lambda section: {use.concept: use for use in uses[section]})
        self._code = [list(names_in_code(section)) for section in stock.sections]
        self._names = [Counter(name for _, some in code for name in some) for code in self._code]
        self._name_spread = Counter(name for names in self._names for name in names)
        self._common = max(COMMON_NAME * sum(map(bool, self._names)), STOCK_HEADING)
        headings = {
            (place, _heading_at(stock.sections[place], cut.heading))
            for place, cut in zip(stock.section, stock.cuts, strict=True)
        }
        self._heading_spread = Counter(heading for _, heading in headings)

    def reminder(self, reader: int, number: int, weight: float, cited: bool) -> Reminder | None:
        """For the section at place `reader`, of the passage with that number."""
        stock, needing = self._stock, self._stock.sections[reader]
        section, cut = stock.sections[stock.section[number]], stock.cuts[number]
        passage = standing_alone(section, cut)
        if passage is None:
            return None
        explained, treated = self._shared_concepts(needing.id, number)
        names = {concept.id: concept.name for concept in self._concepts_in(number)}
        words: tuple[str, ...] = ()
        if explained:
            why = Why.TERMS
        elif words := self._shared_code(reader, number, passage):
            why = Why.CODE
        elif words := tuple(names[use.concept] for use in treated):
            why, weight = Why.WORDING, round(weight * MERE_WORDING, 3)
        elif cited:
            why = Why.CITED
        else:
            return None

        heading = _heading_at(section, cut.heading) if cut.is_headed else ""
        if self._heading_spread[heading] >= STOCK_HEADING:
            heading = ""
        leant_on = explained or (treated if why is Why.WORDING else [])
        text = section.text[passage.start : passage.end]
        return Reminder(
            passage,
            heading,
            minutes_to_read(text),
            weight,
            why,
            tuple(use.concept for use in explained),
            words,
            self._sentence(needing.id, leant_on[0].start) if leant_on else None,
            digest=digest_words(text),
        )

    def _mentions_in(self, number: int) -> slice:
        return slice(*np.searchsorted(self._stock.mentions.passage, [number, number + 1]))

    def _concepts_in(self, number: int) -> list[Concept]:
        numbers = self._stock.mentions.concept[self._mentions_in(number)]
        return [self._concepts[concept] for concept in numbers.tolist()]

    def _shared_concepts(self, reader: str, number: int) -> tuple[list[Use], list[Use]]:
        """The reader's uses of what the passage explains, and of what else it speaks of."""
        stock, rows, uses = self._stock, self._mentions_in(number), self._uses(reader)
        concepts = self._concepts_in(number)
        counts = Counter(concept.id for concept in concepts)
        source = stock.sections[stock.section[number]].id
        stands_out = stock.mentions.introduces[rows] | stock.mentions.is_marked[rows]
        explained, treated = {}, {}
        for concept, is_prominent in zip(concepts, stands_out, strict=True):
            use = uses.get(concept.id)
            if use is None or concept.weight < LEAST_TERM or concept.home == reader:
                continue
            strength = (use.significance + LEAST_USE) * counts[concept.id] ** 0.5
            if is_prominent and (concept.home == source or use.significance >= LEAST_USE):
                explained[use] = strength
            elif use.significance >= LEAST_USE or counts[concept.id] >= DWELT_ON:
                treated[use] = strength * (1 + (concept.home == source) + (" " in concept.name))
        return _strongest(explained), _strongest(treated)

    def _shared_code(self, reader: int, number: int, passage: Passage) -> tuple[str, ...]:
        code = self._code[self._stock.section[number]]
        shown = (name for at, names in code if passage.start <= at < passage.end for name in names)
        asked, spread = self._names[reader], self._name_spread
        shared = [
            name
            for name in dict.fromkeys(shown)
            if name in asked
            and len(name) > 2
            and name not in FUNCTION_WORDS
            and spread[name] <= self._common
        ]
        return tuple(sorted(shared, key=lambda name: spread[name] / asked[name])[:NAMED])

    def _sentence(self, section: str, offset: int) -> Passage:
        sentences = self._prose[section]
        sentence = sentences[bisect_right(sentences, offset, key=lambda each: each.start) - 1]
        return Passage(section, sentence.start, sentence.end)


def _strongest(strengths: dict[Use, float]) -> list[Use]:
    ranked = sorted(strengths, key=lambda use: -strengths[use])[:NAMED]
    return [use for use in ranked if strengths[use] >= LESSER_USE * strengths[ranked[0]]]


def _heading_at(section: Section, block: int | None) -> str:
    """In plain words, or "" where it is long or has a formula, which plain words would garble."""
    if block is None:
        return ""
    start, end = section.blocks[block].start, section.blocks[block].end
    if end - start > LONGEST_HEADING or any(start <= span.start < end for span in section.symbols):
        return ""
    heading = _LABEL.sub("", " ".join(section.text[start:end].split())).rstrip(".:")
    return heading.capitalize() if heading.isupper() and " " in heading else heading
