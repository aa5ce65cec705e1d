"""A course's activities as their readers see them, and the Done button."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from flask import g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import delete

from lti_app.assignments.activities import Assignment, course_assignments
from lti_app.assignments.grade_rules import Line, Tally, Work, is_past, tally
from lti_app.assignments.grades import regrade_student
from lti_app.assignments.tasks import AssignedSection
from lti_app.assignments.work import load_work
from lti_app.core.database import upsert
from lti_app.core.errors import Refusal
from lti_app.core.templating import count_of
from lti_app.tables import now
from lti_app.tables.activities import Done
from lti_app.tables.courses import STAFF, TEAM
from lti_app.web.context import (
    EVERYONE,
    CoursePages,
    current_db,
    current_launch,
    current_site,
    find_guide,
    find_section,
    save_and_go,
)

pages = CoursePages("assignments", EVERYONE)


@dataclass(frozen=True)
class PlaceInWork:
    """Where a section stands in the reader's assigned work."""

    done: bool
    assignment: Assignment | None = None  # the one launched, or else one that has the section
    tally: Tally | None = None
    assigned: Line | None = None  # the section in that tally
    onward: AssignedSection | None = None  # the assignment's next section that needs work
    overdue: bool = False
    too_late: bool = False  # even for late credit


@dataclass(frozen=True)
class Upcoming:
    assignment: Assignment
    deadline: datetime


def current_assignments() -> Mapping[str, Assignment]:
    return course_assignments(current_db(), current_launch().course)


def find_assignment(key: str) -> Assignment:
    assignment = current_assignments().get(key)
    if assignment and (assignment.released or current_launch().role in TEAM):
        for reading in assignment.readings:
            find_guide(reading.book)  # that of a withdrawn activity may be with the staff again
        return assignment
    raise Refusal("This course has no such activity. Open it again from the course.", status=404)


def listed_assignments() -> list[Assignment]:
    return [
        assignment
        for assignment in current_assignments().values()
        if assignment.released and not assignment.withdrawn
    ]


def own_work() -> Work:
    if "work" not in g:
        launch = current_launch()
        g.work = load_work(current_db(), launch.course, [launch.user_id])[launch.user_id]
    work: Work = g.work
    return work


def own_tally(assignment: Assignment) -> Tally:
    return tally(assignment, own_work())


def due_next(besides: Assignment | None = None) -> Upcoming | None:
    """The soonest work that a student has left, and still has time for."""
    launch = current_launch()
    if launch.role in TEAM:
        return None
    upcoming = [
        Upcoming(assignment, deadline)
        for assignment in listed_assignments()
        if assignment is not besides
        and (deadline := assignment.deadline(launch.user_id))
        and not is_past(deadline, now())
    ]
    for soonest in sorted(upcoming, key=lambda later: later.deadline):
        earned = own_tally(soonest.assignment)
        if earned.lines and not (earned.excused or earned.completed_at):
            return soonest
    return None


def reading_url(reading: AssignedSection) -> str:
    return url_for("reader.section", book=reading.book, section=reading.section)


def place_of(book: str, section: str) -> PlaceInWork:
    """A request is about one section, and a page asks above it and below."""
    if "assigned_place" not in g:
        g.assigned_place = _place(AssignedSection(book, section))
    place: PlaceInWork = g.assigned_place
    return place


def _place(here: AssignedSection) -> PlaceInWork:
    done = own_work().done
    assignment = current_assignments().get(current_launch().details.get("activity", ""))
    if assignment is None or here not in assignment.readings:
        assignment = next(
            (listed for listed in listed_assignments() if here in listed.readings), assignment
        )
    if assignment is None:
        return PlaceInWork(here in done)
    earned, readings = own_tally(assignment), assignment.readings
    if here not in readings:
        return PlaceInWork(here in done, assignment, earned)
    at = readings.index(here)
    rest = (line for line in earned.lines[at + 1 :] + earned.lines[:at] if line.needs_work)
    onward = next((line.reading for line in rest), None)
    overdue, too_late = is_past(earned.deadline, now()), earned.is_too_late_at(now())
    return PlaceInWork(
        here in done, assignment, earned, earned.lines[at], onward, overdue, too_late
    )


@pages.get("/activities")
def listing() -> ResponseReturnValue:
    if current_launch().role in STAFF:
        return redirect(url_for("scheduling.settings"))
    tallied = [(assignment, own_tally(assignment)) for assignment in listed_assignments()]
    return render_template("assignments/list.html", assignments=tallied)


def landing_url(activity: str) -> str:
    """Where a launch lands: a student sees the text at once."""
    to_do = own_tally(find_assignment(activity)).to_do
    if to_do and current_launch().role not in TEAM:
        return reading_url(to_do[0])
    return url_for("activity.show", activity=activity)


@pages.get("/activities/<activity>/start")
def resume(activity: str) -> ResponseReturnValue:
    return redirect(landing_url(activity))


def _refuse_to_lose_credit(here: AssignedSection) -> None:
    """Once the due date has passed, a mark that is taken back could never count as much again."""
    for assignment in listed_assignments():
        if assignment.graded and here in assignment.readings:
            earned = own_tally(assignment)
            counted = any(line.worth and line.reading == here for line in earned.lines)
            if counted and is_past(earned.deadline, now()):
                raise Refusal(
                    f"This section counted toward “{assignment.title}”, which is past its due "
                    "date, so it stays done.",
                    status=409,
                )


@pages.post("/done/<book>/<section>")
def mark(book: str, section: str) -> ResponseReturnValue:
    db, launch = current_db(), current_launch()
    here = AssignedSection(book, find_section(find_guide(book), section).id)
    place, done = place_of(*here), request.form.get("done") != "no"
    key = {
        "course_id": launch.course_id,
        "user_id": launch.user_id,
        "book_id": book,
        "section_id": section,
    }
    if done:
        upsert(db, Done, key)  # marking it twice keeps the first time
    else:
        _refuse_to_lose_credit(here)
        db.execute(delete(Done).filter_by(**key))
    regrade_student(current_site(), db, launch.course, launch.user)
    if not (done and place.assignment and place.assigned):
        return save_and_go(to=reading_url(here), anchor="done")
    if left := place.assigned.open_questions:
        still = count_of(left, place.assignment.question_noun)
        reminder = f"Done. This section still has {still} toward your grade."
        return save_and_go(reminder, to=reading_url(here), anchor="done")
    overview = url_for("activity.show", activity=place.assignment.key)
    title = find_guide(book).sections[section].title
    return save_and_go(
        f"“{title}” is done.", to=reading_url(place.onward) if place.onward else overview
    )
