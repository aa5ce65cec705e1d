"""The best placing of items in a chapter's sections, as a bipartite matching."""

from collections.abc import Mapping

import numpy as np
from scipy.optimize import linear_sum_assignment

Placing = tuple[str, str]  # a section and an item


def assign(relevance: Mapping[Placing, float], room: Mapping[str, int]) -> list[Placing]:
    """The placings of the greatest total relevance, the most relevant first.

    No item is placed twice, and no section gets more than its room.

    >>> assign({("a", "x"): 3, ("a", "y"): 2, ("b", "x"): 2}, {"a": 1, "b": 1})
    [('a', 'y'), ('b', 'x')]
    """
    items = sorted({item for _, item in relevance})
    places = [section for section, count in room.items() for _ in range(min(count, len(items)))]
    if not places:
        return []
    gains = np.array([[relevance.get((place, item), 0) for item in items] for place in places])
    rows, columns = linear_sum_assignment(gains.clip(0), maximize=True)
    matched = zip(rows, columns, strict=True)
    placed = [(places[row], items[column]) for row, column in matched if gains[row, column] > 0]
    return sorted(placed, key=lambda placing: -relevance[placing])
