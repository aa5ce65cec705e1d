"""Following students up: the grid of them by activity, each one's page, and whom to write to."""

from collections.abc import Iterator
from dataclasses import dataclass

from flask import Response, render_template, request
from sqlalchemy import func, select

from lti_app.assignments.activities import Assignment
from lti_app.assignments.grade_rules import State, is_past, tally
from lti_app.assignments.views.allowances import MOST_EXTRA_DAYS
from lti_app.assignments.work import load_work
from lti_app.classroom.answers import Answers
from lti_app.classroom.recipients import recipients_of
from lti_app.classroom.records import assigned_work, records_of
from lti_app.classroom.report import stuck_on
from lti_app.classroom.roll import Show, Student, count_states, roll_of
from lti_app.classroom.views.scope import asked_scope, asked_show, whole_syllabus
from lti_app.core.errors import Refusal
from lti_app.core.spreadsheets import write_table
from lti_app.course.changes import AccommodationChange
from lti_app.course.edits import in_force
from lti_app.course.groups import grouping_of
from lti_app.course.members import visible_students
from lti_app.notes.audiences import hidden_notes, viewer_of, visible_to
from lti_app.study.curriculum import Curriculum
from lti_app.tables import now
from lti_app.tables.activities import Grade
from lti_app.tables.courses import Membership, Platform, Role
from lti_app.tables.notes import Note
from lti_app.web.context import (
    CoursePages,
    current_db,
    current_guides,
    current_launch,
    open_to_assistants,
)
from lti_app.web.downloads import download
from lti_app.web.paging import asked_page

pages = CoursePages("students", {Role.INSTRUCTOR})

NOTES_LISTED = 10
STUCK_LISTED = 5


@dataclass
class SectionPractice:
    title: str
    tried: int = 0
    right_at_first: int = 0
    right_in_the_end: int = 0


@pages.get("/class/students")
@open_to_assistants
def grid() -> str:
    scope, show = asked_scope(), asked_show()
    shown, wanted, next_start = asked_page(scope.showing(show), lambda row: row.user.shown_name)
    return render_template(
        "classroom/students.html",
        scope=scope,
        states={work.key: count_states(scope.students, work.key) for work in scope.assignments},
        show=show,
        students=shown,
        wanted=wanted,
        next_start=next_start,
    )


def _activity_headings(assignments: list[Assignment]) -> Iterator[str]:
    for assignment in assignments:
        yield assignment.title
        if assignment.graded:
            yield f"{assignment.title}: points out of {assignment.points:g}"


def _activity_cells(student: Student, assignments: list[Assignment]) -> Iterator[object]:
    """Points are blank until some are earned or time has run out."""
    for assignment in assignments:
        state = student.states[assignment.key]
        yield state.value
        if assignment.graded:
            share = student.record.standings[assignment.key].share
            is_blank = state in (State.EXCUSED, State.NOT_STARTED) or not assignment.ready
            yield "" if is_blank else round(share * assignment.points, 2)


@pages.get("/class/students.csv")
@open_to_assistants
def table() -> Response:
    scope, syllabus, words = asked_scope(), whole_syllabus(), {True: "yes", False: "no"}
    members = select(Membership.user_id).filter_by(course_id=current_launch().course_id)
    launched = set(current_db().scalars(members.filter_by(launched=True)))
    header = [
        *("Name", "Group", "Opened", "Assigned sections done", "Questions tried"),
        *("Right in the end", "May need help", "Stuck on", "Right at the first try"),
        *("Activities behind", "ID number", *_activity_headings(scope.assignments)),
    ]
    rows = (
        (
            student.user.shown_name,
            ", ".join(student.groups),
            words[student.user.id in launched],
            student.record.sections_done,
            len(answers.questions),
            sum(answers.right_in_the_end),
            words[student.user.id in scope.struggling],
            "; ".join(stuck_on(syllabus, answers)[:STUCK_LISTED]),
            sum(answers.right_at_first),
            student.behind_on,
            student.user.id_number,
            *_activity_cells(student, scope.assignments),
        )
        for student in scope.showing(asked_show())
        for answers in [student.record.answers]
    )
    return download(write_table(header, rows), "students.csv")


@pages.get("/class/reminders")
@open_to_assistants
def reminders() -> str:
    scope, key = asked_scope(), request.args.get("activity", "")
    assignment = next((work for work in scope.assignments if work.key == key), None)
    if key and assignment is None:
        raise Refusal("That activity is no longer assigned. Pick another under Class.", status=404)
    has_time = assignment is not None and not is_past(assignment.due_at, now())
    show = asked_show() or (Show.UNFINISHED if has_time else Show.BEHIND)
    if show not in (Show.BEHIND, Show.UNFINISHED):
        assignment = None
    meant = scope.showing(show, key)
    platform = select(Platform.product).filter_by(id=current_launch().course.platform_id)
    return render_template(
        "classroom/reminders.html",
        scope=scope,
        assignment=assignment,
        states=count_states(scope.students, key) if assignment else {},
        show=show,
        students=meant,
        recipients=recipients_of([student.user for student in meant], scope.visible),
        product=current_db().scalar(platform),
    )


def _practice(syllabus: Curriculum, answers: Answers) -> list[SectionPractice]:
    """In the books' order."""
    tried = set(answers.sections)
    known = (key for key in syllabus.findings.sections if key in tried)
    rows = {key: SectionPractice(syllabus.title(key)) for key in known}
    for section, at_first, in_the_end in zip(
        answers.sections, answers.right_at_first, answers.right_in_the_end, strict=True
    ):
        row = rows.get(section) or rows.setdefault("", SectionPractice("Other sections"))
        row.tried += 1
        row.right_at_first += at_first
        row.right_in_the_end += in_the_end
    return list(rows.values())


@pages.get("/class/students/<int(max=2147483647):student>")
@open_to_assistants
def student_page(student: int) -> str:
    db, launch, syllabus = current_db(), current_launch(), whole_syllabus()
    course = launch.course
    if db.scalar(visible_students(db, launch).where(Membership.user_id == student)) is None:
        raise Refusal("That is not one of your students now. Look under Class.", status=404)
    member, assignments = db.get_one(Membership, (course.id, student)), assigned_work(db, course)
    groups = {student: grouping_of(db, course).group_names(member)}
    (found,) = roll_of(db, course, [member.user], groups, records_of(db, course, [student]))
    work = load_work(db, course, [student])[student]
    grades = db.scalars(select(Grade).filter_by(course_id=course.id, user_id=student))
    shared = (
        Note.user_id == student,
        Note.book_id.in_(list(current_guides())),
        visible_to(db, viewer_of(db, launch)),
    )
    latest = select(Note).where(*shared).order_by(Note.created_at.desc()).limit(NOTES_LISTED)
    return render_template(
        "classroom/student.html",
        student=found,
        launched=member.launched,
        tallies=[(assignment, tally(assignment, work)) for assignment in assignments],
        grades={grade.activity_key: grade for grade in grades},
        extra_days=in_force(db, course, AccommodationChange).get(student, 0),
        most_days=MOST_EXTRA_DAYS,
        practice=_practice(syllabus, found.record.answers),
        stuck_on=stuck_on(syllabus, found.record.answers),
        note_count=db.scalar(select(func.count()).select_from(Note).where(*shared)),
        notes=db.scalars(latest).all(),
        hidden=hidden_notes(db, course),
        guides=current_guides(),
    )
