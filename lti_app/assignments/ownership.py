"""Whose figure is in the gradebook, and so whether a grade may take its place.

A figure is ours if it is the one that this course last sent. Ours, or a blank, gives way to any
grade. A figure from work that no longer counts, as after an erasure or a change of reading, gives
way only to a higher one. Any other may be a person's, and stands until an instructor decides.
"""

from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_app.lti.columns import Entry
from lti_app.tables import hash_of
from lti_app.tables.activities import Activity, Delivery, Grade
from lti_app.tables.courses import Course, Platform, User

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
    already_sent = same_figure(grade.sent_share, grade.share, points)
    is_zero = grade.zeroed and not grade.share
    if held is None:
        if product == "moodle":  # it lists a blank override, and forgets whoever it unenrols
            if grade.cleared or not entry.emptied:
                return Delivery.WAITING
            if is_zero and never_sent:  # it would also wipe a teacher's feedback
                return Delivery.EXCUSED
            return Delivery.KEPT if already_sent else Delivery.WAITING
        by_a_person = product == "canvas" or not never_sent  # some LMSs list the ungraded too
        return Delivery.EXCUSED if entry.emptied and by_a_person else Delivery.WAITING
    agrees = same_figure(held, grade.share, points)
    is_higher = grade.share > held and not agrees
    if is_ours(held, grade, points):
        if agrees:
            return Delivery.SENT
        return Delivery.AHEAD if grade.protected and not is_higher else Delivery.WAITING
    if is_zero:  # it may be ours from before a restore, and sending it again makes it so
        return Delivery.WAITING if agrees and not already_sent else Delivery.KEPT
    erased = (activity.erased_figures or {}).get(_pseudonym(activity, grade.user), ())
    was_erased = never_sent and any(_was_sent(held, points, *figure) for figure in erased)
    # Moodle itself shields what a teacher enters, so there a higher grade is always safe to send.
    may_be_raised = product == "moodle" or was_erased
    if may_be_raised and is_higher and not already_sent:
        return Delivery.WAITING
    return Delivery.AHEAD if may_be_raised and never_sent else Delivery.KEPT


def _pseudonym(activity: Activity, user: User) -> str:
    return hash_of(f"{activity.course_id} {user.lms_id}")


def keep_figures_unnamed(db: Session, course: Course, user: User) -> None:
    """Before an erasure, which leaves the student's grades in the gradebook: note those figures.

    They let us know our own grade again if the student goes on working.
    """
    if db.scalar(select(Platform.product).filter_by(id=course.platform_id)) == "moodle":
        return  # `judge` needs none there, and a hash would not hide Moodle's serial numbers
    theirs = select(Grade, Activity).join(Activity, Grade.of_activity())
    for grade, activity in db.execute(
        theirs.where(Grade.course_id == course.id, Grade.user_id == user.id)
    ).all():
        out_of = grade.sent_out_of or activity.points
        shares = {grade.sent_share, grade.offered_share}
        if figures := [(share, out_of) for share in shares if share is not None]:
            others = activity.erased_figures or {}
            activity.erased_figures = others | {_pseudonym(activity, user): figures}
