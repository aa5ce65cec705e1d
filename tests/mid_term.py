"""A course in the middle of its term."""

import random
from uuid import uuid4

from sqlalchemy import insert

from lti_app.course.books import load_texts
from lti_app.tables import new_id
from lti_app.tables.activities import Activity, Done, Grading
from lti_app.tables.courses import Membership, Role, User
from lti_app.tables.notes import Audience, Colour, Kind, Note
from lti_app.tables.practice import Attempt

WEEKS = 12
SECTIONS_A_WEEK = 8


def assign_weeks(db, course, guide):
    sections = list(guide.findings.sections)[: WEEKS * SECTIONS_A_WEEK]
    for week, first in enumerate(range(0, len(sections), SECTIONS_A_WEEK)):
        activity = Activity(
            course_id=course.id,
            key=f"week{week}",
            link_id=f"week{week}",
            title=f"Week {week + 1}",
            readings=[
                [guide.book_id, section] for section in sections[first : first + SECTIONS_A_WEEK]
            ],
            grading=Grading.SECTIONS,
            points=10,
        )
        db.add(activity)
    course.revision = new_id()


def enrol(db, course, guide, numbers):
    """Each "Student N" has done up to 80 sections, answered 20 checks and shared or flagged one
    passage."""
    draw = random.Random(numbers[0])
    sections, concepts = list(guide.findings.sections)[:80], list(guide.findings.concepts)
    texts = load_texts(db, guide.edition_id, sections)
    for number in numbers:
        user = User(lms_id=f"Student {number}", name=f"Student {number}")
        db.add(user)
        db.flush()
        row = {"course_id": course.id, "user_id": user.id}
        db.add(Membership(**row, role=Role.STUDENT, launched=True))
        row |= {"book_id": guide.book_id}
        done = sections[: draw.randint(1, len(sections))]
        db.execute(insert(Done), [row | {"section_id": section} for section in done])
        tried = row | {"section_id": "", "number": 1, "response": []}
        asked = draw.sample(concepts, 20)
        answers = [
            tried | {"question_id": concept, "concept_id": concept, "correct": draw.random() < 0.6}
            for concept in asked
        ]
        db.execute(insert(Attempt), answers)
        if text := texts[done[-1]]:
            db.add(_note(draw, row | {"edition_id": guide.edition_id}, done[-1], text))


def _note(draw, row, section, text):
    start, key, flag = draw.randint(0, max(0, len(text) - 40)), uuid4().hex, draw.random() < 0.5
    exact = text[start : start + 40]
    return Note(
        **row,
        **{"id": key, "thread_id": key, "role": Role.STUDENT, "colour": Colour.YELLOW},
        **{"section_id": section, "start": start, "end": start + len(exact), "exact": exact},
        prefix="",
        suffix="",
        kind=Kind.CONFUSING if flag else Kind.NOTE,
        audience=Audience.INSTRUCTORS if flag else Audience.CLASS,
        text="Why is this so?",
    )
