"""How unsettled an article was on each day, by the enrichment paper's equations 4 to 6."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from statistics import median_high

import numpy as np

from analysis.wiki.source import Revision

FILTER_DAYS = 30  # the paper's K
REACH = timedelta(days=FILTER_DAYS // 2)  # of the filter, on each side of a day
NEARBY_REVISIONS = 25  # revisions on each side, which show an article's usual size
BLANKED_SHARE = 0.25  # of that size, at most
REVERT_REACH = 15  # revisions that one revert can undo


@dataclass(frozen=True, slots=True)
class Version:
    """An article as it stood at the end of a day on which it was edited."""

    revision: int
    day: date
    immaturity: float


def daily_versions(history: Sequence[Revision], today: date) -> list[Version]:
    """`history` has the oldest revision first, and is complete until `today`."""
    last_of = {revision.time.date(): revision for revision in history}
    if not last_of:
        return []
    first = min(last_of)
    sizes = np.zeros((today - first).days + 1)
    for day in sorted(last_of):
        sizes[(day - first).days :] = last_of[day].size
    changes = np.abs(np.diff(sizes, prepend=sizes[0])) / sizes.clip(1)
    smooth = np.convolve(changes, np.hanning(FILTER_DAYS + 1))[REACH.days :]
    return [
        Version(revision.id, day, float(smooth[(day - first).days]))
        for day, revision in sorted(last_of.items())
    ]


def without_vandalism(history: Sequence[Revision]) -> list[Revision]:
    """Less blanked pages, and reverts with all that they undid.

    The change is divided by the new size, so one page left blank overnight outweighs years of work.
    """
    kept: list[Revision] = []
    # Blanks go first: each has the same text, so a second would look like a revert to the first.
    for revision in _not_blanked(history):
        recent = range(max(0, len(kept) - REVERT_REACH - 1), len(kept))
        restored = next((at for at in recent if _same_text(kept[at], revision)), None)
        if restored is None:
            kept.append(revision)
        else:
            del kept[restored + 1 :]
    return kept


def _not_blanked(history: Sequence[Revision]) -> list[Revision]:
    """An article that starts small, or is cut down for good, is small on one side too."""
    sizes = [revision.size for revision in history]

    def usual(near: list[int]) -> int:
        return median_high(set(near) or [0])  # each size once, since an attack repeats itself

    def is_blank(at: int) -> bool:
        before, after = (
            sizes[max(0, at - NEARBY_REVISIONS) : at],
            sizes[at + 1 : at + 1 + NEARBY_REVISIONS],
        )
        return sizes[at] <= BLANKED_SHARE * min(usual(before), usual(after))

    return [revision for at, revision in enumerate(history) if not is_blank(at)]


def _same_text(revision: Revision, other: Revision) -> bool:
    """Where a wiki hides a text's digest, its size is the best sign."""
    return (
        revision.digest == other.digest
        if revision.digest and other.digest
        else revision.size == other.size
    )
