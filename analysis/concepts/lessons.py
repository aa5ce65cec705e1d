"""Which phrases the book teaches, and where."""

from dataclasses import dataclass

import numpy as np

from analysis.concepts.authors import split_term
from analysis.concepts.survey import Survey
from analysis.concepts.table import runs
from analysis.text.english.normal_form import concept_id
from analysis.text.token_arrays import Flags, Floats
from epub_tools.book import GlossaryEntry, SectionKind

# The least chances for being a concept: where the phrase has the look of a term, and otherwise.
LIKELY_ENOUGH, LIKELY_ANYWAY = 0.025, 0.2
TAUGHT_AGAIN = 0.15  # the least chance for a second lesson on the same phrase
SAME_CHAPTER = 1000.0  # how much likelier it is that a chapter's glossary speaks of that chapter


@dataclass(frozen=True, slots=True)
class Lesson:
    """One section's teaching of one phrase."""

    phrase: int
    section: int
    row: int | None  # None where the section has the phrase only in its glossary
    chance: float
    name: str = ""  # where it is given
    entry: GlossaryEntry | None = None


def find_lessons(survey: Survey, chances: Floats, term_like: Flags) -> list[Lesson]:
    """The glossary's entries, and the likely rows of the table. The surest come first."""
    table = survey.table
    listed = [_from_glossary(survey, chances, entry) for entry in survey.book.glossary]
    lessons = [lesson for lesson in listed if lesson]

    phrases = runs(table.phrase)
    best = chances == phrases.max(chances)[phrases.of]
    best &= ~np.isin(table.phrase, [lesson.phrase for lesson in lessons])
    enough = chances >= np.where(term_like, LIKELY_ENOUGH, LIKELY_ANYWAY)
    wanted = (best & enough) | (chances >= TAUGHT_AGAIN) & enough
    wanted[[lesson.row for lesson in lessons if lesson.row is not None]] = False
    rows = np.flatnonzero(wanted)
    return lessons + [
        lesson_at(survey, chances, row)
        for row in rows[np.argsort(-chances[rows], kind="stable")].tolist()
    ]


def lesson_at(survey: Survey, chances: Floats, row: int) -> Lesson:
    return Lesson(
        int(survey.table.phrase[row]), int(survey.table.section[row]), row, float(chances[row])
    )


def _from_glossary(survey: Survey, chances: Floats, entry: GlossaryEntry) -> Lesson | None:
    """An entry teaches where it stands, unless that is a glossary for a chapter or the book."""
    sections, name = survey.book.sections, split_term(entry.term)[0]
    phrase = survey.candidates.number(name)
    if phrase is None or not concept_id(name):
        return None
    rows = {int(survey.table.section[row]): row for row in survey.rows_of(phrase)}
    own = survey.places[entry.section]
    chapter = sections[own].parent

    def fitness(section: int) -> float:
        near = chapter is not None and chapter in _ancestry(survey, section)
        return float(chances[rows[section]]) * (SAME_CHAPTER if near else 1)

    home = own if sections[own].kind is SectionKind.BODY else max(rows, key=fitness, default=own)
    return Lesson(phrase, home, rows.get(home), 1.0, name, entry)


def _ancestry(survey: Survey, section: int) -> list[str]:
    """The ids of a section and of those above it."""
    sections = survey.book.sections
    line, parent = [sections[section].id], sections[section].parent
    while parent is not None:
        line.append(parent)
        parent = sections[survey.places[parent]].parent
    return line
