"""Quick checks as a course has them: made from the book, then ruled on by staff."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from sqlalchemy.orm import Session

from analysis.findings import Concept, Passage
from analysis.learning.checks import Check, CheckMaker, index_definitions
from lti_app.core.digests import digest_of
from lti_app.core.errors import Refusal
from lti_app.course.changes import CheckChange, CheckRuling, CheckStatus, ConceptChange
from lti_app.course.edits import in_force
from lti_app.course.guides import Guide, once_per_guide
from lti_app.course.quotations import true_names
from lti_app.tables.courses import Course


@dataclass(frozen=True)
class Question:
    book_id: str
    check: Check
    status: CheckStatus
    concept: Concept
    names: Mapping[str, str] = field(default_factory=dict)

    def label(self, option: str) -> str:
        """A ruling from 0.1.0 holds flattened names, and answers are marked against those."""
        return self.names.get(option, option)

    @property
    def token(self) -> str:
        return check_token(self.check.concept)

    @property
    def graded(self) -> bool:
        return self.status is CheckStatus.APPROVED


def check_token(concept_id: str) -> str:
    """Names a check in a student's addresses, where its concept's id would be the answer."""
    return digest_of(concept_id)


def check_question_id(concept_id: str) -> str:
    return f"check-{digest_of(concept_id)}"


def concept_behind(guide: Guide, token: str, ruled: Iterable[str] = ()) -> str:
    """The id of the concept that a token stands for, or "" if the book has none."""
    known = (*guide.findings.concepts, *ruled)
    return next((key for key in known if check_token(key) == token), "")


@once_per_guide
def _maker(guide: Guide) -> CheckMaker:
    return index_definitions(guide.findings)


@once_per_guide
def _made(guide: Guide, concept_id: str) -> Check | None:
    return _maker(guide).check(concept_id)


@once_per_guide
def _names(guide: Guide) -> dict[str, str]:
    return true_names(guide.findings)


def question_on(db: Session, course: Course, guide: Guide, concept_id: str) -> Question | None:
    concept = guide.findings.concepts.get(concept_id)
    ruling = in_force(db, course, CheckChange, guide.book_id).get(concept_id)
    if ruling and not guide.findings.sections:  # it is still owed while an edition has no findings
        concept = Concept(concept_id, ruling.answer, home="", passage=Passage("", 0, 0))
    if concept is None:
        return None
    if ruling:
        check = Check(concept_id, ruling.stem, ruling.answer, ruling.wrong)
        return Question(guide.book_id, check, ruling.status, concept, _names(guide))
    made = _made(guide, concept_id)
    return Question(guide.book_id, made, CheckStatus.PRACTICE, concept) if made else None


def ruling_on(question: Question) -> CheckChange:
    check = question.check
    ruling = CheckRuling(check.stem, check.answer, check.wrong, question.status)
    return CheckChange(ruling, check.concept, question.book_id)


def reworded(question: Question, stem: str, answer: str, wrong: Iterable[str]) -> Question:
    stem, answer = " ".join(stem.split()), " ".join(answer.split())
    others = tuple(filter(None, (" ".join(option.split()) for option in wrong)))
    if not (stem and answer and others):
        raise Refusal("A check needs a question, its answer and a wrong answer. Fill in all three.")
    if len({option.casefold() for option in (answer, *others)}) <= len(others):
        raise Refusal("Two of the answers are the same. Change or clear one of them.")
    return replace(question, check=Check(question.check.concept, stem, answer, others))


def approved_ids(db: Session, course: Course, book_id: str) -> list[str]:
    """The checks that count for a grade, whether or not today's edition has their concepts."""
    concepts = in_force(db, course, ConceptChange, book_id)
    return [
        key
        for key, ruling in in_force(db, course, CheckChange, book_id).items()
        if ruling.status is CheckStatus.APPROVED and concepts.get(key) != "removed"
    ]


def approved_checks(db: Session, course: Course, guide: Guide) -> dict[str, list[str]]:
    """Their ids, by the section that teaches each."""
    approved: dict[str, list[str]] = {}
    for concept_id in approved_ids(db, course, guide.book_id):
        if concept := guide.findings.concepts.get(concept_id):
            approved.setdefault(concept.home, []).append(concept_id)
    return approved
