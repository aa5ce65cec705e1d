"""Sending grades to gradebooks: the latest of each, and one call at a time to each platform.

No LMS tells us of a change in its gradebook, so each column is also compared with our grades.
"""

from datetime import datetime, timedelta
from functools import cache
from typing import Any

from sqlalchemy import Select, Update, bindparam, func, or_, select, union, update
from sqlalchemy.orm import Session, joinedload

from lti_app.assignments.ownership import is_ours, judge, same_figure
from lti_app.core.database import upsert
from lti_app.core.leases import Lease
from lti_app.core.queue import enqueue
from lti_app.core.site import Site
from lti_app.course.changes import DueDateChange
from lti_app.course.edits import in_force
from lti_app.lti import roster_job
from lti_app.lti.client import PlatformError
from lti_app.lti.columns import Column, Entry, Score
from lti_app.lti.platforms import services_of
from lti_app.lti.scores import NOT_A_STUDENT, Outlook, diagnose
from lti_app.tables import now
from lti_app.tables.activities import Activity, Delivery, Grade
from lti_app.tables.courses import Course, Platform
from lti_app.tables.lti import CourseSync, Sender

LEASE = Lease(Sender, Sender.busy_until, timedelta(minutes=3))  # outlasts one grade's calls
PAUSE = timedelta(seconds=20)
SWEEP = timedelta(minutes=1)
LONGEST_WAIT_SECONDS = 3600
OUTAGE_WAIT = timedelta(minutes=5)  # the longest, where the fault is not the grade's own
# A column is compared soon after it was used, then ever less often, until its term is long over.
SOON = timedelta(minutes=15)
SELDOM = timedelta(days=1)
ABANDONED_AFTER = timedelta(days=180)


def _row_of(activity: Activity) -> Update:
    """The session does not see this statement, so the course keeps its stamp."""
    return update(Activity).filter_by(course_id=activity.course_id, key=activity.key)


_COMPARE_SOONER = (  # every launch asks this
    update(Activity)
    .filter_by(course_id=bindparam("course"), key=bindparam("activity"))
    .where(or_(Activity.compare_at.is_(None), Activity.compare_at > bindparam("moment")))
    .values(compare_at=bindparam("moment"), used_at=bindparam("now"))
)


def compare_within(db: Session, course_id: int, activity: str, wait: timedelta = SOON) -> None:
    """Note that the activity is in use, and have its column compared with our grades."""
    used = {"course": course_id, "activity": activity, "now": now(), "moment": now() + wait}
    db.connection().execute(_COMPARE_SOONER, used)


def _with_columns(platform_id: int) -> Select[Activity]:
    return (
        select(Activity)
        .join(Course, Course.id == Activity.course_id)
        .where(Course.platform_id == platform_id, Activity.line_item.is_not(None))
        .execution_options(populate_existing=True)
    )


def _queue(platform_id: int) -> Select[Activity, Grade]:
    grades = _with_columns(platform_id).add_columns(Grade).join(Grade, Grade.of_activity())
    return grades.where(Grade.delivery == Delivery.WAITING)


def deliver(site: Site, platform_id: int) -> None:
    with site.session() as db:
        platform = db.get(Platform, platform_id)
        if platform is None or not platform.enabled:
            return
        upsert(db, Sender, {"platform_id": platform_id})
        sender = LEASE.take(db, Sender.platform_id == platform_id)
        if sender is None:
            return
        services, going = services_of(db, platform), True

        @cache  # a class's grades ask once what their column is worth
        def column_at(line_item: str) -> Column:
            return Column(services, line_item, platform.product)

        # The least tried first, so that grades which always fail hold up no others.
        grades = _queue(platform_id).order_by(Grade.tries, Grade.next_try_at).limit(1)
        columns = _with_columns(platform_id).order_by(Activity.compare_at).limit(1)
        while going:
            sender.busy_until = LEASE.end()
            if due := db.execute(grades.where(Grade.next_try_at <= now())).first():
                going = _deliver_one(db, column_at(due.Activity.line_item), *due)
            elif activity := db.scalar(columns.where(Activity.compare_at <= now())):
                column_at.cache_clear()
                going = _compare(db, column_at(activity.line_item), activity)
            else:
                break
        sender.busy_until = now() if going else now() + PAUSE
        db.commit()
        # This also takes up a grade whose own job came while we held the platform.
        soonest = db.scalar(_queue(platform_id).with_only_columns(func.min(Grade.next_try_at)))
        if soonest and (wait := max(soonest, sender.busy_until) - now()) < SWEEP:
            enqueue(site, deliver, platform_id, delay=max(0, wait.total_seconds()))


def _adopt_points(db: Session, column: Column, activity: Activity) -> bool:
    """The LMS says what an activity is worth, so that our pages show the figure that it holds."""
    if column.points is None or column.points == activity.points:
        return False
    activity.points = column.points
    db.commit()
    return True


def _handing_in(db: Session, grade: Grade) -> datetime | None:
    """The time to give Canvas, which measures it against its own due date to deduct points.

    Where we have a due date it is the only one, so Canvas is given no time.
    """
    dated = grade.activity_key in in_force(db, db.get_one(Course, grade.course_id), DueDateChange)
    return None if grade.handed_in or dated else grade.finished_at


def _deliver_one(db: Session, column: Column, activity: Activity, grade: Grade) -> bool:
    """Whether the platform is ready for another."""
    share, finished_at, student = grade.share, grade.finished_at, grade.user.lms_id
    row = update(Grade).filter_by(
        course_id=grade.course_id, activity_key=grade.activity_key, user_id=grade.user_id
    )

    unchanged = row.filter_by(share=share, finished_at=finished_at)

    def note(**values: Any) -> None:
        db.execute(row.values(**values))
        db.commit()

    def settle(delivery: Delivery, problem: str = "", **values: Any) -> None:
        """A grade that changed in the meantime goes on waiting."""
        db.execute(unchanged.values(delivery=delivery, problem=problem, **values))
        db.commit()

    # Put off before it is tried, so that a grade which kills its worker cannot block the rest.
    wait = timedelta(seconds=min(3 ** min(grade.tries, 8), LONGEST_WAIT_SECONDS))
    settle(Delivery.WAITING, grade.problem, tries=grade.tries + 1, next_try_at=now() + wait)
    ready = True
    try:
        if _adopt_points(db, column, activity):
            compare_within(db, activity.course_id, activity.key, timedelta())
            db.commit()
        entry, points = column.entry(student), activity.points
        if share is None:
            # Moodle keeps our figure beneath an override, to show again once that is cleared.
            ours = entry.share is not None and is_ours(entry.share, grade, points)
            if ours or column.product == "moodle":
                note(cleared=True)
                ready = column.clear(student)
            note(sent_share=None, offered_share=None, protected=False)
            settle(Delivery.IDLE, held_share=None, replacing=False)
            return ready
        verdict = judge(entry, grade, activity, column.product)
        if entry.share is not None and is_ours(entry.share, grade, points):
            note(sent_share=entry.share, sent_out_of=points)
        submitted_at = _handing_in(db, grade) if column.product == "canvas" else None
        if verdict is Delivery.WAITING or (verdict is Delivery.SENT and submitted_at):
            offered = db.scalar(unchanged.values(offered_share=share).returning(Grade.user_id))
            db.commit()
            if not offered:  # the student's work changed while we read the gradebook
                return True
            given, complete = round(share * points, 4), finished_at is not None
            score = Score(student, given, points, complete, submitted_at, entry.share is None)
            ready = column.post(score)
            handed_in = grade.handed_in or submitted_at is not None
            compare_within(db, activity.course_id, activity.key)
            posted = {"handed_in": handed_in, "protected": False, "cleared": False}
            note(sent_share=share, sent_out_of=points, **posted)
            # Moodle answers alike whether it shows our grade or a teacher's override.
            entry = column.entry(student) if column.product == "moodle" else Entry(share)
            verdict = Delivery.SENT if same_figure(entry.share, share, points) else Delivery.KEPT
    except PlatformError as error:
        found = diagnose(error)
        if found.outlook is Outlook.NO_ATTEMPTS and not grade.handed_in:
            settle(Delivery.WAITING, handed_in=True, next_try_at=now())
        elif found.words == NOT_A_STUDENT and not (share or grade.sent_share is not None):
            # Moodle's roster lists a non-editing teacher as a student.
            settle(Delivery.IDLE, share=None, offered_share=None, on_roll=False)
        elif found.outlook in (Outlook.NEVER, Outlook.NO_ATTEMPTS):
            settle(Delivery.FAILED, found.words)
        elif found.outlook is Outlook.PLATFORM_DOWN:
            settle(Delivery.WAITING, found.words, next_try_at=now() + min(wait, OUTAGE_WAIT))
        else:
            settle(Delivery.WAITING, found.words)
        return found.outlook is not Outlook.PLATFORM_DOWN
    protected = grade.protected and verdict is not Delivery.SENT
    settle(verdict, held_share=entry.share, replacing=False, protected=protected)
    return ready


def _compare(db: Session, column: Column, activity: Activity) -> bool:
    """Queue each grade that no longer stands as we say. Whether the platform is ready for more."""
    idle = now() - (activity.used_at or now())
    again = now() + min(max(idle, SOON), SELDOM) if idle < ABANDONED_AFTER else None
    db.execute(_row_of(activity).values(compare_at=again))
    db.commit()
    try:
        _adopt_points(db, column, activity)
        entries = column.entries()
    except PlatformError as error:
        down = diagnose(error).outlook is Outlook.PLATFORM_DOWN
        if down:
            db.execute(_row_of(activity).values(compare_at=now() + OUTAGE_WAIT))
        return not down
    ours = select(Grade).filter_by(course_id=activity.course_id, activity_key=activity.key)
    loaded = ours.options(joinedload(Grade.user)).execution_options(populate_existing=True)
    grades = db.scalars(loaded).all()
    moved = [
        grade.user_id
        for grade in grades
        if _has_moved(entries.get(grade.user.lms_id, Entry()), grade, activity, column.product)
    ]
    db.execute(
        update(Grade)
        .filter_by(course_id=activity.course_id, activity_key=activity.key)
        .where(Grade.user_id.in_(moved), Grade.share.is_not(None))
        .values(delivery=Delivery.WAITING, tries=0, next_try_at=now())
    )
    db.execute(_row_of(activity).values(compared_at=now()))
    # Only the roster can tell us that a student who left is back, and lacks their grade.
    if any(grade.share is None and grade.sent_share is not None for grade in grades):
        sync = db.get_one(CourseSync, activity.course_id, populate_existing=True)
        if sync.roster_url and roster_job.is_stale(sync):
            sync.roster_owed = True
    db.commit()
    return True


def _has_moved(entry: Entry, grade: Grade, activity: Activity, product: str) -> bool:
    if grade.share is None or grade.delivery is Delivery.WAITING:
        return False
    known = grade.share if grade.delivery is Delivery.SENT else grade.held_share
    if not same_figure(entry.share, known, activity.points):
        return True
    return judge(entry, grade, activity, product) is not grade.delivery


def sweep(site: Site) -> None:
    waiting = select(Grade.course_id).filter_by(delivery=Delivery.WAITING)
    comparing = select(Activity.course_id).where(Activity.line_item.is_not(None))
    due = union(
        waiting.where(Grade.next_try_at <= now()), comparing.where(Activity.compare_at <= now())
    )
    platforms = select(Course.platform_id).where(Course.id.in_(due)).distinct()
    with site.session() as db:
        for platform_id in db.scalars(platforms).all():
            if platform_id is not None:
                enqueue(site, deliver, platform_id)
