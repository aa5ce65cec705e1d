"""Assign sections, and read the grade that the LMS then holds."""

from datetime import timedelta

from lti_app.tables import now
from tests.platforms.visiting import page_of

YESTERDAY = (now() - timedelta(days=1)).isoformat(timespec="minutes")
TOMORROW = (now() + timedelta(days=1)).isoformat(timespec="minutes")


def assign(room, *numbers, **choices):
    (link,) = room.pick(*(numbers or ("1.1", "1.2", "1.3", "2.1")), **choices)
    return link, room.launch(room.student, link)


def grade(room, link):
    room.work()
    return link.grades.get(room.student.id)


def teachers_page(room, link):
    return room.launch(room.teacher, link).text(page_of(link) + "/grades")
