"""What staff allow one student: an extension, an excusal, or extra days for everything."""

from flask import render_template, request
from flask.typing import ResponseReturnValue

from lti_app.assignments.dates import read_date
from lti_app.assignments.grades import regrade_student
from lti_app.assignments.views.assignments import find_assignment
from lti_app.core.errors import Refusal
from lti_app.course.changes import AccommodationChange, Change, ExcusalChange, ExtensionChange
from lti_app.course.edits import in_force, record_edit
from lti_app.course.members import students_of, visible_students
from lti_app.course.summaries import Summary, Wording
from lti_app.tables.courses import Role, User
from lti_app.web.context import (
    CoursePages,
    current_db,
    current_launch,
    current_site,
    open_to_assistants,
    save_and_go,
    typed_number,
)

pages = CoursePages("allowances", {Role.INSTRUCTOR})

MOST_EXTRA_DAYS = 60


def chosen_student() -> User:
    db, chosen = current_db(), request.form.get("student", 0, int)
    if chosen in set(db.scalars(visible_students(db, current_launch()))):
        return db.get_one(User, chosen)
    raise Refusal("That person is not a student of this course. Reload the page.", status=404)


def save_for(student: User, summary: Summary, change: Change) -> ResponseReturnValue:
    """End a form that bears on one student's grades."""
    db, launch = current_db(), current_launch()
    record_edit(db, launch, summary, [change], student_id=student.id)
    regrade_student(current_site(), db, launch.course, student)
    return save_and_go(f"{summary}.")


@pages.post("/activities/<activity>/extensions")
@open_to_assistants
def extend(activity: str) -> ResponseReturnValue:
    assignment = find_assignment(activity)
    student, until = chosen_student(), read_date(request.form.get("until", ""))
    if until and (assignment.due_at is None or until <= assignment.due_at):
        raise Refusal("An extension must end after the activity's due date. Choose a later date.")
    wording = Wording.EXTENSION_GIVEN if until else Wording.EXTENSION_TAKEN_BACK
    summary = wording(student=student.shown_name, activity=assignment.title)
    return save_for(student, summary, ExtensionChange(until, (activity, student.id)))


@pages.post("/activities/<activity>/excusals")
def excuse(activity: str) -> ResponseReturnValue:
    assignment, student = find_assignment(activity), chosen_student()
    excused = request.form.get("excused") != "no"
    wording = Wording.EXCUSED if excused else Wording.EXCUSAL_TAKEN_BACK
    summary = wording(student=student.shown_name, activity=assignment.title)
    return save_for(student, summary, ExcusalChange(excused or None, (activity, student.id)))


@pages.get("/accommodations")
def accommodations() -> str:
    db, launch = current_db(), current_launch()
    return render_template(
        "assignments/accommodations.html",
        students=students_of(db, launch),
        extra_days=in_force(db, launch.course, AccommodationChange),
        most_days=MOST_EXTRA_DAYS,
    )


@pages.post("/accommodations")
def accommodate() -> ResponseReturnValue:
    student, days = chosen_student(), typed_number("number of days", 0, MOST_EXTRA_DAYS)
    wording = Wording.EXTRA_DAYS_GIVEN if days else Wording.EXTRA_DAYS_TAKEN_BACK
    summary = wording(student=student.shown_name, days=days)
    return save_for(student, summary, AccommodationChange(days or None, student.id))
