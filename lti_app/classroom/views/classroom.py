"""How the class is getting on, and what to do about it."""

from flask import Response, render_template

from analysis.course.several_books import section_key
from lti_app.classroom.advice import Overview, advise
from lti_app.classroom.report import MOST_LISTED, progress_of, weaknesses
from lti_app.classroom.roll import Show, count_states
from lti_app.classroom.views.scope import asked_scope, whole_syllabus
from lti_app.core.spreadsheets import write_table
from lti_app.course.members import assistants_students, remit_of, sees_whole_class, teachers_of
from lti_app.notes.flags import most_flagged
from lti_app.notes.views.inbox import waiting_questions
from lti_app.study.verdicts import Verdict, verdicts_on
from lti_app.study.views.suggestions import waiting_suggestions
from lti_app.tables.courses import Remit, Role, User
from lti_app.web.context import (
    CoursePages,
    current_db,
    current_guides,
    current_launch,
    open_to_assistants,
)
from lti_app.web.downloads import download

pages = CoursePages("classroom", {Role.INSTRUCTOR})


def _idle_assistants() -> list[User]:
    """Those who see no student, until an instructor gives them some."""
    db, course = current_db(), current_launch().course
    return [
        member.user
        for member in teachers_of(db, course)
        if remit_of(member) is Remit.GROUPS and not assistants_students(db, course, member)
    ]


def _most_mistaken() -> list[tuple[str, str, Verdict]]:
    """The keys and titles of the sections whose scores the whole class has moved furthest."""
    db, course = current_db(), current_launch().course
    moves = {
        (section_key(book, section), guide.title(section), verdict): verdict.score - predicted.score
        for book, guide in current_guides().items()
        for section, verdict in verdicts_on(db, course, guide).items()
        if verdict.observed and verdict.score is not None and (predicted := verdict.predicted)
    }
    return sorted(moves, key=lambda row: -abs(moves[row]))[:MOST_LISTED]


@pages.get("/class")
@open_to_assistants
def overview() -> str:
    db, launch, scope, syllabus = current_db(), current_launch(), asked_scope(), whole_syllabus()
    students, instructs = scope.students, launch.role is Role.INSTRUCTOR
    ids = [student.user.id for student in students]
    report = Overview(
        students=students,
        assignments=scope.assignments,
        states={work.key: count_states(students, work.key) for work in scope.assignments},
        struggling=scope.showing(Show.STRUGGLING),
        weaknesses=weaknesses(syllabus, [student.record.answers for student in students]),
        surprises=scope.first_tries.surprises(syllabus, ids),
        flagged=most_flagged(db, launch.course, ids, MOST_LISTED),
    )
    return render_template(
        "classroom/overview.html",
        report=report,
        advice=advise(report),
        progress=progress_of(db, syllabus, scope.assignments, ids),
        behind=sorted(scope.showing(Show.BEHIND), key=lambda student: -student.behind_on),
        not_started=scope.showing(Show.NOT_STARTED),
        most_listed=MOST_LISTED,
        groups=scope.groups,
        guides=current_guides(),
        unanswered=waiting_questions(),
        waiting=waiting_suggestions() if instructs else 0,
        idle_assistants=_idle_assistants() if instructs else [],
        mistaken=_most_mistaken() if sees_whole_class(launch) else None,
    )


@pages.get("/class/sections.csv")
@open_to_assistants
def sections_table() -> Response:
    scope = asked_scope()
    ids = [student.user.id for student in scope.students]
    progress = progress_of(current_db(), whole_syllabus(), scope.assignments, ids)
    rows = ((section.title, section.done, len(ids)) for section in progress)
    return download(write_table(["Section", "Marked Done", "Students"], rows), "sections.csv")
