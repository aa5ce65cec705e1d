"""Platforms, their people and courses, and who is signed in."""

import unicodedata
from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import JSON, ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from lti_app.tables import CourseId, Created, Table, UserId, new_id


class Role(StrEnum):
    INSTRUCTOR = "instructor"
    ASSISTANT = "assistant"  # sees and helps their own students, and changes no material
    DESIGNER = "designer"  # shapes the material, but sees no student's work
    STUDENT = "student"
    GUEST = "guest"  # reads, but is not counted in the class


STAFF = frozenset({Role.INSTRUCTOR, Role.DESIGNER})  # who may change the course
TEACHERS = frozenset({Role.INSTRUCTOR, Role.ASSISTANT})  # who may see students' work
TEAM = STAFF | TEACHERS  # who is not there to learn


class Remit(StrEnum):
    """What an instructor or assistant is trusted with."""

    GROUPS = "groups"  # an assistant to the students of their own groups
    CLASS = "class"  # an assistant to every student
    COURSE = "course"  # an instructor


class Platform(Table):
    """One registration with an LMS. Ids from an LMS are unique only within one of these."""

    __tablename__ = "platforms"
    __table_args__ = (UniqueConstraint("issuer", "client_id"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    issuer: Mapped[str]
    client_id: Mapped[str]
    name: Mapped[str] = mapped_column(default="")
    auth_url: Mapped[str]
    token_url: Mapped[str]
    keys_url: Mapped[str]
    token_audience: Mapped[str] = mapped_column(default="")  # where it is not `token_url`
    product: Mapped[str] = mapped_column(default="")  # "moodle", "canvas", or "" for any other
    enabled: Mapped[bool] = mapped_column(default=True)
    created_at: Mapped[Created]


def _unaccented(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


class User(Table):
    __tablename__ = "users"
    __table_args__ = (UniqueConstraint("platform_id", "lms_id"), {"sqlite_autoincrement": True})

    id: Mapped[int] = mapped_column(primary_key=True)
    # None for people and courses that belong to no LMS, such as the demo's.
    platform_id: Mapped[int | None] = mapped_column(ForeignKey("platforms.id", ondelete="CASCADE"))
    lms_id: Mapped[str]
    name: Mapped[str] = mapped_column(default="")
    family_name: Mapped[str] = mapped_column(default="")
    id_number: Mapped[str] = mapped_column(default="")  # the institution's; for teachers' eyes
    has_namesake: Mapped[bool] = mapped_column(default=False)  # in one of their courses

    @property
    def shown_name(self) -> str:
        """An LMS may be set to keep names from us, and two people may have one name."""
        if self.name and self.has_namesake:
            return f"{self.name} (no. {self.id})"
        return self.name or f"Unnamed {self.id}"

    @property
    def sort_key(self) -> tuple[str, str, int]:
        """By family name, with "Émond" among the Es. The unnamed come last."""
        words = (word for word in reversed(self.name.split()) if word[0].isalpha())
        family_name = self.family_name or next(words, self.name)
        return _unaccented(family_name) or "\U0010ffff", _unaccented(self.name), self.id


class Course(Table):
    __tablename__ = "courses"
    __table_args__ = (UniqueConstraint("platform_id", "lms_id"), {"sqlite_autoincrement": True})

    id: Mapped[int] = mapped_column(primary_key=True)
    platform_id: Mapped[int | None] = mapped_column(ForeignKey("platforms.id", ondelete="CASCADE"))
    lms_id: Mapped[str]
    title: Mapped[str] = mapped_column(default="")
    # Changes with every edit, so that each process knows when what it prepared is stale.
    revision: Mapped[str] = mapped_column(default=new_id)
    observed_at: Mapped[datetime | None]  # when its `ClassTrouble` was counted
    questions_judged_at: Mapped[datetime | None]  # when unfair ones were last looked for
    # The LMS's names for the groups in which it has placed students, by key.
    lms_groups: Mapped[dict[str, str]] = mapped_column(JSON, default=dict)


class Membership(Table):
    """Who is in a course. The class is the active members whose role is student."""

    __tablename__ = "memberships"

    course_id: Mapped[CourseId] = mapped_column(primary_key=True)
    user_id: Mapped[UserId] = mapped_column(primary_key=True)
    role: Mapped[Role]
    active: Mapped[bool] = mapped_column(default=True)  # False once the roster drops them
    listed: Mapped[bool] = mapped_column(default=False)  # on the roster, when it was last read
    listed_as: Mapped[Role | None]  # by the last roster that had them
    launched: Mapped[bool] = mapped_column(default=False)  # False: known from the roster alone
    revision: Mapped[str] = mapped_column(default="")  # changes with whatever they save
    # The keys of their groups in the LMS. None until it has told them.
    lms_groups: Mapped[list[str] | None] = mapped_column(JSON(none_as_null=True))
    unrestricted: Mapped[bool] = mapped_column(default=False)  # by the LMS, to those groups
    discussion_group: Mapped[int | None]  # which counts while they have no other group
    remit: Mapped[Remit | None]  # where an instructor has overruled the LMS

    user: Mapped[User] = relationship()


class Launch(Table):
    """A sign-in to one course from one browser. Its id is in every URL and is no secret."""

    __tablename__ = "launches"
    __table_args__ = {"info": {"sign_in": True}}  # which keeps it out of exports

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    browser: Mapped[str] = mapped_column(index=True)  # a hash of the browser's cookie
    user_id: Mapped[UserId]
    course_id: Mapped[CourseId]
    role: Mapped[Role]
    details: Mapped[dict[str, Any]] = mapped_column(JSON, default=dict)  # what was launched
    message: Mapped[str] = mapped_column(default="")  # for the next page to show, once
    expires_at: Mapped[datetime] = mapped_column(index=True)

    user: Mapped[User] = relationship(lazy="joined", innerjoin=True)
    course: Mapped[Course] = relationship(lazy="joined", innerjoin=True)
    membership: Mapped[Membership] = relationship(
        primaryjoin="and_(Membership.course_id == foreign(Launch.course_id), "
        "Membership.user_id == foreign(Launch.user_id))",
        lazy="joined",
        viewonly=True,
    )
