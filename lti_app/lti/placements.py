"""Where the LMS places a person in a course: their groups in Moodle, their sections in Canvas.

Each has a key such as "section 12". Launches tell of them, and so does Canvas's roster.
"""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import msgspec
from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from lti_app.core.database import insert_into
from lti_app.tables.courses import Course, Membership, Role
from lti_app.tables.notes import Audience, Note, Reader
from lti_app.tables.stamps import take_turn

# The custom parameters that ask for a placement, by product.
PLACEMENT_PARAMETERS = {
    "moodle": {"group_ids": "$Moodle.Person.userGroupIds"},
    "canvas": {
        "section_ids": "$Canvas.course.sectionIds",
        "section_names": "$com.instructure.User.sectionNames",
        "section_restricted": "$Canvas.course.sectionRestricted",
    },
}


@dataclass(frozen=True)
class Placement:
    groups: dict[str, str]  # their names, by key
    unrestricted: bool = False  # the LMS says that they may see beyond those


def _ids(told: object) -> list[str] | None:
    """None where the LMS did not say, as when it left the `$Variable` unexpanded."""
    if isinstance(told, str | int) and re.fullmatch(r"[\d, ]*", str(told)):
        return re.findall(r"\d+", str(told))
    return None


def _section_names(told: object, ids: list[str]) -> list[str]:
    """Canvas gives a JSON array, in the order of the ids."""
    with suppress(msgspec.DecodeError, UnicodeError):
        names = msgspec.json.decode(str(told), type=list[str])
        if len(names) == len(ids) and all(map(str.strip, names)):
            return [" ".join(name.split()) for name in names]
    return [f"Canvas section {number}" for number in ids]


def placement_in(custom: Mapping[str, Any]) -> Placement | None:
    if (ids := _ids(custom.get("group_ids"))) is not None:
        return Placement({f"group {number}": f"Moodle group {number}" for number in ids})
    if (ids := _ids(custom.get("section_ids"))) is not None:
        names = _section_names(custom.get("section_names"), ids)
        return Placement(
            {f"section {number}": name for number, name in zip(ids, names, strict=True)},
            unrestricted=str(custom.get("section_restricted")).lower() == "false",
        )
    return None


def _with_groups(known: dict[str, str], told: dict[str, str]) -> dict[str, str]:
    """People know a group by its name, so two that the LMS names alike must differ here."""
    names = dict(known)
    for key, name in told.items():
        is_taken = any(name == held for other, held in names.items() if other != key)
        names[key] = f"{name} ({key})" if is_taken else name
    return names


def record_placements(
    db: Session, course: Course, placements: Mapping[Membership, Placement | None]
) -> None:
    """It writes only news. With no placement, as from an older link, the last one stands."""
    told: dict[str, str] = {}
    joined: dict[Membership, set[str]] = {}
    for member, placement in placements.items():
        if placement is None:
            continue
        if member.role is Role.STUDENT:
            told |= placement.groups
            joined[member] = placement.groups.keys() - set(member.lms_groups or ())
        member.lms_groups, member.unrestricted = sorted(placement.groups), placement.unrestricted
    if _with_groups(course.lms_groups, told) != course.lms_groups:
        take_turn(db, course)
        course.lms_groups = _with_groups(course.lms_groups, told)
    if any(joined.values()):  # a first roster has thousands, and no notes to share
        noted = select(Note.group_key).filter_by(course_id=course.id).distinct()
        with_notes = set(db.scalars(noted))
        for member, keys in joined.items():
            if keys & with_notes:
                share_earlier_notes(db, member, keys)


# A lecture hall arrives together, so this is built once.
_GROUP_NOTES = select(Note.id).where(
    Note.course_id == bindparam("course"),
    Note.audience == Audience.GROUP,
    Note.group_key.in_(bindparam("keys", expanding=True)),
)


def share_earlier_notes(db: Session, member: Membership, keys: Collection[str]) -> None:
    """We learn of a group's members one by one, and the last must not find its threads empty."""
    notes = db.connection().scalars(_GROUP_NOTES, {"course": member.course_id, "keys": [*keys]})
    reader = {"user_id": member.user_id, "course_id": member.course_id}
    if readers := [reader | {"note_id": note_id} for note_id in notes]:
        db.execute(insert_into(db, Reader).on_conflict_do_nothing(), readers)
