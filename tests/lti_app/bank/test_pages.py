from io import BytesIO

import pytest
from lxml import html
from sqlalchemy import select

from lti_app.bank import jobs
from lti_app.bank.imports import read_questions
from lti_app.bank.views import editor, files
from lti_app.course.members import local_course
from lti_app.course.questions import practice_ids
from lti_app.library.course_copy import copy_course
from lti_app.tables.practice import QuestionPicture, WithdrawnQuestion
from tests.browsing import PHONE, accessibility_faults, scrolls_sideways
from tests.lti_app.assignments import grading
from tests.lti_app.assignments.teaching import agree
from tests.lti_app.bank.test_formats import OPTIONS, PNG, exported, item
from tests.lti_app.practice.answering import stored_questions
from tests.lti_app.study.pages import link, words
from tests.platforms.base import INSTRUCTOR, LEARNER
from tests.platforms.fixtures import moodle  # noqa: F401

SECTION = "air-pressure"


@pytest.fixture(autouse=True)
def in_this_process(monkeypatch, site):
    """Starting a process for each file would take most of these tests' time."""
    for views in (editor, files):
        monkeypatch.setattr(views, "run_alone", lambda _, work, *more: work(site, *more))


def submit(person, page, **fields):
    form = page.xpath("//main//form[@method='post'][not(ancestor::nav)]")[0]
    sent = {}
    for name, value in form.form_values():
        sent.setdefault(name, []).append(value)
    return person.post(form.action, data=sent | fields)


def write(teacher, book, **fields):
    """The new question's id."""
    fields = {"question": "Is $p = F/A$?", "option": ["Yes", "", "No"], "right": 0} | fields
    saved = submit(teacher, teacher.page(f"review/{book}/new-question?near={SECTION}"), **fields)
    assert saved.status_code == 303, words(html.fromstring(saved.text))
    return saved.location.partition("#q-")[2]


def test_a_student_gets_a_written_formula_and_its_feedback(instructor, student, guide):
    key = write(instructor, guide.book_id, feedback="So.")
    shown = student.page(f"books/{guide.book_id}/{SECTION}").get_element_by_id(f"q-{key}")
    assert shown.xpath(".//math") and "So." not in words(shown)
    student.post(ask := f"questions/{guide.book_id}/{key}", data={"attempt": 1, "response": "Yes"})
    assert "Right." in student.text(ask) and "So." in student.text(ask)
    instructor.post(f"review/{guide.book_id}/questions/{key}/removal")
    assert student.get(ask).status_code == 404


def test_the_editor_hands_back_what_it_does_not_save(instructor, student, guide):
    key = write(instructor, guide.book_id)
    address = f"review/{guide.book_id}/questions/{key}/words"
    older = instructor.page(address)
    refused = submit(instructor, older, question="My long question", right=[])
    assert "No option is marked" in refused.text and "My long question" in refused.text

    pictured = submit(instructor, older, picture=(BytesIO(PNG), "gauge.png"))
    assert submit(instructor, html.fromstring(pictured.text)).status_code == 303
    (source,) = student.page(f"questions/{guide.book_id}/{key}").xpath("//main//img/@src")
    assert student.get(source).mimetype == "image/webp"

    overtaken = submit(instructor, older, question="From an older tab")
    assert "Someone changed this question" in overtaken.text
    assert submit(instructor, html.fromstring(overtaken.text)).status_code == 303


def test_a_corrected_key_marks_earlier_answers_again(moodle):  # noqa: F811
    room, book = moodle, moodle.guide.book_id
    (activity,) = room.pick("1.1", grading="weighted")
    teacher = room.launch(room.teacher, activity)
    key = write(teacher, book, section=room.section("1.1"))
    people = [room.student, room.enrol("Doubter", LEARNER)]
    for person, response in zip(people, ("Yes", "No"), strict=True):
        answer = {"attempt": 1, "response": response}
        room.launch(person, activity).post(f"questions/{book}/{key}", data=answer)
    room.work()
    earned = activity.grades[people[0].id]
    agree(teacher, submit(teacher, teacher.page(f"review/{book}/questions/{key}/words"), right=1))
    room.work()
    assert [activity.grades[person.id] for person in people] == [0, earned] and earned > 0


def test_figures_are_of_the_students_whom_one_may_see(moodle, db):  # noqa: F811
    room, book = moodle, moodle.guide.book_id
    helper = room.enrol("Assistant", INSTRUCTOR, roster_roles=[LEARNER], groups=(5,))
    people = [room.enrol(f"Student {n}", LEARNER, groups=(n,)) for n in (5, 6, 7)]
    teacher = room.launch(room.teacher)
    room.pick("1.1")
    key = write(teacher, book)
    for person, response in zip(people, ("Yes", "No", "No"), strict=True):
        student, ask = room.launch(person), f"questions/{book}/{key}"
        student.post(ask, data={"attempt": 1, "response": response})
    student.post(f"{ask}/report", data={"complaint": "unclear", "comment": "Which area?"})
    room.work()
    listing = f"review/{book}/checks/{SECTION}"
    seen = teacher.text(listing)
    assert "1 of 3 (33%). Commonest wrong answer: “No” (2)" in seen and "Which area?" in seen
    page = room.launch(helper).page(listing)
    assert "1 of 1" in words(page) and "Which area?" not in words(page)
    assert not page.xpath("//main//form[@method='post']")


def test_a_reported_question_is_withdrawn_lowers_nobody_and_can_be_restored(moodle, site, db):  # noqa: F811
    room, book = moodle, moodle.guide.book_id
    (activity,) = room.pick("1.1", grading="weighted")
    teacher = room.launch(room.teacher, activity)
    own = write(teacher, book, section=room.section("1.1"))
    unfair, fair, *_ = grading.questions_in(room, "1.1")
    people = [room.enrol(f"Student {number}", LEARNER) for number in range(5)]
    for number, person in enumerate(people):
        student = room.launch(person, activity)
        grading.practise(room, student, fair)
        grading.practise(room, student, unfair, right=number == 0)
        student.post(f"questions/{book}/{own}", data={"attempt": 1, "response": "No"})
        for key in (unfair, own):
            student.post(f"questions/{book}/{key}/report", data={"complaint": "wrong-key"})
    room.work()
    before = [activity.grades[person.id] for person in people]
    jobs.withdraw_unfair(site, room.course_id)
    room.work()
    after = [activity.grades[person.id] for person in people]
    assert db.scalars(select(WithdrawnQuestion.question_id)).all() == [unfair]
    assert after[0] == before[0] and min(after[1:]) > max(before[1:])

    listing = teacher.page(link(teacher.page(f"review/{book}/checks"), "withdrawn as unfair"))
    assert "5 of the 5 students who tried it reported it" in words(listing)
    agree(teacher, submit(teacher, listing, status="shown"))
    jobs.withdraw_unfair(site, room.course_id)
    assert student.get(f"questions/{book}/{unfair}").status_code == 200


def upload(teacher, book, content):
    sent = teacher.post(f"review/{book}/imports", data={"file": (BytesIO(content), "bank.xml")})
    page = teacher.page(sent.location)
    for form in page.xpath("//form[not(@action)]"):
        form.action = sent.location
    return page


def test_an_import_is_placed_by_staff_and_never_doubles(instructor, guide, db, course):
    book, content = guide.book_id, exported("moodle")
    content = content.replace(b"</quiz>", f"{item('ddwtos', rest=OPTIONS)}</quiz>".encode())
    asked = practice_ids(db, course, book)
    page = upload(instructor, book, content)
    assert "need a section7" in words(page)
    assert "Foreread has no drag and drop. (1)" in words(page)
    homes = dict.fromkeys(page.xpath("//select/@name"), SECTION)
    listing = instructor.page(submit(instructor, page, **homes).location)
    assert len(listing.find_class("listed")) == 7
    assert instructor.get(listing.xpath("//main//img/@src")[0]).data == PNG
    db.refresh(course)
    assert practice_ids(db, course, book) == asked
    assert "nothing to add" in words(upload(instructor, book, content))
    copy_course(db, course, term := local_course(db, "Next term"))
    assert db.scalar(select(QuestionPicture.content).filter_by(course_id=term.id)) == PNG


@pytest.mark.parametrize("form", ["moodle", "qti"])
def test_an_export_has_what_students_get_and_is_known_again(instructor, guide, db, course, form):
    book, hidden = guide.book_id, stored_questions(db, course, guide)[0]
    own = write(instructor, book)
    instructor.post(f"review/{book}/questions/{hidden.id}", data={"status": "hidden"})
    content = instructor.get(f"review/{book}/export?format={form}&source=made&source=staff").data
    ids = {incoming.origin[1] for incoming in read_questions("file", content).questions}
    assert own in ids and hidden.id not in ids and len(ids) > 5
    assert "nothing to add" in words(upload(instructor, book, content))


def test_staff_choose_what_a_section_asks(instructor, guide, db, course):
    asked = stored_questions(db, course, guide, is_practice=True)[0]
    extra = stored_questions(db, course, guide, is_practice=False, can_be_check=True)[0]
    for posed, use in (asked, "extra"), (extra, "asked"):
        instructor.post(f"review/{guide.book_id}/questions/{posed.id}", data={"status": use})
    db.refresh(course)
    ids = {key for keys in practice_ids(db, course, guide.book_id).values() for key in keys}
    assert extra.id in ids and asked.id not in ids


def test_writing_a_number_on_a_phone(open_page, instructor, guide):
    page = open_page(instructor, f"review/{guide.book_id}/new-question?near={SECTION}", **PHONE)
    page.get_by_label("Kind").select_option("number")
    assert page.get_by_label("Option 1", exact=True).is_hidden()
    page.locator("[name=question]").fill(r"What is $\sqrt{6.25}$ metres?")
    page.get_by_label("Right answer", exact=True).fill("2.5")
    page.get_by_label("Give or take").press("Enter")
    page.wait_for_selector("#preview math")
    assert accessibility_faults(page) == [] and not scrolls_sideways(page)
    page.get_by_role("button", name="Save").click()
    page.wait_for_selector(".listed:target")
    assert accessibility_faults(page) == [] and not scrolls_sideways(page)
