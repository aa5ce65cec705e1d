"""Sign-in links, for a designer whose course is in no LMS yet."""

import secrets
from datetime import timedelta

from sqlalchemy import delete
from sqlalchemy.orm import Session

from lti_app.core.errors import Refusal
from lti_app.course.members import local_course, local_user
from lti_app.tables import hash_of, now
from lti_app.tables.courses import Course, User
from lti_app.tables.studio import SignInLink

LIFETIME = timedelta(hours=24)


def make_link(db: Session, course: str, name: str) -> str:
    """The secret of a new link. Only its hash is stored."""
    secret = secrets.token_urlsafe(32)
    db.add(
        SignInLink(
            digest=hash_of(secret),
            user_id=local_user(db, name).id,
            course_id=local_course(db, course).id,
            expires_at=now() + LIFETIME,
        )
    )
    return secret


def spend_link(db: Session, secret: str) -> tuple[User, Course]:
    ids = db.execute(
        delete(SignInLink)
        .where(SignInLink.digest == hash_of(secret), SignInLink.expires_at > now())
        .returning(SignInLink.user_id, SignInLink.course_id)
    ).first()
    if ids is None:
        raise Refusal(
            "This link has been used or has expired. Run `foreread studio` for a new one; "
            "your work is kept.",
            status=401,
        )
    return db.get_one(User, ids.user_id), db.get_one(Course, ids.course_id)
