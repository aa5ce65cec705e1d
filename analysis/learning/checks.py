"""Quick checks: multiple-choice questions made from the book's own definitions."""

import heapq
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from analysis.findings import SURE_TERM, Concept, Findings
from analysis.learning.knowledge import Indices
from analysis.learning.plans.course_map import Knowledge
from analysis.learning.plans.planner import Plan
from analysis.text.english.stemming import root
from analysis.text.english.turns_of_phrase import LEANS_BACK, POINTS_AWAY, SYNONYM
from analysis.text.english.word_lists import FUNCTION_WORDS
from analysis.text.tf_idf import count_terms, spread_of, unit_rows, weighted

BLANK = "_____"
WRONG_ANSWERS = 3
STEM_WORDS = range(5, 51)
MOST_BLANKS = 2
SAME_MEANING = 0.8  # definitions more alike than this may both fit the stem
SAME_TOPIC = 0.1
NEARBY = 3  # sections

_WORD = re.compile(r"[^\W\d_]{3,}")
# Not "pH", nor the start of a formula, where a capital would be another quantity.
_LOWER_CASE_WORD = re.compile(r"(?:a|[a-z][a-z’'-]+|a\(n\))[,;:]? (?![=<>≈])")


@dataclass(frozen=True, slots=True)
class Check:
    concept: str
    stem: str  # a definition, with `BLANK` wherever it named the term
    answer: str
    wrong: tuple[str, ...]

    def filled_in(self, concept: Concept) -> str:
        """The stem with its answer: the book's own sentence, unless staff have reworded it."""
        if BLANK in self.stem and self.stem == _stem(concept):
            return concept.definition
        return self.stem.replace(BLANK, self.answer)

    @property
    def options(self) -> list[str]:
        """Shuffled, but the same on every visit."""
        return sorted(
            (self.answer, *self.wrong),
            key=lambda option: zlib.crc32(f"{option}|{self.stem}".encode()),
        )


@dataclass(frozen=True, slots=True)
class CheckMaker:
    """An index of a course's definitions, from which any one check is quickly made."""

    concepts: tuple[Concept, ...]  # those with a definition
    row: dict[str, int]  # each one's number, here and in the arrays
    place: Indices  # of its section in the reading order
    vectors: sparse.csr_array  # TF-IDF of name and definition, of unit length

    def check(self, concept_id: str) -> Check | None:
        """None where no fair question can be made."""
        if concept_id not in self.row:
            return None
        concept = self.concepts[self.row[concept_id]]
        if (stem := _stem(concept)) is None:
            return None
        wrong: list[str] = []
        for other in self._rivals(concept, stem):
            repeats = any(_alike(other.name, taken) for taken in (concept.name, *wrong))
            if not repeats and not _could_fit(other, concept, stem):
                wrong.append(other.name)
            if len(wrong) == WRONG_ANSWERS:
                return Check(concept.id, stem, concept.name, tuple(wrong))
        return None

    def _rivals(self, concept: Concept, stem: str) -> list[Concept]:
        """Terms that sound alike or are taught nearby, the most tempting first."""
        row, own = self.row[concept.id], _roots(concept.name)
        likeness = self.vectors @ self.vectors[[row]].toarray()[0]
        distance = np.abs(self.place - self.place[row])
        near = (likeness <= SAME_MEANING) & ((likeness >= SAME_TOPIC) | (distance <= NEARBY))
        # A word that the stem shares with the answer gives it away, unless all options have it.
        echoed = own & _roots(stem)
        scored = []
        for number in np.flatnonzero(near):
            other = self.concepts[number]
            if other.weight >= SURE_TERM and echoed <= (roots := _roots(other.name)):
                alike_in_form = (len(roots) == len(own)) + bool(roots & own)
                alike_in_form += other.name.islower() == concept.name.islower()
                lure = likeness[number] + 0.4 / (1 + distance[number]) + 0.15 * alike_in_form
                scored.append((-lure, number))
        return [self.concepts[number] for _, number in sorted(scored)]


def index_definitions(findings: Findings) -> CheckMaker:
    concepts = tuple(concept for concept in findings.concepts.values() if concept.definition)
    roots = count_terms(sorted(_roots(f"{each.name} {each.definition}")) for each in concepts)
    rarity = np.log1p(len(concepts) / spread_of(roots))
    place = {section: number for number, section in enumerate(findings.sections)}
    return CheckMaker(
        concepts,
        {concept.id: row for row, concept in enumerate(concepts)},
        np.array([place[concept.home] for concept in concepts]),
        unit_rows(weighted(roots, rarity)),
    )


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
            chance = max(knowledge.concepts.get(concept, 0.0), 1 / (WRONG_ANSWERS + 1))
            saving[concept] += chance * minutes * share / sum(shares)
    return heapq.nlargest(len(saving), saving, key=saving.__getitem__)


def _roots(text: str) -> frozenset[str]:
    """Crude on purpose: "elastic" in a stem gives "elasticity" away."""
    words = (word for word in _WORD.findall(text.lower()) if word not in FUNCTION_WORDS)
    return frozenset(root(word.removesuffix("s")) for word in words)


def _naming(concept: Concept) -> re.Pattern[str]:
    """Matches the concept under any of its names, singular or plural."""
    names: Iterable[str] = sorted((concept.name, *concept.aliases), key=len, reverse=True)
    forms = (re.sub(r"y$", "(?:y|ie)", re.escape(name.removesuffix("s"))) for name in names)
    return re.compile(rf"(?<!\w)(?:{'|'.join(forms)})(?:s|es|ses)?(?!\w)", re.IGNORECASE)


def _alike(name: str, other: str) -> bool:
    """Such as "second law" and "second law of motion"."""
    return _roots(name) <= _roots(other) or _roots(other) <= _roots(name)


def _could_fit(other: Concept, concept: Concept, stem: str) -> bool:
    """Whether the stem names the other term, or the book gives that term as a synonym."""
    synonym = re.search(SYNONYM + _naming(concept).pattern, other.definition, re.IGNORECASE)
    return bool(synonym or _naming(other).search(stem))


def with_blanks(concept: Concept) -> str:
    """Its definition as a stem, whether or not that would be a fair one."""
    stem = _naming(concept).sub(BLANK, " ".join(concept.definition.split()))
    stem = re.sub(rf"{BLANK} \((?:{BLANK}|[A-Z]\w{{0,5}})\)", BLANK, stem)  # an abbreviation
    stem = re.sub(rf"\b([Aa])n? {BLANK}", rf"\1(n) {BLANK}", stem)
    return stem[0].upper() + stem[1:] if _LOWER_CASE_WORD.match(stem) else stem


def _stem(concept: Concept) -> str | None:
    stem = with_blanks(concept)
    unfair = (
        len(stem.split()) not in STEM_WORDS
        or stem.count(BLANK) > MOST_BLANKS
        or LEANS_BACK.match(stem)
        or POINTS_AWAY.search(stem)
        or _roots(concept.name) <= _roots(stem)
    )
    return None if unfair else stem
