"""Counts where each class has had trouble, in the background.

A count is made every few minutes and not at each act, so a change of badge points to nobody. It
leaves the course's stamp alone, so it moves no grade and throws away no prepared page.
"""

from collections import defaultdict
from datetime import timedelta
from statistics import fmean

import msgspec
from sqlalchemy import exists, or_, select, update
from sqlalchemy.orm import Session

from analysis.course.several_books import section_key
from analysis.learning.class_hardness import Observation, Responses, Signal, observe
from analysis.learning.knowledge import Sign
from lti_app.core.caches import COURSES_KEPT, remembered
from lti_app.core.database import upsert
from lti_app.core.site import Site
from lti_app.course.guides import course_guides
from lti_app.course.members import class_of
from lti_app.study.events import class_events
from lti_app.tables import now
from lti_app.tables.courses import Course, Launch
from lti_app.tables.notes import Kind, Note
from lti_app.tables.reports import ClassTrouble

INTERVAL = timedelta(minutes=15)
MEANINGS = {
    Sign.WRONG: (Signal.CHECK, True),
    Sign.RIGHT: (Signal.CHECK, False),
    Sign.SAID_UNSURE: (Signal.DOUBT, True),
    Sign.SAID_KNOWN: (Signal.DOUBT, False),
}


@remembered(COURSES_KEPT, key=lambda db, course: (course.revision, course.observed_at))
def observations_of(db: Session, course: Course) -> dict[str, Observation]:
    """The latest count, by the keys of the sections."""
    content = db.scalar(select(ClassTrouble.content).filter_by(course_id=course.id))
    return msgspec.json.decode(content, type=dict[str, Observation]) if content else {}


def sweep(site: Site) -> None:
    """Count anew for each course that someone is signed in to."""
    is_open = exists().where(Launch.course_id == Course.id, Launch.expires_at > now())
    is_counted = exists().where(ClassTrouble.course_id == Course.id)
    is_owed = or_(~is_counted, Course.observed_at < now() - INTERVAL)
    with site.session() as db:
        owed = db.scalars(select(Course.id).where(is_open, is_owed)).all()
    for course_id in owed:
        count_trouble(site, course_id)


def count_trouble(site: Site, course_id: int) -> None:
    with site.session() as db:
        if course := db.get(Course, course_id):
            content = msgspec.json.encode(observe(_responses(db, course)))
            stamped = update(Course).filter_by(id=course_id).values(observed_at=now())
            if db.scalar(stamped.returning(Course.id)):  # unless it was erased meanwhile
                upsert(db, ClassTrouble, {"course_id": course_id}, content=content)
            db.commit()


def _responses(db: Session, course: Course) -> dict[str, Responses]:
    """What bears on a concept counts for the section that teaches it. Private notes never count."""
    flags = select(Note.user_id, Note.book_id, Note.section_id).where(
        Note.course_id == course.id,
        Note.kind == Kind.CONFUSING,
        Note.start.is_not(None),
        Note.user_id.in_(class_of(course.id)),
    )
    flagged, events = db.execute(flags).all(), class_events(db, course.id)
    if not flagged and not events:
        return {}
    guides = course_guides(db, course)
    signs: dict[tuple[str, Signal, int], list[bool]] = defaultdict(list)
    for event in (event for event in events if event.book_id in guides):
        concept = guides[event.book_id].findings.concepts.get(event.subject)
        if section_id := event.subject if event.is_section else concept and concept.home:
            key = section_key(event.book_id, section_id)
            if meaning := MEANINGS.get(Sign(event.sign)):
                signs[key, meaning[0], event.user_id].append(meaning[1])
            elif event.is_section:  # its reader could have flagged it, unlike a refresher's
                signs[key, Signal.FLAG, event.user_id] = [False]
    for user_id, book_id, section_id in flagged:
        signs[section_key(book_id, section_id), Signal.FLAG, user_id] = [True]
    responses: dict[str, dict[Signal, dict[int, float]]] = defaultdict(dict)
    for (key, signal, user_id), shown in signs.items():
        responses[key].setdefault(signal, {})[user_id] = fmean(shown)
    return dict(responses)
