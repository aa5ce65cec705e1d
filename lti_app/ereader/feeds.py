"""Each person's OPDS feed, from which an e-reader fetches their copies."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_app.core.database import upsert
from lti_app.core.errors import Refusal
from lti_app.tables import hash_of
from lti_app.tables.courses import Course, Membership, Platform
from lti_app.tables.reading import Feed


def renew_feed(db: Session, course_id: int, user_id: int, token: str) -> None:
    """The token replaces any earlier one."""
    upsert(db, Feed, {"course_id": course_id, "user_id": user_id}, token_hash=hash_of(token))


def open_feed(db: Session, token: str) -> tuple[Course, Membership]:
    """The course and the member whose token this is, while they are in the course."""
    query = (
        select(Course, Membership)
        .select_from(Course)
        .join(Feed, Feed.course_id == Course.id)
        .join(
            Membership, (Membership.course_id == Course.id) & (Membership.user_id == Feed.user_id)
        )
        .outerjoin(Platform, Platform.id == Course.platform_id)
        .where(Feed.token_hash == hash_of(token), Membership.active, Platform.enabled.is_not(False))
    )
    if found := db.execute(query).first():
        return found[0], found[1]
    raise Refusal(
        "This feed has been turned off or replaced. Open a book from your course, and make a new "
        "address under “Read it on an e-reader”.",
        status=404,
    )
