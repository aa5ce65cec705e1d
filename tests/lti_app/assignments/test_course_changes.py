"""A grade changes when the student works, or when staff change it knowingly."""

from dataclasses import replace
from functools import cached_property
from io import BytesIO

import msgspec
import pytest
from playwright.sync_api import expect
from sqlalchemy import select

from analysis.pipeline import analyze
from lti_app.course.books import load_book, read_upload
from lti_app.demo.sample import build_sample
from lti_app.library import jobs as library_jobs
from lti_app.library.editions import take_upload
from lti_app.tables.activities import Activity
from lti_app.tables.books import Analysis, Edition
from lti_app.tables.courses import Launch
from tests.lti_app.assignments.teaching import (
    ASKS_FIRST,
    agree,
    answer,
    checks_in,
    edition_without,
    finish_analysis,
    held_edition,
    in_minutes,
    last_edit,
    rule,
    schedule,
    select_again,
    set_key,
    upload_edition,
)
from tests.people import sign_in_as
from tests.platforms.base import LEARNER
from tests.platforms.visiting import page_of, words_in

HOUR = 3600


class Week:
    """Sections 1.1 and 1.2, graded with their checks and due in half an hour."""

    def __init__(self, room):
        self.room = room
        (self.link,) = room.pick("1.1", "1.2", grading="checks", due=in_minutes(30))
        self.teacher = room.launch(room.teacher, self.link)
        self.student = room.launch(room.student, self.link)
        self.check, self.other_check, *_ = checks_in(room, "1.1")

    @cached_property
    def classmate(self):
        return self.room.launch(self.room.enrol("Classmate", LEARNER), self.link)

    def approve(self, check):
        set_key(self.room, self.teacher, check, "red", "green", "blue")
        return rule(self.room, self.teacher, "approved", check)

    def grades(self):
        """The gradebook's, which the student's page must show too."""
        self.room.work()
        own = self.link.grades.get(self.room.student.id, 0)
        assert f"Your grade: {round(own, 2):g} of 10" in self.student.text(page_of(self.link))
        return [
            round(grade, 2) for _, grade in sorted(self.link.grades.items(), key=self._own_first)
        ]

    def _own_first(self, entry):
        return entry[0] != self.room.student.id

    def undo(self):
        return self.teacher.post(f"changes/{last_edit(self.room)}")

    def switch(self, which):
        return self.teacher.post(f"teach/{self.room.guide.book_id}/{which}-edition")

    def end_analysis(self, **homes):
        with self.room.site.session() as db:
            found = analyze(load_book(db, held_edition(self.room)))
        concepts = found.concepts
        moved = {key: replace(concepts[key], home=home) for key, home in homes.items()}
        findings = msgspec.json.encode(replace(found, concepts=concepts | moved))
        with self.room.site.session() as db:
            edition = db.get_one(Edition, held_edition(self.room))
            edition.analysis, edition.findings = Analysis.DONE, findings
            library_jobs._commit(self.room.site, db)


@pytest.fixture
def week(clock, moodle):
    return Week(moodle)


def test_no_grade_moves_while_a_new_edition_is_analysed(week, moodle):
    week.approve(week.check)
    moodle.mark(week.student, "1.1", "1.2")
    answer(moodle, week.classmate, week.check, "red")
    assert week.grades() == [6.67, 3.33]
    sent = len(moodle.lms.scores)
    assert upload_edition(moodle, week.teacher, edition_without("4.3")).status_code == 303
    assert week.grades() == [6.67, 3.33]
    finish_analysis(moodle)
    assert week.grades() == [6.67, 3.33]
    assert len(moodle.lms.scores) == sent


def test_checks_count_and_can_be_answered_after_an_analysis_has_failed(week, moodle):
    week.approve(week.check)
    moodle.mark(week.student, "1.1", "1.2")
    upload_edition(moodle, week.teacher, edition_without("4.3"))
    library_jobs._fail(moodle.site, held_edition(moodle), "It took too long.")
    assert week.grades() == [6.67]
    section = f"books/{moodle.guide.book_id}/{moodle.section('1.1')}"
    assert "Which is it?" in week.student.text(section)
    assert "Right. It is saved, for your grade. red" in week.student.text(
        answer(moodle, week.student, week.check, "red").location
    )
    assert week.grades() == [10]


def test_another_reading_keeps_the_date_the_extensions_and_the_credit(week, moodle, clock):
    for person in (week.student, week.classmate):
        moodle.mark(person, "1.1")
    extension = {"student": week.classmate.user_id, "until": in_minutes(120)}
    week.teacher.post(page_of(week.link) + "/extensions", data=extension)
    clock.shift(HOUR)
    select_again(moodle, week.link, "2.1")
    for person in (week.student, week.classmate):
        moodle.mark(person, "2.1")
    assert week.grades() == [5, 10]


def test_an_upload_that_was_never_taken_up_does_not_come_back_with_its_book(week, moodle, db):
    read, upload = held_edition(moodle), read_upload("2.epub", BytesIO(edition_without("4.3")))
    launch = db.get_one(Launch, week.teacher.launch_id)
    take_upload(moodle.site, db, launch, upload, db.get_one(Edition, read))
    week.teacher.post(f"removed-books/{moodle.guide.book_id}")
    assert week.teacher.post("books/reused", data={"book": moodle.guide.book_id}).status_code == 303
    assert held_edition(moodle) == read


def test_an_activity_with_no_history_waits_for_the_analysis(week, moodle, db):
    week.approve(week.check)
    moodle.mark(week.student, "1.1")
    assert week.grades() == [3.33]
    upload_edition(moodle, week.teacher, edition_without("4.3"))
    db.scalars(select(Activity)).one().tasks = None  # as an upgrade leaves it
    db.commit()
    moodle.mark(week.student, "1.2")
    moodle.work()
    assert len(moodle.lms.scores) == 1
    assert "Known once the book is analysed" in week.student.text(page_of(week.link))
    week.end_analysis()
    assert week.grades() == [6.67]


def test_checks_approved_after_a_deadline_are_owed_only_by_those_with_more_time(
    week, moodle, clock
):
    for person in (week.student, week.classmate):
        moodle.mark(person, "1.1", "1.2")
    extension = {"student": week.classmate.user_id, "until": in_minutes(120)}
    week.teacher.post(page_of(week.link) + "/extensions", data=extension)
    clock.shift(HOUR)
    warning = week.approve(week.check)
    assert "1 student would lose 3.33 of its 10 points" in words_in(warning)
    agree(week.teacher, warning)
    assert week.grades() == [10, 6.67]
    assert "1 section or check was added later" in week.student.text(page_of(week.link))
    extension["student"] = week.student.user_id
    agree(week.teacher, week.teacher.post(page_of(week.link) + "/extensions", data=extension))
    assert week.grades() == [6.67, 6.67]


@pytest.mark.parametrize(("wait", "after"), [(0, [5, 10]), (HOUR, [5, 5])])
def test_credit_outlives_a_section_that_an_edition_drops(week, moodle, clock, wait, after):
    moodle.mark(week.student, "1.2")
    moodle.mark(week.classmate, "1.1")
    clock.shift(wait)
    assert upload_edition(moodle, week.teacher, edition_without("1.2")).status_code == 303
    assert week.grades() == after
    back = week.switch("earlier")
    assert (back.status_code == ASKS_FIRST) == (after != [5, 5])
    if back.status_code == ASKS_FIRST:
        agree(week.teacher, back)
    assert week.grades() == [5, 5]


def test_an_upload_that_would_lower_a_grade_asks_first_and_need_not_be_sent_again(week, moodle):
    moodle.mark(week.student, "1.1")
    upload_edition(moodle, week.teacher, edition_without("1.2"))
    warning = upload_edition(moodle, week.teacher, build_sample())
    assert week.grades() == [10]
    assert agree(week.teacher, warning).status_code == 303
    assert week.grades() == [5]


def test_a_book_that_is_away_at_the_deadline_moves_no_grade(week, moodle, clock):
    moodle.mark(week.student, "1.1")
    assert week.teacher.post(f"removed-books/{moodle.guide.book_id}").status_code == 303
    assert week.grades() == [5]
    clock.shift(HOUR)
    assert week.teacher.post("books/reused", data={"book": moodle.guide.book_id}).status_code == 303
    assert week.grades() == [5]


def test_a_check_that_an_analysis_moves_in_is_not_owed_by_those_who_began(week, moodle):
    elsewhere = checks_in(moodle, "2.1")[0]
    week.approve(elsewhere)
    moodle.mark(week.student, "1.1", "1.2")
    upload_edition(moodle, week.teacher, edition_without("4.3"))
    week.end_analysis(**{elsewhere: moodle.section("1.1")})
    moodle.mark(week.classmate, "1.1", "1.2")
    assert week.grades() == [10, 6.67]


LOWERING = {
    "approving": (5, lambda week: week.approve(week.other_check)),
    "hiding": (5, lambda week: rule(week.room, week.teacher, "hidden", week.check)),
    "key": (10 / 3, lambda week: set_key(week.room, week.teacher, week.check, "blue", "red")),
    "rule": (0, lambda week: schedule(week.teacher, week.link, grading="all")),
    "date": (0, lambda week: schedule(week.teacher, week.link, due=in_minutes(-60))),
    "undo": (5, Week.undo),
    "dropping a concept": (
        5,
        lambda week: week.teacher.post(
            f"teach/{week.room.guide.book_id}/concepts/{week.check}", data={"remove": ""}
        ),
    ),
}


@pytest.mark.parametrize(("lowered", "act"), LOWERING.values(), ids=LOWERING)
def test_whatever_would_lower_a_grade_asks_first(week, moodle, lowered, act):
    week.approve(week.check)
    moodle.mark(week.student, "1.1")
    answer(moodle, week.student, week.check, "red")
    warning = act(week)
    assert "This would lower 1 grade " in words_in(warning)
    assert f"1 student would lose {round(20 / 3 - lowered, 2):g} of its 10" in words_in(warning)
    assert week.grades() == [6.67]
    assert agree(week.teacher, warning).status_code == 303
    assert week.grades() == [round(lowered, 2)]


def test_forms_that_a_script_sends_lead_to_the_question_too(app, moodle, open_page):
    week, book = Week(moodle), moodle.guide.book_id
    moodle.mark(week.student, "1.1")
    teacher = sign_in_as(app, week.teacher.user_id, moodle.course_id, "instructor")
    page = open_page(teacher, f"review/{book}/checks/{moodle.section('1.1')}")
    page.locator(".review [value=approved]").first.click()
    page.get_by_role("button", name="Lower 1 grade").click()
    expect(page.locator("#message")).to_contain_text("Approved the check")
    assert week.grades() == [3.33]

    upload_edition(moodle, week.teacher, edition_without("1.2"))
    page = open_page(teacher, f"teach/{book}/edition")
    first = {"name": "first.epub", "mimeType": "application/epub+zip", "buffer": build_sample()}
    page.locator("[data-upload] [type=file]").set_input_files(first)
    page.locator("[data-upload] button").click()
    page.get_by_role("button", name="Lower 1 grade").click()
    expect(page.locator("#message")).to_contain_text("now reads what you uploaded")
    assert week.grades() == [3.33]


def test_staff_are_asked_again_if_more_grades_would_fall_than_they_agreed_to(week, moodle):
    moodle.mark(week.student, "1.1", "1.2")
    warning = week.approve(week.check)
    moodle.mark(week.classmate, "1.1")
    again = agree(week.teacher, warning)
    assert "2 students would lose 1.67 to 3.33 of its 10 points" in words_in(again)


def test_a_stricter_rule_asks_first_even_by_way_of_not_graded(week, moodle):
    moodle.mark(week.student, "1.1")
    assert week.grades() == [5]
    assert schedule(week.teacher, week.link, grading="none").status_code == 303
    assert schedule(week.teacher, week.link, grading="all").status_code == ASKS_FIRST


def test_a_corrected_key_marks_answers_again_and_undo_takes_that_back(week, moodle):
    week.approve(week.check)
    answer(moodle, week.student, week.check, "green")
    answer(moodle, week.student, week.check, "red", attempt=2)
    answer(moodle, week.classmate, week.check, "red")
    assert week.grades() == [1.67, 3.33]
    agree(week.teacher, set_key(moodle, week.teacher, week.check, "green", "red", "blue"))
    assert week.grades() == [3.33, 0]
    agree(week.teacher, week.undo())
    assert week.grades() == [1.67, 3.33]


def test_mending_the_spelling_of_a_key_makes_nobody_wrong(week, moodle):
    week.approve(week.check)
    answer(moodle, week.student, week.check, "red")
    assert set_key(moodle, week.teacher, week.check, "Red!", "green").status_code == 303
    assert week.grades() == [3.33]
    agree(week.teacher, set_key(moodle, week.teacher, week.check, "green", "Red!"))
    assert week.grades() == [0]
    week.undo()
    assert week.grades() == [3.33]
