"""Any form that would lower grades is taken back, and says by how much before it asks again."""

from collections.abc import Sequence
from functools import partial

from flask import (
    Blueprint,
    copy_current_request_context,
    current_app,
    g,
    render_template,
    request,
    url_for,
)
from flask.typing import ResponseReturnValue
from sqlalchemy import event, select
from sqlalchemy.orm import Session

from lti_app.assignments.consequences import (
    Fall,
    Proposal,
    carry_through,
    falls_from,
    students_to_compare,
)
from lti_app.assignments.jobs import regrades
from lti_app.core.queue import enqueue
from lti_app.core.templating import count_of
from lti_app.tables.books import CourseBook
from lti_app.tables.courses import TEAM, Course
from lti_app.tables.stamps import take_restamped
from lti_app.web.context import current_db, current_launch, current_site, wants_json
from lti_app.web.form_guard import sending_page

pages = Blueprint("consequences", __name__)

AGREED = "grades to lower"  # the field that holds the number which staff were told
UNCONFIRMED = 428
FEW_GRADES = 100  # which are compared in less time than it takes to handle a form again


class WouldLower(Exception):
    def __init__(self, falls: Sequence[Fall]) -> None:
        self.falls, self.count = falls, sum(len(fall.losses) + fall.zeros for fall in falls)
        super().__init__(f"This would lower {count_of(self.count, 'grade')}")


class SlowToWeigh(Exception):
    """Comparing a large class's grades takes seconds, for which no other writer should wait."""

    def __init__(self, proposal: Proposal, students: Sequence[int]) -> None:
        self.proposal, self.students = proposal, students


@pages.before_app_request
def _watch_commits() -> None:
    if request.method == "POST":
        changed: set[int] = set()
        event.listen(current_db(), "before_commit", partial(_weigh, changed))
        event.listen(current_db(), "after_commit", partial(_regrade, changed))


def _weigh(changed: set[int], db: Session) -> None:
    if db.in_nested_transaction():
        return
    for course_id in take_restamped(db):
        launch = g.get("launch")
        knowingly = bool(launch) and launch.role in TEAM and launch.course_id == course_id
        if course := db.get(Course, course_id):
            proposal = carry_through(current_site(), db, course, knowingly=knowingly)
            if proposal and proposal.made_to != g.get("weighed_at"):
                _refuse_to_lower(db, proposal)
            changed.add(course_id)
    take_restamped(db)  # by our own notes


def _refuse_to_lower(db: Session, proposal: Proposal) -> None:
    students = students_to_compare(db, proposal)
    can_repeat = not ("weighed_at" in g or "has_committed" in g or any(request.files.values()))
    if can_repeat and len(students) * len(proposal.touched) > FEW_GRADES:
        raise SlowToWeigh(proposal, students)
    if lowering := _unagreed(proposal, students):
        raise lowering


def _unagreed(proposal: Proposal, students: Sequence[int]) -> WouldLower | None:
    """If more students have got ahead since staff agreed, they are asked anew."""
    lowering = WouldLower(falls_from(current_site(), proposal, students))
    return lowering if lowering.count > max(request.form.get(AGREED, 0, int), 0) else None


@pages.app_errorhandler(SlowToWeigh)
def _weigh_apart(slow: SlowToWeigh) -> ResponseReturnValue:
    """Take the change back, compare with no lock held, and then handle the form afresh."""
    current_db().rollback()
    if lowering := _unagreed(slow.proposal, slow.students):
        return _ask(lowering)
    handle_again = copy_current_request_context(current_app.full_dispatch_request)
    with current_app.app_context():
        g.weighed_at = slow.proposal.made_to
        return handle_again()


def _regrade(changed: set[int], _db: Session) -> None:
    g.has_committed = True
    while changed:
        enqueue(current_site(), regrades.regrade_course, changed.pop())


@pages.app_errorhandler(WouldLower)
def _ask(lowering: WouldLower) -> ResponseReturnValue:
    db, action = current_db(), request.full_path
    held = select(CourseBook.edition_id).filter_by(course_id=current_launch().course_id)
    proposed = set(db.scalars(held))
    db.rollback()
    if any(request.files.values()):  # no page can send a file again, but the book is stored
        action = url_for("editions.adopt", edition=sorted(proposed - set(db.scalars(held))))
    g.pop("guides", None)  # they may be those of the change that was taken back
    if wants_json():
        return {"error": f"{lowering}, so nothing was changed."}, UNCONFIRMED
    fields = request.form.copy()
    fields[AGREED] = str(lowering.count)
    fields["sent-from"] = sending_page()
    home = url_for("library.books")
    page = render_template(
        "assignments/lowering.html",
        lowering=lowering,
        action=action,
        fields=fields.items(multi=True),
        back=home + sending_page().partition(home)[2],
    )
    return page, UNCONFIRMED
