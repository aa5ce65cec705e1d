"""A large course on a stand-in Moodle, in the 14th of its 15 graded weeks."""

import logging
import random
from contextlib import contextmanager
from datetime import timedelta

from sqlalchemy import insert, select, update

from benchmarks.launches import analysed_guide
from lti_app.assignments.jobs.regrades import regrade_course
from lti_app.classroom.records import assigned_work
from lti_app.core.site import open_site
from lti_app.course.changes import DueDateChange
from lti_app.course.edits import record_edit
from lti_app.course.members import class_of
from lti_app.course.summaries import Wording
from lti_app.server.app import create_app
from lti_app.tables import now
from lti_app.tables.activities import Delivery, Done, Grade
from lti_app.tables.courses import Launch
from lti_app.tables.practice import Attempt, StoredQuestion
from tests.platforms.base import LEARNER
from tests.platforms.moodle import Moodle
from tests.platforms.visiting import Classroom, invitation, running

BOOK = "openstax-microeconomics-3e-converted"
WEEKS, WEEKS_PAST, SECTIONS_A_WEEK = 15, 13, 5


@contextmanager
def late_in_term(settings, students):
    """Gives the `Classroom` and its instructor. Nobody has begun the last week."""
    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    site = open_site(settings)
    guide, app = analysed_guide(site, BOOK), create_app(site)
    with running(Moodle, app) as lms:
        app.test_client().get(lms.registration_url(invitation(site)))
        room = Classroom(app, lms, guide)
        chapters = {section.parent for section in guide.book.sections}
        sections = [key for key in guide.findings.sections if key not in chapters]
        for number in range(students - 1):
            room.enrol(f"Student {number}", LEARNER)
        for week in range(WEEKS):
            readings = sections[week * SECTIONS_A_WEEK :][:SECTIONS_A_WEEK]
            (link,) = room.pick(ticked=readings, grading="weighted", title=f"Week {week + 1}")
            room.launch(room.student, link)
        instructor = room.launch(room.teacher)
        instructor.post("roster")
        room.work()
        _fill(room, instructor)
        yield room, instructor


def _fill(room, instructor):
    with room.site.session() as db, db.begin():
        launch = db.get_one(Launch, instructor.launch_id)
        dates = [
            DueDateChange(now() + timedelta(weeks=week - WEEKS_PAST, days=3), assignment.key)
            for week, assignment in enumerate(assigned_work(db, launch.course))
        ]
        record_edit(db, launch, Wording.SENTENCE(sentence="Dates"), dates)
        questions = {question.id: question for question in db.scalars(select(StoredQuestion))}
        for student in db.scalars(class_of(room.course_id)).all():
            row = {"course_id": room.course_id, "user_id": student, "book_id": room.guide.book_id}
            _work_through(db, row, assigned_work(db, launch.course), questions)
    regrade_course(room.site, room.course_id)
    with room.site.session() as db, db.begin():  # to send the term's grades would take minutes
        db.execute(update(Grade).values(delivery=Delivery.SENT, sent_share=Grade.share))
    room.site.queue.flush()


def _work_through(db, row: dict, assignments, questions) -> None:
    """Most keep up. Some vanish, and now and then a week is late or left half done."""
    draw, marks, tries = random.Random(row["user_id"]), [], []
    weeks = draw.randrange(WEEKS_PAST) if draw.random() < 0.1 else WEEKS_PAST + draw.randrange(2)
    skill = draw.betavariate(7, 3)
    for assignment in assignments[:weeks]:
        moment = min(now(), assignment.due_at + timedelta(days=1 if draw.random() < 0.05 else -1))
        for task in assignment.tasks[: 8 if draw.random() < 0.05 else None]:
            here = row | {"section_id": task.reading.section}
            if task.is_section:
                marks.append(here | {"done_at": moment})
                continue
            here |= {"question_id": task.question, "response": []}
            here |= {"concept_id": questions[task.question].concept_id}
            for number, correct in enumerate([True] if draw.random() < skill else [False, True], 1):
                answered_at = moment + timedelta(seconds=number)
                tries.append(here | dict(number=number, correct=correct, answered_at=answered_at))
    if marks:
        db.execute(insert(Done), marks)
        db.execute(insert(Attempt), tries)
