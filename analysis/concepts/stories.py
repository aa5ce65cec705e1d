"""People's names, and the other words that a book tells stories with and does not teach."""

import re

import numpy as np

from analysis.concepts.excerpts import is_set_off
from analysis.concepts.lessons import Lesson
from analysis.concepts.phrases import Occurrences
from analysis.concepts.survey import Survey
from analysis.findings import SURE_TERM
from analysis.text.english import frequency
from analysis.text.english.word_lists import NAMED_IDEAS, PERSONAL_PRONOUNS, STORY_WORDS
from analysis.text.token_arrays import Flags, Floats, Ints, Text
from epub_tools.book import BlockKind

ACTS = 0.2  # the share of a name's uses in which someone owns or does something
AMONG_PRONOUNS = 0.4
IN_STORIES = 0.75  # the share of a phrase's uses from which it belongs to the examples
RUNNING = 3  # uses
HOUSEHOLD = 3.0  # on the Zipf scale

_YEAR = re.compile(r"\d{3,4}[-–]\d{2,4}")


def names_someone(text: Text, found: Occurrences) -> Flags:
    """Whether each occurrence is a person's name: "Curie", but not the unit "curie"."""
    start, last, after = found.start, found.end - 1, found.end
    capital = text.where(lambda word: word[0].isupper() and not word.isupper())
    named = capital[start] & capital[last]
    inside = named & text.within(start, BlockKind.PROSE)
    proper = inside & ~text.tagged(start - 1, "^") & ~capital[after]

    def total(flags: Flags) -> Floats:
        return np.bincount(found.phrase, flags & inside)[found.phrase].astype(float)

    owns = text.reads(after, "’s|'s|’|'")
    past = text.where(lambda word: word.endswith("ed"))[after] & text.tagged(after, "V")
    dates = text.where(lambda word: bool(_YEAR.fullmatch(word))).take(after + 1, mode="clip")
    dates &= text.reads(after, "(")
    acts = owns | past | dates | text.reads(after, "who|said|wrote|found|thought|saw|made|took|had")
    forename = capital[start - 1] & text.tagged(start - 1, "P") & ~text.tagged(start - 2, "D")
    pronoun = _sentences_with(text, text.reads(np.arange(len(text.word)), PERSONAL_PRONOUNS))
    pronoun = (pronoun | np.roll(pronoun, -1))[text.sentence[start]]
    eponym = owns & (text.reads(after + 1, NAMED_IDEAS) | text.reads(after + 2, NAMED_IDEAS))

    bare = ~text.reads(start - 1, "the|a|an")
    uses = total(bare)
    human = total(dates | eponym | proper & forename & acts) > 0
    human |= total(pronoun & bare) >= AMONG_PRONOUNS * uses
    acting = total(bare & (acts | proper & forename)) >= ACTS * uses
    return named & human & acting & (total(proper & bare) > 0)


def without_stories(survey: Survey, lessons: list[Lesson]) -> list[Lesson]:
    """Less the lessons on a person, or on a prop of the examples. A glossary is believed."""
    text, table = survey.text, survey.table
    person = names_someone(text, table.found)
    is_person = table.rows.any(person) & ~table.rows.any(table.prose & ~person)
    # A kind of something that the book surely teaches, as "optional argument", is no prop.
    head = text.stem[text.word[table.found.end[table.rows.first] - 1]]
    sure = [
        lesson.row for lesson in lessons if lesson.row is not None and lesson.chance >= SURE_TERM
    ]
    props = _props(survey) & ~np.isin(head, head[sure])

    def is_story(lesson: Lesson, row: int) -> bool:
        if is_person[row] or not props[row]:
            return bool(is_person[row])
        return not any(is_set_off(survey, at) for at in survey.occurrences_in(row))

    return [
        lesson
        for lesson in lessons
        if lesson.entry or lesson.row is None or not is_story(lesson, lesson.row)
    ]


def _props(survey: Survey) -> Flags:
    """The rows of phrases in household words, never defined and met mostly in examples."""
    text, table = survey.text, survey.table
    found, everywhere = table.found, np.arange(len(text.word))
    telling = text.reads(everywhere, f"{STORY_WORDS}|{PERSONAL_PRONOUNS}")
    story = np.isin(text.paragraph, text.paragraph[text.sentence[telling]])

    def total(flags: Flags) -> Ints:
        return np.bincount(found.phrase[flags], minlength=len(survey.candidates.keys))[table.phrase]

    zipf = text.per_word(lambda word: frequency.general(word.lower()))
    technical = np.minimum(zipf[text.word[found.start]], zipf[text.word[found.end - 1]]) < HOUSEHOLD
    worded = (np.maximum(table.stating, table.naming) > 0) | table.cues["called"]
    worded |= table.cues["we call"] | table.cues["the term"] | table.cues["define"]
    taught = technical | worded | text.within(found.start, BlockKind.HEADING, BlockKind.SUMMARY)
    told = total(table.prose & story[text.sentence[found.start]])
    running = told >= np.maximum(IN_STORIES * total(table.prose), RUNNING)
    props: Flags = running & (total(taught) == 0)
    return props


def _sentences_with(text: Text, flags: Flags) -> Flags:
    return np.bincount(text.sentence[flags], minlength=len(text.sentences)) > 0
