"""Which sense each use of a name has, if that can be told.

A use is read as the lesson whose words are most like those around it. It is left unsure where two
readings are close, where the name is short for another term, or where it may be plain English and
nothing near it recalls the lesson.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from analysis.concepts.candidates import NOUNS
from analysis.concepts.contexts import Contexts
from analysis.concepts.lessons import Lesson
from analysis.concepts.phrases import Occurrences
from analysis.concepts.senses import Sense
from analysis.concepts.survey import Survey
from analysis.concepts.table import runs
from analysis.findings import SURE_TERM
from analysis.text.english import frequency
from analysis.text.english.normal_form import singular
from analysis.text.token_arrays import Flags, Floats, Ints, Text
from epub_tools.book import BlockKind

UNSURE = -1
RECALLS = 0.035  # the fit from which a context is taken to recall a lesson
CLEAR_LEAD = 1.3  # how many times better than the next a reading must fit
SAME_CHAPTER = 0.035  # added to the fit of a lesson in the chapter of the use
DWELT_ON = 6  # uses of the bare word in one section
OTHER_MATTER = 0.08  # the likeness below which a section may mean something else by a word
# A word in more of the sections than this is the book's common coin, whatever its company.
COMMON_COIN, FEW_SECTIONS = 0.12, 6
# On the Zipf scale:
FAMILIAR, EVERYDAY, PLAINEST = 3.3, 4.3, 5.4
# A word that is so much commoner in the book than in English is a term there.
THE_BOOKS_OWN, SURELY_THE_BOOKS = 1.2, 1.7


def local_readings(survey: Survey, senses: Sequence[Sense]) -> list[Lesson]:
    """Where a word may be short for a term of that section: "ventricle" for "left ventricle"."""
    text, table = survey.text, survey.table
    stem, counts = text.stem[text.word], table.rows.sum(table.whole & table.prose)
    parts: set[tuple[int, int]] = set()
    taught: dict[int, set[int]] = defaultdict(set)
    for lesson in (lesson for sense in senses for lesson in sense if lesson.row is not None):
        first = table.rows.first[lesson.row]
        start, end = table.found.start[first], table.found.end[first]
        if end - start == 1:
            taught[lesson.phrase].add(lesson.section)
        elif lesson.chance >= SURE_TERM:
            parts.update((word, lesson.section) for word in stem[start:end].tolist())
    spread = np.bincount(table.phrase, minlength=1)[table.phrase]
    few = spread <= max(COMMON_COIN * len(survey.places), FEW_SECTIONS)
    rows = np.flatnonzero(few & (counts >= DWELT_ON) & np.isin(table.phrase, list(taught)))
    words = stem[table.found.start[table.rows.first[rows]]]
    columns = (rows, table.phrase[rows], table.section[rows], words)
    return [
        Lesson(phrase, section, row, 0.0)
        for row, phrase, section, word in zip(*(c.tolist() for c in columns), strict=True)
        if (word, section) in parts and section not in taught[phrase]
    ]


def decide_senses(
    survey: Survey,
    found: Occurrences,
    senses: Sequence[Sense],
    local: Sequence[Lesson],
    contexts: Contexts,
) -> Ints:
    """For each occurrence of the senses' phrases, the number of its sense, or `UNSURE`."""
    text = survey.text
    lessons, meanings = _readings(senses, local, contexts)
    phrase, home, profile = (
        np.array(
            [(lesson.phrase, lesson.section, contexts.number[lesson]) for lesson in lessons],
            np.int64,
        )
        .reshape(-1, 3)
        .T
    )
    # Each use is paired with every reading of its phrase.
    low = np.searchsorted(phrase, found.phrase)
    choices = np.searchsorted(phrase, found.phrase, "right") - low
    use = np.repeat(np.arange(len(found)), choices)
    reading = low[use] + np.arange(len(use)) - (np.cumsum(choices) - choices)[use]
    meaning, sentence = meanings[reading], text.sentence[found.start][use]
    section, uses = text.section[sentence], runs(use)

    needed = _fit_needed(text, found)
    contested = uses.any(meaning != meanings[low][use])
    judged = ((needed > 0) | contested)[use]
    fit = np.zeros(len(use))
    fit[judged] = contexts.fit(text.paragraph[sentence[judged]], profile[reading[judged]])
    # A section mostly keeps to one sense, so its other uses have half of the say.
    prose = judged & text.within(found.start, BlockKind.PROSE)[use]
    fit = (fit + _mean_among(fit, reading * len(survey.places) + section, prose)) / 2
    chapter = _chapters(survey)
    fit += SAME_CHAPTER * (chapter[section] == chapter[home[reading]]) + (section == home[reading])

    best = np.lexsort((-fit, use))[uses.first]
    next_best = uses.max(fit * (meaning != meaning[best][use]))
    sure = ~contested | (fit[best] > CLEAR_LEAD * next_best)
    sure &= fit[best] >= needed
    return np.where(sure, meaning[best], UNSURE)


def _readings(
    senses: Sequence[Sense], local: Sequence[Lesson], contexts: Contexts
) -> tuple[list[Lesson], Ints]:
    """The lessons in order of phrase, and the sense of each. A local reading is of no sense."""
    meanings = {lesson: number for number, sense in enumerate(senses) for lesson in sense}
    taught = defaultdict(list)
    for lesson in meanings:
        taught[lesson.phrase].append(lesson)
    for reading in local:
        if all(contexts.likeness(reading, each) < OTHER_MATTER for each in taught[reading.phrase]):
            meanings[reading] = UNSURE
    lessons = sorted(meanings, key=lambda lesson: lesson.phrase)
    return lessons, np.array([meanings[lesson] for lesson in lessons], np.int64)


def _fit_needed(text: Text, found: Occurrences) -> Floats:
    """Some, if it may be plain English: a comet's "tail", a nerve "impulse", "very high" speed."""
    zipf = text.per_word(lambda word: frequency.general(singular(word.lower())))[text.word]
    stem, first, last = text.stem[text.word], zipf[found.start], zipf[found.end - 1]
    keyness = 9 + np.log10(np.bincount(stem)[stem[found.start]] / len(stem)) - first
    lone = (found.end - found.start == 1) & ~text.where(str.isupper)[found.start]
    everyday = (first >= EVERYDAY) & (keyness < THE_BOOKS_OWN)
    compounded = (first >= FAMILIAR) & (keyness < SURELY_THE_BOOKS)
    compounded &= text.tagged(found.start - 1, NOUNS) & text.is_word[found.start - 1]
    described = (first >= PLAINEST) & (last >= EVERYDAY) & text.tagged(found.start, "AR")
    intensified = described & text.tagged(found.start, "R")
    return np.where(
        lone, RECALLS * (everyday | compounded), RECALLS * described * (1 + intensified)
    )


def _mean_among(values: Floats, groups: Ints, among: Flags) -> Floats:
    """For each value, the mean of those in its group that count; itself, if none does."""
    group = np.unique(groups, return_inverse=True)[1]
    size = np.bincount(group, among)[group]
    return np.where(size > 0, np.bincount(group, values * among)[group] / size.clip(min=1), values)


def _chapters(survey: Survey) -> Ints:
    chapters = [section.parent or section.id for section in survey.book.sections]
    return np.unique(chapters, return_inverse=True)[1]
