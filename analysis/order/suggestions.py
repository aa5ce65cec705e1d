"""Suggested orders. Our own method teaches before use, and keeps topics together."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np
from scipy.sparse import csr_array

from analysis.order.arrangement import arrange
from analysis.order.collection import Collection, Numbers, sections_of
from analysis.order.depth import DepthModel, depths, shipped_model
from analysis.order.review import check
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


def _chapters(collection: Collection) -> Numbers:
    """For each part, the chapter that holds it; or itself, if none does."""
    chapter = np.arange(len(collection.parts))
    for key in collection.chapters:
        chapter[list(collection.part(key).beneath)] = collection.number[key]
    return chapter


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
    chapters = _chapters(collection)[heads]
    # A section is written to follow the one before, whether or not a named concept shows it.
    linked = (debts > 0) & (sources == sources[:, None]) | (chapters == chapters[:, None])
    inside = csr_array(linked & (heads > heads[:, None]))
    leads_to = np.isfinite(shortest_path(inside, unweighted=True))
    return np.round(depth - depth[:, None] + NEED * clear + FIRM * leads_to, 6)


def _for_goals(
    collection: Collection, order: Sequence[Reading], syllabus: Syllabus, known: Sequence[int]
) -> list[Reading]:
    """The goals and pinned readings, and those before them on which they rest."""
    place = {reading.key: number for number, reading in enumerate(order)}
    last = max(place[goal] for goal in syllabus.goals)
    ties = check(collection, order, known).ties
    rests_on = [(tie.user, tie.teacher) for tie in ties if tie.teacher < max(last, tie.user)]
    rests_on += [(place[second], place[first]) for first, second in syllabus.before]
    # A section that lost its own line would only fall back into its chapter's.
    rests_on += [
        (place[reading.key], place[key])
        for reading in order
        for part in collection.part(reading.key).beneath
        if reading.whole and (key := collection.parts[part].key) in place
    ]
    kept = {place[line.key] for line in order if line.key in syllabus.goals or line.pinned}
    while more := {first for user, first in rests_on if user in kept} - kept:
        kept |= more
    return [order[number] for number in sorted(kept)]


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
    known: Sequence[int] = (),
    pins: Mapping[str, int] | None = None,
    model: DepthModel | None = None,
) -> tuple[Reading, ...]:
    """Order the syllabus's readings. With goals, keep only what leads up to them.

    The result has no more gaps than the syllabus, unless a rule or a pin forces a move.
    `pins` gives readings their places, from 0. By default each pinned one stays where it is.
    """
    if not syllabus.readings:
        return ()
    if pins is None:
        pins = {line.key: place for place, line in enumerate(syllabus.readings) if line.pinned}
    present = [replace(line, pinned=line.key in pins) for line in syllabus.readings]
    readings = _by_checksum(collection, present)
    gains = _gains(collection, books, readings, model or shipped_model())

    def improved(order: list[Reading], pins: Mapping[str, int]) -> list[Reading]:
        place = {line.key: number for number, line in enumerate(order)}
        chosen = [number for number, line in enumerate(readings) if line.key in place]
        row = {readings[number].key: at for at, number in enumerate(chosen)}
        rules = [(a, b) for a, b in syllabus.before if a in row and b in row]

        def arranged(wishes: Array, before: Sequence[tuple[str, str]]) -> list[Reading]:
            rows = arrange(
                wishes,
                titles=[collection.part(key).title for key in row],
                before=[(row[a], row[b]) for a, b in before],
                pins={row[key]: at for key, at in pins.items()},
            )
            return [readings[chosen[at]] for at in rows]

        places = np.array([place[key] for key in row], dtype=np.float64)
        lawful = arranged(places - places[:, None], rules)
        now = check(collection, lawful, known)
        wishes = gains[np.ix_(chosen, chosen)]
        afresh = arranged(wishes, rules)
        if len(check(collection, afresh, known).gaps) <= len(now.gaps):
            return afresh
        # An order that keeps every teacher ahead of the users it now precedes can open no gap.
        met = [(lawful[t.teacher].key, lawful[t.user].key) for t in now.ties if t.teacher < t.user]
        return arranged(wishes, [*rules, *met])

    if syllabus.goals:
        present = _for_goals(collection, improved(present, {}), syllabus, known)
    return tuple(improved(present, pins))
