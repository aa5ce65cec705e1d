"""One page on which the rules and due dates of all a course's activities change at once."""

from flask import render_template, request
from flask.typing import ResponseReturnValue
from sqlalchemy import func, select

from lti_app.assignments.activities import RULES
from lti_app.assignments.dates import read_date
from lti_app.assignments.schemes import can_send_zeros, course_scheme
from lti_app.assignments.views.assignments import current_assignments
from lti_app.assignments.views.calendar import feed_address
from lti_app.course.changes import Change, DueDateChange, GradingChange, WithdrawalChange
from lti_app.course.edits import record_edit
from lti_app.course.members import class_of
from lti_app.course.summaries import Wording
from lti_app.tables.activities import Delivery, Grade, Grading
from lti_app.tables.courses import STAFF, Role
from lti_app.web.context import CoursePages, current_db, current_launch, save_and_go

pages = CoursePages("scheduling", STAFF)


def _stuck_grades() -> dict[str, int]:
    course_id = current_launch().course_id
    query = (
        select(Grade.activity_key, func.count())
        .where(Grade.course_id == course_id, Grade.user_id.in_(class_of(course_id)))
        .where(Grade.delivery.in_([Delivery.FAILED, Delivery.WAITING]), Grade.problem != "")
        .group_by(Grade.activity_key)
    )
    return {key: count for key, count in current_db().execute(query)}


@pages.get("/schedule")
def settings() -> str:
    return render_template(
        "assignments/schedule.html",
        assignments=[listed for listed in current_assignments().values() if not listed.replaced],
        rules=RULES,
        scheme=course_scheme(current_db(), current_launch().course),
        can_send_zeros=can_send_zeros(current_db(), current_launch().course),
        calendar=feed_address(),
        stuck=_stuck_grades() if current_launch().role is Role.INSTRUCTOR else {},
    )


def _changes(key: str) -> tuple[list[Change], list[Change]]:
    """What differs from the page as it was shown, so that a colleague's later change stays."""
    form = request.form
    rules: list[Change] = []
    dates: list[Change] = []
    grading = form.get(f"grading-{key}", type=Grading)
    if grading and grading != form.get(f"was-grading-{key}"):
        rules.append(GradingChange(grading, key))
    if (withdrawn := f"withdrawn-{key}" in form) != (f"was-withdrawn-{key}" in form):
        rules.append(WithdrawalChange(withdrawn or None, key))
    due_at = read_date(form.get(f"due-{key}", ""))
    if due_at != read_date(form.get(f"was-due-{key}", "")):
        dates.append(DueDateChange(due_at, key))
    return rules, dates


@pages.post("/schedule")
def save() -> ResponseReturnValue:
    db, launch = current_db(), current_launch()
    found = [_changes(key) for key in current_assignments()]
    rules = [change for changes, _ in found for change in changes]
    dates = [change for _, changes in found for change in changes]
    summaries = []
    for wording, changes in ((Wording.SETTINGS_CHANGED, rules), (Wording.DUE_DATES_CHANGED, dates)):
        if changes:
            summary = wording(count=len({change.target for change in changes}))
            record_edit(db, launch, summary, changes, lasting=changes is rules)
            summaries.append(str(summary))
    return save_and_go(". ".join(summaries or ["Nothing had changed"]) + ".")
