"""One name for two things: a cell's nucleus and an atom's.

Two lessons on a phrase are two senses when the book defines it in unlike words, in sections on
unlike subjects. Any other section means the sense whose home is nearest to it in subject.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.sparse import csr_array

from analysis.concepts.lessons import Lesson
from analysis.concepts.survey import Survey
from analysis.text.english.normal_form import name_stems
from analysis.text.english.stemming import root
from analysis.text.english.word_lists import DEFINING_WORDS
from analysis.text.tf_idf import unit_rows
from analysis.text.token_arrays import Floats, Ints

ALIKE_SUBJECTS = 0.09  # the cosine from which two sections are taken to mean the same by a name
ALIKE_DEFINITIONS = 0.17  # the share of the shorter definition's words that the other has too

Sense = list[Lesson]  # the one at its home first


def subjects_of(survey: Survey) -> csr_array:
    """A unit vector for each section: its phrases, weighted by count and rarity."""
    table, sections = survey.table, len(survey.book.sections)
    rarity = np.log(sections / np.bincount(table.phrase)[table.phrase])
    weights = np.log1p(np.bincount(table.rows.of)) * rarity
    shape = sections, len(survey.candidates.keys)
    return unit_rows(csr_array((weights, (table.section, table.phrase)), shape=shape))


def tell_apart(
    name: str, lessons: Sequence[Lesson], definitions: Mapping[Lesson, str], subjects: csr_array
) -> list[Sense]:
    """Group the lessons on one phrase, which come surest first."""

    def differ(lesson: Lesson, other: Lesson) -> bool:
        first, second = definitions[lesson], definitions[other]
        return (
            bool(first and second)
            and _overlap(first, second, name) < ALIKE_DEFINITIONS
            and _nearness(subjects, lesson.section)[other.section] < ALIKE_SUBJECTS
        )

    senses = [[lessons[0]]]
    for lesson in lessons[1:]:
        alike = [sense for sense in senses if not differ(sense[0], lesson)]
        if alike:
            alike[int(meant_in(alike, subjects)[lesson.section])].append(lesson)
        else:
            senses.append([lesson])
    return senses


def meant_in(senses: Sequence[Sense], subjects: csr_array) -> Ints:
    """For each section, the number of the sense that it means."""
    if len(senses) == 1:
        return np.zeros(subjects.shape[0], np.int64)
    nearness = np.array([_nearness(subjects, sense[0].section) for sense in senses])
    return np.asarray(nearness.argmax(axis=0))


def _nearness(subjects: csr_array, section: int) -> Floats:
    return np.asarray(subjects @ subjects[[section]].toarray()[0])


def _overlap(first: str, second: str, name: str) -> float:
    roots, other = _roots(first) - _roots(name), _roots(second) - _roots(name)
    return len(roots & other) / max(min(len(roots), len(other)), 1)


def _roots(words: str) -> set[str]:
    return {
        root(stem) for stem in name_stems(words) if len(stem) > 3 and stem not in DEFINING_WORDS
    }
