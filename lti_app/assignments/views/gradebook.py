"""An activity as its instructors see it: who did what, and what reached the LMS."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from flask import render_template, request
from flask.typing import ResponseReturnValue
from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import InstrumentedAttribute

from lti_app.assignments.activities import Assignment
from lti_app.assignments.grade_rules import State, Tally, tally
from lti_app.assignments.grades import queue_again, regrade
from lti_app.assignments.jobs import delivery
from lti_app.assignments.tasks import AssignedSection
from lti_app.assignments.views.assignments import find_assignment
from lti_app.assignments.work import load_work
from lti_app.assignments.zeros import awaits_roll, gets_zero, put_on_roll
from lti_app.core.database import brief_write
from lti_app.core.errors import Refusal
from lti_app.core.queue import enqueue
from lti_app.core.templating import count_of
from lti_app.course.members import students_of, visible_students
from lti_app.lti import roster_job
from lti_app.tables import now
from lti_app.tables.activities import Activity, Delivery, Done, Grade
from lti_app.tables.courses import Platform, Role, User
from lti_app.tables.lti import CourseSync
from lti_app.web.context import (
    CoursePages,
    current_db,
    current_guides,
    current_launch,
    current_site,
    open_to_assistants,
    save_and_go,
)
from lti_app.web.paging import asked_page
from lti_app.web.role_checks import confirm_role

pages = CoursePages("gradebook", {Role.INSTRUCTOR})

ZEROS_AT_A_TIME = 20  # so that no page waits long for the database

HELD_BACK = Grade.delivery.in_([Delivery.KEPT, Delivery.AHEAD, Delivery.EXCUSED])
HIGHER = (Grade.delivery == Delivery.AHEAD) & (Grade.held_share > Grade.share + 1e-4)
UNRECOGNISED = (Grade.delivery == Delivery.KEPT) & Grade.held_share.is_not(None)


@dataclass(frozen=True)
class StudentRow:
    student: User
    tally: Tally
    grade: Grade | None
    state: State
    has_zero: bool
    is_spared: bool  # a zero, by not having been on the roll


def _row(assignment: Assignment, student: User, earned: Tally, grade: Grade | None) -> StudentRow:
    on_roll = awaits_roll(assignment) or (grade is not None and grade.on_roll)
    has_zero = gets_zero(assignment, student.id, earned, on_roll=on_roll)
    is_spared = not has_zero and gets_zero(assignment, student.id, earned, on_roll=True)
    return StudentRow(student, earned, grade, earned.state_at(now()), has_zero, is_spared)


def _is_visible(student: InstrumentedAttribute[int]) -> ColumnElement[bool]:
    return student.in_(visible_students(current_db(), current_launch()))


def _students() -> dict[int, User]:
    return {user.id: user for user in students_of(current_db(), current_launch())}


def _grades(activity: str, *conditions: ColumnElement[bool]) -> dict[int, Grade]:
    ours = {"course_id": current_launch().course_id, "activity_key": find_assignment(activity).key}
    query = select(Grade).filter_by(**ours).where(*conditions)
    return {grade.user_id: grade for grade in current_db().scalars(query)}


def _done_counts(assignment: Assignment) -> dict[AssignedSection, int]:
    course_id = current_launch().course_id
    query = (
        select(Done.book_id, Done.section_id, func.count())
        .where(Done.course_id == course_id, _is_visible(Done.user_id))
        .where(Done.section_id.in_([reading.section for reading in assignment.readings]))
        .group_by(Done.book_id, Done.section_id)
    )
    return {
        AssignedSection(book, section): count
        for book, section, count in current_db().execute(query)
    }


def _other_dates(assignment: Assignment) -> dict[int, datetime]:
    """By student: the due date that the LMS last showed them, where it is not ours."""
    dated = Grade.lms_due_at.is_not(None) & _is_visible(Grade.user_id)
    grades = _grades(assignment.key, dated) if assignment.due_at else {}
    dates = {key: grade.other_date(assignment.deadline(key)) for key, grade in grades.items()}
    return {key: date for key, date in dates.items() if date}


@pages.get("/activities/<activity>/grades")
@open_to_assistants
def grades(activity: str) -> str:
    db, course, assignment = current_db(), current_launch().course, find_assignment(activity)
    students = _students()
    stuck = _grades(activity, Grade.problem != "").keys() & students.keys()
    stuck_first = sorted(students, key=lambda key: key not in stuck)
    shown, wanted, next_start = asked_page(stuck_first, lambda key: students[key].shown_name)
    stored = _grades(activity, Grade.user_id.in_(shown))
    linked = db.get_one(Activity, (course.id, assignment.key))
    in_class = _is_visible(Grade.user_id)
    return render_template(
        "assignments/grades.html",
        assignment=assignment,
        guides=current_guides(),
        students=students.values(),
        stuck=len(stuck),
        done=_done_counts(assignment),
        rows=[
            _row(assignment, students[key], tally(assignment, work), stored.get(key))
            for key, work in load_work(db, course, shown, only=[assignment]).items()
        ],
        wanted=wanted,
        next_start=next_start,
        sync=db.get(CourseSync, course.id),
        other_dates=_other_dates(assignment),
        handed_in=len(_grades(activity, Grade.handed_in.is_(True)).keys() & students.keys()),
        compared_at=linked.compared_at,
        higher=list(_grades(activity, HIGHER, in_class).values()),
        doubted=_grades(activity, UNRECOGNISED, in_class) if linked.restored else {},
        product=db.scalar(select(Platform.product).filter_by(id=course.platform_id)),
    )


@pages.post("/activities/<activity>/zeros")
def give_zeros(activity: str) -> ResponseReturnValue:
    """To students who were not on the roll."""
    db, course, assignment = current_db(), current_launch().course, find_assignment(activity)
    chosen = sorted(_students().keys() & set(request.form.getlist("student", int)))
    for start in range(0, len(chosen), ZEROS_AT_A_TIME):
        batch = chosen[start : start + ZEROS_AT_A_TIME]
        with brief_write(db):
            put_on_roll(db, course, assignment.key, batch)
            regrade(current_site(), db, course, batch, only=lambda each: each.key == assignment.key)
    return save_and_go("Those who have still earned nothing get a zero.")


def _send_soon(message: str) -> ResponseReturnValue:
    response = save_and_go(message)
    if platform_id := current_launch().course.platform_id:
        enqueue(current_site(), delivery.deliver, platform_id)
    return response


@pages.post("/activities/<activity>/resent")
def resend(activity: str) -> ResponseReturnValue:
    unsent = Grade.delivery.in_([Delivery.FAILED, Delivery.WAITING])
    for grade in _grades(activity, unsent).values():
        queue_again(grade)
    return _send_soon("The grades will be sent again. Reload in a moment to see how it went.")


@pages.post("/activities/<activity>/compared")
def compare(activity: str) -> ResponseReturnValue:
    key = find_assignment(activity).key
    delivery.compare_within(current_db(), current_launch().course_id, key, timedelta())
    return _send_soon("The gradebook is being read. Reload in a moment.")


def _chosen_grades(activity: str, condition: ColumnElement[bool]) -> list[Grade]:
    chosen = Grade.user_id.in_(_students().keys() & set(request.form.getlist("student", int)))
    if found := _grades(activity, chosen, condition):
        return list(found.values())
    raise Refusal("No grade that is still held back was chosen. Reload the page.", status=409)


@pages.post("/activities/<activity>/replaced")
def replace(activity: str) -> ResponseReturnValue:
    """The instructor lets our grades take the place of what the gradebook holds."""
    confirm_role(current_site(), current_db(), current_launch())
    chosen = _chosen_grades(activity, HELD_BACK)
    for grade in chosen:
        grade.replacing = True
        queue_again(grade)
    return _send_soon(f"Foreread will replace {count_of(len(chosen), 'grade')} in the gradebook.")


@pages.post("/activities/<activity>/recognised")
def recognise(activity: str) -> ResponseReturnValue:
    """After a restore, the instructor says which figures we sent since the backup was made."""
    db, launch, assignment = current_db(), current_launch(), find_assignment(activity)
    if "none" in request.form:
        db.get_one(Activity, (launch.course_id, assignment.key)).restored = False
        return save_and_go("The grades that were entered by hand stand.")
    confirm_role(current_site(), db, launch)
    for grade in _chosen_grades(activity, UNRECOGNISED):
        grade.sent_share, grade.sent_out_of = grade.held_share, assignment.points
        grade.protected = True
        queue_again(grade)
    return _send_soon("Those grades will rise as the students work, and are not lowered.")


@pages.post("/roster")
def refresh_roster() -> ResponseReturnValue:
    course_id = current_launch().course_id
    sync = current_db().get(CourseSync, course_id)
    if sync is None or not sync.roster_url:
        raise Refusal(
            "The LMS does not share this course's roster. Its administrator can allow Foreread "
            "the Names and Roles service.",
            status=409,
        )
    sync.roster_owed = True
    response = save_and_go("The roster is being read. Reload in a moment.")
    enqueue(current_site(), roster_job.read_roster, course_id)
    return response
