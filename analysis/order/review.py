"""The check of a syllabus: what it uses before teaching, and what each reading rests on."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from analysis.order.collection import Collection, Numbers
from analysis.order.syllabus import ABSENT, Layout, Reading, lay_out, reminded_of


@dataclass(frozen=True, slots=True)
class Gap:
    """A concept that readings lean on before the syllabus has taught it."""

    concept: int
    home: int  # the part that teaches it
    taught_in: int | None  # the reading that holds that part, if any does
    used_in: tuple[int, ...]  # readings, in order
    burden: float


class Tie(NamedTuple):
    """The concepts that one reading takes from another, the most needed first."""

    teacher: int
    user: int
    weight: float
    concepts: Numbers


@dataclass(frozen=True, slots=True)
class OrderCheck:
    layout: Layout
    burden: float
    own_burden: float  # of the same text, read where it stands in its own complete book
    gaps: tuple[Gap, ...]  # the heaviest first
    foreseen: tuple[Gap, ...]  # those that the book's own order has too
    passing: tuple[int, ...]  # other concepts that come too early, but are barely used
    ties: tuple[Tie, ...]  # the heaviest first


def first_homes(collection: Collection, place: Numbers) -> Numbers:
    """For each concept, the part that teaches it first, or else its best teacher."""
    concepts, parts = collection.teaching
    order = np.lexsort((place[parts], concepts))
    return parts[order[np.unique(concepts[order], return_index=True)[1]]]


def places_given(layout: Layout, known: Sequence[int]) -> Numbers:
    """What the class already knows counts as read before everything."""
    place = layout.place.copy()
    place[list(known)] = -1
    return place


def _gaps(
    collection: Collection, layout: Layout, home: Numbers, rows: NDArray[np.bool_]
) -> tuple[Gap, ...]:
    needs = collection.needs
    uses: dict[int, dict[int, float]] = defaultdict(lambda: defaultdict(float))
    columns = needs.concept[rows], layout.reading[needs.part[rows]], needs.weight[rows]
    for concept, reading, weight in zip(*(column.tolist() for column in columns), strict=True):
        uses[concept][reading] += weight
    homes, holders = home.tolist(), layout.reading[home].tolist()
    gaps = (
        Gap(
            concept,
            homes[concept],
            None if holders[concept] == ABSENT else holders[concept],
            tuple(sorted(users)),
            sum(users.values()),
        )
        for concept, users in uses.items()
    )
    return tuple(sorted(gaps, key=lambda gap: (-gap.burden, gap.concept)))


def _ties(
    collection: Collection, layout: Layout, home: Numbers, rows: NDArray[np.bool_]
) -> tuple[Tie, ...]:
    needs = collection.needs
    user, teacher = layout.reading[needs.part], layout.reading[home[needs.concept]]
    rows = rows & (teacher != ABSENT) & (teacher != user)
    count, width = len(layout.parts), len(collection.concepts)
    cells = (teacher[rows] * count + user[rows]) * width + needs.concept[rows]
    cells, cell = np.unique(cells, return_inverse=True)
    weights = np.bincount(cell, needs.weight[rows])
    order = np.lexsort((-weights, cells // width))
    concepts = cells[order] % width
    pairs, starts, sizes = np.unique(cells // width, return_index=True, return_counts=True)
    totals = np.add.reduceat(weights, starts) if len(starts) else weights
    heaviest = np.argsort(-totals, kind="stable")
    columns = (column[heaviest].tolist() for column in (pairs, totals, starts, sizes))
    return tuple(
        Tie(pair // count, pair % count, total, concepts[start : start + size])
        for pair, total, start, size in zip(*columns, strict=True)
    )


def _reminded_at(collection: Collection, readings: Sequence[Reading]) -> Numbers:
    """For each concept, the first reading that has its passage."""
    first = np.full(len(collection.concepts), ABSENT)
    for line in reversed(range(len(readings))):
        first[reminded_of(collection, readings[line])] = line
    return first


def check(
    collection: Collection, readings: Sequence[Reading], known: Sequence[int] = ()
) -> OrderCheck:
    """`known` lists the parts that the class has had already."""
    layout, needs = lay_out(collection, readings), collection.needs
    place = places_given(layout, known)
    home = first_homes(collection, place)
    read = (layout.place[needs.part] != ABSENT) & (place[home[needs.concept]] >= 0)
    early = read & (place[home[needs.concept]] > layout.place[needs.part])
    early &= _reminded_at(collection, readings)[needs.concept] > layout.reading[needs.part]
    elsewhere = layout.reading[home[needs.concept]] != layout.reading[needs.part]
    opened = early & ~needs.foreseen
    passing = np.setdiff1d(needs.concept[opened], needs.concept[opened & needs.strong])
    return OrderCheck(
        layout,
        burden=float(needs.weight[early].sum()),
        own_burden=float(needs.weight[read & needs.foreseen].sum()),
        gaps=_gaps(collection, layout, home, opened & needs.strong),
        foreseen=_gaps(collection, layout, home, early & needs.strong & needs.foreseen & elsewhere),
        passing=tuple(passing.tolist()),
        ties=_ties(collection, layout, home, read & needs.strong & ~needs.foreseen),
    )


def free_ranges(found: OrderCheck) -> list[tuple[int, int]]:
    """For each reading, the first and last place to which it can move and break no tie."""
    count = len(found.layout.parts)
    earliest, latest = [0] * count, [count - 1] * count
    for tie in found.ties:
        if tie.teacher < tie.user:
            earliest[tie.user] = max(earliest[tie.user], tie.teacher + 1)
            latest[tie.teacher] = min(latest[tie.teacher], tie.user - 1)
    return list(zip(earliest, latest, strict=True))
