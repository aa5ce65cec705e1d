"""The order that costs least and keeps the designer's rules. Readings are numbers here."""

from collections.abc import Mapping, Sequence
from graphlib import CycleError, TopologicalSorter

import numpy as np

from analysis.findings import AnalysisError
from analysis.order.signals import Array

MOST_PASSES = 20
BROKEN_RULE = 1e6  # the cost of breaking a rule, far above any other


Rules = dict[int, set[int]]  # for each reading, all that must follow it


def _followers(before: Sequence[tuple[int, int]], titles: Sequence[str]) -> Rules:
    """The readings that have rules, each after those that must follow it."""
    next_after: Rules = {}
    for first, second in before:
        next_after.setdefault(first, set()).add(second)
    rules: Rules = {}
    try:
        for reading in TopologicalSorter(next_after).static_order():
            nearest = next_after.get(reading, set())
            rules[reading] = nearest.union(*(rules[other] for other in nearest))
    except CycleError as error:
        named = " before ".join(f"“{titles[reading]}”" for reading in reversed(error.args[1]))
        raise AnalysisError(
            f"The rules go round in a circle: {named}. Remove one of them."
        ) from error
    return rules


def _improve(order: list[int], gains: Array) -> list[int]:
    """Move one reading at a time to its best place, until no move helps."""
    for _ in range(MOST_PASSES):
        moved = False
        for reading in list(order):
            was = order.index(reading)
            order.remove(reading)
            value = np.concatenate([[0.0], np.cumsum(gains[order, reading])])
            best = int(value.argmax())
            better = value[best] > value[was] + 1e-6
            order.insert(best if better else was, reading)
            moved = moved or better
        if not moved:
            break
    return order


def _keep_pins(
    wished: list[int], rules: Rules, pins: Mapping[int, int], titles: Sequence[str]
) -> list[int]:
    """Fill each place with the first of `wished` that still lets every pin and rule be kept."""
    count = len(wished)
    latest = np.full(count, count - 1)
    latest[list(pins)] = list(pins.values())
    for reading, followers in rules.items():
        latest[reading] = min([latest[reading], *(latest[other] - 1 for other in followers)])
    order: list[int] = []
    left = dict.fromkeys(wished)
    for place in range(count):
        deadlines = np.sort(latest[list(left)])
        full = deadlines[deadlines <= place + np.arange(len(left))]
        choices = (
            reading
            for reading in left
            if place <= latest[reading] <= full[0]
            and pins.get(reading, place) == place
            and not any(other in left and reading in after for other, after in rules.items())
        )
        if (choice := next(choices, None)) is None:
            named = ", ".join(f"“{titles[reading]}” at {at + 1}" for reading, at in pins.items())
            raise AnalysisError(
                f"No order keeps all the rules with these pins: {named}. Remove a pin or a rule."
            )
        order.append(choice)
        del left[choice]
    return order


def arrange(
    gains: Array,
    *,
    titles: Sequence[str],
    before: Sequence[tuple[int, int]] = (),
    pins: Mapping[int, int] | None = None,
) -> list[int]:
    """`gains[a, b]` is what is won by reading a before b. A pin gives a place, from 0."""
    rules = _followers(before, titles)
    for reading, place in (pins or {}).items():
        if not 0 <= place < len(gains):
            raise AnalysisError(
                f"“{titles[reading]}” is pinned at {place + 1}, but the places run from 1 to "
                f"{len(gains)}. Pin it at one of those."
            )
    gains = gains - gains.T
    start = [int(reading) for reading in np.argsort(gains.sum(axis=0), kind="stable")]
    for first, followers in rules.items():
        gains[first, list(followers)] += BROKEN_RULE
        gains[list(followers), first] -= BROKEN_RULE
    return _keep_pins(_improve(start, gains), rules, pins or {}, titles)
