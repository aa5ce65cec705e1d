import pytest
from sqlalchemy import select
from werkzeug.datastructures import MultiDict

from lti_app.course.checks import check_question_id
from lti_app.course.questions import practice_ids, ruling_for
from lti_app.tables.practice import Attempt
from tests.lti_app.practice.answering import respond, stored_questions
from tests.lti_app.study.pages import press, words
from tests.people import sign_in


@pytest.fixture
def made(db, course, guide):
    return stored_questions(db, course, guide, is_practice=True, can_be_check=True)[0]


@pytest.fixture
def check(db, course, guide, made):
    return ruling_for(db, course, guide, made.question.concepts[0])


@pytest.fixture
def ask(guide, made):
    return f"questions/{guide.book_id}/{check_question_id(made.question.concepts[0])}"


@pytest.fixture
def review(guide, made, graded_by_checks):
    return f"review/{guide.book_id}/checks/{guide.sections[made.question.section].parent}"


def test_a_course_that_grades_no_checks_is_offered_none(instructor, guide, made):
    page = instructor.page(f"review/{guide.book_id}/checks/{made.question.section}")
    uses = page.get_element_by_id(f"q-{made.id}").xpath(".//button/text()")
    assert uses == ["Practice", "Extra", "Hidden"]
    assert "Approve" not in words(page)


def test_an_approved_check_takes_its_questions_place_and_gives_two_tries(
    db, course, guide, instructor, student, made, ask, review, check
):
    section = made.question.section
    before = practice_ids(db, course, guide.book_id)[section]
    press(instructor, review, f"Approved: {check.answer}")
    db.refresh(course)
    key = ask.rpartition("/")[2]
    assert {*practice_ids(db, course, guide.book_id)[section]} ^ {*before} == {made.id, key}
    assert (
        student.page(f"books/{guide.book_id}/{section}").get_element_by_id(f"q-{key}") is not None
    )

    page = press(student, ask, "Answer", response=check.wrong[0])
    assert "one more try" in words(page) and not page.find_class("key")
    page = press(student, f"{ask}?show=form", "Answer", response=check.answer)
    assert "Right at the second try" in words(page)
    tries = select(Attempt.correct).where(Attempt.check_id != "").order_by(Attempt.number)
    assert db.scalars(tries).all() == [False, True]


def test_approving_all_passes_over_a_check_hidden_meanwhile(
    instructor, student, made, ask, review, check
):
    stale = instructor.page(review).xpath("//form[input[@name='only']]")[0]
    press(instructor, review, f"Hidden: {check.answer}")
    fields = MultiDict([*stale.form_values(), ("status", "approved")])
    assert instructor.post(stale.action, data=fields).status_code == 303
    assert student.get(ask).status_code == respond(student, made, right=True).status_code == 404


def test_students_get_the_instructors_wording(instructor, student, guide, made, ask, check):
    address = f"review/{guide.book_id}/checks/{made.question.concepts[0]}/words"
    form = {"question": "Is 1 < 2 & <b>why</b>?", "answer": "Yes", "wrong answer 1": "No"}
    assert instructor.post(address, data=form | {"wrong answer 2": " yes "}).status_code == 400
    instructor.post(address, data=form)
    assert "Is 1 < 2 & <b>why</b>?" in student.text(ask)
    assert student.post(ask, data={"attempt": 1, "response": check.answer}).status_code == 400
    assert "Right." in words(press(student, ask, "Answer", response="Yes"))


def test_only_the_instructor_sees_how_the_class_answered(app, instructor, student, made, review):
    respond(student, made, right=True)
    assert "Right at the first try: 1 of 1" in instructor.text(review)
    assert "first try" not in sign_in(app, "Designer", "designer").text(review)
    assert student.get(review).status_code == 403
