"""Nobody owes a question that they cannot answer, and every answer that earns is sent."""

import pytest
from sqlalchemy import delete, select

from lti_app.course.questions import practice_ids
from lti_app.library import jobs as library_jobs
from lti_app.tables.courses import Course
from lti_app.tables.practice import StoredQuestion
from lti_app.tables.stamps import renew_stamps
from tests.lti_app.assignments import grading
from tests.lti_app.assignments.teaching import (
    edition_without,
    held_edition,
    last_edit,
    upload_edition,
)
from tests.lti_app.assignments.test_deadlines import due_soon, pass_the_date
from tests.lti_app.bank.test_pages import submit, write


def points(room, link):
    room.work()
    return link.grades.get(room.student.id)


def opened(room):
    (link,) = room.pick("1.1", grading="weighted")
    return link, room.launch(room.teacher, link), room.launch(room.student, link)


def test_a_failed_analysis_leaves_only_what_can_be_answered(moodle):
    room, book = moodle, moodle.guide.book_id
    link, teacher, student = opened(room)
    own = write(teacher, book, section=room.section("1.1"))
    room.mark(student, "1.1")
    upload_edition(room, teacher, edition_without("4.3"))
    library_jobs._fail(room.site, held_edition(room), "It took too long.")
    assert points(room, link) == 5
    student.post(f"questions/{book}/{own}", data={"attempt": 1, "response": "Yes"})
    assert points(room, link) == 10


@pytest.mark.parametrize("how", ["deleted", "made an extra", "undone"])
def test_a_question_that_staff_take_back_is_not_owed_after_the_deadline(clock, moodle, how):
    room, book = moodle, moodle.guide.book_id
    link, teacher, student = due_soon(room, grading="weighted")
    own = write(teacher, book, section=room.section("1.1"))
    writing = last_edit(room)
    room.mark(student, "1.1")
    for key in grading.questions_in(room, "1.1"):
        grading.practise(room, student, key)
    pass_the_date(room, clock)
    assert points(room, link) < 10
    address, form = {
        "deleted": (f"review/{book}/questions/{own}/removal", {}),
        "made an extra": (f"review/{book}/questions/{own}", {"status": "extra"}),
        "undone": (f"changes/{writing}", {}),
    }[how]
    assert teacher.post(address, data=form).status_code == 303
    assert points(room, link) == 10


def test_an_answer_to_a_replaced_question_is_sent_at_once(moodle):
    link, _, student = opened(moodle)
    first, *_ = grading.questions_in(moodle, "1.1")
    grading.renew_question(moodle, first, keep=False, add=True)
    assert points(moodle, link) is None
    grading.practise(moodle, student, first)
    assert points(moodle, link) > 0


def test_an_edited_extra_stays_one_when_the_book_drops_it(moodle, db):
    room, book = moodle, moodle.guide.book_id
    _, teacher, _ = opened(room)
    key = db.scalar(select(StoredQuestion.id).filter_by(is_practice=False, can_be_check=True))
    editor = teacher.page(f"review/{book}/questions/{key}/words")
    assert submit(teacher, editor, question="Mended?").status_code == 303
    db.execute(delete(StoredQuestion).filter_by(id=key))
    renew_stamps(db, [room.course_id])
    asked = practice_ids(db, db.get_one(Course, room.course_id), book)
    assert not any(key in keys for keys in asked.values())


def test_a_moved_question_leaves_its_old_section(moodle):
    room, book = moodle, moodle.guide.book_id
    _, teacher, student = opened(room)
    key, *_ = grading.questions_in(room, "1.1")
    editor = teacher.page(f"review/{book}/questions/{key}/words")
    submit(teacher, editor, section=room.section("1.2"))
    pages = [student.page(f"books/{book}/{room.section(number)}") for number in ("1.1", "1.2")]
    assert [len(page.xpath(f"//*[@id='q-{key}']")) for page in pages] == [0, 1]


def test_a_verdict_of_ones_own_earns_nothing_once_the_question_has_a_key(moodle):
    room, book, essay = moodle, moodle.guide.book_id, "So it is. " * 500 + "Yes"
    link, teacher, student = opened(room)
    key = write(teacher, book, section=room.section("1.1"), kind="open", feedback="It is.")
    student.post(ask := f"questions/{book}/{key}", data={"attempt": 1, "response": "right"})
    editor = teacher.page(f"review/{book}/questions/{key}/words")
    submit(teacher, editor, kind="choice", option=[essay, "No"], right=0)
    assert points(room, link) is None
    student.post(ask, data={"attempt": 2, "response": essay})
    assert points(room, link) > 0


def test_a_match_needs_words_for_its_list(moodle):
    _, teacher, _ = opened(moodle)
    editor = teacher.page(f"review/{moodle.guide.book_id}/new-question")
    pictures = [f"![](files/{name}.png)" for name in "ab"]
    form = {"kind": "match", "question": "Which?", "prompt": ["A", "B"], "option": pictures}
    assert "each needs words of its own" in submit(teacher, editor, **form).text
