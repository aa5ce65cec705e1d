from datetime import UTC, date, datetime, timedelta, timezone

import pytest
from playwright.sync_api import expect
from sqlalchemy import select

from lti_app.course.questions import find_question
from lti_app.review.rounds import day_at, end_of
from lti_app.tables import now
from lti_app.tables.activities import Activity, Grading
from lti_app.tables.books import WithheldBook
from lti_app.tables.practice import Attempt, Purpose, ReviewSet
from lti_app.tables.stamps import renew_stamps
from tests.browsing import PHONE, accessibility_faults, scrolls_sideways
from tests.lti_app.practice.answering import address_of, respond, stored_questions
from tests.lti_app.study.pages import link, open_link, press, words
from tests.people import sign_in

IN_REVIEW = "?asked=review"


@pytest.fixture
def practice(db, course, guide):
    """The sample's practice that has options, one question to a concept."""
    questions = stored_questions(db, course, guide, is_practice=True, can_be_check=True)
    return list({posed.question.concepts[0]: posed for posed in questions}.values())


@pytest.fixture
def wait(db):
    def wait(**span):
        gap = timedelta(**span)
        db.expire_all()
        for attempt in db.scalars(select(Attempt)):
            attempt.answered_at -= gap
        for stored in db.scalars(select(ReviewSet)):
            stored.began_at -= gap
            stored.ends_at = stored.ends_at and stored.ends_at - gap
        db.commit()

    return wait


def today(person):
    return words(person.page("review").get_element_by_id("today"))


def asked(db, purpose=Purpose.DAILY):
    return [key for _, key in db.scalar(select(ReviewSet.questions).filter_by(purpose=purpose))]


def answer_all(person, page):
    """Say "I don't know" to the end of a round, and return the page that follows it."""
    while page.find_class("asking"):
        form = page.find_class("asking")[0]
        person.post(form.action, data={"attempt": form.fields["attempt"], "pass": ""})
        page = open_link(person, link(page, "Skip for now"))
    return page


def chapters(person):
    return person.page("review/exam").xpath("//input[@name='chapter']/@value")


def test_a_question_comes_back_at_growing_intervals(student, practice, wait):
    assert "Nothing to review today The questions that you answer" in today(student)
    respond(student, practice[0], right=True)
    assert "Your next review is in 2 days" in today(student)
    wait(days=2)
    page = press(student, "review", "Start")
    assert page.get_element_by_id(f"q-{practice[0].id}").find_class("asking")
    respond(student, practice[0], right=True, attempt=2, query=IN_REVIEW)
    assert "Done for today 1 of 1 right. There will be more in 11 days" in today(student)


def test_three_weeks_away_leave_one_short_set_that_holds_still(db, student, practice, wait):
    assert len(practice) > 11
    for posed in practice:
        respond(student, posed, right=posed is not practice[-1])
    wait(weeks=3)
    assert today(student).startswith("Today 10 questions")
    page = press(student, "review", "Start")
    first = asked(db)
    assert first[0] == practice[-1].id
    respond(student, practice[-1], right=True, attempt=2, query=IN_REVIEW)
    assert student.post("review/daily").location.endswith("/review/daily/2")  # an older tab
    assert asked(db) == first

    answer_all(student, open_link(student, link(page, "Next question")))
    student.post("review/daily")
    assert "Done for today 1 of 10 right" in today(student)
    wait(days=1)
    assert student.get("review/daily/3").location.endswith("/review")
    assert today(student).startswith("Today 10 questions")


def test_a_section_that_was_only_read_brings_its_practice(db, guide, student, practice):
    press(student, f"books/{guide.book_id}/{practice[0].question.section}", "Done")
    press(student, "review", "Start")
    assert practice[0].id in asked(db)


def test_what_is_put_aside_leaves_a_set_under_way(
    db, course, guide, instructor, student, practice, wait
):
    for posed in practice[:3]:
        respond(student, posed, right=True)
    wait(days=5)
    press(student, "review", "Start")
    instructor.post(f"review/{guide.book_id}/questions/{practice[0].id}", data={"status": "hidden"})
    student.post(address_of(practice[1]) + "/report", data={"complaint": "unclear"})
    assert "0 of 1 answered" in today(student)
    wait(days=1)
    assert today(student).startswith("Today 1 question,")

    press(student, "review", "Start")
    student.post("review/exam", data={"chapter": chapters(student)})
    db.add(WithheldBook(course_id=course.id, book_id=guide.book_id))
    renew_stamps(db, [course.id])
    db.commit()
    assert "have no questions yet" in student.text("review")
    assert student.get("review/exam/1").status_code == 302


def test_an_exam_asks_the_missed_then_the_unseen_from_each_chapter(
    db, course, guide, student, practice, wait
):
    known, missed = practice[:2]
    respond(student, known, right=True)
    respond(student, missed, right=False)
    wait(days=1)
    form = {"chapter": chapters(student)[:2]}
    page = open_link(student, student.post("review/exam", data=form).location)
    first = asked(db, Purpose.EXAM)
    homes = [find_question(db, course, guide, key).question.section for key in first]
    parents = [f"{guide.book_id}:{guide.sections[home].parent}" for home in homes]
    assert first[0] == missed.id and known.id not in first
    assert {*parents[:2]} == {*parents[2:4]} == {*parents} == {*form["chapter"]}

    respond(student, missed, right=False, attempt=2, query=IN_REVIEW)
    assert "This passage explains it" in student.text("review/exam/1")
    student.post("review/exam", data=form)
    assert asked(db, Purpose.EXAM) == first
    answer_all(student, open_link(student, link(page, "Skip for now")))
    press(student, "review", "Another round")
    assert missed.id not in asked(db, Purpose.EXAM)  # it rests


def test_an_exams_date_brings_back_what_would_fade_and_then_ends_it(db, student, practice, wait):
    respond(student, practice[0], right=True)
    wait(days=1)
    form = {"chapter": chapters(student)[0], "date": (now() + timedelta(20)).date().isoformat()}
    student.post("review/exam", data=form)
    assert practice[0].id in asked(db, Purpose.EXAM)
    assert "Your exam on" in student.text("review")
    wait(days=22)
    assert "Your exam" not in student.text("review")
    for wrong in ({"date": "2001-01-01"}, {"date": "soon"}, {"chapter": "gone"}):
        assert student.post("review/exam", data=form | wrong).status_code == 400


def test_review_keeps_the_rest_and_earns_the_grade(app, db, course, guide, practice, wait):
    posed = practice[0]
    fields = {"title": "Air", "grading": Grading.WEIGHTED, "points": 10, "link_id": "link"}
    readings = [[guide.book_id, posed.question.section]]
    db.add(Activity(course_id=course.id, key="air", readings=readings, **fields))
    db.commit()
    student = sign_in(app, "Student 2", "student")
    respond(student, posed, right=False)
    respond(student, posed, right=True, attempt=2, query=IN_REVIEW)
    assert db.scalars(select(Attempt.correct)).all() == [False]
    wait(minutes=3)
    respond(student, posed, right=True, attempt=2, query=IN_REVIEW)
    assert "Questions: 1 of" in student.text("activities/air")
    options = len(posed.question.options)
    guesses = db.scalars(select(Attempt.guess).order_by(Attempt.number)).all()
    assert guesses == [1 / options, 1 / (options - 1)]


def test_a_day_ends_before_dawn_where_the_reader_is():
    pacific = timezone(timedelta(hours=-8))
    assert day_at(datetime(2027, 3, 2, 9, tzinfo=UTC), pacific) == date(2027, 3, 1)
    assert end_of(date(2027, 3, 1), pacific) == datetime(2027, 3, 2, 12, tzinfo=UTC)


def test_review_by_keyboard_on_a_phone(open_page, db, student, practice, wait):
    for posed in practice[:2]:
        respond(student, posed, right=True)
    wait(days=3)
    page = open_page(student, "review", **PHONE, timezone_id="Asia/Tokyo")

    def is_usable():
        page.wait_for_load_state()
        return accessibility_faults(page) == [] and not scrolls_sideways(page)

    page.get_by_role("button", name="Start").press("Enter")
    for onward in ("Next question", "Finish"):
        expect(page.get_by_role("link", name="Skip for now")).to_be_visible()
        assert is_usable()
        page.get_by_role("button", name="I don’t know").press("Enter")
        expect(page.locator(".outcome")).to_be_focused()
        assert is_usable()
        page.get_by_role("link", name=onward).press("Enter")
    expect(page.get_by_role("heading", name="Done for today")).to_be_visible()
    assert db.scalar(select(ReviewSet.ends_at)).hour == 19
    page.get_by_role("link", name="Choose the chapters").press("Enter")
    page.get_by_role("checkbox").first.press("Space")
    assert is_usable()
    page.get_by_role("button", name="Start").press("Enter")
    page.wait_for_url("**/exam/1")
    page.get_by_role("link", name="Review", exact=True).press("Enter")
    expect(page.get_by_role("heading", name="Your exam")).to_be_visible()
    assert is_usable()
