"""Which kinds of aid come first, given why a section is hard."""

from collections.abc import Collection, Sequence
from enum import StrEnum

from analysis.findings import Cause

MOST_AIDS = 3


class Remedy(StrEnum):
    """In the order of their worth where no cause calls for them."""

    SUMMARY = "summary"
    CONTRAST = "contrast"
    FIGURE = "figure"
    EXAMPLE = "example"
    SYMBOLS = "symbols"
    OBJECTIVES = "objectives"
    NEW_TERMS = "new-terms"
    EARLIER_TERMS = "earlier-terms"
    REFRESHER = "refresher"


_FITTING = {
    Cause.NEW_IDEAS: (Remedy.SUMMARY, Remedy.CONTRAST, Remedy.FIGURE),
    Cause.EARLIER_IDEAS: (Remedy.EARLIER_TERMS, Remedy.REFRESHER),
    Cause.CONFUSABLE: (Remedy.CONTRAST,),
    Cause.DERIVATION: (Remedy.SYMBOLS, Remedy.EXAMPLE),
    Cause.CALCULATION: (Remedy.SYMBOLS, Remedy.SUMMARY),
    Cause.NOTATION: (Remedy.SYMBOLS, Remedy.EXAMPLE),
    Cause.REASONING: (Remedy.SUMMARY, Remedy.EXAMPLE),
    Cause.GRAPH: (Remedy.FIGURE,),
    Cause.CODE: (Remedy.EXAMPLE, Remedy.EARLIER_TERMS),
}


def best_remedies(causes: Sequence[Cause], found: Collection[Remedy]) -> list[Remedy]:
    """Each cause has its best aid before any has a second. The harder cause comes first."""
    fitting = [[remedy for remedy in _FITTING[cause] if remedy in found] for cause in causes]
    firsts = [remedy for remedies in fitting for remedy in remedies[:1]]
    seconds = [remedy for remedies in fitting for remedy in remedies[1:]]
    ranked = dict.fromkeys((*firsts, *seconds, *Remedy))
    return [remedy for remedy in ranked if remedy in found][:MOST_AIDS]
