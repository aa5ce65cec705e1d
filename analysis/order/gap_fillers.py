"""The least extra reading that closes a syllabus's gaps."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import coo_array

from analysis.order.collection import Collection, Explanation, HomeChoice
from analysis.order.review import check
from analysis.order.syllabus import Reading, distinct_passages, lay_out
from analysis.text.pace import MOST_OF_A_SECTION


@dataclass(frozen=True, slots=True)
class Mend:
    readings: tuple[Reading, ...]  # the whole syllabus, mended
    added: tuple[int, ...]  # parts that it lacked
    moved: tuple[int, ...]  # parts that it had, but too late
    minutes: float  # of what is added
    passages: tuple[Explanation, ...] = ()  # that are added, each before its first use


def _cheapest_cover(collection: Collection, held: set[int], read: set[int]) -> set[int]:
    """The parts to add, for the fewest minutes, so that all that is read has its teachers."""
    wants: list[tuple[int, tuple[int, ...]]] = []
    columns: dict[int, int] = {}
    waiting = sorted(read)
    while waiting:
        part = waiting.pop()
        for homes in (want.addable for want in collection.wants.get(part, ())):
            if held.isdisjoint(homes):
                wants.append((part, homes))
                for home in homes:
                    if home not in columns:
                        columns[home] = len(columns)
                        waiting.append(home)
    if all(len(homes) == 1 for _, homes in wants):
        return set(columns)
    from scipy.optimize import Bounds, LinearConstraint, milp

    # Each row says: one of the homes is added, unless the part that wants it is not.
    cells = [(1, row, columns[home]) for row, (_, homes) in enumerate(wants) for home in homes]
    cells += [(-1, row, columns[part]) for row, (part, _) in enumerate(wants) if part in columns]
    values, rows, places = np.array(cells).T
    result = milp(
        [collection.parts[part].minutes + 0.01 for part in columns],
        constraints=LinearConstraint(
            coo_array((values, (rows, places))), lb=[part in read for part, _ in wants]
        ),
        integrality=np.ones(len(columns), dtype=np.int8),
        bounds=Bounds(0, 1),
        options={"time_limit": 2},
    )
    if result.x is None:
        return set(columns)
    return {part for part, column in columns.items() if result.x[column] > 0.5}


def mend(collection: Collection, readings: Sequence[Reading], known: Sequence[int] = ()) -> Mend:
    """Put the passage that explains each missing concept before the first reading that needs it.

    A section that comes too late moves up, and one is added whole where most of it is needed.
    """
    read = {part for parts in lay_out(collection, readings).parts for part in parts}
    usable = read | set(known)
    while True:
        ordered = _brought_forward(collection, readings, known, usable)
        gaps = check(collection, ordered.readings, known).gaps
        explained = [gap for gap in gaps if gap.concept in collection.explanations]
        needed: dict[int, float] = defaultdict(float)
        for passage in distinct_passages(collection, (gap.concept for gap in explained)):
            needed[passage.part] += passage.minutes
        whole = {min(collection.homes[gap.concept]) for gap in gaps if gap not in explained} | {
            part
            for part, minutes in needed.items()
            if minutes >= MOST_OF_A_SECTION * collection.parts[part].minutes
        }
        if whole <= usable:
            break
        usable |= whole  # and these bring needs of their own

    lines = list(ordered.readings)
    for gap in explained:
        line, key = gap.used_in[0], collection.explanations[gap.concept].key
        lines[line] = replace(lines[line], passages=(*lines[line].passages, key))
    passages = distinct_passages(collection, (gap.concept for gap in explained))
    minutes = ordered.minutes + sum(passage.minutes for passage in passages)
    return replace(ordered, readings=tuple(lines), minutes=minutes, passages=tuple(passages))


def mend_with_sections(
    collection: Collection, readings: Sequence[Reading], known: Sequence[int] = ()
) -> Mend:
    """Put each missing or late section just before the first reading that needs it.

    Two sections that need each other cannot both come first, so such a gap stays.
    """
    read = {part for parts in lay_out(collection, readings).parts for part in parts}
    held = read | set(known)
    usable = held | _cheapest_cover(collection, held, read)
    return _brought_forward(collection, readings, known, usable)


def _brought_forward(
    collection: Collection, readings: Sequence[Reading], known: Sequence[int], usable: set[int]
) -> Mend:
    """Each of the `usable` parts that a reading needs, put just before it."""
    layout = lay_out(collection, readings)
    read = {part for parts in layout.parts for part in parts}
    place = layout.place.tolist()
    done = set(known)
    lines: list[Reading] = []
    brought: dict[int, None] = {}  # in order

    def wants_of(parts: list[int]) -> Iterator[HomeChoice]:
        wants = (want for part in parts for want in collection.wants.get(part, ()))
        return (want for want in wants if not usable.isdisjoint(want.addable))

    def teachers_for(parts: list[int]) -> list[int]:
        """What must be read before these, each after what it needs in turn."""
        beside = set(parts)  # these keep the book's order, so a later lesson among them is too late
        found: list[int] = []
        stack = [(-1, wants_of(parts))]
        while stack:
            want = next(
                (
                    candidate
                    for candidate in stack[-1][1]
                    if done.isdisjoint(candidate.homes) and beside.isdisjoint(candidate.addable)
                ),
                None,
            )
            if want is None:
                found.append(stack.pop()[0])
            else:
                home = min(usable.intersection(want.addable), key=lambda part: (place[part], part))
                beside.add(home)
                stack.append((home, wants_of([home])))
        found.pop()
        done.update(beside)
        # Within one source, the book's own order is one in which needs come first.
        one_source = len({collection.parts[part].source for part in found}) == 1
        return sorted(found) if one_source else found

    for reading, parts in zip(readings, layout.parts, strict=True):
        left = [part for part in parts if part not in brought]
        teachers = teachers_for(left)
        brought |= dict.fromkeys(teachers)
        lines += [Reading(collection.parts[p].key, False, reading.week) for p in teachers]
        head = collection.number[reading.key]
        if head not in brought:
            lines.append(reading)
        else:  # its own page has moved up, so what was beneath it needs lines of its own
            lines += [Reading(collection.parts[p].key, False, reading.week) for p in left]
    added = tuple(part for part in brought if part not in read)
    return Mend(
        tuple(lines),
        added,
        tuple(part for part in brought if part in read),
        sum(collection.parts[part].minutes for part in added),
    )
