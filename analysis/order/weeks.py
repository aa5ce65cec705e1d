"""An order -> weeks of even reading time."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from analysis.order.collection import Collection
from analysis.order.syllabus import Reading, lay_out


def split_evenly(minutes: Sequence[float], weeks: int) -> list[int]:
    """Each reading's week, from 1, with the least variance. No week is left empty.

    >>> split_evenly([30, 30, 50, 10], 2)
    [1, 1, 2, 2]
    """
    count = len(minutes)
    ends = np.concatenate([[0.0], np.cumsum(minutes)])
    # cost[i, j] is that of a week holding the readings from i up to j.
    cost = (ends - ends[:, None]) ** 2
    cost[np.tril_indices(count + 1)] = np.inf
    best, starts = cost[0], []
    for _ in range(min(weeks, count) - 1):
        totals = best[:, None] + cost
        starts.append(totals.argmin(axis=0))
        best = totals.min(axis=0)
    week_of = np.ones(count, dtype=int)
    end = count
    for start in reversed(starts):
        end = int(start[end])
        week_of[end:] += 1
    return [int(week) for week in week_of]


def in_weeks(
    collection: Collection, readings: Sequence[Reading], weeks: int
) -> tuple[Reading, ...]:
    """The same order, split into that many weeks; with 0, into none."""
    minutes = lay_out(collection, readings).minutes
    numbers = split_evenly(minutes, weeks) if weeks else [0] * len(readings)
    return tuple(
        replace(reading, week=week) for reading, week in zip(readings, numbers, strict=True)
    )
