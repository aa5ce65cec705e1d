"""The one draft that a course's staff share. A change to a draft that has moved on is refused."""

from dataclasses import dataclass, field, replace

import msgspec
from sqlalchemy import update
from sqlalchemy.orm import Session

from analysis.order.collection import Collection
from analysis.order.syllabus import Reading, Syllabus, tidied
from lti_app.core.database import upsert
from lti_app.core.errors import Refusal
from lti_app.course.guides import course_guides
from lti_app.course.publications import published_syllabus
from lti_app.course.syllabus_lines import brought_up_to_date, editions_of
from lti_app.tables.courses import Course, Launch, User
from lti_app.tables.studio import Draft

UNDO_STEPS = 20


@dataclass(frozen=True)
class _State:
    syllabus: Syllabus
    sources: list[str]  # those that the course had, so that a later one is known to be new
    editions: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class OpenDraft:
    syllabus: Syllabus
    revision: int
    can_undo: bool


def open_draft(db: Session, course: Course, collection: Collection) -> OpenDraft:
    """The chapters of a source that is new since the last change join at the end."""
    row = db.get(Draft, course.id, populate_existing=True)
    if row and row.states:
        state = msgspec.json.decode(row.states[-1], type=_State)
        syllabus = brought_up_to_date(db, state.syllabus, state.editions, course_guides(db, course))
        seen = set(state.sources)
    else:
        syllabus = tidied(published_syllabus(db, course) or Syllabus(), collection)
        seen = {collection.part(reading.key).source for reading in syllabus.readings}
    new = (key for key in collection.chapters if collection.part(key).source not in seen)
    readings = (*syllabus.readings, *map(Reading, new))
    return OpenDraft(
        tidied(replace(syllabus, readings=readings), collection),
        row.revision if row else 0,
        can_undo=bool(row and len(row.states) > 1),
    )


def _claim(db: Session, launch: Launch, revision: int) -> Draft:
    """Take the next revision in one statement, so that only one of two rivals gets it."""
    upsert(db, Draft, {"course_id": launch.course_id})
    claimed = db.scalar(
        update(Draft)
        .filter_by(course_id=launch.course_id, revision=revision)
        .values(revision=revision + 1, author_id=launch.user_id)
        .returning(Draft.revision)
    )
    row = db.get_one(Draft, launch.course_id, populate_existing=True)
    if claimed is None:
        raise moved_on(db, launch)
    return row


def moved_on(db: Session, launch: Launch) -> Refusal:
    row = db.get(Draft, launch.course_id)
    author = db.get(User, row.author_id) if row and row.author_id else None
    who = author.name if author and author.name else "Someone else"
    if author and author.id == launch.user_id:
        who = "In another tab, you"
    return Refusal(
        f"{who} changed the syllabus after this page was shown, so your change was not made. "
        "Look at the syllabus as it is now, then make the change again.",
        status=409,
    )


def save_draft(db: Session, launch: Launch, old: OpenDraft, new: Syllabus) -> OpenDraft:
    row = _claim(db, launch, old.revision)
    editions = editions_of(course_guides(db, launch.course))
    states = [_State(syllabus, list(editions), editions) for syllabus in (old.syllabus, new)]
    row.states = [*row.states[-UNDO_STEPS:-1], *(msgspec.json.encode(s).decode() for s in states)]
    return OpenDraft(new, row.revision, can_undo=True)


def undo(db: Session, launch: Launch, old: OpenDraft) -> None:
    if not old.can_undo:
        raise Refusal("There is nothing left to undo.")
    row = _claim(db, launch, old.revision)
    row.states = row.states[:-1]
