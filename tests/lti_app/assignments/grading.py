"""Weights, allowances, practice and discussion in a classroom, through the pages' own forms."""

from dataclasses import replace

import msgspec
from sqlalchemy import select

from lti_app.assignments.consequences import carry_through
from lti_app.assignments.views.schemes import NUMBERS
from lti_app.course.question_markup import DrawnQuestion
from lti_app.course.responses import right_options
from lti_app.tables import new_id
from lti_app.tables.courses import Course
from lti_app.tables.practice import StoredQuestion
from lti_app.tables.stamps import renew_stamps
from tests.lti_app.assignments.ledger import Scheme
from tests.lti_app.assignments.teaching import held_edition
from tests.lti_app.notes import noting
from tests.platforms.visiting import page_of

THOUGHTS = (
    "I had always taken air to weigh nothing at all, so it surprised me that a column of it could "
    "hold up so much mercury in a glass tube.",
    "Would a barometer carried down a deep mine keep rising at the same rate, or does something "
    "else begin to matter once you are far below the ground?",
    "My grandmother tapped her barometer every morning before she hung out the washing, and now I "
    "finally see why a falling needle made her wait a day.",
)


def scheme_form(scheme=None, **fields):
    scheme = scheme or Scheme(**fields)
    form = {field: getattr(scheme, name) for name, (field, *_) in NUMBERS.items()}
    return form | ({"zeros": "on"} if scheme.zeros else {})


def extend(teacher, link, student_id, until):
    return teacher.post(page_of(link) + "/extensions", data={"student": student_id, "until": until})


def excuse(teacher, link, student_id, excused=True):
    form = {"student": student_id, "excused": "yes" if excused else "no"}
    return teacher.post(page_of(link) + "/excusals", data=form)


def accommodate(teacher, student_id, days):
    return teacher.post("accommodations", data={"student": student_id, "number of days": days})


def disallow(teacher, student_id, note, disallowed=True):
    form = {"student": student_id, "counts": "no" if disallowed else "yes"}
    return teacher.post(f"contributions/{note}", data=form)


def note_on(room, number, text, audience="class"):
    """A draft, for `noting.send`."""
    with room.site.session() as db:
        section = noting.section_numbered(db, room.guide, number)
    return noting.draft_on(section, section.text[40:60], text=text, audience=audience)


def questions_in(room, *numbers, checks=()):
    """The section of each practice question, by its id or that of the check in its place."""
    homes = {room.section(number): number for number in numbers}
    query = select(StoredQuestion).filter_by(edition_id=held_edition(room), is_practice=True)
    with room.site.session() as db:
        return {
            row.concept_id if row.can_be_check and row.concept_id in checks else row.id: number
            for row in db.scalars(query.order_by(StoredQuestion.position))
            if (number := homes.get(row.section_id))
        }


def practise(room, student, key, *, right=True, attempt=1):
    with room.site.session() as db:
        stored = db.get_one(StoredQuestion, (held_edition(room), key))
        question = msgspec.json.decode(stored.content, type=DrawnQuestion).question
    response = {"response": right_options(question) or question.accepted[0]}
    form = {"attempt": attempt} | (response if right else {"pass": ""})
    return student.post(f"questions/{room.guide.book_id}/{key}", data=form)


def hide_question(room, teacher, key, hidden=True):
    form = {"status": "hidden" if hidden else "shown"}
    return teacher.post(f"review/{room.guide.book_id}/questions/{key}", data=form)


def renew_question(room, key, *, keep, add):
    """As a later analysis might: drop this question, make another like it, or both."""
    with room.site.session() as db, db.begin():
        old = db.get_one(StoredQuestion, (held_edition(room), key))
        old.is_practice = keep
        if add:
            drawn = msgspec.json.decode(old.content, type=DrawnQuestion)
            drawn = replace(drawn, question=replace(drawn.question, id=new_id()))
            fields = {column.name: getattr(old, column.name) for column in old.__table__.c}
            fields |= {"id": drawn.question.id, "content": msgspec.json.encode(drawn)}
            db.add(
                StoredQuestion(**fields | {"is_practice": True, "position": old.position + 1000})
            )
        renew_stamps(db, [room.course_id])
        carry_through(room.site, db, db.get_one(Course, room.course_id), knowingly=False)
