"""What a change to a course does to its grades, worked out before the change is committed.

The course as this transaction has it is compared with the course as everyone else still sees it,
so it does not matter which page made the change, or of what kind it is.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import msgspec
from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_app.assignments.activities import (
    Assignment,
    assignment_of,
    course_activities,
    course_assignments,
    history_of,
)
from lti_app.assignments.contents import course_contents
from lti_app.assignments.grade_rules import Work, tally
from lti_app.assignments.keys import mark_again, mark_questions_again
from lti_app.assignments.work import load_tries, load_work
from lti_app.assignments.zeros import zeros_among
from lti_app.core.site import Site
from lti_app.course.changes import CheckChange, CheckRuling, QuestionChange
from lti_app.course.edits import in_force_by_book
from lti_app.course.members import class_of
from lti_app.tables.activities import Grade
from lti_app.tables.courses import Course
from lti_app.tables.stamps import take_turn

FLOAT_ERROR = 1e-9


@dataclass(frozen=True)
class Fall:
    """The grades of one activity that a change lowers."""

    assignment: Assignment
    losses: list[float]  # in points, one for each student
    zeros: int  # students who have no grade, and would get a zero


@dataclass(frozen=True)
class Proposal:
    """All of a change that can move a grade. It is plain data, so it outlasts a rollback."""

    course_id: int
    made_to: str  # the course's stamp before it
    before: Mapping[str, Assignment]
    touched: Sequence[Assignment]  # as they would be
    marks: Mapping[int, Work]  # by student: their tries at the questions that it marks again


def carry_through(site: Site, db: Session, course: Course, *, knowingly: bool) -> Proposal | None:
    """Note what is now set, and re-mark answers whose key changed. Call it just before a commit.

    Only a change made `knowingly` can add to what a student who has begun owes. Such a change is
    given back, if it bears on grades.
    """
    take_turn(db, course)  # so that no other change can come between the two views
    with site.session() as others:
        committed = others.get(Course, course.id)
        before = course_assignments(others, committed) if committed else {}
        rulings = _rulings(others, committed) if committed else {}
        editions = _editions(others, committed) if committed else set()
        new_editions = {book for book, _ in _editions(db, course) - editions}
        after = _note_tasks(db, course, before, knowingly, new_editions)
        reruled = {check for check, _ in rulings.items() ^ _rulings(db, course).items()}
        marked = mark_again(db, course, reruled)
        if committed and (edited := _edited_questions(db, course, others, committed)):
            marked += mark_questions_again(db, course, edited)
    if not (knowingly and committed and before):
        return None
    keys = {attempt.question_id for attempt in marked}
    checks = {attempt.check_id for attempt in marked if attempt.check_id}

    def is_marked_again(assignment: Assignment) -> bool:
        tasks = assignment.tasks
        return any(task.check in checks or not keys.isdisjoint(task.questions) for task in tasks)

    touched = [
        new for new in after if new.graded and (new != before.get(new.key) or is_marked_again(new))
    ]
    if not touched:
        return None
    db.flush()
    marks = load_tries(db, course, list({attempt.user_id for attempt in marked}), keys)
    return Proposal(course.id, committed.revision, before, touched, marks)


def students_to_compare(db: Session, proposal: Proposal) -> list[int]:
    """The class, less those whose terms and marks it leaves alone, as when one gets more time."""
    students = db.scalars(class_of(proposal.course_id)).all()
    affected = set(proposal.marks)
    for new in proposal.touched:
        old = proposal.before.get(new.key)
        if old is None or new != replace(
            old, extensions=new.extensions, extra_days=new.extra_days, excused=new.excused
        ):
            return list(students)
        extended = old.extensions.items() ^ new.extensions.items()
        given_days = old.extra_days.items() ^ new.extra_days.items()
        affected |= {student for student, _ in (*extended, *given_days)}
        affected |= old.excused ^ new.excused
    return [student for student in students if student in affected]


def falls_from(site: Site, proposal: Proposal, students: Sequence[int]) -> list[Fall]:
    """It reads only what is committed, so it needs no lock."""
    olds = [proposal.before.get(new.key) for new in proposal.touched]
    falls = []
    with site.session() as db:
        course = db.get_one(Course, proposal.course_id)
        old_works = load_work(db, course, students, only=[*filter(None, olds), *proposal.touched])
        works = old_works | {
            user: replace(
                work, tries=work.tries | marks.tries, practice=work.practice | marks.practice
            )
            for user, work in old_works.items()
            if (marks := proposal.marks.get(user))
        }
        for old, new in zip(olds, proposal.touched, strict=True):
            tallies = {user: tally(new, work) for user, work in works.items()}
            held = _shares_held(db, course, old, old_works)
            losses = {
                user: loss * new.points
                for user, share in held.items()
                if not tallies[user].excused and (loss := share - tallies[user].share) > FLOAT_ERROR
            }
            zeros = zeros_among(db, course, new, tallies) - losses.keys()
            if zeros and old:
                zeros -= zeros_among(
                    db, course, old, {key: tally(old, old_works[key]) for key in zeros}
                )
            if losses or zeros:
                falls.append(Fall(new, list(losses.values()), len(zeros)))
    return falls


def _editions(db: Session, course: Course) -> set[tuple[str, str]]:
    return {(book, found.edition_id) for book, found in course_contents(db, course).items()}


def _rulings(db: Session, course: Course) -> dict[tuple[str, str], CheckRuling]:
    return {
        (book, concept): ruling
        for book, rulings in in_force_by_book(db, course, CheckChange).items()
        for concept, ruling in rulings.items()
    }


def _edited_questions(
    db: Session, course: Course, others: Session, committed: Course
) -> set[tuple[str, str]]:
    before = in_force_by_book(others, committed, QuestionChange)
    after = in_force_by_book(db, course, QuestionChange)
    return {
        (book, key)
        for book in {*before, *after}
        for key in {*before.get(book, {}), *after.get(book, {})}
        if before.get(book, {}).get(key) != after.get(book, {}).get(key)
    }


def _note_tasks(
    db: Session,
    course: Course,
    before: Mapping[str, Assignment],
    knowingly: bool,
    new_editions: Collection[str],
) -> list[Assignment]:
    contents, noted = course_contents(db, course), {}
    for activity in course_activities(db, course):
        old = before.get(activity.key)
        history = history_of(activity) or (old.history if old and old.ready else None)
        new = assignment_of(
            db, course, contents, activity, history, knowingly=knowingly, new_editions=new_editions
        )
        if new.ready:
            noted[activity] = new
    for activity, new in noted.items():
        activity.tasks = msgspec.json.encode(new.history)
    db.flush()
    return list(noted.values())


def _shares_held(
    db: Session, course: Course, old: Assignment | None, works: Mapping[int, Work]
) -> dict[int, float]:
    """By student. Where grading had stopped, the gradebook still has what was last sent."""
    if old is None:
        return {}
    if old.graded and old.ready and old.tasks:
        return {
            user: tally(old, work).share for user, work in works.items() if user not in old.excused
        }
    sent = select(Grade.user_id, Grade.sent_share)
    rows = db.execute(sent.filter_by(course_id=course.id, activity_key=old.key))
    return {user: share for user, share in rows if share and user in works}
