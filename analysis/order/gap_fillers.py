"""The least extra reading that closes a syllabus's gaps."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array

from analysis.order.collection import Collection, Want
from analysis.order.syllabus import Reading, lay_out


@dataclass(frozen=True, slots=True)
class Mend:
    readings: tuple[Reading, ...]  # the whole syllabus, mended
    added: tuple[int, ...]  # parts that it lacked
    moved: tuple[int, ...]  # parts that it had, but too late
    minutes: float  # of what is added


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
    """Put each missing or late section just before the first reading that needs it.

    Two sections that need each other cannot both come first, so such a gap stays.
    """
    layout = lay_out(collection, readings)
    read = {part for parts in layout.parts for part in parts}
    held = read | set(known)
    usable = held | _cheapest_cover(collection, held, read)
    place = layout.place.tolist()
    done = set(known)
    lines: list[Reading] = []
    brought: dict[int, None] = {}  # in order

    def wants_of(parts: list[int]) -> Iterator[Want]:
        return (want for part in parts for want in collection.wants.get(part, ()))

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
