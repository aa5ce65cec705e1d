"""Which earlier sections a section builds on, and for which concepts.

A logistic model gives the chance that a teacher would agree. It weighs the concepts that one
section uses and the other explains, the likeness of their words and code, and their places.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from analysis.concepts.index import ConceptIndex
from analysis.findings import Prerequisite, Requirement
from analysis.models.logistic import Features, joined, shipped, sigmoid
from analysis.prerequisites.citations import cited_pairs
from analysis.prerequisites.needs import Need, Needs, find_needs
from analysis.prerequisites.outline import openings, routines
from analysis.prerequisites.significance import STUDIED, Uses
from analysis.prerequisites.similarity import Echoes, find_echoes
from analysis.text.prose import Prose
from epub_tools.book import Book, SectionKind

REQUIREMENT_MODEL = "requirements.json"
MOST_REQUIREMENTS = 5
LEAST_REQUIREMENT = 0.2
CITED = 1.2  # added to the log odds of a section that the authors refer to
LEAST_REASON = 0.15  # the significance of a use
LESSER_REASON = 0.4  # a share of the first reason, below which another is not worth naming
MOST_REASONS = 4
FAINT_CODE = 0.1  # a likeness; the closest code counts in full only if it is well above this
FRAME = "only a frame"


@dataclass(frozen=True, slots=True)
class SectionPairs:
    pairs: list[tuple[str, str]]  # a section and an earlier one
    features: Features


def find_requirements(
    book: Book,
    prose: Prose,
    index: ConceptIndex,
    uses: Uses,
    prerequisites: Sequence[Prerequisite],
) -> dict[str, tuple[Requirement, ...]]:
    """For every section, the earlier ones that it builds on, the strongest first."""
    needs = find_needs(prose, index, uses, prerequisites)
    candidates = describe_candidates(book, index, needs)
    found: dict[str, list[Requirement]] = {section.id: [] for section in book.sections}
    for section, requirement in _likely(book, prose, candidates, needs):
        found[section].append(requirement)
    return {name: tuple(its[:MOST_REQUIREMENTS]) for name, its in found.items()}


def describe_candidates(book: Book, index: ConceptIndex, needs: Needs) -> SectionPairs:
    """The earlier sections that are most like each section, and the signs that it needs them."""
    sections = book.sections
    frames = openings(book) | routines(book) | {section.parent for section in sections}
    pairs, tables = [], []
    for echoes in find_echoes(sections, index.text):
        section, earlier = sections[echoes.section], [sections[it] for it in echoes.earlier]
        if section.kind in STUDIED:
            pairs += [(section.id, other.id) for other in earlier]
            near = np.array([section.parent == (it.parent or it.id) for it in earlier], float)
            placing = {
                "same chapter": near,
                # Exercises have no prose to show a need, and yet rest on their chapter.
                "its exercises": near * (section.kind is SectionKind.EXERCISES),
                "distance": np.log(echoes.section - echoes.earlier),
                FRAME: np.array([other.id in frames for other in earlier], float),
            }
            tables.append(
                _likeness(echoes)
                | _need([needs.get((section.id, other.id), []) for other in earlier])
                | placing
            )
    return SectionPairs(pairs, joined(tables))


def _likely(
    book: Book, prose: Prose, candidates: SectionPairs, needs: Needs
) -> Iterator[tuple[str, Requirement]]:
    """The requirements, each after its section, the likeliest first."""
    pairs = candidates.pairs
    if not pairs:
        return
    log_odds = shipped(REQUIREMENT_MODEL).log_odds(candidates.features)
    cited = cited_pairs(book, prose, [pairs[row] for row in np.argsort(-log_odds, kind="stable")])
    weights = sigmoid(log_odds + CITED * np.array([pair in cited for pair in pairs]))
    for row in np.argsort(-weights, kind="stable")[
        : np.count_nonzero(weights >= LEAST_REQUIREMENT)
    ]:
        section, earlier = pair = pairs[row]
        weight, reasons = round(float(weights[row]), 3), _reasons(needs.get(pair, []))
        # An opening that teaches nothing that is used here only resembles its chapter.
        if reasons or pair in cited or not candidates.features[FRAME][row]:
            yield section, Requirement(earlier, weight, reasons, pair in cited)


def _reasons(needs: list[Need]) -> tuple[str, ...]:
    """The concepts at home in the earlier section that count most."""
    sound = [need for need in needs if need.at_home and need.significance >= LEAST_REASON]
    return tuple(
        need.concept
        for need in sound[:MOST_REASONS]
        if need.amount >= LESSER_REASON * sound[0].amount
    )


def _likeness(echoes: Echoes) -> Features:
    return {
        "rank": np.log1p(np.arange(len(echoes.earlier))),
        "title": np.sqrt(echoes.title),
        "headings": np.sqrt(echoes.headings),
        "code": echoes.code / (echoes.code.max() + FAINT_CODE),
    }


def _need(found: list[list[Need]]) -> Features:
    at_home = [[need for need in its if need.at_home] for its in found]
    prominent = [max((n.significance * n.prominence for n in its), default=0) for its in at_home]
    technical = [max((n.significance * n.technicality for n in its), default=0) for its in at_home]
    return {
        "need": np.sqrt([sum(need.amount for need in its) for its in found]),
        "prominent concept": np.sqrt(prominent),
        "technical concept": np.array(technical, float),
    }
