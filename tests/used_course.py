"""A course in which people have typed the same words wherever they can type."""

import re
from dataclasses import dataclass
from html import escape
from io import BytesIO
from zipfile import ZipFile

from sqlalchemy import select

from lti_app.course.guides import course_guides
from lti_app.library.jobs import analyse_now
from lti_app.tables.books import Edition
from lti_app.tables.courses import Course
from tests.epub_tools.small_books import picture, zipped
from tests.lti_app.notes.noting import reply, section_numbered, write
from tests.lti_app.practice.answering import any_question
from tests.platforms.base import LEARNER


@dataclass(frozen=True)
class UsedCourse:
    teacher: object
    student: object
    guide: object
    activity: str
    feed: str


def retitled(epub, words):
    """The sample with the words in its title, a heading and a definition."""
    with ZipFile(BytesIO(epub)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    for old in ("How Weather Works", "1.1 Air Pressure", "an instrument that measures"):
        new = f"{old} {escape(words)}".encode()
        members = {name: data.replace(old.encode(), new) for name, data in members.items()}
    return BytesIO(zipped(members).getvalue())


def use_course(room, epub, words):
    room.course.title = words
    teacher = room.launch(room.teacher)

    def post(person, path, **form):
        response = person.post(path, data=form)
        assert response.status_code in (200, 204, 303), f"{path}: {response.text}"
        return response

    post(teacher, f"removed-books/{room.guide.book_id}")
    post(teacher, "books", book=(retitled(epub, words), f"{words}.epub"))
    with room.site.session() as db:
        for edition_id in db.scalars(select(Edition.id)).all():
            analyse_now(room.site, edition_id, lambda step, share: None)
    with room.site.session() as db:
        (room.guide,) = course_guides(db, db.get(Course, room.course_id)).values()
        section = section_numbered(db, room.guide, "1.1")
    guide, book = room.guide, room.guide.book_id
    here, later = f"{book}:{section.id}", f"{book}:{room.section('2.3')}"

    (link,) = room.pick("1.1", "1.2", title=words, due="2040-01-01T00:00", grading="weighted")
    student = room.launch(room.enrol(words, LEARNER), link)
    classmate = room.launch(room.student, link)
    room.mark(student, "1.1")
    post(student, "claims", claim="unsure", section=here, concept="fog")
    question = f"questions/{book}/{any_question(room.site, guide)}"
    post(student, question, attempt=1, **{"pass": ""})
    post(student, f"{question}/report", complaint="unclear", comment=words)
    post(student, "votes", section=later, candidate=here, needed="no")
    post(student, f"places/{book}/{section.id}", start=700)
    note = write(student, guide, section, text=words, audience="class")
    write(student, guide, section, text=words, audience="instructors", kind="confusing")
    reply(classmate, guide, note, words)
    post(classmate, f"note/{note}/vote", on="yes")
    post(student, f"copies/{book}")
    feed = re.search(r"/opds/[\w-]+", student.get(f"copies/{book}").text)[0]

    on_section = f"teach/{book}/sections/{section.id}"
    post(teacher, "groups", student=student.user_id, group=words)
    post(teacher, f"{on_section}/concepts", term=words, definition=words)
    post(teacher, f"{on_section}/aids", kind="note", title=words, text=words)
    post(teacher, f"{on_section}/aids", kind="link", title=words, address=f"example.org/{words}")
    post(teacher, f"{on_section}/aids", kind="image", title=words, image=(BytesIO(picture()), "a"))
    post(teacher, f"teach/{book}/concepts/fog", marking="always", definition=words)
    for path, form in [("weeks", {"weeks": 2}), ("versions", {"name": words}), ("published", {})]:
        (revision, *_) = teacher.page("studio").xpath("//input[@name='revision']/@value")
        post(teacher, f"studio/{path}", revision=revision, **form)
    room.work()
    return UsedCourse(teacher, student, guide, link.custom["activity"], feed)
