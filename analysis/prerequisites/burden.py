"""Comprehension burden: what it costs a reader to meet a concept before its explanation.

It needs only stored findings, so any order of sections can be checked without the book.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from analysis.findings import Concept, EarlyUse, SectionFindings, Use
from analysis.terms import DEFAULT_READERSHIP, HARD

NOTICEABLE = 0.25  # the significance below which a reader can pass over a term
EXPLAINED = 0.5  # the weight from which a key concept is explained outside its home too
PLAIN = 2.0  # a difficulty
GUESSABLE = 0.35


def early_uses(
    sections: Mapping[str, SectionFindings], concepts: Mapping[str, Concept], order: Sequence[str]
) -> dict[str, tuple[EarlyUse, ...]]:
    """For each section in `order`, what it uses that has not been explained, the heaviest first.

    That is each concept whose home comes later in `order`, or is left out of it, and that no
    section so far has explained in its place, unless the section itself glosses it. A section's
    burden is the sum over its early uses. `Concept.passage` points to the explanation.
    """
    found: dict[str, tuple[EarlyUse, ...]] = {}
    explained: set[str] = set()
    for name in dict.fromkeys(order):
        section = sections[name]
        explained.update(key.concept for key in section.key_concepts if key.weight >= EXPLAINED)
        found[name] = ()
        early = [
            EarlyUse(use.concept, burden, use.start, use.end)
            for use in section.uses
            if use.concept not in explained
            and not use.glossed
            and concepts[use.concept].home not in found
            and (burden := _burden(use, concepts[use.concept])) >= NOTICEABLE
        ]
        found[name] = tuple(sorted(early, key=lambda use: -use.burden))
    return found


def burden_by_concept(early: Mapping[str, Sequence[EarlyUse]]) -> dict[str, float]:
    """The burden that each concept puts on the sections that use it early, the heaviest first."""
    totals: dict[str, float] = defaultdict(float)
    for uses in early.values():
        for use in uses:
            totals[use.concept] += use.burden
    return dict(sorted(totals.items(), key=lambda total: -total[1]))


def _burden(use: Use, concept: Concept) -> float:
    """A reader can guess at an everyday word, such as "price", before the book defines it."""
    everyday = " " not in concept.name and concept.difficulty.get(DEFAULT_READERSHIP, HARD) < PLAIN
    return round(use.significance * (GUESSABLE if everyday else 1), 3)
