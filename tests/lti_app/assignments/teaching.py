"""What staff and students do in a classroom that bears on grades, through the pages' own forms."""

import re
import zipfile
from datetime import timedelta
from io import BytesIO

from lxml import html
from sqlalchemy import func, select

from lti_app.bank.catalogue import catalogue
from lti_app.course.checks import check_question_id
from lti_app.demo.sample import build_sample
from lti_app.library.jobs import analyse_now
from lti_app.tables import now
from lti_app.tables.books import CourseBook
from lti_app.tables.courses import Course
from lti_app.tables.edits import Edit
from tests.platforms.visiting import words_in

ASKS_FIRST = 428


def in_minutes(minutes):
    return (now() + timedelta(minutes=minutes)).isoformat(timespec="minutes")


def edition_without(*numbers):
    """The sample's second edition, less these sections."""
    revised = BytesIO()
    with zipfile.ZipFile(BytesIO(build_sample())) as old, zipfile.ZipFile(revised, "w") as new:
        for name in old.namelist():
            content = old.read(name).decode().replace("How Weather Works", "How Weather Works 2")
            for anchor in (f"section-{number.replace('.', '-')}" for number in numbers):
                content = re.sub(rf'(?s)<h2 id="{anchor}".*?(?=<h2|</body>)', "", content)
                content = re.sub(rf'(?s)<li>\s*<a href="[^"]*#{anchor}".*?</li>', "", content)
            new.writestr(name, content)
    return revised.getvalue()


def checks_in(room, number):
    """The ids of the checks that a section could have, in the question bank's order."""
    with room.site.session() as db:
        cards = catalogue(db, db.get(Course, room.course_id), room.guide)
    concepts = (card.concept for card in cards if card.section == room.section(number))
    return [key for key in dict.fromkeys(concepts) if key in room.guide.findings.concepts]


def rule(room, teacher, status, *checks):
    form = {"status": status, "check": list(checks)}
    return teacher.post(f"review/{room.guide.book_id}/checks", data=form)


def set_key(room, teacher, check, right, *wrong):
    form = {f"wrong answer {place}": option for place, option in enumerate(wrong, 1)}
    form |= {"question": "Which is it?", "answer": right}
    return teacher.post(f"review/{room.guide.book_id}/checks/{check}/words", data=form)


def answer(room, student, check, chosen, attempt=1):
    form = {"attempt": attempt, "response": chosen}
    return student.post(f"questions/{room.guide.book_id}/{check_question_id(check)}", data=form)


def schedule(teacher, link, **settings):
    form = {f"{name}-{link.custom['activity']}": value for name, value in settings.items()}
    shown = dict(teacher.page("schedule").get_element_by_id("schedule").form_values())
    return teacher.post("schedule", data=shown | form)


def select_again(room, link, *numbers, **choices):
    link.custom = room.pick(*numbers, **choices)[0].custom
    room.course.links.pop()
    room.launch(room.teacher, link)


def last_edit(room):
    with room.site.session() as db:
        return db.scalar(select(func.max(Edit.id)))


def upload_edition(room, teacher, content):
    """The analysis is left undone."""
    form = {"book": (BytesIO(content), "second.epub")}
    response = teacher.post(f"teach/{room.guide.book_id}/edition", data=form)
    room.site.queue.flush()
    return response


def held_edition(room):
    with room.site.session() as db:
        return db.get_one(CourseBook, (room.course_id, room.guide.book_id)).edition_id


def finish_analysis(room):
    analyse_now(room.site, held_edition(room), lambda step, share: None)


def agree(teacher, warning):
    assert warning.status_code == ASKS_FIRST, words_in(warning)
    (form,) = html.fromstring(warning.text).xpath("//main//form")
    fields = {}
    for name, value in form.form_values():
        fields.setdefault(name, []).append(value)
    return teacher.post(form.action, data=fields)
