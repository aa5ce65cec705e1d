"""A term as an instructor lives it: the class reads and answers, and the class page says so."""

import csv
import io
import random

import pytest
from sqlalchemy import func, select

from lti_app.course.members import local_course, local_user
from lti_app.library.course_copy import copy_course
from lti_app.tables import new_id
from lti_app.tables.activities import Activity, Grading
from lti_app.tables.courses import Membership, Role
from lti_app.tables.schema import all_tables
from tests.browsing import accessibility_faults
from tests.lti_app.notes.noting import section_numbered, write
from tests.lti_app.practice.answering import respond, stored_questions
from tests.people import sign_in

WEAK_CONCEPTS = {"dew-point", "latent-heat"}
HARD_SECTION = "sunlight-and-convection"
STRUGGLING = {"Student 04", "Student 17"}
ABSENT = {"Student 28", "Student 29"}
IDLE = "Student 30"
CONFUSING = "adiabatic cooling"


def chance_of_right(name, concept):
    if name in STRUGGLING or concept.id in WEAK_CONCEPTS:
        return 0.15
    return 0.6 if concept.home == HARD_SECTION else 0.9


@pytest.fixture
def students(app, db, course, guide):
    """Thirty of them, after six weeks."""
    assigned = [
        section.id
        for section in guide.book.sections
        if "1.1" <= section.number <= "2.3" and "." in section.number
    ]
    readings = [[guide.book_id, section] for section in assigned]
    db.add(
        Activity(
            course_id=course.id,
            title="Air",
            link_id="air",
            readings=readings,
            grading=Grading.NONE,
            points=0,
        )
    )
    course.revision = new_id()
    for name in ABSENT:
        db.add(Membership(course_id=course.id, user_id=local_user(db, name).id, role=Role.STUDENT))
    db.commit()
    concepts = [concept for concept in guide.findings.concepts.values() if concept.home in assigned]
    on = {
        q.question.concepts[0]: q
        for q in stored_questions(db, course, guide)
        if q.question.concepts
    }
    questions = [(concept, on[concept.id]) for concept in concepts if concept.id in on]
    chance = random.Random(8)
    students = {IDLE: sign_in(app, IDLE, "student")}
    for number in range(1, 28):
        name = f"Student {number:02}"
        student = students[name] = sign_in(app, name, "student")
        for section in assigned[: 6 - number % 3]:
            student.post(f"done/{guide.book_id}/{section}")
        for concept, question in questions:
            right = chance.random() < chance_of_right(name, concept)
            respond(student, question, right=right)
        if number % 6 == 0:
            write(student, guide, section_numbered(db, guide, "2.3"), CONFUSING, kind="confusing")
    return students


def test_the_class_page_names_what_was_planted_and_a_correction_reaches_the_class(
    site, db, course, students, instructor, guide, open_page, server
):
    page = open_page(instructor)
    page.get_by_role("link", name="Class").click()

    def listed(part):
        return page.locator(part).all_inner_texts()

    assert set(listed("#concepts strong")[:2]) == {"dew point", "latent heat"}
    assert set(listed("#struggling bdi")) == STRUGGLING
    assert set(listed("#not-started bdi")) == {*ABSENT, IDLE}
    assert guide.sections[HARD_SECTION].title in listed("#surprises a")
    assert guide.sections["air-pressure"].title not in listed("#surprises a")
    assert listed("#flags li a") == [f"“{CONFUSING}”"]
    assert len(listed("ol.cards li")) == 3
    assert listed("ol.cards strong")[0].startswith("Go over")
    assert accessibility_faults(page) == []
    for tab in ("Students", "Groups"):
        page.get_by_role("link", name=tab, exact=True).click()
        assert accessibility_faults(page) == []

    page.goto(server + instructor.url(f"teach/{guide.book_id}/concepts/dew-point"))
    page.get_by_label("Definition").fill("Where <air> can hold no more.")
    page.get_by_label("Always").check()
    page.get_by_role("button", name="Save").click()
    page.goto(server + instructor.url(f"teach/{guide.book_id}/sections/how-clouds-form"))
    page.get_by_label("Add a section to read first").select_option("why-the-wind-blows")
    page.get_by_role("button", name="Add", exact=True).click()
    page.get_by_text("now builds on").wait_for()

    reading = open_page(students[IDLE], f"books/{guide.book_id}/how-clouds-form")
    reading.get_by_text("Before you read").click()
    reading.get_by_text("Why the Wind Blows").first.wait_for()
    reading.go_back()
    reading.locator("#book").get_by_role("link", name="dew point", exact=True).click()
    reading.get_by_text("Where <air> can hold no more.").first.wait_for()

    copy = local_course(db, "Next term")
    copy_course(db, course, copy)
    db.commit()
    ids = [student.user_id for student in students.values()]
    for table in all_tables().sorted_tables:
        if "course_id" in table.c and "user_id" in table.c:
            theirs = table.c.course_id == copy.id, table.c.user_id.in_(ids)
            assert db.scalar(select(func.count()).select_from(table).where(*theirs)) == 0, table


def test_a_group_and_the_table_show_the_same_students(app, instructor, guide):
    first, _ = (sign_in(app, name, "student") for name in ("=1+1", "Student 2"))
    first.post(f"done/{guide.book_id}/air-pressure")
    instructor.post("groups", data={"student": first.user_id, "group": "A"})

    table = instructor.get("class/students.csv?group=A").data.decode("utf-8-sig")
    assert [row[:4] for row in csv.reader(io.StringIO(table))][1:] == [["'=1+1", "A", "yes", "0"]]
    assert "Student 2" in instructor.text("class/students")
    assert "Student 2" not in instructor.text("class/students?group=A")
    assert "your 1 student who" in instructor.text("class?group=A")


def test_an_empty_class_says_what_comes_next(instructor):
    assert "no students yet" in instructor.text("class")
