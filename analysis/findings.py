"""What the analysis says of a book. Offsets are those of `epub_tools.book`."""

from dataclasses import dataclass, field
from enum import StrEnum
from zlib import crc32

from epub_tools.book import Notice

HEADLINES = 4
SURE_TERM = 0.5  # a concept of less weight may be no term at all
WORTH_NAMING = 0.3  # a lighter key concept is too often a word from an example


class AnalysisError(Exception):
    """Input that the analysis cannot use. The message gives the cause and the remedy."""


@dataclass(frozen=True, slots=True)
class Passage:
    section: str
    start: int
    end: int


class Why(StrEnum):
    """Why a passage matters to a later one. `phrasing.why_reminded` puts it into words."""

    TERMS = "terms"  # it explains concepts that the reading uses
    CODE = "code"  # it shows the names in `words`, which the reading's code uses
    WORDING = "wording"  # it speaks of the terms in `words`, as the reading does
    CITED = "cited"  # the authors refer to its section
    FOUNDATION = "foundation"  # the concept named in `words` rests on its concepts
    STAFF = "staff"


@dataclass(frozen=True, slots=True)
class Reminder:
    """An earlier passage that a section needs: whole blocks, cut so that they read alone."""

    passage: Passage
    heading: str  # "" where the first of its concepts, or else its section's title, says it best
    minutes: float
    weight: float  # 0 to 1: the chance that its section is needed, times its share of that
    why: Why
    concepts: tuple[str, ...] = ()  # those that it is read for, the most needed first
    words: tuple[str, ...] = ()
    leaning: Passage | None = None  # the sentence of the later section that leans on it
    note: str = ""  # why it matters, in the words of staff
    written: str = ""  # by staff; `passage` is then empty, and in the section that needs it
    digest: int = 0  # of its words, which outlast its offsets; 0 where they were not at hand

    @property
    def key(self) -> str:
        """By which a reader's having read it is remembered."""
        passage = self.passage
        return f"{passage.section}:{self.digest or f'{passage.start}-{passage.end}'}"


def digest_words(text: str) -> int:
    return crc32(" ".join(text.split()).encode())


@dataclass(frozen=True, slots=True)
class Concept:
    id: str  # its normalised name, so two books agree on it; URL-safe
    name: str
    home: str  # the id of the section that teaches it
    passage: Passage  # the paragraph or two that explain it there, with their formulas and code
    definition: str = ""  # the book's own words; "" where it gives none
    aliases: tuple[str, ...] = ()
    weight: float = 0.0  # 0 to 1: how surely the book teaches it
    difficulty: dict[str, float] = field(default_factory=dict)  # 1 to 5, by readership
    excerpt: str = ""  # failing a definition, the sentences in which the authors bring it in
    source: tuple[Passage, ...] = ()  # the stretches of the book that the one or the other spells
    markup: str = ""  # their quotation, if it is more than words; the analysis only carries it
    flat_name: str = ""  # "sp3 orbital", where the name is "sp³ orbital"
    lead_in: int = 0  # the characters of its passage before the sentence that brings it in

    @property
    def introduced_at(self) -> int:
        """The offset of the sentence that brings it in."""
        return self.passage.start + self.lead_in


@dataclass(frozen=True, slots=True)
class KeyConcept:
    concept: str
    weight: float


@dataclass(frozen=True, slots=True)
class Use:
    """A section's use of a concept, with the offsets of its first mention in prose."""

    concept: str
    count: int
    start: int
    end: int
    significance: float = 0.0  # 0 to 1: how much the section leans on the book's sense of it
    glossed: bool = False  # the section says what it means as it brings it in


class Basis(StrEnum):
    """What shows that one concept needs another."""

    DEFINITION = "definition"
    SENTENCES = "sentences"
    NAME = "name"
    STAFF = "staff"
    UNRECORDED = "unrecorded"  # in findings that 0.1.0 stored


@dataclass(frozen=True, slots=True)
class Prerequisite:
    """`needs` should be learnt before `concept`."""

    concept: str
    needs: str
    probability: float
    basis: Basis = Basis.UNRECORDED
    passage: Passage | None = None
    sentences: int = 0  # that name `concept` in its home section
    shared_sentences: int = 0  # those of them that name `needs` too


@dataclass(frozen=True, slots=True)
class Requirement:
    """A section that another builds on, and the concepts for which, the most needed first."""

    section: str
    weight: float  # 0 to 1: how surely it is needed
    concepts: tuple[str, ...]  # empty where the evidence is a reference, likeness or a person
    cited: bool = False  # the authors refer to it here


@dataclass(frozen=True, slots=True)
class EarlyUse:
    """A concept used here before its home section explains it."""

    concept: str
    burden: float
    start: int
    end: int


class Label(StrEnum):
    ENRICH = "enrich"
    EXAMINE = "examine"
    DONT = "dont"


@dataclass(frozen=True, slots=True)
class Reason:
    """One thing that makes a section's writing hard. `phrasing.why_hard` puts it into words."""

    code: str
    points: float
    concepts: tuple[str, ...] = ()
    passages: tuple[Passage, ...] = ()
    examples: tuple[str, ...] = ()  # long or uncommon words
    most_words: int = 0  # in the sentence that is its first passage
    much_notation: bool = False
    on_wiki: bool = False  # the concepts are far apart on a wiki, rather than in the book


@dataclass(frozen=True, slots=True)
class Enrichment:
    """How hard the writing is: advice for authors, which gives no badge."""

    score: float  # 0 to 100
    label: Label
    words_per_sentence: float
    syllables_per_word: float
    dispersion: float
    reasons: tuple[Reason, ...] = ()


class Cause(StrEnum):
    """Why a passage is hard. Each comment says what the hurdle's count and concepts are."""

    NEW_IDEAS = "new-ideas"  # those that are taught in the passage
    EARLIER_IDEAS = "earlier-ideas"  # some from earlier sections that it names
    CONFUSABLE = "confusable"  # the two
    DERIVATION = "derivation"  # its steps, or 0 where they cannot be counted
    CALCULATION = "calculation"  # the same
    NOTATION = "notation"
    REASONING = "reasoning"
    GRAPH = "graph"
    CODE = "code"


@dataclass(frozen=True, slots=True)
class Hurdle:
    """One of a section's hardest passages. `phrasing.why_hurdle` says why, for a student."""

    passage: Passage  # whole blocks
    cause: Cause
    concepts: tuple[str, ...] = ()
    count: int = 0


@dataclass(frozen=True, slots=True)
class Hardness:
    """How hard the ideas are, beside the rest of the book. The badge goes by this."""

    score: float  # 0 to 100; 50 is the book's average
    label: Label
    hurdles: tuple[Hurdle, ...] = ()  # at most two, the harder first
    confusable: tuple[tuple[str, str], ...] = ()  # pairs of concepts, the likeliest first


@dataclass(frozen=True, slots=True)
class SectionFindings:
    id: str
    title: str
    words: int  # of prose
    minutes: float
    key_concepts: tuple[KeyConcept, ...] = ()  # what it teaches, the strongest first
    uses: tuple[Use, ...] = ()
    requires: tuple[Requirement, ...] = ()  # the strongest first; without cycles
    early_uses: tuple[EarlyUse, ...] = ()
    enrichment: Enrichment | None = None  # None where there is too little prose to judge
    hardness: Hardness | None = None  # None outside the body, and in findings that 0.1.0 stored
    # The strongest first. None in findings that 0.1.0 stored: see `course.reminders`.
    reminders: tuple[Reminder, ...] | None = None
    long_shots: tuple[Requirement, ...] = ()  # the next likeliest, too unsure to show to anyone
    not_needed: tuple[str, ...] = ()  # sections that staff ruled out for this one
    trimmed: tuple[str, ...] = ()  # sections of which staff took a passage out of its refresher


@dataclass(frozen=True, slots=True)
class Findings:
    sections: dict[str, SectionFindings]  # every section of the book, in reading order
    concepts: dict[str, Concept]
    prerequisites: tuple[Prerequisite, ...] = ()  # without cycles
    warnings: tuple[Notice, ...] = ()
    quoted: bool = False  # until then, names and definitions have their formulas flattened

    def headline_concepts(self, section: str) -> list[str]:
        """The names of the few concepts that a section most surely teaches, if any is sure."""
        keys = self.sections[section].key_concepts[:HEADLINES]
        return [self.concepts[key.concept].name for key in keys if key.weight >= WORTH_NAMING]
