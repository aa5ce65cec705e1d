"""How the course is graded, and one activity's instructions and exceptions to that."""

import msgspec
from flask import render_template, request, url_for
from flask.typing import ResponseReturnValue

from lti_app.assignments.discussion import FEWEST_WORDS
from lti_app.assignments.grade_rules import is_past
from lti_app.assignments.schemes import can_send_zeros, changing_to, course_scheme
from lti_app.assignments.views.assignments import current_assignments, find_assignment
from lti_app.core.errors import Refusal
from lti_app.course.changes import Change, InstructionsChange, OwnSchemeChange, Scheme
from lti_app.course.summaries import Wording
from lti_app.tables import now
from lti_app.tables.courses import STAFF
from lti_app.web.context import (
    CoursePages,
    current_db,
    current_launch,
    save_edit,
    typed,
    typed_number,
)

pages = CoursePages("schemes", STAFF)

LONGEST_INSTRUCTIONS = 2000
# Each field of a scheme that is a number: its name in the form, and its least and greatest value.
NUMBERS = {
    "reading": ("reading weight", 0, 100),
    "practice": ("practice weight", 0, 100),
    "discussion": ("discussion weight", 0, 100),
    "notes": ("number of notes", 1, 20),
    "late": ("late credit", 0, 100),
    "late_days": ("number of late days", 1, 365),
}


def _form_context() -> dict[str, object]:
    zeros = can_send_zeros(current_db(), current_launch().course)
    return {"numbers": NUMBERS, "fewest_words": FEWEST_WORDS, "can_send_zeros": zeros}


def _sent_scheme() -> Scheme:
    numbers = {name: typed_number(*field) for name, field in NUMBERS.items()}
    scheme = msgspec.convert(numbers | {"zeros": "zeros" in request.form}, Scheme)
    if (total := sum(scheme.weights.values())) != 100:
        raise Refusal(f"The three weights add up to {total}%. Go back and make them 100%.")
    return scheme


def _exceptions() -> list[str]:
    return [
        assignment.key
        for assignment in current_assignments().values()
        if assignment.has_own_scheme and not assignment.withdrawn
    ]


@pages.get("/grading")
def of_course() -> str:
    graded = [listed for listed in current_assignments().values() if listed.graded]
    return render_template(
        "assignments/grading.html",
        scheme=course_scheme(current_db(), current_launch().course),
        past=sum(is_past(assignment.due_at, now()) for assignment in graded),
        exceptions=len(_exceptions()),
        **_form_context(),
    )


@pages.post("/grading")
def save_for_course() -> ResponseReturnValue:
    db, course = current_db(), current_launch().course
    changes: list[Change] = [changing_to(db, course, _sent_scheme(), past="past" in request.form)]
    if "exceptions" in request.form:
        changes += [OwnSchemeChange("course", key) for key in _exceptions()]
    return save_edit(Wording.COURSE_SCHEME_CHANGED(), *changes, to=url_for("scheduling.settings"))


@pages.get("/activities/<activity>/settings")
def of_activity(activity: str) -> str:
    return render_template(
        "assignments/settings.html",
        assignment=find_assignment(activity),
        longest=LONGEST_INSTRUCTIONS,
        **_form_context(),
    )


def sent_instructions() -> str:
    return typed("instructions", most=LONGEST_INSTRUCTIONS, needed=False)


@pages.post("/activities/<activity>/instructions")
def instruct(activity: str) -> ResponseReturnValue:
    summary = Wording.INSTRUCTIONS_CHANGED(activity=find_assignment(activity).title)
    return save_edit(summary, InstructionsChange(sent_instructions() or None, activity))


@pages.post("/activities/<activity>/scheme")
def save_for_activity(activity: str) -> ResponseReturnValue:
    title = find_assignment(activity).title
    if "course" in request.form:
        return save_edit(Wording.SCHEME_SHARED(activity=title), OwnSchemeChange("course", activity))
    change = OwnSchemeChange(_sent_scheme(), activity)
    return save_edit(Wording.OWN_SCHEME_SET(activity=title), change)
