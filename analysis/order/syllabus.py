"""A syllabus: readings in order, and the rules that a suggested order must keep."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from analysis.order.collection import Collection, Explanation, Numbers

ABSENT = 1 << 30  # the place of what is not in the syllabus: after everything


@dataclass(frozen=True, slots=True)
class Reading:
    key: str  # of a `Part`
    whole: bool = True  # with all beneath it, but for what has a line of its own
    week: int = 0  # from 1; 0 in a syllabus without weeks
    pinned: bool = False
    passages: tuple[str, ...] = ()  # the keys of explanations that are read just before it


@dataclass(frozen=True, slots=True)
class Syllabus:
    readings: tuple[Reading, ...] = ()
    before: tuple[tuple[str, str], ...] = ()
    goals: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Layout:
    """Where every part falls in an order."""

    parts: list[list[int]]  # for each reading
    reading: Numbers  # for each part
    place: Numbers  # for each part, counted in parts
    minutes: list[float]  # for each reading, with its passages


def lay_out(collection: Collection, readings: Sequence[Reading]) -> Layout:
    owner = np.full(len(collection.parts), ABSENT)
    heads = [collection.number[reading.key] for reading in readings]
    # A section comes after its chapter, so its own line overrides the chapter's.
    for line in np.argsort(heads):
        head = heads[line]
        owner[list(collection.parts[head].beneath) if readings[line].whole else head] = line
    order = np.argsort(owner, kind="stable")[: np.count_nonzero(owner != ABSENT)]
    place = np.full(len(owner), ABSENT)
    place[order] = np.arange(len(order))
    parts: list[list[int]] = [[] for _ in readings]
    for part, line in zip(order.tolist(), owner[order].tolist(), strict=True):
        parts[line].append(part)
    minutes = [
        sum(collection.parts[part].minutes for part in some)
        + sum(passage.minutes for passage in passages_of(collection, reading))
        for reading, some in zip(readings, parts, strict=True)
    ]
    return Layout(parts, owner, place, minutes)


def reminded_of(collection: Collection, reading: Reading) -> list[int]:
    """The concepts that its passages explain."""
    return [collection.explained[key] for key in reading.passages if key in collection.explained]


def passages_of(collection: Collection, reading: Reading) -> list[Explanation]:
    return distinct_passages(collection, reminded_of(collection, reading))


def distinct_passages(collection: Collection, concepts: Iterable[int]) -> list[Explanation]:
    """In the sources' order. One passage may explain several concepts."""
    found = (collection.explanations[concept] for concept in concepts)
    by_place = {(each.part, each.start, each.end): each for each in found}
    return [by_place[place] for place in sorted(by_place)]


def own_order(collection: Collection) -> Syllabus:
    """Every chapter, as its source has it."""
    return Syllabus(tuple(map(Reading, collection.chapters)))


def _without_idle_passages(collection: Collection, readings: list[Reading]) -> tuple[Reading, ...]:
    """A passage goes once an earlier reading holds its section."""
    if not any(reading.passages for reading in readings):
        return tuple(readings)
    holder = lay_out(collection, readings).reading

    def still_needed(line: int) -> tuple[str, ...]:
        found = (collection.explanations[c] for c in reminded_of(collection, readings[line]))
        return tuple(each.key for each in found if holder[each.part] >= line)

    return tuple(replace(old, passages=still_needed(line)) for line, old in enumerate(readings))


def tidied(syllabus: Syllabus, collection: Collection) -> Syllabus:
    """Without repeats or what the collection lacks, and with weeks that never run backwards."""
    held = {
        reading.key: reading for reading in syllabus.readings if reading.key in collection.number
    }
    week = min((reading.week for reading in held.values() if reading.week), default=0)
    readings = []
    for reading in held.values():
        week = max(week, reading.week)
        readings.append(reading if reading.week == week else replace(reading, week=week))
    return Syllabus(
        _without_idle_passages(collection, readings),
        tuple((a, b) for a, b in syllabus.before if a in held and b in held and a != b),
        tuple(goal for goal in syllabus.goals if goal in held),
    )
