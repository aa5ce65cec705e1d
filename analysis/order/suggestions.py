"""Suggested orders. Our own method teaches before use, and keeps topics together."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np
from scipy.sparse import csr_array

from analysis.order.arrangement import arrange
from analysis.order.collection import Collection, sections_of
from analysis.order.depth import DepthModel, depths, shipped_model
from analysis.order.gap_fillers import mend
from analysis.order.signals import Array, signals_of
from analysis.order.syllabus import ABSENT, Layout, Reading, Syllabus, lay_out
from analysis.order.vocabulary import vocabulary_of
from epub_tools.book import Book

NEED = 1.5  # what a clear debt between two readings is worth, in deviations of depth
FIRM = 1000.0  # and one inside a book, where the authors have shown which way it runs


def _debts(collection: Collection, layout: Layout) -> Array:
    """`debts[a, b]` is how much b leans on concepts that a teaches, shared among their teachers."""
    count, needs = len(layout.parts), collection.needs
    shape = count, len(collection.concepts)
    concepts, homes = collection.teaching
    held = layout.reading[homes] != ABSENT
    teaches = csr_array((np.ones(held.sum()), (layout.reading[homes[held]], concepts[held])), shape)
    rows = (layout.reading[needs.part] != ABSENT) & needs.strong & ~needs.foreseen
    uses = csr_array(
        (needs.weight[rows], (layout.reading[needs.part[rows]], needs.concept[rows])), shape
    )
    shares = csr_array(teaches.multiply(1 / np.maximum(teaches.sum(axis=0), 1)))
    return np.asarray((shares @ uses.T).toarray(), dtype=np.float64)


def _gains(
    collection: Collection,
    books: Mapping[str, Book],
    readings: Sequence[Reading],
    model: DepthModel,
) -> Array:
    """What is won by reading one before another: the deeper comes later, and debts are paid."""
    from scipy.sparse.csgraph import shortest_path

    layout = lay_out(collection, readings)
    counted = {n: vocabulary_of(some) for n, some in sections_of(collection, books, layout.parts)}
    depth = depths(signals_of([counted[place] for place in sorted(counted)]), model)
    depth *= (len(readings) - 1) / (len(readings) + 4)  # among few, a standard score says little
    debts = _debts(collection, layout)
    # A debt is clear when it is large and runs one way.
    clear = (debts - debts.T) / (debts + debts.T + 2)
    sources = np.array([collection.part(reading.key).source for reading in readings])
    heads = np.array([collection.number[reading.key] for reading in readings])
    inside = csr_array((debts > 0) & (sources == sources[:, None]) & (heads > heads[:, None]))
    leads_to = np.isfinite(shortest_path(inside, unweighted=True))
    return np.round(depth - depth[:, None] + NEED * clear + FIRM * leads_to, 6)


def _for_goals(collection: Collection, order: list[Reading], syllabus: Syllabus) -> set[str]:
    """The goals and pinned readings, and those before them on which they rest."""
    holder = lay_out(collection, order).reading
    kept = {n for n, reading in enumerate(order) if reading.key in syllabus.goals or reading.pinned}
    place = {reading.key: number for number, reading in enumerate(order)}
    last = max(place[goal] for goal in syllabus.goals)
    while True:
        added = mend(collection, [order[number] for number in sorted(kept)]).added
        more = {int(holder[part]) for part in added if holder[part] < last}
        more |= {place[first] for first, second in syllabus.before if place[second] in kept}
        if more <= kept:
            return {order[number].key for number in kept}
        kept |= more


def _by_checksum(collection: Collection, readings: Sequence[Reading]) -> list[Reading]:
    """Starting from here, neither the names of files nor their order can break a tie."""

    def checksums(reading: Reading) -> list[int]:
        return [collection.parts[part].checksum for part in collection.part(reading.key).beneath]

    return sorted(readings, key=checksums)


def by_the_paper(
    collection: Collection,
    books: Mapping[str, Book],
    readings: Sequence[Reading],
    form: Literal["tfidf", "frequency"],
) -> tuple[tuple[Reading, ...], list[str]]:
    """The order of `analysis.order.paper`, and its reasons."""
    from analysis.order.paper import tables_of, vote

    readings = _by_checksum(collection, readings)
    texts = {
        place: " ".join(
            section.text[b.start : b.end] for section in sections for b in section.blocks
        )
        for place, sections in sections_of(collection, books, lay_out(collection, readings).parts)
    }
    steps = vote(tables_of([texts[place] for place in sorted(texts)], form))
    return tuple(readings[number] for number, _ in steps), [reason for _, reason in steps]


def suggest(
    collection: Collection,
    books: Mapping[str, Book],
    syllabus: Syllabus,
    *,
    pins: Mapping[str, int] | None = None,
    model: DepthModel | None = None,
) -> tuple[Reading, ...]:
    """Order the syllabus's readings. With goals, keep only what leads up to them.

    `pins` gives readings their places, from 0. By default each pinned one stays where it is.
    """
    if not syllabus.readings:
        return ()
    if pins is None:
        pins = {
            reading.key: place for place, reading in enumerate(syllabus.readings) if reading.pinned
        }

    readings = _by_checksum(
        collection, [replace(r, pinned=r.key in pins) for r in syllabus.readings]
    )
    gains = _gains(collection, books, readings, model or shipped_model())

    def arranged(
        chosen: list[int], before: Sequence[tuple[str, str]], pins: Mapping[str, int]
    ) -> list[Reading]:
        number = {readings[index].key: place for place, index in enumerate(chosen)}
        order = arrange(
            gains[np.ix_(chosen, chosen)],
            titles=[collection.part(key).title for key in number],
            before=[(number[a], number[b]) for a, b in before if a in number and b in number],
            pins={number[key]: place for key, place in pins.items()},
        )
        return [readings[chosen[place]] for place in order]

    everything = list(range(len(readings)))
    if not syllabus.goals:
        return tuple(arranged(everything, syllabus.before, pins))
    kept = _for_goals(collection, arranged(everything, syllabus.before, {}), syllabus)
    chosen = [number for number in everything if readings[number].key in kept]
    return tuple(arranged(chosen, syllabus.before, pins))
