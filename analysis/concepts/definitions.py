"""The sentence in which a book says what a term means, if there is one.

A wrong definition misleads and a missing one does not, so every doubt counts against a sentence.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from analysis.concepts.excerpts import excerpt_at, is_set_off
from analysis.concepts.lessons import Lesson
from analysis.concepts.survey import Survey
from analysis.concepts.table import runs
from analysis.text.english import quotability
from analysis.text.english.turns_of_phrase import SEE_ONLY
from analysis.text.token_arrays import Floats
from analysis.text.vectors import cosine, topic
from epub_tools.book import BlockKind, GlossaryEntry, Section

# A sentence needs this much from its wording and from the term's weight together.
ENOUGH, WEIGHT_SHARE = 0.85, 0.5
# Authors define a term as they bring it in. What they say of it later is less often that.
LATENESS, MOST_LATE = 0.03, 3
SURELY_STATED = 0.75  # "... called a cell, which is ..." is then read for what follows
GLOSS = 0.5  # a wording so sure helps a reader on the spot, though it may not bear quoting
SAME_MATTER = 0.15  # the cosine of a glossary's entry and a paragraph
IN_PROSE, DWELLING = 4.0, 0.1  # what these add to how much a mention tells
WORTH_DEFINING = 0.15  # a phrase with less is too often the scrap of a term


@dataclass(frozen=True, slots=True)
class Explanation:
    offset: int  # of the sentence that brings the term in
    definition: str  # "" where that only mentions the term
    excerpt: str = ""


def explain_lessons(survey: Survey, lessons: Sequence[Lesson]) -> dict[Lesson, Explanation]:
    """A glossary's definition comes before the prose's, unless it only points to another entry."""
    in_prose = _explain(
        survey, {lesson.row: lesson.chance for lesson in lessons if lesson.row is not None}
    )
    explained = {}
    for lesson in lessons:
        if lesson.row is not None:
            explained[lesson] = in_prose[lesson.row]
        if entry := lesson.entry:
            section = survey.book.sections[lesson.section]
            own = explained.get(lesson) or Explanation(_nearest_paragraph(section, entry), "")
            points = SEE_ONLY.fullmatch(entry.definition)
            explained[lesson] = own if points else Explanation(own.offset, entry.definition)
    return explained


def _nearest_paragraph(section: Section, entry: GlossaryEntry) -> int:
    """Where prose that never has a headword comes closest to its entry; or the entry itself."""
    wanted = topic(f"{entry.term} {entry.term} {entry.definition}")
    likeness = {
        block.start: cosine(wanted, topic(section.text[block.start : block.end]))
        for block in section.blocks
        if block.kind is BlockKind.PROSE
    }
    close = (start for start in likeness if likeness[start] >= SAME_MATTER)
    return max(close, key=likeness.__getitem__, default=entry.offset)


def _explain(survey: Survey, weights: Mapping[int, float]) -> dict[int, Explanation]:
    """For rows of the table, each with its term's weight: the definition, or else a mention."""
    table, text = survey.table, survey.text
    which = np.flatnonzero(np.isin(table.rows.of, list(weights)) & table.whole)
    which = which[text.within(table.found.start[which], BlockKind.PROSE, BlockKind.SUMMARY)]
    rows, sureness = table.rows.of[which], np.maximum(table.stating, table.naming)[which]
    naming = ((table.naming > table.stating) & (table.stating < SURELY_STATED))[which]
    late = table.rows.sum_before(table.prose & table.whole)[which].clip(max=MOST_LATE)
    merit = sureness - LATENESS * late
    weight = np.array([weights[row] for row in rows.tolist()])
    merit = (merit + WEIGHT_SHARE * weight) * (weight >= WORTH_DEFINING)

    defined: dict[int, Explanation] = {}
    summed_up = set()
    for index in np.argsort(-merit, kind="stable")[: np.count_nonzero(merit >= ENOUGH)]:
        row = int(rows[index])
        if row not in defined and (definition := _define(survey, which[index], naming[index])):
            defined[row] = definition
            if not table.prose[which[index]]:
                summed_up.add(row)

    telling = IN_PROSE * table.prose + table.whole + (table.cues["called"] | table.cues["define"])
    telling[which] += sureness
    # Among mere mentions, a paragraph that keeps to the term explains it best.
    paragraphs = runs(table.rows.of, text.paragraph[text.sentence[table.found.start]])
    telling += DWELLING * np.bincount(paragraphs.of).clip(max=MOST_LATE)[paragraphs.of]
    explained = {}
    for row, chance in weights.items():
        explanation = defined.get(row)
        # A summary may word the definition best, but it is the prose that explains.
        if not explanation or row in summed_up:
            mention = _mention(survey, row, telling, quote=chance >= WORTH_DEFINING)
            explanation = (
                Explanation(mention.offset, explanation.definition) if explanation else mention
            )
        explained[row] = explanation
    return explained


def glosses(survey: Survey) -> Iterator[tuple[int, int]]:
    """Each phrase and section where the text says what the phrase means as it brings it in."""
    table = survey.table
    early = table.prose & (table.rows.sum_before(table.prose) < MOST_LATE)
    rows = table.rows.any(early & (np.maximum(table.stating, table.naming) >= GLOSS))
    return zip(table.phrase[rows].tolist(), table.section[rows].tolist(), strict=True)


def _mention(survey: Survey, row: int, telling: Floats, *, quote: bool) -> Explanation:
    table, text = survey.table, survey.text
    occurrences = survey.occurrences_in(row)
    set_off = [at for at in occurrences if table.prose[at] and is_set_off(survey, at)]
    at = max(set_off or occurrences, key=telling.__getitem__)
    sentence = text.sentences[text.sentence[table.found.start[at]]]
    # Authors set off the names of people too, which need no explaining.
    is_name = text.tagged(np.arange(table.found.start[at], table.found.end[at]), "P").sum() > 1
    brought_in = table.cues["called"][at] or (set_off and not is_name)
    excerpt = excerpt_at(survey, at) if quote and brought_in else ""
    return Explanation(sentence.start, "", excerpt)


def _define(survey: Survey, occurrence: int, naming: bool) -> Explanation | None:
    """The occurrence's sentence, with the one before if it leans on that, if fit to be quoted."""
    text, found = survey.text, survey.table.found
    index = int(text.sentence[found.start[occurrence]])
    sentence, section = text.sentences[index], survey.book.sections[text.section[index]]
    statement = quotability.general_statement(section, sentence)
    following = int(found.end[occurrence] - text.first[index])
    if not statement or quotability.ends_an_opening_phrase(sentence.tags, following):
        return None

    start, end = text.offsets(found.start[occurrence], found.end[occurrence])
    lead = quotability.tidy(section.text[sentence.start : start])
    rest = quotability.tidy(section.text[end : sentence.end])
    gives_a_meaning = quotability.names_a_meaning if naming else quotability.states_a_meaning
    if gives_a_meaning(lead, rest):
        return Explanation(sentence.start, statement)
    if naming and index and text.paragraph[index - 1] == text.paragraph[index]:
        previous = text.sentences[index - 1]
        before = quotability.general_statement(section, previous)
        if quotability.names_what_went_before(lead, before):
            return Explanation(previous.start, f"{before} {statement}")
    return None
