"""Which concepts are worth asking about."""

import heapq
from collections import defaultdict

from analysis.learning.plans.course_map import Knowledge
from analysis.learning.plans.planner import Plan

GUESS = 0.25  # the chance of a right answer from a reader who does not know


def worth_asking(plan: Plan, knowledge: Knowledge) -> list[str]:
    """The plan's concepts, by the minutes that asking about each can be expected to save."""
    freed: dict[str, float] = defaultdict(float)
    saving: dict[str, float] = defaultdict(float)
    for step in plan.preparation:
        # A step that goes takes with it its share of the earlier steps that served it.
        minutes = step.minutes + freed.pop(step.section, 0.0)
        for reader in step.serves:
            freed[reader] += minutes / len(step.serves)
        shares = [1 / place for place in range(1, len(step.concepts) + 1)]
        for concept, share in zip(step.concepts, shares, strict=True):
            chance = max(knowledge.concepts.get(concept, 0.0), GUESS)
            saving[concept] += chance * minutes * share / sum(shares)
    return heapq.nlargest(len(saving), saving, key=saving.__getitem__)
