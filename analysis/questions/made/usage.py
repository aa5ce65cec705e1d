"""How a book uses each of its terms: in which forms, beside which words, and akin to which."""

import re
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
from analysis.questions.made.wording import content_words, is_plural, roots_of, telling_roots
from analysis.text.english.normal_form import name_stems
from analysis.text.english.question_cues import AKIN, LISTED_WITH
from analysis.text.english.quotability import tidy
from analysis.text.english.stemming import root
from analysis.text.english.word_lists import SHORTENED_WORDS
from analysis.text.prose import Prose, Sentence
from epub_tools.book import BlockKind, Book, Section

TEACHING = (BlockKind.PROSE, BlockKind.SUMMARY)
LONGEST_LINK = 50  # characters between two terms that a sentence ties together
MOST_PLACES = 60  # more mentions of a term show nothing new
PREDICATE = 6  # the tokens from "is" on that say what kind of thing a term is
MOST_FORMS = 30
USUAL = 0.2  # the share of a noun's uses below which a form may be a slip of the tagger

_NOUN_AHEAD = re.compile(r"G?[NSP'#]")


class Frame(Enum):
    """What a gap in a sentence takes. Every option fits it, so grammar gives no hint."""

    COUNTED = auto()  # "an atom": the article is a part of the gap
    BARE = auto()  # "inertia"
    DEFINITE = auto()  # the "nucleus", or a heavy "nucleus"
    PLURAL = auto()
    ADJECTIVE = auto()
    HEADWORD = auto()  # as a glossary lists it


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
        is_in_a_path = "/" in (word_before, *tokens[own.stop :][:1])
        is_titled = word_before == "." and tokens[own.start - 2] in SHORTENED_WORDS
        is_qualified = before in "NSPGE#$" and not is_named
        if is_in_a_path or is_titled or is_qualified or _NOUN_AHEAD.match(tags, own.stop):
            return None
        if head == "A":
            return Frame.ADJECTIVE if before in "VRE" and after in ".IW" else None
        if head not in "NSPG":
            return None
        if word_before in ("a", "an"):
            return Frame.COUNTED
        if is_plural(self.written):
            return Frame.PLURAL
        if head == "S":  # "optics" or "data" may take either verb
            return None
        return Frame.DEFINITE if before in "DA'" else Frame.BARE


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
        return name_stems(self.concept.flat_name or self.concept.name)

    @cached_property
    def roots(self) -> frozenset[str]:
        return frozenset(map(root, content_words(self.concept.name)))

    @cached_property
    def meaning(self) -> dict[str, float]:
        """The roots in its definition, apart from those of its name."""
        return telling_roots(self.concept.definition or self.concept.excerpt, without=self.roots)

    @cached_property
    def spread(self) -> int:
        """The number of sections that mention it."""
        return len({place.section.id for place in self.places})

    @cached_property
    def sayings(self) -> list[frozenset[str]]:
        """The roots in each sentence that mentions it, and in its definition."""
        said = (roots_of(place.sentence.tokens) for place in self._sample(MOST_PLACES))
        return [frozenset(self.meaning), *said]

    @cached_property
    def kinds(self) -> list[frozenset[str]]:
        """The roots of what it is said to be: "caste systems are closed systems" has "closed"."""
        rests = (place.sentence.tokens[place.tokens.stop :] for place in self._sample(MOST_PLACES))
        return [
            roots_of(rest[1:PREDICATE])
            for rest in rests
            if rest[:1] in (("is",), ("are",)) and "not" not in rest[:PREDICATE]
        ]

    @cached_property
    def company(self) -> frozenset[str]:
        return frozenset().union(*self.sayings)

    @cached_property
    def forms(self) -> dict[Frame, Words]:
        """Its name in each frame in which the book uses it, so that no form is invented."""
        seen: dict[Frame, list[Place]] = defaultdict(list)
        for place in self._sample(MOST_FORMS):
            if (frame := place.frame) and self.is_named_at(place):
                seen[frame].append(place)
        uses = sum(map(len, seen.values()))
        forms = {Frame.HEADWORD: Words(self.concept.name)}
        for frame, places in seen.items():
            if frame is Frame.PLURAL or len(places) >= USUAL * uses:
                counts = Counter(place.written for place in places)
                usual = max(places, key=lambda place: counts[place.written])
                forms[frame] = self.form_at(usual)
        if (counted := forms.get(Frame.COUNTED)) and not counted.ranges:
            forms.setdefault(Frame.DEFINITE, Words(counted.text.partition(" ")[2]))
        return forms

    def is_named_at(self, place: Place) -> bool:
        """By its name, rather than by an abbreviation or a synonym."""
        written = place.written
        return written == self.concept.name or name_stems(written) == self.stems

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

    def _sample(self, most: int) -> Sequence[Place]:
        return self.places[:: 1 + len(self.places) // most]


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
        tie_neighbours(terms, places)
    return Usage(terms, by_section)


def tie_neighbours(terms: Mapping[str, Term], places: Sequence[Place]) -> None:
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
