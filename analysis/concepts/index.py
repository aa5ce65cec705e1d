"""What the concept stage hands to the later ones."""

from dataclasses import dataclass, field

from analysis.findings import Concept, KeyConcept, Use
from analysis.text.prose import Prose, Sentence
from analysis.text.token_arrays import Text
from epub_tools.book import BlockKind


@dataclass(frozen=True, slots=True)
class Mention:
    concept: str
    sentence: int  # its index among the section's sentences
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class ConceptIndex:
    """`mentions` and `key_concepts` have an entry for every section, in reading order.

    Mentions never overlap: "demand curve" is not also a mention of "demand".
    """

    concepts: dict[str, Concept]  # in the order in which the book teaches them
    mentions: dict[str, tuple[Mention, ...]]  # in the order of the text
    key_concepts: dict[str, tuple[KeyConcept, ...]]  # the strongest first
    text: Text = field(compare=False, repr=False)  # the prose, as arrays
    glossed: frozenset[tuple[str, str]]  # a section, and a concept whose meaning it gives


@dataclass(frozen=True, slots=True)
class TaggedText:
    """A book's sentences and the concepts in them: slow to make, and too large to store."""

    prose: Prose
    mentions: dict[str, tuple[Mention, ...]]


def uses_in(sentences: tuple[Sentence, ...], mentions: tuple[Mention, ...]) -> tuple[Use, ...]:
    """The concepts that a section's prose uses, in order of first mention."""
    found: dict[str, list[Mention]] = {}
    for mention in mentions:
        if sentences[mention.sentence].kind is BlockKind.PROSE:
            found.setdefault(mention.concept, []).append(mention)
    return tuple(
        Use(name, len(places), places[0].start, places[0].end) for name, places in found.items()
    )
