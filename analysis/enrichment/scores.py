"""Scores and labels for the sections of a book."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from statistics import median, quantiles

from analysis.enrichment.dispersion import dispersion, unrelated_share
from analysis.enrichment.measures import MAIN_CONCEPTS, Measures, Ties, measure_sections
from analysis.enrichment.paper import PaperModel
from analysis.enrichment.readability import load_model
from analysis.enrichment.reasons import explain
from analysis.findings import Concept, Enrichment, Findings, Label, SectionFindings
from analysis.text.prose import Prose
from epub_tools.book import Book

# The default's logit is in teachers' standard deviations. Each part is 0 for plain teaching prose.
INTERCEPT = -0.55
PLAIN_SENTENCE = 18  # words
DISPERSION_WEIGHT = 0.75
BURDEN_WEIGHT = 0.6
HALF_BURDEN = 2.0  # the burden that earns half of that weight
FEWEST_POINTS = 2.0  # for a reason to be worth giving

Parts = dict[str, float]  # what each cause adds to the logit, by the code of its reason


@dataclass(frozen=True, slots=True)
class Model:
    intercept: float
    dispersion: Callable[[Measures], float]
    parts: Callable[[Measures, float], Parts]  # given the dispersion above the book's median
    enrich_floor: float = 0
    examine_floor: float = 0


def _default_parts(measures: Measures, excess: float) -> Parts:
    plain = load_model().sentence_length * math.log(PLAIN_SENTENCE)
    burden = sum(use.burden for use in measures.section.early_uses)
    evidence = max(0, len(measures.ties.concepts) - 2) / (MAIN_CONCEPTS - 2)
    return {
        "sentences": measures.language.sentences - plain,
        "vocabulary": measures.language.wording + plain,
        "dispersion": DISPERSION_WEIGHT * excess * evidence,
        "burden": BURDEN_WEIGHT * burden / (burden + HALF_BURDEN),
    }


# A concept related to nothing else in the section is the plainest case of scatter, so the
# default counts it where the paper drops it.
_DEFAULT = Model(
    INTERCEPT,
    lambda measures: unrelated_share(len(measures.ties.concepts), len(measures.ties.edges)),
    _default_parts,
    enrich_floor=50,
    examine_floor=40,
)


def _model(paper: PaperModel | None) -> Model:
    if paper is None:
        return _DEFAULT

    def parts(measures: Measures, excess: float) -> Parts:
        spread = (
            dispersion(measures.ties.edges)
            if measures.ties.on_wiki
            else paper.on_wiki_scale(excess)
        )
        return paper.parts(measures.words_per_sentence, measures.syllables_per_word, spread)

    return Model(paper.intercept, lambda measures: dispersion(measures.ties.edges), parts)


def score(intercept: float, parts: Iterable[float]) -> float:
    """From 0 to 100."""
    return 50 + 50 * math.tanh((intercept + sum(parts)) / 2)  # the logistic, without overflow


def label_scores(scores: list[float], paper: PaperModel | None = None) -> list[Label]:
    """The top quarter needs help and the bottom quarter is fine, within the model's floors."""
    low, _, high = quantiles(scores, method="inclusive") if len(scores) > 1 else (0, 0, 0)
    floors = _model(paper)

    def label(value: float) -> Label:
        if value >= max(high, floors.enrich_floor):
            return Label.ENRICH
        return Label.DONT if value <= low or value < floors.examine_floor else Label.EXAMINE

    return [label(value) for value in scores]


def score_sections(
    book: Book,
    prose: Prose,
    findings: Findings,
    ties: Callable[[SectionFindings], Ties],
    paper: PaperModel | None = None,
) -> Findings:
    """The findings with an `Enrichment` for each body section that is long enough to judge.

    They must already hold each section's uses and early uses, and each concept's difficulty.
    With `paper`, that model scores them in place of our own.
    """
    measured, model = measure_sections(book, prose, findings, ties), _model(paper)
    if not measured:
        return findings
    # A short book has had little room to connect its concepts, so each book sets its own norm.
    usual = median(map(model.dispersion, measured))
    assessed = {
        measures.section.id: _assess(measures, usual, findings.concepts, model)
        for measures in measured
    }

    labels = label_scores([enrichment.score for enrichment in assessed.values()], paper)
    sections = dict(findings.sections)
    for (name, enrichment), label in zip(assessed.items(), labels, strict=True):
        sections[name] = replace(sections[name], enrichment=replace(enrichment, label=label))
    return replace(findings, sections=sections)


def _assess(
    measures: Measures, usual: float, concepts: dict[str, Concept], model: Model
) -> Enrichment:
    """All but the label, which depends on the other sections."""
    spread = model.dispersion(measures)
    parts = model.parts(measures, spread - usual)
    total = score(model.intercept, parts.values())
    # The causes share the points that they add together, so none vanishes near the top.
    raising = {code: part for code, part in parts.items() if part > 0}
    gain = total - score(model.intercept, (min(part, 0) for part in parts.values()))
    points = {code: round(gain * part / sum(raising.values()), 1) for code, part in raising.items()}
    reasons = (
        explain(code, points[code], measures, concepts)
        for code in sorted(points, key=lambda code: -points[code])
        if points[code] >= FEWEST_POINTS
    )
    return Enrichment(
        score=round(total, 1),
        label=Label.EXAMINE,
        words_per_sentence=round(measures.words_per_sentence, 1),
        syllables_per_word=round(measures.syllables_per_word, 2),
        dispersion=round(spread, 2),
        reasons=tuple(reason for reason in reasons if reason),
    )
