"""Two names for one thing, where the book says so in its prose or its glossary."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from analysis.concepts.authors import split_term
from analysis.concepts.candidates import NOUNS
from analysis.concepts.excerpts import is_set_off
from analysis.concepts.lessons import Lesson
from analysis.concepts.patterns import Surroundings
from analysis.concepts.senses import Sense
from analysis.concepts.survey import Survey
from analysis.text.english import frequency
from analysis.text.english import turns_of_phrase as wording
from analysis.text.english.normal_form import name_stems
from analysis.text.token_arrays import Ints

LONGEST_LINK = 9  # tokens, as in ", which is also commonly referred to as"
LONGEST_NAME = 5
STATED = 0.7
TECHNICAL, EVERYDAY = 3.0, 4.2  # on the Zipf scale
LIST_ITEM = 4  # tokens; a comma so soon before "X, or Y" makes it the end of a list
LEAST_SHARED = 6  # words, in a definition that two entries have letter for letter


@dataclass(frozen=True, slots=True)
class Equation:
    """A section's word that two phrases name one thing."""

    phrase: int
    other: int
    section: int
    outright: bool  # "also called", as against a mere "or"


def join_synonyms(survey: Survey, senses: Sequence[Sense]) -> list[Sense]:
    """The senses, with those that are one joined. The lesson that names the whole comes first."""
    joined = [list(sense) for sense in senses]
    by_phrase: dict[int, list[int]] = defaultdict(list)
    for number, sense in enumerate(senses):
        by_phrase[sense[0].phrase].append(number)
    heir = list(range(len(joined)))

    def meant(phrase: int, section: int) -> int:
        def distance(number: int) -> int:
            return min(abs(lesson.section - section) for lesson in joined[heir[number]])

        return heir[min(by_phrase[phrase], key=distance)]

    for equation in [*_in_glossary(survey), *_in_prose(survey, list(by_phrase))]:
        phrase, other, section = equation.phrase, equation.other, equation.section
        if phrase == other or phrase not in by_phrase or _are_told_apart(survey, phrase, other):
            continue
        if other not in by_phrase:
            rows = (row for row in survey.rows_of(other) if survey.table.section[row] == section)
            by_phrase[other].append(len(joined))
            heir.append(len(joined))
            joined.append([Lesson(other, section, next(rows, None), 0.0)])
        first, second = sorted({meant(phrase, section), meant(other, section)} | {len(joined)})[:2]
        if second == len(joined):
            continue
        # A name that is taught elsewhere may have another meaning there.
        taught_here = [section in {lesson.section for lesson in joined[n]} for n in (first, second)]
        if all(taught_here) or (equation.outright and any(taught_here)):
            joined[first], joined[second] = joined[first] + joined[second], []
            heir = [first if number == second else number for number in heir]
    return [
        _best_first(survey, sense) for sense in joined if any(lesson.chance for lesson in sense)
    ]


def _best_first(survey: Survey, sense: Sense) -> Sense:
    """The name is one that the glossary defines, and otherwise a sure one that is much used."""

    def merit(lesson: Lesson) -> tuple[bool, bool, bool, float]:
        pointer = lesson.entry and wording.SEE_INSTEAD.match(lesson.entry.definition)
        low, high = np.searchsorted(survey.table.found.phrase, [lesson.phrase, lesson.phrase + 1])
        uses = survey.table.whole[low:high].sum()
        return lesson.chance > 0, not pointer, bool(lesson.entry), lesson.chance * (1 + uses) ** 0.5

    if all(lesson.phrase == sense[0].phrase for lesson in sense):
        return sense
    return sorted(sense, key=merit, reverse=True)


def _in_glossary(survey: Survey) -> Iterator[Equation]:
    number = survey.candidates.number
    entries = [(entry, number(split_term(entry.term)[0])) for entry in survey.book.glossary]
    listed = {(phrase, entry.section) for entry, phrase in entries}
    worded: dict[tuple[str, str], int] = {}
    for entry, phrase in entries:
        if phrase is None:
            continue
        words = entry.definition
        said = (wording.SEE_INSTEAD.match(words), *wording.ALSO_CALLED.finditer(words))
        names = (name for match in said if match for name in re.split(" or ", match["name"]))
        others = [number(split_term(name)[0]) for name in names]
        if len(words.split()) >= LEAST_SHARED and not wording.ONE_OF_A_KIND.match(words):
            others.append(worded.setdefault((words, entry.section), phrase))
        # "Activity: the rate of decay for radioactive nuclides", beside an entry for that rate.
        if (bare := wording.MERE_NAME.fullmatch(words)) and (
            (number(bare["name"]), entry.section) in listed
            and set(name_stems(entry.term)).isdisjoint(name_stems(words))
        ):
            others.append(number(bare["name"]))
        section = survey.places[entry.section]
        yield from (Equation(phrase, other, section, True) for other in others if other is not None)


def _in_prose(survey: Survey, taught: list[int]) -> Iterator[Equation]:
    text, table = survey.text, survey.table
    which = np.flatnonzero(table.whole & table.prose)
    which = which[np.argsort((table.found.end - table.found.start)[which], kind="stable")]
    found = table.found[which]
    around = Surroundings(text, found)
    # In "the speed of light, or c", what is named again is more than "light".
    heads = ~text.tagged(around.before, "I") | text.reads(around.before, "as")
    heads &= text.reads(around.after, ",|(|—|is|are")
    first_at = dict(zip(around.after[heads].tolist(), np.flatnonzero(heads).tolist(), strict=True))
    named = text.reads(around.before, "or|called|termed|as|simply")
    named &= found.end - found.start <= LONGEST_NAME
    named &= text.reads(around.after, ",|)|—|.|;|(|or")
    second_at = dict(
        zip(around.before[named].tolist(), np.flatnonzero(named).tolist(), strict=True)
    )
    is_taught = np.isin(found.phrase, taught)

    for end, second in sorted(second_at.items()):
        opening = int(text.first[text.sentence[end]])
        for start in range(end, max(end - LONGEST_LINK, opening), -1):
            if start not in first_at:
                continue
            first, link = first_at[start], " ".join(text.tokens(start, end + 1))
            lead = text.tokens(opening, int(found.start[first]))
            # The subject of "is also called" may be longer than the phrase that ends it.
            whole = not link.startswith(("is", "are")) or around.before[first] < opening
            renames = whole and wording.RENAMING.fullmatch(link)
            offers = (
                wording.OR_RATHER.fullmatch(link)
                and not text.reads(around.after[[second]], "or")[0]
                and "," not in lead[-LIST_ITEM:]
                and {"either", "whether"}.isdisjoint(map(str.lower, lead))
            )
            outright = bool(renames) and "also" in link
            if (renames or offers) and _are_names(survey, which[[first, second]], outright):
                pair = (first, second) if is_taught[first] else (second, first)
                phrase, other = found.phrase[list(pair)].tolist()
                yield Equation(phrase, other, int(text.section[text.sentence[end]]), outright)


def _are_names(survey: Survey, pair: Ints, outright: bool) -> bool:
    """Whether both are terms, and not a term and its kind or a plain paraphrase of it."""
    text, table = survey.text, survey.table
    found = table.found[pair]
    brought_in = table.cues["called"][pair] | (table.stating[pair] >= STATED)
    brought_in |= [is_set_off(survey, at) for at in pair.tolist()]
    words = [text.tokens(start, end) for start, end in zip(found.start, found.end, strict=True)]
    rarest, length = (
        np.array([min(map(_commonness, name)) for name in words]),
        found.end - found.start,
    )
    if outright:
        return bool((brought_in | (length > 1) | (rarest < EVERYDAY)).all())
    same_head = name_stems(words[0][-1]) == name_stems(words[1][-1])
    nominal = text.tagged(found.end - 1, NOUNS) & ~text.tagged(found.start, "G")
    term_like = nominal & (length < LIST_ITEM) & (same_head | (rarest < TECHNICAL))
    return bool(brought_in.any() and (brought_in | term_like).all())


def _commonness(word: str) -> float:
    return max(map(frequency.general, name_stems(word.lower())), default=TECHNICAL)


def _are_told_apart(survey: Survey, phrase: int, other: int) -> bool:
    """Nobody writes "X and Y", or "X than Y", of one thing."""
    text, found = survey.text, survey.table.found
    first, second = (
        found[slice(*np.searchsorted(found.phrase, [number, number + 1]))]
        for number in (phrase, other)
    )
    for before, after in ((first, second), (second, first)):
        ends = before.end[text.reads(before.end, "and|than|versus|nor")] + 1
        if np.isin(ends + text.reads(ends, "a|an|the"), after.start).any():
            return True
    return False
