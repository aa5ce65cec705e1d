"""Finds the section that a question tests, and the paragraph there that answers it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from analysis.findings import Findings, Passage
from analysis.text.tf_idf import count_terms, rarity_of, spread_of, unit_rows, weighted
from epub_tools.book import Block, BlockKind, Book, Exercise, Section, SectionKind, Span

_TOKEN = re.compile(r"[\u3040-\u9fff]|[^\W\d_]{3,}")
_STEM = 6  # letters: a rough way, in any language, to make a word's forms meet
_SHORTEST_PARAGRAPH, _LONGEST_PARAGRAPH = 80, 1500
_LEAST_LIKENESS = 0.15  # of a question and the paragraph that is shown as answering it
_PARAGRAPHS_JUDGED = 3  # a section is as near as its nearest few
_OWN_EXERCISES = 0.5  # where this share of a chapter's sections have some, each has its own
_MOST_CONCEPTS = 3


@dataclass(frozen=True, slots=True)
class Query:
    printed_in: str
    topic: str
    words: str  # its stem and its answer


@dataclass(frozen=True, slots=True)
class Tie:
    section: str
    passage: Passage | None


def ties_of(book: Book, queries: Sequence[Query]) -> list[Tie]:
    paragraphs = [passage for section in book.sections for passage in _paragraphs(section)]
    if not paragraphs or not queries:
        return [Tie(query.printed_in, None) for query in queries]
    texts = {section.id: section.text for section in book.sections}
    rows: defaultdict[str, list[int]] = defaultdict(list)
    for row, passage in enumerate(paragraphs):
        rows[passage.section].append(row)
    wordings = [texts[each.section][each.start : each.end] for each in paragraphs]
    counts = count_terms(map(_tokens, [*wordings, *(query.words for query in queries)]))
    vectors = unit_rows(weighted(counts, rarity_of(spread_of(counts), counts.shape[0])))
    by_term = vectors[: len(paragraphs)].T.tocsr()
    chapters = _Chapters(book, set(rows))
    ties = []
    for row, query in enumerate(queries, len(paragraphs)):
        likeness = (vectors[row : row + 1] @ by_term).toarray()[0]
        nearness = {
            section: np.sort(likeness[rows[section]])[-_PARAGRAPHS_JUDGED:].sum()
            for section in chapters.candidates(query)
        }
        tested = max(nearness, key=nearness.__getitem__, default=None)
        if tested is None or (len(nearness) > 1 and not nearness[tested]):
            ties.append(Tie(query.printed_in, None))
            continue
        best = rows[tested][int(likeness[rows[tested]].argmax())]
        ties.append(Tie(tested, paragraphs[best] if likeness[best] >= _LEAST_LIKENESS else None))
    return ties


def concepts_of(query: Query, tie: Tie, findings: Findings) -> tuple[str, ...]:
    """Those of its section that it names, or else those that its passage explains."""
    words = f" {' '.join(_tokens(query.words))} "
    taught = [findings.concepts[key.concept] for key in findings.sections[tie.section].key_concepts]
    named = [
        concept
        for concept in taught
        if any(
            (tokens := _tokens(name)) and f" {' '.join(tokens)} " in words
            for name in (concept.name, *concept.aliases)
        )
    ]
    passage = tie.passage
    explained = (
        concept
        for concept in taught
        if passage
        and concept.passage.section == passage.section
        and passage.start <= concept.introduced_at < passage.end
    )
    return tuple(concept.id for concept in named or explained)[:_MOST_CONCEPTS]


class _Chapters:
    def __init__(self, book: Book, with_prose: set[str]) -> None:
        self._sections = {section.id: section for section in book.sections}
        self._places = {section.id: place for place, section in enumerate(book.sections)}
        self._lessons: defaultdict[str | None, list[str]] = defaultdict(list)  # in and under each
        for section in book.sections:
            holder: str | None = section.id if section.id in with_prose else None
            while holder:
                self._lessons[holder].append(section.id)
                holder = self._sections[holder].parent
            self._lessons[None] += [section.id] * (section.id in with_prose)

    def candidates(self, query: Query) -> list[str]:
        """The sections that a question may test."""
        if named := self._lessons[query.topic]:
            return named
        section = self._sections[query.printed_in]
        holder = section.parent
        while holder and not self._lessons[holder]:
            holder = self._sections[holder].parent
        place = self._places[section.id]
        earlier = [lesson for lesson in self._lessons[holder] if self._places[lesson] <= place]
        if section.id not in earlier:
            return earlier
        # A chapter's questions may stand at the foot of its last section.
        is_last = holder is not None and self._lessons[holder][-1] == section.id
        with_own = sum(bool(self._sections[lesson].exercises) for lesson in earlier[:-1])
        stands_for_all = is_last and with_own < _OWN_EXERCISES * (len(earlier) - 1)
        return earlier if stands_for_all else [section.id]


def _paragraphs(section: Section) -> list[Passage]:
    """Each with the formulas and lists that its sentences run on into."""
    if section.kind != SectionKind.BODY:
        return []
    printed: list[Exercise | Span] = [*section.exercises, *section.solutions]
    runs: list[list[Block]] = []
    for before, block in zip((None, *section.blocks), section.blocks, strict=False):
        if block.kind not in (BlockKind.PROSE, BlockKind.FORMULA):
            continue
        if any(each.start < block.end and block.start < each.end for each in printed):
            continue
        if runs and runs[-1][-1] is before and _runs_on(section.text, runs[-1][0], block):
            runs[-1].append(block)
        elif block.kind == BlockKind.PROSE:
            runs.append([block])
    passages = (Passage(section.id, run[0].start, run[-1].end) for run in runs)
    return [passage for passage in passages if passage.end - passage.start >= _SHORTEST_PARAGRAPH]


def _runs_on(text: str, first: Block, block: Block) -> bool:
    is_listed = block.depth > first.depth and text[first.end - 1] == ":"
    continues = is_listed or block.kind == BlockKind.FORMULA or text[block.start].islower()
    return continues and block.end - first.start <= _LONGEST_PARAGRAPH


def _tokens(text: str) -> list[str]:
    return [token.removesuffix("s")[:_STEM] for token in _TOKEN.findall(text.casefold())]
