"""An activity's page: what counted so far, and the refresher that prepares for its reading."""

from flask import redirect, render_template, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import select

from lti_app.assignments.discussion import FEWEST_WORDS
from lti_app.assignments.grade_rules import is_past
from lti_app.assignments.views.assignments import due_next, find_assignment, own_tally, own_work
from lti_app.study.views.offers import journey_to, offer_for
from lti_app.tables import now
from lti_app.tables.activities import Grade
from lti_app.tables.courses import TEACHERS, TEAM
from lti_app.web.context import EVERYONE, CoursePages, current_db, current_guides, current_launch

pages = CoursePages("activity", EVERYONE)


@pages.get("/activities/<activity>")
def show(activity: str) -> ResponseReturnValue:
    launch, assignment = current_launch(), find_assignment(activity)
    if launch.role in TEACHERS:
        return redirect(url_for("gradebook.grades", activity=activity))
    own = select(Grade).filter_by(course_id=launch.course_id, user_id=launch.user_id)
    tally = own_tally(assignment)
    has_reading = tally.to_do and launch.role not in TEAM
    notes = {note.id for note in own_work().notes if note.reading in assignment.readings}
    return render_template(
        "assignments/activity.html",
        assignment=assignment,
        tally=tally,
        offer=offer_for(journey_to(assignment, tally.to_do[0])) if has_reading else None,
        guides=current_guides(),
        grade=current_db().scalar(own.filter_by(activity_key=activity)),
        closed=is_past(tally.deadline, now()),
        too_late=tally.is_too_late_at(now()),
        refused_notes=len(notes & assignment.disallowed),
        fewest_words=FEWEST_WORDS,
        due_next=due_next(besides=assignment),
    )
