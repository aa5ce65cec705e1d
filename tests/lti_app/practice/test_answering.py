import pytest
from lxml import html
from playwright.sync_api import expect
from sqlalchemy import select, update

from analysis.question import Question, QuestionKind, QuestionSource, Words
from lti_app.course.books import load_section
from lti_app.course.changes import QuestionChange
from lti_app.course.edits import record_edit
from lti_app.course.members import local_course
from lti_app.course.questions import practice_ids
from lti_app.course.responses import right_options
from lti_app.course.summaries import Wording
from lti_app.library.course_copy import copy_course
from lti_app.tables.courses import Launch
from lti_app.tables.practice import Attempt, StoredQuestion, WithdrawnQuestion
from tests.browsing import PHONE, accessibility_faults, scrolls_sideways
from tests.lti_app.notes import noting
from tests.lti_app.practice.answering import (
    address_of,
    assert_offsets_hold,
    books_own_text,
    respond,
    stored_questions,
)
from tests.lti_app.study.pages import link, open_link, press, words


@pytest.fixture
def posed(db, course, guide):
    return stored_questions(db, course, guide, is_practice=True, can_be_check=True)[0]


def page_of(guide, section_id=""):
    return f"books/{guide.book_id}/{section_id or guide.book.sections[0].id}"


def marks(db):
    return db.scalars(select(Attempt.correct).order_by(Attempt.number)).all()


def test_a_sections_questions_leave_its_text_as_it_was(db, guide, student, posed):
    section = load_section(db, guide.edition_id, posed.question.section)
    page = student.page(page_of(guide, section.id))
    assert books_own_text(page) == section.text
    assert 2 <= len(page.xpath("//*[@id='book']//details[not(@open)]//form")) <= 4


def test_printed_questions_come_alive_and_no_answer_is_sent(db, student, tides):
    (section,) = (load_section(db, tides.edition_id, key) for key in tides.sections)
    page = student.page(page_of(tides))
    text = books_own_text(page)
    assert len(text) == len(section.text)
    assert text.index("Los pescadores") == section.text.index("Los pescadores")
    assert "¿Qué causa la marea?" in text and "B" not in text
    assert not any(key in html.tostring(page, encoding="unicode") for key in ("2.5 m", "abomba"))

    assert "Right." in words(press(student, page_of(tides), "Answer", response="La Luna"))
    assert "That makes 2 of 2" in words(press(student, page_of(tides), "Answer", response="2,5"))
    shown = link(page, "Think, then show")
    assert "abomba" in student.text(shown)
    press(student, shown, "I missed it")
    assert db.scalars(select(Attempt.correct).filter_by(self_marked=True)).all() == [False]


def test_a_highlight_beside_a_printed_answer_does_not_carry_it_off(db, student, tides):
    (section,) = (load_section(db, tides.edition_id, key) for key in tides.sections)
    for quote in ("por hora?", "Los pescadores"):
        noting.write(student, tides, section, quote)
    exported = student.get(f"notebook/{tides.book_id}/notes.jsonld").text
    assert "por hora?" in exported and not any(key in exported for key in ("2.5 m", "ambos lados"))


def test_a_note_on_a_printed_option_or_answer_shows_beside_its_question(
    open_page, db, student, tides
):
    section = load_section(db, tides.edition_id, tides.book.sections[0].id)
    noting.write(student, tides, section, "El viento", text="Not the wind")
    noting.write(student, tides, section, "se abomba")
    page = open_page(student, page_of(tides), **PHONE)
    tags = page.get_by_role("button", name="Marked in this question")
    expect(tags).to_have_count(2)
    tags.first.tap()
    expect(page.locator("#notes .words:visible")).to_have_text("Not the wind")
    assert_offsets_hold(html.fromstring(page.content()), section)


def test_a_hidden_printed_question_keeps_its_answer_behind_a_link(
    db, course, instructor, student, tides
):
    *_, thinking = stored_questions(db, course, tides)
    instructor.post(f"review/{tides.book_id}/questions/{thinking.id}", data={"status": "hidden"})
    page = student.page(page_of(tides))
    assert "¿Por qué hay dos" in words(page) and "abomba" not in words(page)
    assert "abomba" in student.text(link(page, "Show the answer"))
    assert student.get(address_of(thinking)).status_code == 404


def test_the_key_to_practice_cannot_be_fetched_before_it_is_due(
    db, course, instructor, student, tides
):
    db.execute(update(StoredQuestion).values(is_practice=False))
    db.commit()
    number = stored_questions(db, course, tides)[1]
    instructor.post(f"review/{tides.book_id}/questions/{number.id}", data={"status": "asked"})
    section = load_section(db, tides.edition_id, number.question.printed.section)
    place = f"at={section.solutions[1].start}&revision={tides.edition_revision}"
    address = f"solutions/{tides.book_id}/{section.id}?{place}"
    assert "Try the question first" in student.text(address)
    student.post(address_of(number), data={"attempt": 1, "response": "2.5"})
    assert "2.5 m" in student.text(address)


def test_a_miss_shows_the_passage_and_rests_until_the_answer_is_remembered(
    db, student, posed, wait
):
    page = open_link(student, respond(student, posed, right=False).location)
    assert page.xpath("//*[@class='explaining']/*[@class='book']")
    assert "try again in 2 minutes" in words(page) and not page.find_class("key")
    respond(student, posed, right=True, attempt=2)
    assert not student.page(address_of(posed) + "?show=form").find_class("asking")
    assert marks(db) == [False]

    wait(2)
    page = press(student, address_of(posed) + "?show=form", "I don’t know")
    assert words(page.find_class("key")[0]) == right_options(posed.question)[0]
    assert "try again in 10 minutes" in words(page)
    wait(10)
    page = open_link(student, respond(student, posed, right=True, attempt=3).location)
    assert "That makes 1 of" in words(page) and "now counts as known" in words(page)
    assert marks(db) == [False, False, True]


def test_a_second_send_or_an_older_tab_changes_nothing(db, student, posed, wait):
    respond(student, posed, right=False)
    wait(5)
    respond(student, posed, right=False)
    respond(student, posed, right=True, attempt=2)
    stale = respond(student, posed, right=False, attempt=3, query="?part=1")
    assert "Right." in stale.text
    assert marks(db) == [False, True]


def test_a_slip_costs_no_attempt(db, student, posed):
    for form in ({}, {"response": "no such option"}, {"step": "a", "place": "x"}):
        assert student.post(address_of(posed), data={"attempt": 1} | form).status_code == 400
    assert marks(db) == []


def test_a_report_reaches_the_instructor_once_and_as_text(guide, instructor, student, posed):
    for comment in ("First thoughts", "<b>Both</b> fit"):
        form = {"complaint": "several-right", "comment": comment}
        student.post(f"{address_of(posed)}/report", data=form)
    listed = instructor.text(f"review/{guide.book_id}/checks/{posed.question.section}")
    assert "1 report: More than one answer is right. “<b>Both</b> fit”" in listed


@pytest.mark.parametrize(
    ("kind", "parts", "form"),
    [
        ("choices", {"key": (0, 2)}, {"response": ["fog", "dew"]}),
        ("order", {"key": (2, 0, 1)}, {"step": ["dew", "hail", "fog"], "place": [2, 3, 1]}),
        ("match", {"key": (1, 0), "prompts": (Words("Icy"),) * 2}, {"response": ["hail", "dew"]}),
        ("short", {"accepted": ("Virga",), "options": ()}, {"response": "virga"}),
    ],
)
def test_a_question_by_staff_joins_its_sections_practice(
    db, course, guide, instructor, student, posed, kind, parts, form
):
    section = posed.question.section
    parts = {"options": tuple(map(Words, ("dew", "hail", "fog")))} | parts
    own = Question("own", QuestionSource.STAFF, QuestionKind(kind), section, Words("1<2?"), **parts)
    launch, change = db.get(Launch, instructor.launch_id), QuestionChange(own, "own", guide.book_id)
    record_edit(db, launch, Wording.SENTENCE(sentence="Wrote it."), [change])
    db.commit()
    assert practice_ids(db, course, guide.book_id)[section][-1] == "own"
    widget = student.page(page_of(guide, section)).get_element_by_id("q-own")
    assert "1<2?" in words(widget) and "Virga" not in words(widget)
    assert set(form) <= set(widget.xpath(".//@name"))
    student.post(f"questions/{guide.book_id}/own", data={"attempt": 1} | form)
    assert marks(db) == [True]


def test_a_withdrawn_question_has_no_successor_and_stays_out_next_term(db, course, guide, posed):
    book, section = guide.book_id, posed.question.section
    before = practice_ids(db, course, book)[section]
    db.add(WithdrawnQuestion(course_id=course.id, book_id=book, question_id=posed.id, reason=""))
    copy_course(db, course, later := local_course(db, "Next term"))
    for term in (course, later):
        assert {*practice_ids(db, term, book)[section]} == {*before} - {posed.id}


def test_practice_by_keyboard_on_a_phone(open_page, db, guide, student, posed):
    section = load_section(db, guide.edition_id, posed.question.section)
    page = open_page(student, page_of(guide, section.id), **PHONE)

    def faults():
        page.evaluate("scrollTo(0, 0)")  # axe counts what has scrolled under the bar as too small
        return accessibility_faults(page)

    question = page.locator(f"#q-{posed.id}")
    page.locator(f"[data-question='q-{posed.id}']").press("Enter")
    expect(question).to_be_focused()
    expect(page.locator(".stop .asking:visible")).to_have_count(1)
    assert faults() == []
    question.get_by_role("radio", name=right_options(posed.question)[0], exact=True).press("Space")
    page.keyboard.press("Enter")
    expect(question.locator(".outcome")).to_be_focused()
    expect(page.locator(".practice-tally")).to_contain_text("Practice: 1 of")

    other = page.locator(".practice-tally a:not(.right)").first
    other.press("Enter")
    page.locator(".question:focus").get_by_role("button", name="I don’t know").press("Enter")
    expect(page.locator(".outcome:focus")).to_contain_text("Not yet")
    assert faults() == []
    assert not scrolls_sideways(page)

    selected = page.evaluate("""async () => {
        const start = document.querySelector('[src$="start.js"]').src
        const text = await import(new URL('text.js', start))
        const range = new Range()
        range.selectNodeContents(text.book)
        return [text.spanOf(range).end, text.textOf({ start: 0, end: 1e6 })]
    }""")
    assert selected == [len(section.text.rstrip()), section.text]
