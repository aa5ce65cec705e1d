"""What an aid must help with, and the two tests that every aid passes: apt, and not in view."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from analysis.findings import Passage
from analysis.text.english.normal_form import name_stems
from analysis.text.english.word_lists import STOP_WORDS
from analysis.text.tf_idf import count_terms, rarity_of, spread_of, unit_rows, weighted
from epub_tools.book import Block, BlockKind, Section

SCREEN = 150  # words, which is about what a phone shows at once
REPEATED = 0.7  # the share of its phrases from which a text only repeats another


@dataclass(frozen=True)
class Trouble:
    section: Section
    passages: tuple[Passage, ...]  # the hardest, where any stands out
    concepts: tuple[str, ...]  # the names of those that these passages, or the section, turn on
    chapter: tuple[Section, ...]  # the sections around it in reading order, itself among them

    @property
    def text(self) -> str:
        """The hard passages, or else all the prose."""
        prose = [block for block in self.section.blocks if block.kind is BlockKind.PROSE]
        return " ".join(words_in(self.section, span) for span in self.passages or prose)

    def is_near_badge(self, place: Passage) -> bool:
        return self._words_apart(place, 0, 0) < SCREEN

    def is_near_passage(self, place: Passage) -> bool:
        """Whether a reader of a hard passage has this before them already."""
        return any(self._words_apart(place, p.start, p.end) < SCREEN / 2 for p in self.passages)

    def shows(self, text: str) -> bool:
        """Whether nearly these words stand under the badge or in a hard passage."""
        opening = self.section.text.split(maxsplit=SCREEN)[:SCREEN]
        in_view = [" ".join(opening), *(words_in(self.section, span) for span in self.passages)]
        phrases = _phrases(text)
        return len(phrases & _phrases(" ".join(in_view))) > REPEATED * len(phrases)

    def most_used(self, topics: Iterable[str]) -> list[str]:
        """Those that the section names, and first those that its hard passages do."""
        texts = [spelling(self.text), spelling(self.section.text)]
        distinct = {spelling(topic): topic for topic in topics}
        uses = {topic: [text.count(name) for text in texts] for name, topic in distinct.items()}
        return sorted(
            (topic for topic in uses if any(uses[topic])), key=uses.__getitem__, reverse=True
        )

    def fit(self, texts: Sequence[str]) -> list[float]:
        """How like the hard passages each text is, from 0 to 1."""
        paragraphs = [words_in(self.section, block) for block in self.section.blocks]
        topic = " ".join((self.text, *self.concepts))
        return [row[0] for row in likeness(texts, [topic], paragraphs)]

    def _words_apart(self, place: Passage, start: int, end: int) -> float:
        if place.section != self.section.id:
            return float("inf")
        return len(self.section.text[min(end, place.end) : max(start, place.start)].split())


def words_in(section: Section, span: Block | Passage) -> str:
    return " ".join(section.text[span.start : span.end].split())


def likeness(
    texts: Sequence[str], targets: Sequence[str], others: Sequence[str] = ()
) -> list[list[float]]:
    """A row of cosines for each text. `others` only show which words are common here."""
    everything = [*texts, *targets, *others]
    counts = count_terms(map(_content_words, everything))
    vectors = unit_rows(weighted(counts, rarity_of(spread_of(counts), len(everything))))
    cosines = vectors[: len(texts)] @ vectors[len(texts) : len(texts) + len(targets)].T
    rows: list[list[float]] = cosines.toarray().tolist()
    return rows


def spelling(text: str) -> str:
    """A form in which one text is in another if its words are, whatever their case or number."""
    return f" {' '.join(name_stems(text))} "


def _phrases(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"\w+", text.lower())
    return set(zip(words, words[1:], words[2:], strict=False))


def _content_words(text: str) -> list[str]:
    stems = name_stems(text)
    return [stem for stem in stems if len(stem) > 2 and stem.isalpha() and stem not in STOP_WORDS]
