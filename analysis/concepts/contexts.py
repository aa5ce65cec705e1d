"""The words around a phrase, by which two of its uses are judged to mean the same."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from analysis.concepts.lessons import Lesson
from analysis.concepts.survey import Survey
from analysis.text.tf_idf import rarity_of, spread_of, unit_rows, weighted
from analysis.text.token_arrays import Floats, Ints

_WORD = re.compile(r"[^\W\d_]{4,}")


@dataclass(frozen=True, slots=True)
class Contexts:
    """Unit vectors over the book's nouns and adjectives."""

    paragraphs: csr_array
    lessons: csr_array  # the paragraphs in which each names its phrase, less the phrase itself
    number: dict[Lesson, int]  # its row in `lessons`

    def likeness(self, first: Lesson, second: Lesson) -> float:
        rows = np.array([self.number[first]]), np.array([self.number[second]])
        return float(_cosines(self.lessons[rows[0]], self.lessons, rows[1])[0])

    def fit(self, paragraphs: Ints, lessons: Ints) -> Floats:
        """How like each paragraph is to the lesson that is listed with it."""
        return _cosines(self.paragraphs[paragraphs], self.lessons, lessons)


def contexts_of(survey: Survey, lessons: Sequence[Lesson]) -> Contexts:
    text, table = survey.text, survey.table
    words = np.flatnonzero(text.tagged(np.arange(len(text.word)), "NSPA") & text.is_word)
    stem, sentence = text.stem[text.word[words]], text.sentence[words]
    sections, stems = len(survey.places), int(text.stem.max()) + 1
    spread = spread_of(_counts(text.section[sentence], stem, (sections, stems)))
    rarity = rarity_of(spread.clip(min=1), sections)
    paragraphs = _counts(text.paragraph[sentence], stem, (text.paragraph.max(initial=0) + 1, stems))

    lesson_of_row = np.full(len(table.phrase), -1)
    glossed: list[tuple[int, int]] = []
    for number, lesson in enumerate(lessons):
        if lesson.row is not None:
            lesson_of_row[lesson.row] = number
        for word in _WORD.findall(lesson.entry.definition.lower() if lesson.entry else ""):
            glossed += [(number, text.stem[entry]) for entry in text.lowered.get(word, [])[:1]]
    owner = lesson_of_row[table.rows.of]
    found, owner = table.found[owner >= 0], owner[owner >= 0]
    shape = len(lessons), stems
    named_in = _counts(
        owner, text.paragraph[text.sentence[found.start]], (len(lessons), paragraphs.shape[0])
    )
    around = named_in.sign() @ paragraphs
    pairs = np.array(glossed, np.int64).reshape(-1, 2)
    around += _counts(pairs[:, 0], pairs[:, 1], shape)
    ends = text.stem[text.word[np.append(found.start, found.end - 1)]]
    around = csr_array(around - around * _counts(np.tile(owner, 2), ends, shape).sign())
    profiles = unit_rows(weighted(around, rarity))
    profiles.sort_indices()
    numbers = {lesson: number for number, lesson in enumerate(lessons)}
    return Contexts(unit_rows(weighted(paragraphs, rarity)), profiles, numbers)


def _counts(rows: Ints, columns: Ints, shape: tuple[int, int]) -> csr_array:
    return csr_array((np.ones(len(rows)), (rows, columns)), shape=shape)


def _cosines(vectors: csr_array, others: csr_array, which: Ints) -> Floats:
    """Each vector against one row of `others`. Those are long, so they are only looked into."""
    if not vectors.nnz:
        return np.zeros(len(which))
    owner = np.repeat(np.arange(len(which)), np.diff(vectors.indptr))
    products = vectors.data * others[which[owner], vectors.indices]
    return np.bincount(owner, products, len(which)).astype(float)
