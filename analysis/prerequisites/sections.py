"""Which earlier sections a section builds on, and for which concepts.

A logistic model gives the chance that an edge is in the labels. It weighs the concepts that one
section uses and the other explains, the likeness of their words, formulas and code, and their
places.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from analysis.concepts.index import ConceptIndex
from analysis.findings import Prerequisite, Requirement
from analysis.models.logistic import Features, Floats, Logistic, shipped
from analysis.prerequisites.candidates import Candidates, against_best
from analysis.prerequisites.citations import cited_pairs
from analysis.prerequisites.needs import Need, Needs, find_needs
from analysis.prerequisites.notation import read_notation
from analysis.prerequisites.significance import Uses
from analysis.prerequisites.similarity import compare_notation, compare_wording
from analysis.text.outline import frames, openings
from analysis.text.prose import Prose
from epub_tools.book import Book, SectionKind

REQUIREMENT_MODEL = "requirements.json"
MOST_REQUIREMENTS = 5
LEAST_REQUIREMENT = 0.4  # most edges below this are wrong, so nobody is shown them
LEAST_CHANCE = 0.02
LEAST_REASON = 0.15  # the significance of a use
LEAST_TERM = 0.15  # a concept of less weight is often a word from an example
LESSER_REASON = 0.4  # a share of the first reason, below which another is not worth naming
MOST_REASONS = 4
STUB = 50  # characters, added to each length so that an empty section has a logarithm
USUAL_LENGTH = 8000  # characters
FRAME, CITED = "only a frame", "cited"


@dataclass(frozen=True, slots=True)
class SectionPairs:
    pairs: list[tuple[str, str]]  # a section and an earlier one
    features: Features
    reasons: dict[tuple[str, str], tuple[str, ...]]  # the concepts that count most, if any does


def find_requirements(
    book: Book,
    prose: Prose,
    index: ConceptIndex,
    uses: Uses,
    prerequisites: Sequence[Prerequisite],
) -> dict[str, tuple[Requirement, ...]]:
    """For every section, the earlier ones that it most likely builds on, the strongest first."""
    if not book.sections:
        return {}
    needs = find_needs(prose, index, uses, prerequisites)
    described = describe_candidates(book, prose, index, needs)
    found = likeliest(described, shipped(REQUIREMENT_MODEL))
    return {section.id: tuple(found.get(section.id, ())) for section in book.sections}


def describe_candidates(
    book: Book, prose: Prose, index: ConceptIndex, needs: Needs
) -> SectionPairs:
    """The earlier sections that are most like each section, and the signs that it needs them."""
    sections = book.sections
    candidates, grids = compare_wording(book, index.text)
    notation = read_notation(sections)
    grids |= compare_notation(notation, candidates) | _placing(book, index, candidates)

    cells = np.nonzero(candidates.real)
    pairs = [
        (sections[here].id, sections[there].id)
        for here, there in zip(cells[0], candidates.earlier[cells], strict=True)
    ]
    cited = cited_pairs(book, prose, pairs)
    found = [needs.get(pair, []) for pair in pairs]

    def grid_of(values: Sequence[float]) -> Floats:
        grid = np.zeros(candidates.earlier.shape)
        grid[cells] = values
        return grid

    need = np.sqrt(grid_of([sum(need.amount for need in some) for some in found]))
    at_home = grid_of([sum(need.amount for need in some if need.at_home) for some in found])
    lengths = np.array([[len(section.text) + STUB] for section in sections])
    grids |= {
        "need": need,
        "need, by length": need * np.log(lengths / USUAL_LENGTH),
        "need, in programming": need * notation.programming,
        "homes": against_best(np.sqrt(at_home)),
        CITED: grid_of([pair in cited for pair in pairs]),
        "mathematics": np.full(need.shape, notation.mathematics),
    }
    # In mathematics a need lies further back, and shows in formulas more than in words.
    grids["distance, in mathematics"] = grids.pop("distance") * notation.mathematics
    grids["first shapes, in mathematics"] = grids.pop("first shapes") * notation.mathematics
    grids["headings, in mathematics"] = grids["headings"] * notation.mathematics
    features = {name: grid[cells] for name, grid in grids.items()}
    reasons = {pair: _reasons(some, index) for pair, some in zip(pairs, found, strict=True) if some}
    return SectionPairs(pairs, features, reasons)


def likeliest(described: SectionPairs, model: Logistic) -> dict[str, list[Requirement]]:
    found: dict[str, list[Requirement]] = {}
    weights = model.probabilities(described.features)
    for row in np.argsort(-weights, kind="stable")[: np.count_nonzero(weights >= LEAST_CHANCE)]:
        section, earlier = pair = described.pairs[row]
        reasons, cited = described.reasons.get(pair, ()), bool(described.features[CITED][row])
        kept = found.setdefault(section, [])
        # An opening that teaches nothing that is used here only resembles its chapter.
        is_lesson = reasons or cited or not described.features[FRAME][row]
        if is_lesson and len(kept) < MOST_REQUIREMENTS:
            kept.append(Requirement(earlier, round(float(weights[row]), 3), reasons, cited))
    return found


def _placing(book: Book, index: ConceptIndex, candidates: Candidates) -> Features:
    """Where the two sections stand, and what sort of section each is."""
    sections, there = book.sections, candidates.earlier
    here = np.broadcast_to(np.arange(len(sections))[:, None], there.shape)
    framing, opening = frames(book), openings(book)
    is_frame = np.array([section.id in framing for section in sections], float)
    is_exercises = np.array([section.kind is SectionKind.EXERCISES for section in sections])
    parents = np.array([section.parent or "" for section in sections])
    chapters = np.array([section.parent or section.id for section in sections])
    near = (parents[here] == chapters[there]).astype(float)
    lengths = np.log([len(section.text) + STUB for section in sections])
    usual = np.median(lengths[candidates.eligible]) if candidates.eligible.any() else 0
    taught = [sum(key.weight for key in index.key_concepts[section.id]) for section in sections]
    return {
        "same chapter": near,
        # Exercises have no prose to show a need, and yet rest on their chapter.
        "its exercises": near * is_exercises[here],
        "distance": np.log((here - there).clip(min=1)),
        FRAME: is_frame[there],
        "only an opening": np.array([section.id in opening for section in sections], float)[there],
        "asked by a frame": is_frame[here],
        "length": (lengths - usual)[there],
        "concepts taught": np.log1p(taught)[there],
    }


def _reasons(needs: list[Need], index: ConceptIndex) -> tuple[str, ...]:
    """The concepts at home in the earlier section that count most."""
    sound = [
        need
        for need in needs
        if need.at_home
        and need.significance >= LEAST_REASON
        and index.concepts[need.concept].weight >= LEAST_TERM
    ]
    return tuple(
        need.concept
        for need in sound[:MOST_REASONS]
        if need.amount >= LESSER_REASON * sound[0].amount
    )
