"""Whose figure is in the gradebook, and so whether a grade may take its place.

A figure is ours if it is the one that this course last sent. Ours, or a blank, gives way to any
grade. A figure from work that the course no longer knows of, before a restore or an erasure, gives
way only to a higher one. What a person put there stands until an instructor replaces it.
"""

from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_app.lti.columns import Entry
from lti_app.tables.activities import Activity, Delivery, Grade

ROUNDING = 0.0051  # points; gradebooks keep two decimals or more


def same_figure(first: float | None, second: float | None, points: float) -> bool:
    """Of two shares of these points. A blank is the same only as a blank."""
    if first is None or second is None:
        return first is second
    return abs(first - second) * points <= ROUNDING


def _was_sent(held: float, points: float, share: float | None, out_of: float | None) -> bool:
    """When an assignment's points change, Moodle keeps each share and Canvas each raw score."""
    if share is None:
        return False
    raw = share * (out_of or points) / points
    return same_figure(held, share, points) or same_figure(held, raw, points)


def is_ours(held: float, grade: Grade, points: float) -> bool:
    shares = (grade.sent_share, grade.offered_share)
    return any(_was_sent(held, points, share, grade.sent_out_of) for share in shares)


def judge(entry: Entry, grade: Grade, activity: Activity, product: str) -> Delivery:
    """How the grade stands beside what the gradebook holds. WAITING means that it may be sent."""
    assert grade.share is not None
    held, points, never_sent = entry.share, activity.points, grade.sent_share is None
    if grade.replacing and same_figure(held, grade.held_share, points):
        return Delivery.WAITING
    if held is None:
        # Moodle empties the grades of whoever it unenrols. Some LMSs list the ungraded too.
        by_a_person = product == "canvas" or (product != "moodle" and not never_sent)
        return Delivery.EXCUSED if entry.emptied and by_a_person else Delivery.WAITING
    agrees = same_figure(held, grade.share, points)
    if is_ours(held, grade, points):
        return Delivery.SENT if agrees else Delivery.WAITING
    erased = any(_was_sent(held, points, *figure) for figure in activity.erased_figures or ())
    # Moodle itself shields what a teacher enters, so there a higher grade is always safe to send.
    may_be_raised = product == "moodle" or (erased and never_sent)
    is_higher = grade.share > held and not agrees
    if may_be_raised and is_higher and not same_figure(grade.sent_share, grade.share, points):
        return Delivery.WAITING
    return Delivery.AHEAD if may_be_raised and never_sent else Delivery.KEPT


def keep_figures_unnamed(db: Session, course_id: int, user_id: int) -> None:
    """Before an erasure, which leaves the student's grades in the gradebook: note the bare figures.

    They name nobody, and let us know our own grade again if the student goes on working.
    """
    theirs = select(Grade, Activity).join(Activity, Grade.of_activity())
    for grade, activity in db.execute(
        theirs.where(Grade.course_id == course_id, Grade.user_id == user_id)
    ).all():
        out_of = grade.sent_out_of or activity.points
        shares = {grade.sent_share, grade.offered_share}
        figures = {(share, out_of) for share in shares if share is not None}
        figures |= {(share, points) for share, points in activity.erased_figures or ()}
        activity.erased_figures = sorted(figures)
