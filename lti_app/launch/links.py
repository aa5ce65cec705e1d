"""Finding the activity behind a link, also after the link or its course was copied."""

from datetime import timedelta

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from lti_app.assignments.activities import grading_of
from lti_app.assignments.jobs.delivery import SOON, compare_within
from lti_app.assignments.succession import copy_settings, hand_over
from lti_app.core.database import rows_with
from lti_app.course.books import course_books
from lti_app.launch.arrival import Arrival
from lti_app.library.carry_over import adopt_edition
from lti_app.lti.adapter import LaunchError
from lti_app.lti.message import Message
from lti_app.tables import new_id, now
from lti_app.tables.activities import Activity, Delivery, Grade
from lti_app.tables.courses import STAFF, TEAM, Course, Membership
from lti_app.tables.stamps import take_turn


def teaches(db: Session, arrival: Arrival, source: Course) -> bool:
    member = db.get(Membership, (source.id, arrival.user.id))
    there = member is not None and member.active and member.role in STAFF
    return there and arrival.message.role in STAFF


def copy_of(db: Session, activity: Activity, course: Course) -> Activity:
    return Activity(
        course_id=course.id,
        key=activity.key,
        origin=activity.origin,
        title=activity.title,
        readings=activity.readings,
        grading=grading_of(db, db.get_one(Course, activity.course_id), activity),
        points=activity.points,
        created_at=activity.created_at,
        roll_at=now(),  # nobody can have missed it at a date that is already past
        pick_id=activity.pick_id,
        replaced=activity.replaced,
        follows_course=activity.follows_course,
        title_zone=activity.title_zone,
    )


def _borrow(db: Session, arrival: Arrival, key: str) -> Activity:
    """One link that came from another course, with any books that this one lacks."""
    message, course = arrival.message, arrival.course
    elsewhere = select(Activity, Course).join(Course).where(Activity.key == key)
    holders = db.execute(elsewhere.filter_by(platform_id=course.platform_id)).all()
    history = message.copied_from
    nearest_first = sorted(
        holders, key=lambda row: [*history, row.Course.lms_id].index(row.Course.lms_id)
    )
    for activity, source in nearest_first:
        needed = {book for book, _ in activity.readings}
        needed -= {held.book_id for held in course_books(db, course)}
        if not needed or source.lms_id in history or teaches(db, arrival, source):
            for held in course_books(db, source):
                if held.book_id in needed:
                    adopt_edition(db, course, held.edition)
            borrowed = copy_of(db, activity, course)
            copy_settings(db, activity, borrowed)
            return borrowed
    raise LaunchError(
        "foreign-link",
        "This link was made for another course. Someone who teaches both courses can bring it over "
        "by opening it once; or an instructor can edit the activity and select the reading again.",
        status=403,
    )


def _linked(db: Session, course: Course, link_id: str) -> Activity | None:
    return rows_with(db, Activity, {"course_id": course.id, "link_id": link_id}).first()


def _behind(db: Session, course: Course, link_id: str, key: str) -> Activity | None:
    """The activity that this link has opened before, if it still carries that one's key."""
    activity = _linked(db, course, link_id)
    if activity and key == (activity.origin or activity.key):
        return activity
    return _linked(db, course, f"{link_id} {key}")


def open_activity(db: Session, arrival: Arrival) -> Activity | None:
    """The activity behind the launched link. None for a link with nothing picked."""
    message, course = arrival.message, arrival.course
    key, link = message.custom("activity"), message.link
    if link is None or not key:
        return None
    activity = _behind(db, course, link.id, key)
    if activity is None:
        take_turn(db, course)
        db.expire_all()  # a classmate's launch may have bound it meanwhile
        activity = _behind(db, course, link.id, key) or _bind(db, arrival, link.id, key)
    line_item = message.line_item
    if activity.link_id == link.id:
        activity.title = link.title or activity.title
    elif (first := _linked(db, course, link.id)) and first.line_item == line_item:
        line_item = None  # a column holds one activity's grades
    if activity.line_item != line_item:
        activity.line_item = line_item
        grades = update(Grade).filter_by(course_id=course.id, activity_key=activity.key)
        db.execute(grades.values(share=None, delivery=Delivery.IDLE))
    db.flush()
    if line_item:  # staff may have come straight from changing the gradebook
        compare_within(db, course.id, activity.key, timedelta() if message.role in TEAM else SOON)
    return activity


def _bind(db: Session, arrival: Arrival, link_id: str, key: str) -> Activity:
    """Give a link the activity whose key it now carries."""
    course = arrival.course
    earlier, activity = _linked(db, course, link_id), _unclaimed(db, arrival, key)
    if earlier and earlier.pick_id and earlier.pick_id == activity.pick_id:
        link_id = f"{link_id} {key}"  # Open edX gives one id to all that is selected together
    elif earlier:
        hand_over(db, course, earlier, activity)
    activity.link_id, activity.staff_only = link_id, earlier is None or earlier.staff_only
    activity.replaced = False
    db.add(activity)
    return activity


def note_release(activity: Activity, message: Message) -> None:
    """Staff and administrators can open a link that the LMS hides, so they prove nothing."""
    if message.published is not None:
        activity.staff_only = not message.published
    elif message.role not in TEAM and (message.is_enrolled or not message.subject):
        activity.staff_only = False


def _unclaimed(db: Session, arrival: Arrival, key: str) -> Activity:
    """An activity for a link that we have not met. Duplicates of a link each get their own."""
    message, course = arrival.message, arrival.course
    carried = (Activity.key == key) | (Activity.origin == key)
    query = select(Activity).filter_by(course_id=course.id).where(carried)
    kin = db.scalars(query.order_by(Activity.origin.is_not(None))).all()
    if not kin:
        return _borrow(db, arrival, key)
    if free := [activity for activity in kin if activity.link_id is None]:
        title = message.link and message.link.title
        return next((activity for activity in free if activity.title == title), free[0])
    duplicate = copy_of(db, kin[0], course)
    duplicate.key, duplicate.origin = new_id(), key
    copy_settings(db, kin[0], duplicate)
    return duplicate
