"""Who may take a copy of a book away: the instructor's switch, and each person's feed."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_app.database import upsert
from lti_app.edits import Change, edited
from lti_app.errors import Refusal
from lti_app.tables import hash_of
from lti_app.tables.courses import Course, Membership, Platform, Role
from lti_app.tables.reading import Feed

NO_DOWNLOADS = "no-downloads"  # the kind of edit


def downloads_allowed(db: Session, course: Course, book_id: str, role: Role) -> bool:
    """Never to a guest, who may be anyone at all."""
    return role is not Role.GUEST and not edited(db, course, NO_DOWNLOADS, book_id).get("")


def downloads_change(book_id: str, allowed: bool) -> Change:
    return Change(NO_DOWNLOADS, None if allowed else True, book=book_id)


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
