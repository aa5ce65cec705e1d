"""A course that imported from another is not always its copy."""

import pytest
from sqlalchemy import select

from lti_app.tables.courses import Launch
from lti_app.tables.edits import Edit
from tests.platforms.base import INSTRUCTOR, LEARNER
from tests.platforms.visiting import page_of

BOOK, RULE = "How Weather Works", "in full once every section"


@pytest.fixture
def link(canvas):
    """Of a course that has an edit."""
    (link,) = canvas.pick("1.1")
    canvas.launch(canvas.teacher).post(
        "schedule", data={f"grading-{link.custom['activity']}": "all"}
    )
    return link


@pytest.fixture
def importer(canvas, link):
    course = canvas.lms.add_course("Oceans")
    course.people[canvas.teacher.id] = canvas.teacher
    canvas.lms.import_page(canvas.course, course)
    return course


def is_asked(person):
    return person.landing.endswith("/source")


def edits_of(room, person):
    with room.site.session() as db:
        course_id = db.get(Launch, person.launch_id).course_id
        return db.scalars(select(Edit.summary).filter_by(course_id=course_id)).all()


def test_one_imported_page_brings_nothing_and_staff_are_asked_once(canvas, importer):
    teacher = canvas.launch(canvas.teacher, course=importer)
    assert is_asked(teacher) and "Weather 101" in teacher.text("source")
    assert BOOK not in teacher.text() and edits_of(canvas, teacher) == []
    assert teacher.post("source", data={"source": "none"}).status_code == 303
    canvas.lms.import_page(canvas.course, importer)
    teacher = canvas.launch(canvas.teacher, course=importer)
    assert not is_asked(teacher) and BOOK not in teacher.text()
    assert teacher.page().xpath("//a[contains(@href, '/source')]")


def test_a_yes_copies_once_and_leads_on_to_the_picker(canvas, importer, link):
    teacher = canvas.launch(canvas.teacher, course=importer, picker="link_selection")
    older_tab = canvas.launch(canvas.teacher, course=importer)
    yes = {"source": canvas.course_id}
    assert teacher.post("source", data=yes).location.endswith("/picker")
    assert BOOK in teacher.text() and link.title in teacher.text("schedule")
    assert older_tab.post("source", data=yes).status_code == 409
    assert len(edits_of(canvas, teacher)) == 1
    assert not is_asked(canvas.launch(canvas.teacher, course=importer))


def test_only_a_course_that_was_offered_can_be_brought_over(canvas, importer):
    stranger = canvas.launch(canvas.lms.enrol(importer, "Stranger", INSTRUCTOR), course=importer)
    assert not is_asked(stranger)
    assert stranger.post("source", data={"source": canvas.course_id}).status_code == 409
    assert BOOK not in stranger.text()


def test_after_a_no_an_imported_link_brings_its_reading_alone(canvas, importer, link):
    canvas.launch(canvas.teacher, course=importer).post("source", data={"source": "none"})
    imported = canvas.lms.copy_link(link, importer)
    student = canvas.launch(canvas.lms.enrol(importer, "Student", LEARNER), imported)
    assert student.landing.endswith(canvas.section("1.1")) and edits_of(canvas, student) == []


def test_a_course_with_work_of_its_own_is_never_taken_for_a_copy(canvas, link):
    source, canvas.course = canvas.course, canvas.lms.add_course("Oceans")
    canvas.course.people[canvas.teacher.id] = canvas.teacher
    imported = canvas.lms.copy_link(link, canvas.course)
    canvas.launch(canvas.teacher, imported)
    canvas.pick("2.1")
    canvas.lms.import_page(source, canvas.course)
    student = canvas.launch(canvas.enrol("Student", LEARNER), imported)
    assert not is_asked(student) and edits_of(canvas, student) == []
    teacher = canvas.launch(canvas.teacher, imported)
    assert is_asked(teacher) and edits_of(canvas, teacher) == []


def test_a_link_from_a_live_course_brings_its_reading_and_the_rest_waits_for_a_yes(canvas, link):
    copy = canvas.lms.copy_course(canvas.course)
    canvas.lms.import_page(canvas.lms.add_course(), copy)
    student = canvas.launch(canvas.lms.enrol(copy, "Student", LEARNER), copy.links[0])
    assert RULE in student.text(page_of(link)) and edits_of(canvas, student) == []
    teacher = canvas.launch(canvas.lms.enrol(copy, "Successor", INSTRUCTOR), copy.links[0])
    assert is_asked(teacher) and edits_of(canvas, teacher) == []
    onward = teacher.post("source", data={"source": canvas.course_id})
    assert onward.location.endswith(page_of(link))
    assert not is_asked(canvas.launch(canvas.teacher, copy.links[0]))


def test_moodle_names_only_true_copies_so_nobody_is_asked(moodle):
    teacher = moodle.launch(moodle.teacher, course=moodle.lms.copy_course(moodle.course))
    assert not is_asked(teacher) and BOOK in teacher.text()
