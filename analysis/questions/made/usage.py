"""How a book uses each of its terms: in which forms, beside which words, and akin to which."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from itertools import pairwise

from analysis.concepts.index import Mention
from analysis.findings import Concept, Passage
from analysis.question import Words
from analysis.questions.made.wording import content_words, telling_roots
from analysis.text.english.normal_form import name_stems, singular
from analysis.text.english.question_cues import AKIN, LISTED_WITH
from analysis.text.english.quotability import tidy
from analysis.text.english.stemming import root
from analysis.text.prose import Prose, Sentence
from epub_tools.book import BlockKind, Book, Section

TEACHING = (BlockKind.PROSE, BlockKind.SUMMARY)
LONGEST_LINK = 50  # characters between two terms that a sentence ties together
MOST_PLACES = 150  # more mentions of a term show nothing new
USUAL = 0.15  # the share of a noun's uses below which a form may be a slip of the tagger


class Frame(Enum):
    """What a gap in a sentence takes. Every option fits it, so grammar gives no hint."""

    COUNTED = auto()  # "an atom": the article is a part of the gap
    BARE = auto()  # "inertia"
    DEFINITE = auto()  # the "nucleus"
    PLURAL = auto()
    ADJECTIVE = auto()


@dataclass(frozen=True, slots=True)
class Place:
    """A mention of a term, with its sentence."""

    section: Section
    sentence: Sentence
    mention: Mention

    @property
    def tokens(self) -> range:
        starts = self.sentence.starts
        return range(bisect_left(starts, self.mention.start), bisect_left(starts, self.mention.end))

    @property
    def written(self) -> str:
        return tidy(self.section.text[self.mention.start : self.mention.end])

    @property
    def frame(self) -> Frame | None:
        """None where the term is only a part of a longer phrase."""
        tokens, tags, own = self.sentence.tokens, self.sentence.tags, self.tokens
        if not own:
            return None
        before = tags[own.start - 1] if own.start else "."
        head, after = tags[own.stop - 1], tags[own.stop : own.stop + 1] or "."
        word_before = tokens[own.start - 1].lower() if own.start else ""
        is_named = word_before in ("called", "termed")
        if after in "NSP'#" or (before in "NSPAGE#$" and not is_named):
            return None
        if head == "A":
            return Frame.ADJECTIVE if before in "VRE" and after in ".IW" else None
        if head not in "NSPG":
            return None
        last = tokens[own.stop - 1].lower()
        if word_before in ("a", "an"):
            return Frame.COUNTED
        if head == "S" or singular(last) != last:
            return Frame.PLURAL if "I" not in tags[own.start : own.stop] else None
        return Frame.DEFINITE if before in "D'" else Frame.BARE


class Term:
    """A concept as the book uses it. Each fact is worked out when it is first wanted."""

    def __init__(self, concept: Concept, position: int, places: Sequence[Place]) -> None:
        self.concept = concept
        self.position = position  # of its home, in the reading order
        self.places = places
        self.akin: set[str] = set()  # its other names, and broader and narrower terms
        self.listed_with: set[str] = set()

    @cached_property
    def stems(self) -> tuple[str, ...]:
        return name_stems(self.concept.name)

    @cached_property
    def roots(self) -> frozenset[str]:
        return frozenset(map(root, content_words(self.concept.name)))

    @cached_property
    def meaning(self) -> dict[str, float]:
        """The roots in its definition, apart from those of its name."""
        roots = telling_roots(self.concept.definition or self.concept.excerpt)
        return {key: weight for key, weight in roots.items() if key not in self.roots}

    @cached_property
    def company(self) -> frozenset[str]:
        """The roots of the words that it shares a sentence with."""
        tokens = {token for place in self._sample for token in place.sentence.tokens}
        return frozenset(root(singular(token.lower())) for token in tokens).union(self.meaning)

    @cached_property
    def forms(self) -> dict[Frame, Words]:
        """Its name in each frame in which the book uses it, so that no form is invented."""
        seen: dict[Frame, list[Place]] = defaultdict(list)
        for place in self._sample:
            if (frame := place.frame) and self.is_named_at(place):
                seen[frame].append(place)
        uses = sum(map(len, seen.values()))
        forms = {}
        for frame, places in seen.items():
            if frame is Frame.PLURAL or len(places) >= USUAL * uses:
                counts = Counter(place.written for place in places)
                usual = max(places, key=lambda place: counts[place.written])
                forms[frame] = self.form_at(usual)
        return forms

    def is_named_at(self, place: Place) -> bool:
        """By its name, rather than by an abbreviation or a synonym."""
        return name_stems(place.written) == self.stems

    def form_at(self, place: Place) -> Words:
        """With the capitals of its name, whether or not it opens the sentence."""
        name, written = self.concept.name, place.written
        text = written.lower() if name.islower() else name[0] + written[1:]
        start = place.mention.start
        if place.frame is Frame.COUNTED:
            article = place.tokens.start - 1
            text = f"{place.sentence.tokens[article].lower()} {text}"
            start = place.sentence.starts[article]
        # Only a name such as "sp³ orbital" needs the book's markup.
        has_markup = any(map(str.isdigit, name)) and place.tokens.start > 1
        ranges = (Passage(place.section.id, start, place.mention.end),) if has_markup else ()
        return Words(text, ranges)

    @cached_property
    def _sample(self) -> Sequence[Place]:
        return self.places[:: 1 + len(self.places) // MOST_PLACES]


@dataclass(frozen=True, slots=True)
class Usage:
    terms: dict[str, Term]
    places: dict[str, list[Place]]  # in each section's teaching text


def read_usage(
    book: Book,
    concepts: Mapping[str, Concept],
    prose: Prose,
    mentions: Mapping[str, Sequence[Mention]],
) -> Usage:
    position = {section.id: number for number, section in enumerate(book.sections)}
    by_section: dict[str, list[Place]] = {}
    by_concept: dict[str, list[Place]] = defaultdict(list)
    for section in book.sections:
        sentences = prose[section.id]
        by_section[section.id] = [
            Place(section, sentences[mention.sentence], mention)
            for mention in mentions[section.id]
            if sentences[mention.sentence].kind in TEACHING and mention.concept in concepts
        ]
        for place in by_section[section.id]:
            by_concept[place.mention.concept].append(place)
    terms = {
        key: Term(concept, position[concept.home], by_concept[key])
        for key, concept in concepts.items()
    }
    for places in by_section.values():
        _tie_neighbours(terms, places)
    return Usage(terms, by_section)


def _tie_neighbours(terms: Mapping[str, Term], places: Sequence[Place]) -> None:
    """In "metals such as iron, tin and lead", each of the three is akin to "metal"."""
    broader = None
    for left, right in pairwise(places):
        start, end = left.mention.end, right.mention.start
        if left.sentence is not right.sentence or end - start > LONGEST_LINK:
            broader = None
            continue
        first, second = terms[left.mention.concept], terms[right.mention.concept]
        between = " ".join(left.section.text[start:end].split())
        is_listed = LISTED_WITH.fullmatch(between)
        if is_listed:
            first.listed_with.add(second.concept.id)
            second.listed_with.add(first.concept.id)
        if between != "or" and not (broader and is_listed):
            broader = first if AKIN.fullmatch(between) else None
        elif not broader and first.stems[-1] != second.stems[-1]:
            broader = first  # "speed or rate" may be two names; "fixed or sunk cost" is not
        if broader:
            broader.akin.add(second.concept.id)
            second.akin.add(broader.concept.id)
