"""Pairs exercises with the answers that are printed apart from them.

A link is believed. A number is believed only where it can mean one exercise alone, and where all
the numbers of its list do too.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import dropwhile, groupby

from epub_tools.book import Section
from epub_tools.extract.exercises import wording
from epub_tools.extract.exercises.items import TITLE, Heading, Item
from epub_tools.sections.titles import bare_title


@dataclass(frozen=True, slots=True, eq=False)
class Entry:
    """An exercise or an answer, as far as pairing them needs it."""

    section: str
    item: Item
    addresses: tuple[str, ...]  # by which a link can reach it
    pointers: tuple[str, ...]  # where its number, or a word such as "Answer", links to


class Outline:
    def __init__(self, sections: Sequence[Section]) -> None:
        self.places = {section.id: place for place, section in enumerate(sections)}
        self.lineages: dict[str, tuple[str, ...]] = {}  # from its chapter or part down to itself
        self._named: defaultdict[str, list[str]] = defaultdict(list)
        for section in sections:
            self.lineages[section.id] = (*self.lineages.get(section.parent or "", ()), section.id)
            for name in {section.number, _folded(section.title)} - {""}:
                self._named[name].append(section.id)

    def place(self, entry: Entry) -> tuple[int, int]:
        return self.places[entry.section], entry.item.start

    def named_by(self, heading: Heading) -> list[str]:
        """The sections that a heading such as "Chapter 3" or "Demand" may mean."""
        if heading.link in self.places:
            return [heading.link]
        number = wording.CHAPTER_NUMBER.search(heading.text)
        return self._named.get(number[1] if number else _folded(heading.subject), [])


def paired(
    exercises: list[Entry], answers: list[Entry], outline: Outline
) -> Iterator[tuple[Entry, Entry]]:
    linked = dict(_by_links(exercises, answers))
    yield from linked.items()
    taken = set(linked.values())
    rest = [answer for answer in answers if answer not in taken and answer.item.number]
    pairs = []
    for _, group in groupby(rest, lambda answer: (answer.section, answer.item.headings)):
        run = list(group)
        pairs += _by_numbers(_scopes(exercises, run[0], answers, outline), run)
    claims = Counter(exercise for exercise, _ in pairs)
    yield from (pair for pair in pairs if claims[pair[0]] == 1 and pair[0] not in linked)


def _folded(title: str) -> str:
    return bare_title(title).casefold()


def _by_links(exercises: list[Entry], answers: list[Entry]) -> Iterator[tuple[Entry, Entry]]:
    exercise_at = {address: entry for entry in exercises for address in entry.addresses}
    answer_at = {address: entry for entry in answers for address in entry.addresses}
    pairs = {
        (entry, answer_at[to]) for entry in exercises for to in entry.pointers if to in answer_at
    }
    pairs |= {
        (exercise_at[to], entry) for entry in answers for to in entry.pointers if to in exercise_at
    }
    # Links that all lead to the top of a list tell nothing.
    uses = Counter(entry for pair in pairs for entry in pair)
    return (pair for pair in pairs if uses[pair[0]] == uses[pair[1]] == 1)


def _by_numbers(scopes: Iterable[list[Entry]], run: list[Entry]) -> list[tuple[Entry, Entry]]:
    numbers = [answer.item.number for answer in run]
    if len(set(numbers)) < len(numbers):
        return []
    for candidates in scopes:
        by_number = defaultdict(list)
        for exercise in candidates:
            by_number[exercise.item.number].append(exercise)
        # A list that leaves out the even answers still counts 1, 2, 3.
        is_whole = not run[0].item.is_counted or len(candidates) == len(run)
        if is_whole and all(len(by_number[number]) == 1 for number in numbers):
            return [(by_number[answer.item.number][0], answer) for answer in run]
    return []


def _scopes(
    exercises: list[Entry], answer: Entry, answers: list[Entry], outline: Outline
) -> Iterator[list[Entry]]:
    """The sets of exercises that a list of answers may be for, the likeliest first."""
    lineage, telling = outline.lineages[answer.section], _telling(answer)
    earlier = [e for e in exercises if e.item.number and outline.place(e) < outline.place(answer)]
    if not answer.item.number.isalnum():  # as "3.12", which names its own chapter
        yield earlier
    scopes, is_placed = [earlier], False
    for heading in telling:
        named = set(outline.named_by(heading)) - set(lineage)
        narrower = [[e for e in scope if _stands_under(e, heading)] for scope in scopes]
        narrower += [
            [e for e in scope if not named.isdisjoint(outline.lineages[e.section])]
            for scope in scopes
        ]
        if any(narrower):
            scopes = [scope for scope in narrower if scope]
            is_placed = is_placed or bool(named)
        elif heading.announces != "answers" or named:
            return  # it is for exercises that were not found
    for scope in scopes:
        # With no word of where they are, they are in this chapter, and not answered already.
        if not is_placed and len(lineage) > 1 and not _in_answers_chapter(answer):
            scope = [e for e in scope if lineage[-2] in outline.lineages[e.section]]
        yield scope
        answered = [a for a in answers if _telling(a)[:1] != telling[:1]]
        places = (place for a in answered if (place := outline.place(a)) < outline.place(answer))
        since = max(places, default=(-1, 0))
        if not is_placed:
            yield [e for e in scope if outline.place(e) > since]
            yield [e for e in scope if outline.place(e) > since and e.section == answer.section]


def _telling(answer: Entry) -> tuple[Heading, ...]:
    """Its headings, from the one that announces answers."""
    return tuple(dropwhile(lambda heading: heading.announces != "answers", answer.item.headings))


def _in_answers_chapter(answer: Entry) -> bool:
    return sum(heading.level == TITLE for heading in _telling(answer)) > 1


def _stands_under(exercise: Entry, heading: Heading) -> bool:
    subject = heading.subject
    return bool(subject) and any(each.subject == subject for each in exercise.item.headings)
