"""The notes that count toward an activity's grade, which staff can read and disallow."""

from dataclasses import dataclass

from flask import render_template, request
from flask.typing import ResponseReturnValue
from sqlalchemy import select

from lti_app.assignments.discussion import FEWEST_WORDS, SHARED, review_notes
from lti_app.assignments.grade_rules import SharedNote, note_outcomes
from lti_app.assignments.grades import regrade_student
from lti_app.assignments.tasks import AssignedSection
from lti_app.assignments.views.allowances import chosen_student, save_for
from lti_app.assignments.views.assignments import (
    find_assignment,
    listed_assignments,
    own_tally,
    own_work,
)
from lti_app.assignments.work import load_work
from lti_app.core.errors import Refusal
from lti_app.course.changes import NoteDisallowingChange, NoteHidingChange
from lti_app.course.edits import in_force
from lti_app.course.members import students_of
from lti_app.course.summaries import Wording
from lti_app.tables.activities import Contribution
from lti_app.tables.courses import Role, User
from lti_app.tables.notes import Audience, Note
from lti_app.web.context import (
    CoursePages,
    current_db,
    current_launch,
    current_site,
    open_to_assistants,
)
from lti_app.web.paging import asked_page

pages = CoursePages("discussion_credit", {Role.INSTRUCTOR})


@dataclass(frozen=True)
class Writer:
    student: User
    notes: list[SharedNote]
    credit: dict[str, float]  # by note


def credit_notes(saved: Note | None = None) -> str:
    """Call it once someone has saved or deleted a note. Gives words on what that one earns."""
    db, launch = current_db(), current_launch()
    if review_notes(db, launch.course_id, launch.user_id, saved):
        regrade_student(current_site(), db, launch.course, launch.user)
    if saved and saved.role is Role.STUDENT and saved.audience in (Audience.CLASS, Audience.GROUP):
        return _standing(saved)
    return ""


def _standing(note: Note) -> str:
    here = AssignedSection(note.book_id, note.section_id)
    launched = current_launch().details.get("activity")
    for assignment in sorted(listed_assignments(), key=lambda listed: listed.key != launched):
        if not (assignment.notes_wanted and here in assignment.readings):
            continue
        left = own_tally(assignment).notes_left
        outcome = note_outcomes(assignment, own_work()).get(note.id)
        if outcome and outcome.credit:
            rest = f"with {left} more to share" if left else "and you have shared enough"
            return f"It counts toward “{assignment.title}”, {rest}."
        if left and not outcome and note.id not in assignment.disallowed:
            return f"To count toward your grade, it needs {FEWEST_WORDS} words of your own."
    return ""


@pages.get("/activities/<activity>/discussion")
@open_to_assistants
def review(activity: str) -> str:
    db, launch, assignment = current_db(), current_launch(), find_assignment(activity)
    students, wanted, next_start = asked_page(students_of(db, launch), lambda user: user.shown_name)
    works = load_work(db, launch.course, [student.id for student in students], only=[assignment])
    writers = []
    for student in students:
        work = works[student.id]
        credit = {key: outcome.credit for key, outcome in note_outcomes(assignment, work).items()}
        notes = {note.id: note for note in work.notes if note.reading in assignment.ever_assigned}
        if notes:
            in_order = sorted(notes.values(), key=lambda note: note.since)
            writers.append(Writer(student, in_order, credit))
    shown = Note.id.in_([note.id for writer in writers for note in writer.notes])
    return render_template(
        "assignments/discussion.html",
        assignment=assignment,
        writers=writers,
        texts={
            key: text for key, text in db.execute(select(Note.id, Note.text).where(shown, SHARED))
        },
        disallowed=in_force(db, launch.course, NoteDisallowingChange),
        hidden=in_force(db, launch.course, NoteHidingChange),
        wanted=wanted,
        next_start=next_start,
    )


@pages.post("/contributions/<note>")
@open_to_assistants
def disallow(note: str) -> ResponseReturnValue:
    student, disallowed = chosen_student(), request.form.get("counts") != "yes"
    theirs = {"course_id": current_launch().course_id, "user_id": student.id, "note_id": note}
    if current_db().scalar(select(Contribution.note_id).filter_by(**theirs).limit(1)) is None:
        raise Refusal("That note never counted toward a grade. Reload the page.", status=404)
    wording = Wording.NOTE_DISALLOWED if disallowed else Wording.NOTE_ALLOWED
    change = NoteDisallowingChange(disallowed or None, note)
    return save_for(student, wording(student=student.shown_name), change)
