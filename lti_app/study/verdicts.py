"""How hard each section is for one course: predicted, corrected by the class, or ruled by staff."""

from dataclasses import dataclass

from sqlalchemy.orm import Session

from analysis.course.several_books import section_key
from analysis.findings import Hardness, Label
from analysis.learning.class_hardness import Observation, corrected_label, corrected_score
from lti_app.course.guides import Guide
from lti_app.study.observations import observations_of
from lti_app.tables.courses import Course


@dataclass(frozen=True, slots=True)
class Verdict:
    predicted: Hardness | None
    observed: Observation | None
    score: float | None
    label: Label | None
    is_ruled: bool


def verdict_on(db: Session, course: Course, guide: Guide, section_id: str) -> Verdict:
    predicted, ruling = guide.index.hardness.get(section_id), guide.rulings.get(section_id)
    observed = observations_of(db, course).get(section_key(guide.book_id, section_id))
    score = label = None
    if predicted:
        score = corrected_score(predicted.score, observed) if observed else predicted.score
        label = corrected_label(predicted, score, guide.index.hardness_bounds)
    return Verdict(predicted, observed, score, ruling or label, is_ruled=ruling is not None)


def verdicts_on(db: Session, course: Course, guide: Guide) -> dict[str, Verdict]:
    return {key: verdict_on(db, course, guide, key) for key in guide.sections}


def is_dense(db: Session, course: Course, guide: Guide, section_id: str) -> bool:
    return verdict_on(db, course, guide, section_id).label is Label.ENRICH
