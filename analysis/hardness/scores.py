"""The hardness of each section of a book, and which of them get a badge."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

from analysis.findings import Findings, Hardness, Label
from analysis.hardness.confusables import find_confusables
from analysis.hardness.hurdles import find_hurdles
from analysis.hardness.model import HardnessModel, shipped_model
from analysis.hardness.signs import measure_signs, scorable_runs
from analysis.models.logistic import sigmoid
from analysis.text.prose import Prose
from epub_tools.book import Book

AVERAGE = 50
BADGED_SHARE = 0.2
EVERYDAY_SHARE = 0.2  # of the sections
EVERYDAY_SECTIONS = 10  # in a short book
STEEPNESS = 1.7  # makes the logistic curve nearly the normal one, so a score reads as a percentile


def judge_hardness(
    book: Book, prose: Prose, findings: Findings, model: HardnessModel | None = None
) -> Findings:
    """The findings with a `Hardness` for each section of the body that has a few sentences."""
    if not (runs := scorable_runs(book, prose)):
        return findings
    predicted = (model or shipped_model()).predict(measure_signs(book, findings, runs))
    scores = (100 * sigmoid(STEEPNESS * predicted)).round(1).tolist()
    order = {section: position for position, section in enumerate(findings.sections)}
    sections, everyday = dict(findings.sections), _everyday_concepts(findings, runs)
    for name, score, label in zip(runs, scores, label_by_rank(scores), strict=True):
        section = sections[name]
        used = [findings.concepts[use.concept] for use in section.uses]
        earlier = {concept.id for concept in used if order[concept.home] < order[name]}
        pairs = find_confusables(section, findings.concepts, earlier, runs[name])
        hurdles = find_hurdles(section, findings.concepts, earlier - everyday, runs[name], pairs)
        # Even an easy book has a hardest fifth, but a badge must have something to point to.
        earned = Label.EXAMINE if label is Label.ENRICH and not hurdles else label
        sections[name] = replace(section, hardness=Hardness(score, earned, hurdles, pairs))
    return replace(findings, sections=sections)


def _everyday_concepts(findings: Findings, scored: Collection[str]) -> set[str]:
    """Those so often used, as "data" is in statistics, that no reader has to recall them."""
    users = Counter(use.concept for name in scored for use in findings.sections[name].uses)
    most = max(EVERYDAY_SHARE * len(scored), EVERYDAY_SECTIONS)
    return {concept for concept, count in users.items() if count > most}


def label_by_rank(scores: Sequence[float]) -> list[Label]:
    """The hardest fifth needs help, and whatever is no harder than average is fine."""
    unbadged = sorted(scores, reverse=True)[round(BADGED_SHARE * len(scores)) :]
    bar = max(unbadged, default=AVERAGE)
    return [
        Label.DONT if score <= AVERAGE else Label.ENRICH if score > bar else Label.EXAMINE
        for score in scores
    ]
