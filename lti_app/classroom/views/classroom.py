"""Who is stuck, and where."""

from flask import Response, render_template, request

from analysis.course.several_books import section_key
from lti_app.classroom.advice import advise
from lti_app.classroom.jobs import report_on
from lti_app.classroom.report import MOST_LISTED, Report
from lti_app.core.errors import Refusal
from lti_app.core.spreadsheets import write_table
from lti_app.course.groups import groups_of, in_order
from lti_app.course.members import (
    assistants_students,
    remit_of,
    sees_whole_class,
    teachers_of,
    visible_students,
)
from lti_app.study.verdicts import Verdict, verdicts_on
from lti_app.study.views.suggestions import waiting_suggestions
from lti_app.tables.courses import Remit, Role, User
from lti_app.web.context import (
    CoursePages,
    current_db,
    current_guides,
    current_launch,
    current_site,
    open_to_assistants,
)
from lti_app.web.downloads import download
from lti_app.web.paging import asked_page

pages = CoursePages("classroom", {Role.INSTRUCTOR})


def _visible_groups() -> dict[int, tuple[str, ...]]:
    """The groups of each student whom the signed-in person may see."""
    db, launch = current_db(), current_launch()
    groups = groups_of(db, launch.course)
    return {key: groups.get(key, ()) for key in db.scalars(visible_students(db, launch))}


def _groups() -> list[str]:
    return in_order({name for names in _visible_groups().values() for name in names})


def _report() -> Report | None:
    launch, group, students = current_launch(), request.args.get("group", ""), None
    if group or not sees_whole_class(launch):
        students = [key for key, names in _visible_groups().items() if not group or group in names]
    if group and not students:
        raise Refusal("No student is in that group now. Pick another under Class.", status=404)
    return report_on(current_site(), current_db(), launch.course, students)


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
    report, launch = _report(), current_launch()
    instructs = launch.role is Role.INSTRUCTOR
    return render_template(
        "classroom/overview.html",
        report=report,
        advice=advise(report) if report else [],
        groups=_groups(),
        guides=current_guides(),
        waiting=waiting_suggestions() if instructs else 0,
        idle_assistants=_idle_assistants() if instructs else [],
        mistaken=_most_mistaken() if sees_whole_class(launch) else None,
    )


@pages.get("/class/students")
@open_to_assistants
def students() -> str:
    report = _report()
    shown, wanted, next_start = asked_page(
        report.students if report else (), lambda student: student.name
    )
    return render_template(
        "classroom/students.html",
        report=report,
        groups=_groups(),
        wanted=wanted,
        students=shown,
        next_start=next_start,
    )


def _ready_report() -> Report:
    if report := _report():
        return report
    raise Refusal("The class's figures are being prepared. Try again in a minute.", status=409)


@pages.get("/class/students.csv")
@open_to_assistants
def students_table() -> Response:
    header = ["Name", "Group", "Opened", "Sections done", "Checks", "Right", "Behind", "Stuck on"]
    words = {True: "yes", False: "no"}
    rows = (
        (
            s.name,
            s.group,
            words[s.launched],
            s.done,
            s.answers,
            s.right,
            words[s.behind],
            "; ".join(s.stuck_on),
        )
        for s in _ready_report().students
    )
    return download(write_table(header, rows), "students.csv")


@pages.get("/class/sections.csv")
@open_to_assistants
def sections_table() -> Response:
    report = _ready_report()
    rows = ((section.title, section.done, len(report.students)) for section in report.progress)
    return download(write_table(["Section", "Marked Done", "Students"], rows), "sections.csv")
