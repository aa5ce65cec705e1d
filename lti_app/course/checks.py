"""A check is a question on a concept whose words staff have fixed, by approving or editing it.

It stands in for the multiple-choice questions that were made on its concept, and follows that
concept from one edition to the next. Only the rule "Sections and checks" grades approved ones.
"""

from collections.abc import Iterable, Mapping
from html import escape

from sqlalchemy.orm import Session

from analysis.findings import Concept, Passage
from analysis.question import Question, QuestionKind, QuestionSource, Words
from lti_app.core.digests import digest_of
from lti_app.core.errors import Refusal
from lti_app.course.changes import CheckChange, CheckRuling, CheckStatus, ConceptChange
from lti_app.course.edits import in_force
from lti_app.course.guides import Guide, once_per_guide
from lti_app.course.question_markup import DrawnQuestion
from lti_app.course.quotations import stem_of, true_names
from lti_app.tables.courses import Course


def check_question_id(concept_id: str) -> str:
    """The concept's own id would put the answer into a student's addresses."""
    return f"check-{digest_of(concept_id)}"


@once_per_guide
def _names(guide: Guide) -> Mapping[str, str]:
    return true_names(guide.findings)


def drawn_check(guide: Guide, concept_id: str, ruling: CheckRuling) -> DrawnQuestion | None:
    """None if the book has lost its concept."""
    concept = guide.findings.concepts.get(concept_id)
    if not guide.findings.sections:  # it is still owed while an edition has no findings
        concept = Concept(concept_id, ruling.answer, home="", passage=Passage("", 0, 0))
    if concept is None:
        return None
    names, stem = (ruling.answer, *ruling.wrong), stem_of(ruling.stem, concept)
    question = Question(
        check_question_id(concept_id),
        QuestionSource.MADE,
        QuestionKind.CHOICE,
        concept.home,
        Words(stem.line),
        options=tuple(map(Words, names)),
        key=(0,),
        concepts=(concept_id,),
        passage=concept.passage if concept.home else None,
    )
    # A ruling from 0.1.0 holds flattened names, and answers are marked against those.
    labels = tuple(escape(_names(guide).get(name, name)) for name in names)
    return DrawnQuestion(question, f"<p>{stem.html}</p>", labels)


def ruling_from(question: Question) -> CheckRuling:
    """The words of a multiple-choice question, as a check would keep them."""
    names = [option.text for option in question.options]
    answer = names.pop(question.key[0])
    stem = question.stem.text.replace("\n", ": ", 1)
    return ruling_in_words(CheckStatus.PRACTICE, stem, answer, names)


def ruling_in_words(
    status: CheckStatus, stem: str, answer: str, wrong: Iterable[str]
) -> CheckRuling:
    stem, answer = " ".join(stem.split()), " ".join(answer.split())
    others = tuple(filter(None, (" ".join(option.split()) for option in wrong)))
    if not (stem and answer and others):
        raise Refusal("A check needs a question, its answer and a wrong answer. Fill in all three.")
    if len({option.casefold() for option in (answer, *others)}) <= len(others):
        raise Refusal("Two of the answers are the same. Change or clear one of them.")
    return CheckRuling(stem, answer, others, status)


def approved_ids(db: Session, course: Course, book_id: str) -> list[str]:
    """The checks that count for a grade, whether or not today's edition has their concepts."""
    concepts = in_force(db, course, ConceptChange, book_id)
    return [
        key
        for key, ruling in in_force(db, course, CheckChange, book_id).items()
        if ruling.status is CheckStatus.APPROVED and concepts.get(key) != "removed"
    ]
