"""What LTI needs us to remember: keys, logins under way, and each platform's services."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import JSON, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from lti_app.tables import CourseId, Created, Table, now


def _platform_key() -> ForeignKey:
    return ForeignKey("platforms.id", ondelete="CASCADE")


class ToolKey(Table):
    __tablename__ = "tool_keys"

    id: Mapped[int] = mapped_column(primary_key=True)
    kid: Mapped[str]
    pem: Mapped[str]
    signs_from: Mapped[datetime]


class Sender(Table):
    """The turn to send grades to a platform, which one worker has at a time."""

    __tablename__ = "senders"

    platform_id: Mapped[int] = mapped_column(_platform_key(), primary_key=True)
    busy_until: Mapped[datetime] = mapped_column(default=now)


class Deployment(Table):
    __tablename__ = "deployments"

    platform_id: Mapped[int] = mapped_column(_platform_key(), primary_key=True)
    lms_id: Mapped[str] = mapped_column(primary_key=True)
    launched_at: Mapped[datetime | None]


class Login(Table):
    """A login that waits for its launch. The launch deletes it."""

    __tablename__ = "logins"
    __table_args__ = {"info": {"sign_in": True}}

    state: Mapped[str] = mapped_column(primary_key=True)
    nonce: Mapped[str]
    platform_id: Mapped[int] = mapped_column(_platform_key())
    browser: Mapped[str]
    created_at: Mapped[Created] = mapped_column(index=True)


class Purpose(StrEnum):
    REGISTER = "register"
    OPEN_ADMIN = "open-admin"
    BE_ADMIN = "be-admin"


class Ticket(Table):
    """A secret that allows one thing for a while."""

    __tablename__ = "tickets"
    __table_args__ = {"info": {"sign_in": True}}

    digest: Mapped[str] = mapped_column(primary_key=True)
    purpose: Mapped[Purpose]
    expires_at: Mapped[datetime]


class CourseSync(Table):
    """What a course has had from its platform, and what it is owed."""

    __tablename__ = "course_syncs"

    course_id: Mapped[CourseId] = mapped_column(primary_key=True)
    copied: Mapped[bool] = mapped_column(default=False)  # from the course that it descends from
    # The courses of which its staff said that it is no copy.
    declined: Mapped[list[int]] = mapped_column(JSON, default=list)
    concluded: Mapped[bool] = mapped_column(default=False)  # every enrolment in it has ended
    graded_revision: Mapped[str] = mapped_column(default="")  # a `Course.revision`
    regrade_at: Mapped[datetime | None]  # the next deadline that may bring a zero
    calendar_key: Mapped[str | None] = mapped_column(index=True)  # in the address of its due dates
    roster_url: Mapped[str | None]
    roster_owed: Mapped[bool] = mapped_column(default=False)
    roster_read_at: Mapped[datetime | None]
    roster_problem: Mapped[str] = mapped_column(default="")
