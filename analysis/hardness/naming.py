"""Which concepts a stretch of text names."""

import re
from collections.abc import Iterable

from analysis.findings import SURE_TERM, Concept
from analysis.text.english.normal_form import PLURAL_ENDING

_ENDING = re.compile(rf"{PLURAL_ENDING}(?![\w-])")


def is_idea(concept: Concept) -> bool:
    """Fit to be named to a student: surely a term, explained by the book, and no one's name."""
    return concept.weight >= SURE_TERM and bool(concept.definition) and not concept.name.istitle()


def named_in(text: str, concepts: Iterable[Concept]) -> list[Concept]:
    """In a text in lower case, the longest first. "Marginal cost" does not name "cost" too."""
    named = []
    present = [concept for concept in concepts if concept.name.lower() in text]
    for concept in sorted(present, key=lambda concept: -len(concept.name)):
        first, *pieces = text.split(concept.name.lower())
        whole = (
            not before[-1:].isalnum() and not before.endswith("-") and _ENDING.match(after)
            for before, after in zip([first, *pieces], pieces, strict=False)
        )
        if any(whole):
            named.append(concept)
            text = "|".join([first, *pieces])
    return named
