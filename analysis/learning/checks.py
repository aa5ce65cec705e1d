"""Which concepts are worth asking about, and a definition as the stem of a check."""

import heapq
import re
from collections import defaultdict
from collections.abc import Iterable

from analysis.findings import Concept
from analysis.learning.plans.course_map import Knowledge
from analysis.learning.plans.planner import Plan

BLANK = "_____"
GUESS = 0.25  # the chance of a right answer from a reader who does not know

# Not "pH", nor the start of a formula, where a capital would be another quantity.
_LOWER_CASE_WORD = re.compile(r"(?:a|[a-z][a-z’'-]+|a\(n\))[,;:]? (?![=<>≈])")


def worth_checking(plan: Plan, knowledge: Knowledge) -> list[str]:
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


def _naming(concept: Concept) -> re.Pattern[str]:
    """Matches the concept under any of its names, singular or plural."""
    names: Iterable[str] = sorted((concept.name, *concept.aliases), key=len, reverse=True)
    forms = (re.sub(r"y$", "(?:y|ie)", re.escape(name.removesuffix("s"))) for name in names)
    return re.compile(rf"(?<!\w)(?:{'|'.join(forms)})(?:s|es|ses)?(?!\w)", re.IGNORECASE)


def with_blanks(concept: Concept) -> str:
    """Its definition as a stem, as the checks of 0.1.0 had it."""
    stem = _naming(concept).sub(BLANK, " ".join(concept.definition.split()))
    stem = re.sub(rf"{BLANK} \((?:{BLANK}|[A-Z]\w{{0,5}})\)", BLANK, stem)  # an abbreviation
    stem = re.sub(rf"\b([Aa])n? {BLANK}", rf"\1(n) {BLANK}", stem)
    return stem[0].upper() + stem[1:] if _LOWER_CASE_WORD.match(stem) else stem
