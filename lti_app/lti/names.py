"""What an LMS calls a person, and telling apart two people whom it calls the same."""

from functools import cache

from sqlalchemy import Update, bindparam, func, select, update
from sqlalchemy.orm import Session

from lti_app.tables.courses import Membership, User


def name_fields(
    name: str | None, family_name: str | None, id_number: str | int | None
) -> dict[str, str]:
    """The columns of `User` that an LMS has told. One that withholds names leaves all empty."""
    told = {"name": name, "family_name": family_name, "id_number": id_number}
    if not name:
        return dict.fromkeys(told, "")
    return {column: str(value) for column, value in told.items() if value}


@cache  # each first launch asks this
def _marking_namesakes() -> Update:
    name = func.lower(User.name)
    members = User.id.in_(select(Membership.user_id).filter_by(course_id=bindparam("course")))
    shared = select(name).where(members, User.name != "").group_by(name).having(func.count() > 1)
    unmarked = update(User).where(members, name.in_(shared.correlate(None)), ~User.has_namesake)
    return unmarked.values(has_namesake=True)


def mark_namesakes(db: Session, course_id: int) -> None:
    db.flush()
    db.connection().execute(_marking_namesakes(), {"course": course_id})
