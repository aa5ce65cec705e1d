"""The best few questions that can be made for each section."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

from analysis.concepts.index import TaggedText
from analysis.findings import WORTH_NAMING, Findings
from analysis.question import Question, QuestionKind, QuestionSource
from analysis.questions.made.gaps import Gap, sentence_gaps
from analysis.questions.made.meanings import glossary_gap, matching
from analysis.questions.made.rivals import choose_rivals
from analysis.questions.made.steps import orderings
from analysis.questions.made.usage import Term, Usage, read_usage
from analysis.questions.made.wording import question_id, shuffled
from analysis.text.prose import Prose
from epub_tools.book import Book, GlossaryEntry, Section

LEAST_TERM = 0.15  # the weight below which a concept is too often a scrap of a phrase
LEAST_MERIT = 0.0
POOL = 80  # the terms taught nearest to a section, from which its wrong options come
MOST_CONCEPTS = 3


@dataclass(frozen=True, slots=True)
class _Material:
    findings: Findings
    prose: Prose
    usage: Usage
    sections: dict[str, Section]
    entries: dict[str, GlossaryEntry]  # by definition
    sure_terms: list[Term]


def made_questions(
    book: Book,
    findings: Findings,
    text: TaggedText,
    wanted: Mapping[str, int],
) -> list[Question]:
    """Up to the number wanted for each section, the best first; fewer where none is fair.

    The text of their `Words` is flat, and is to be drawn again from any ranges.
    """
    concepts = {key: each for key, each in findings.concepts.items() if each.weight >= LEAST_TERM}
    usage = read_usage(book, concepts, text.prose, text.mentions)
    material = _Material(
        findings,
        text.prose,
        usage,
        {section.id: section for section in book.sections},
        {entry.definition: entry for entry in book.glossary},
        [term for term in usage.terms.values() if term.concept.weight >= WORTH_NAMING],
    )
    return [
        question
        for position, section in enumerate(book.sections)
        for question in islice(_questions(material, section, position), wanted.get(section.id, 0))
    ]


def _questions(material: _Material, section: Section, position: int) -> Iterator[Question]:
    gaps = _best_gaps(material, section)
    choices = _choices(gaps, section.id, _pool(material, section.id, position))
    yield from islice(choices, 1)
    for question in islice(orderings(section, material.prose[section.id]), 1):
        yield replace(question, concepts=_concepts_in(material, question))
    yield from islice(choices, 1)
    if question := matching(section.id, gaps, material.sections):
        yield question
    yield from choices


def _best_gaps(material: _Material, section: Section) -> list[Gap]:
    """The best first, by their wording and by how much their term matters to the section."""
    terms, places = material.usage.terms, material.usage.places[section.id]
    counts = Counter(place.mention.concept for place in places)
    keys = {key.concept: key.weight for key in material.findings.sections[section.id].key_concepts}
    taught = (terms[key] for key in counts if terms[key].concept.home == section.id)
    listed = (glossary_gap(term, material.entries, material.sections) for term in taught)

    def merit(gap: Gap) -> float:
        concept = gap.term.concept
        return (
            gap.merit
            + 0.5 * keys.get(concept.id, 0)
            + 0.3 * (concept.home == section.id)
            + 0.5 * (concept.weight - 1)
            + 0.08 * min(counts[concept.id], 6)
            + 0.2 * (concept.name.lower() in section.title.lower())
        )

    gaps = chain(sentence_gaps(places, material.prose[section.id], terms), filter(None, listed))
    return sorted((gap for gap in gaps if merit(gap) >= LEAST_MERIT), key=merit, reverse=True)


def _pool(material: _Material, section: str, position: int) -> list[Term]:
    used = {place.mention.concept for place in material.usage.places[section]}

    def distance(term: Term) -> int:
        """A term that is yet to be taught tempts less."""
        ahead = term.position - position
        return 0 if term.concept.id in used else max(2 * ahead, -ahead)

    return sorted(material.sure_terms, key=distance)[:POOL]


def _choices(gaps: Sequence[Gap], section: str, pool: Sequence[Term]) -> Iterator[Question]:
    """No term is asked for twice, and no sentence is used twice."""
    asked: list[Gap] = []
    for gap in gaps:
        if any(gap.term is other.term or _overlap(gap, other) for other in asked):
            continue
        wrong = choose_rivals(
            gap.term, gap.answer, gap.frame, gap.stem.text, pool, defines=gap.defines
        )
        if wrong:
            asked.append(gap)
            identity = question_id(section, [gap.stem.text])
            options = shuffled([gap.answer, *wrong], identity)
            yield Question(
                identity,
                QuestionSource.MADE,
                QuestionKind.CHOICE,
                section,
                gap.stem,
                options,
                key=(options.index(gap.answer),),
                concepts=(gap.term.concept.id,),
                passage=gap.passage,
            )


def _overlap(gap: Gap, other: Gap) -> bool:
    return gap.stem.text == other.stem.text or any(
        first.section == second.section and first.start < second.end and second.start < first.end
        for first in gap.stem.ranges
        for second in other.stem.ranges
    )


def _concepts_in(material: _Material, question: Question) -> tuple[str, ...]:
    """Those that its passage names most, or else the one that its section is most about."""
    passage = question.passage
    named = Counter(
        place.mention.concept
        for place in material.usage.places[question.section]
        if passage and passage.start <= place.mention.start < passage.end
    )
    keys = material.findings.sections[question.section].key_concepts[:1]
    most = tuple(concept for concept, _ in named.most_common(MOST_CONCEPTS))
    return most or tuple(key.concept for key in keys)
