"""One name for two things: a cell's nucleus and an atom's.

Two lessons on a phrase are two senses when the book defines it in unlike words, in sections on
unlike subjects, or when it surely brings one word in twice, in other company.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.sparse import csr_array

from analysis.concepts.contexts import Contexts
from analysis.concepts.lessons import Lesson
from analysis.concepts.survey import Survey
from analysis.text.english.normal_form import name_stems
from analysis.text.english.stemming import root
from analysis.text.english.word_lists import DEFINING_WORDS, POINTERS
from analysis.text.tf_idf import unit_rows
from analysis.text.token_arrays import Floats

ALIKE_SUBJECTS = 0.09  # the cosine from which two sections are taken to mean the same by a name
ALIKE_DEFINITIONS = 0.17  # the share of the shorter definition's words that the other has too
BROUGHT_IN = 0.85  # the chance from which a lesson counts without a definition
SHORT_WORD = 8  # letters; a longer word was coined for one thing
ALIKE_COMPANY, KINDRED_COMPANY = 0.05, 0.16  # the cosine of the words around it in two lessons
KINDS = 2  # so many, each named so often

Sense = list[Lesson]  # the surest first


def subjects_of(survey: Survey) -> csr_array:
    """A unit vector for each section: its phrases, weighted by count and rarity."""
    table, sections = survey.table, len(survey.book.sections)
    rarity = np.log(sections / np.bincount(table.phrase)[table.phrase])
    weights = np.log1p(np.bincount(table.rows.of)) * rarity
    shape = sections, len(survey.candidates.keys)
    return unit_rows(csr_array((weights, (table.section, table.phrase)), shape=shape))


def tell_apart(
    survey: Survey,
    lessons: Sequence[Lesson],
    definitions: Mapping[Lesson, str],
    subjects: csr_array,
    contexts: Contexts,
) -> list[Sense]:
    """Group the lessons on one phrase, which come surest first."""

    def differ(earlier: Lesson, later: Lesson) -> bool:
        name = _spelling(survey, earlier)
        first, second = definitions[earlier], definitions[later]
        is_word = name.isalpha() and later.chance >= BROUGHT_IN
        if first and second:
            unlike = _overlap(first, second, name) < ALIKE_DEFINITIONS
        elif is_word and _has_other_kinds(survey, earlier, later):
            return contexts.likeness(earlier, later) < KINDRED_COMPANY
        else:
            unlike = is_word and len(name) <= SHORT_WORD
            unlike = unlike and contexts.likeness(earlier, later) < ALIKE_COMPANY
        return unlike and _nearness(subjects, earlier.section)[later.section] < ALIKE_SUBJECTS

    senses = [[lessons[0]]]
    for lesson in lessons[1:]:
        alike = [sense for sense in senses if not differ(sense[0], lesson)]
        if len(alike) > 1:
            nearness = _nearness(subjects, lesson.section)
            alike.sort(key=lambda sense: -nearness[sense[0].section])
        if alike:
            alike[0].append(lesson)
        else:
            senses.append([lesson])
    return senses


def _has_other_kinds(survey: Survey, earlier: Lesson, later: Lesson) -> bool:
    """Whether chapters sort it differently: ventricles are left and right, or third and fourth."""
    text, sections = survey.text, survey.book.sections

    def kinds(lesson: Lesson) -> set[int]:
        occurrences = [] if lesson.row is None else survey.occurrences_in(lesson.row)
        before = survey.table.found.start[list(occurrences)] - 1
        before = before[text.tagged(before, "ANE") & ~text.reads(before, POINTERS)]
        stems, counts = np.unique(text.stem[text.word[before]], return_counts=True)
        return set(stems[counts >= KINDS].tolist())

    if sections[earlier.section].parent == sections[later.section].parent:
        return False
    first, second = kinds(earlier), kinds(later)
    return min(len(first), len(second)) >= KINDS and first.isdisjoint(second)


def _spelling(survey: Survey, lesson: Lesson) -> str:
    if lesson.name or lesson.row is None:
        return lesson.name
    found = survey.table.found[np.array(survey.occurrences_in(lesson.row))]
    longest = np.argmax(found.end - found.start)
    return " ".join(survey.text.tokens(found.start[longest], found.end[longest]))


def _nearness(subjects: csr_array, section: int) -> Floats:
    return np.asarray(subjects @ subjects[[section]].toarray()[0])


def _overlap(first: str, second: str, name: str) -> float:
    roots, other = _roots(first) - _roots(name), _roots(second) - _roots(name)
    return len(roots & other) / max(min(len(roots), len(other)), 1)


def _roots(words: str) -> set[str]:
    return {
        root(stem) for stem in name_stems(words) if len(stem) > 3 and stem not in DEFINING_WORDS
    }
