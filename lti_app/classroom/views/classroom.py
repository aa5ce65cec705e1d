"""Who is stuck, and where."""

from flask import Response, render_template, request

from analysis.course.several_books import section_key
from lti_app.classroom.advice import advise
from lti_app.classroom.jobs import report_on
from lti_app.classroom.report import MOST_LISTED, Report
from lti_app.core.errors import Refusal
from lti_app.core.spreadsheets import write_table
from lti_app.course.groups import groups_of
from lti_app.study.verdicts import Verdict, verdicts_on
from lti_app.study.views.suggestions import waiting_suggestions
from lti_app.tables.courses import Role
from lti_app.web.context import (
    CoursePages,
    current_db,
    current_guides,
    current_launch,
    current_site,
)
from lti_app.web.downloads import download
from lti_app.web.paging import asked_page

pages = CoursePages("classroom", {Role.INSTRUCTOR})


def _groups() -> list[str]:
    return sorted(set(groups_of(current_db(), current_launch().course).values()), key=str.casefold)


def _report() -> Report | None:
    group = request.args.get("group", "")
    if group and group not in _groups():
        raise Refusal("This course has no such group. Pick another on the class page.", status=404)
    return report_on(current_site(), current_db(), current_launch().course, group)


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
def overview() -> str:
    report = _report()
    return render_template(
        "classroom/overview.html",
        report=report,
        advice=advise(report) if report else [],
        groups=_groups(),
        guides=current_guides(),
        waiting=waiting_suggestions(),
        mistaken=_most_mistaken(),
    )


@pages.get("/class/students")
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
def sections_table() -> Response:
    report = _ready_report()
    rows = ((section.title, section.done, len(report.students)) for section in report.progress)
    return download(write_table(["Section", "Marked Done", "Students"], rows), "sections.csv")
