"""The staff's inbox, unread replies, anonymous notes and formulas."""

from io import BytesIO
from zipfile import ZipFile, is_zipfile

import pytest
from lxml import html
from playwright.sync_api import expect

from epub_tools.clean.typed_tex import text_with_formulas
from lti_app.tables.notes import Note
from tests.browsing import PHONE, accessibility_faults, scrolls_sideways
from tests.lti_app.notes.noting import margin, reply, send, words, write
from tests.lti_app.notes.test_in_browser import begin_note, button, ready, told
from tests.lti_app.notes.test_notes import ON, put_in_groups
from tests.people import sign_in
from tests.routes import course_pages

JSON = {"Accept": "application/json"}


def waiting(person):
    return words(person.page("class/questions"))


def sign(person, path=""):
    found = person.page(path).get_element_by_id("unread-sign", None)
    return "" if found is None else found.text_content()


def bylines(page):
    return [line.find("b").text_content() for line in page.find_class("byline")]


def test_a_question_waits_until_staff_answer_it_or_say_that_it_needs_none(
    guide, section, student, classmate, instructor
):
    write(student, guide, section, kind="confusing")
    write(student, guide, section, text="Private")
    asked = write(student, guide, section, text="Why?", audience="instructors")
    write(classmate, guide, section, text="A typo", kind="error")
    assert waiting(instructor) == ["Why?", "A typo"]

    answer = reply(instructor, guide, asked, "Because.")
    assert waiting(instructor) == ["A typo"]
    instructor.post(f"note/{answer}/delete")
    assert waiting(instructor) == ["Why?", "A typo"]

    more = reply(student, guide, asked, "And how?")
    instructor.post(f"note/{asked}/needs-no-answer", data=ON)  # from a page that lacked the reply
    assert waiting(instructor) == ["A typo", "Why?", "And how?"]
    instructor.post(f"note/{more}/needs-no-answer", data=ON)
    assert waiting(instructor) == ["A typo"]
    assert "Needs no answer" in instructor.text("class/questions?show=all")
    assert "Needs no answer" not in student.text(f"notebook/{guide.book_id}")
    assert student.post(f"note/{more}/needs-no-answer").status_code == 403
    instructor.post(f"note/{more}/needs-no-answer")
    assert "And how?" in waiting(instructor)


def test_an_assistant_has_the_questions_of_their_own_students(
    app, db, guide, section, student, classmate, instructor
):
    assistant = sign_in(app, "Assistant", "assistant")
    put_in_groups(db, instructor, [(student, "A"), (assistant, "A"), (classmate, "B")])
    own = write(student, guide, section, text="Ours", audience="instructors")
    other = write(classmate, guide, section, text="Theirs", audience="instructors")
    assert waiting(assistant) == ["Ours"]
    assert assistant.post(f"note/{other}/needs-no-answer", data=ON).status_code == 404
    assert assistant.get(f"threads/{other}").status_code == 404
    reply(assistant, guide, own, "So.")
    assert waiting(instructor) == ["Theirs"]


def test_a_reply_leaves_a_sign_for_those_in_its_thread_until_they_have_seen_it(
    guide, section, student, classmate, instructor
):
    reading = f"books/{guide.book_id}/{section.id}"
    note = write(student, guide, section, text="Why?", audience="class")
    first = reply(classmate, guide, note, "Perhaps.")
    second = reply(instructor, guide, note, "Because.")
    assert [sign(person) for person in (classmate, instructor)] == ["1 new reply", ""]
    assert sign(student) == sign(student, reading) == "2 new replies"
    assert words(student.page("replies")) == ["Why?", "Perhaps.", "Because."]

    assert student.post("replies/read", data={"note": second}, headers=JSON).json["unread"] == 1
    assert sign(student, reading) == sign(classmate) == "1 new reply"
    instructor.post(f"note/{first}/hide", data=ON)
    assert sign(student) == ""

    reply(student, guide, note, "Thanks.")
    classmate.post("replies/read", data={"until": second})
    assert sign(classmate) == "1 new reply"


def test_nothing_gives_an_anonymous_author_away(
    app, db, guide, section, student, classmate, instructor
):
    fields = {"text": "Lost", "audience": "class", "colour": "pink", "anonymous": True}
    note = write(student, guide, section, **fields)
    reply(classmate, guide, note, "Me too")
    named = {"id": "a" * 32, "thread": note, "text": "Thanks", "anonymous": False}
    assert send(student, guide, named).status_code == 200

    assert bylines(margin(classmate, guide, section)) == ["Anonymous", "You", "Anonymous"]
    assert bylines(margin(instructor, guide, section)) == ["Student 1", "Student 2", "Student 1"]
    seen = ""
    for _, path, is_open in course_pages(app, guide, section=section.id, note=note):
        content = classmate.get(path).get_data() if is_open else b""
        if is_zipfile(BytesIO(content)):
            with ZipFile(BytesIO(content)) as copy:
                content = b"".join(copy.read(name) for name in copy.namelist() if "html" in name)
        seen += content.decode(errors="replace")
    assert "Lost" in seen
    assert "Student 1" not in seen
    assert f'"user_id": {student.user_id},' not in seen
    assert "pink" not in classmate.get(f"notes/{guide.book_id}/{section.id}").text
    assert "pink" not in classmate.get("your-data.json").text
    for query in ("colour=pink", "q=Student+1"):
        assert words(classmate.page(f"notebook/{guide.book_id}?{query}")) == []


def test_an_edit_hides_or_shows_a_name_only_as_its_author_asks(
    db, guide, section, student, classmate, instructor
):
    def edit(*revisions, **fields):
        draft = {"id": note, "text": "Why?", "audience": "class", "revisions": revisions}
        assert send(student, guide, draft | fields).status_code == 200
        return bylines(margin(classmate, guide, section))

    note = write(student, guide, section, text="Why?", audience="class")
    reply(student, guide, note, "I mean, how?")
    assert edit("", "1", anonymous=True) == ["Anonymous", "Anonymous"]
    assert edit("1", "2", text="Why so?") == ["Anonymous", "Anonymous"]
    assert edit("", "3", anonymous=False, text="") == ["Anonymous", "Anonymous"]  # an older tab
    assert edit("2", "4", anonymous=False) == ["Student 1", "Anonymous"]
    assert "Began this thread" not in margin(classmate, guide, section).text_content()
    staff = write(instructor, guide, section, text="Hint", audience="class", anonymous=True)
    assert not db.get(Note, staff).anonymous


@pytest.mark.parametrize(
    "text",
    [
        "It costs $5 and $10, or $5-$10, or 5$ and 10$.",
        "<b>$5</b> & <script>alert(1)</script>\n\n  C:\\new `code` *stars*",
        "Not TeX: $\\nosuchcommand{<img src=x>}$",
    ],
)
def test_money_and_markup_stay_as_typed(text):
    drawn = html.fragment_fromstring(text_with_formulas(text), create_parent=True)
    assert drawn.text_content() == text
    assert {part.tag for part in drawn.iterdescendants()} <= {"span"}


def test_a_formula_is_drawn_and_can_hold_no_link_or_markup():
    text = r"At \$5, $P=MC$ and $\href{https://example.org}{x} \text{<b>y</b>} \style{top:0}{z}$"
    drawn = html.fragment_fromstring(text_with_formulas(text), create_parent=True)
    assert drawn.text == "At $5, "
    assert drawn.find("math").text_content() == "P=MC"
    assert not drawn.xpath(".//b | .//@href | .//@style")


def test_a_percent_sign_in_a_formula_is_no_comment():
    text = r"Of 9%, $r = 5% + x$ or \(4\% - y\)"
    drawn = html.fragment_fromstring(text_with_formulas(text), create_parent=True)
    assert drawn.text_content() == "Of 9%, r=5%+x or 4%−y"


def test_an_anonymous_question_with_a_formula_is_answered_and_the_answer_seen(
    open_page, guide, section, student, instructor
):
    page = ready(open_page(student, f"books/{guide.book_id}/{section.id}", **PHONE))
    begin_note(page, "Is $P=MC$ here?")
    expect(page.get_by_label("Hide my name")).to_be_hidden()
    page.get_by_label("Class", exact=True).check()
    page.get_by_label("Hide my name").check()
    expect(page.locator("#promise")).to_contain_text("assistants always see your name")
    button(page, "Save").tap()
    told(page, "Classmates do not see your name")
    page.locator("#open-notes").tap()
    expect(page.locator(".words math")).to_have_text("P=MC")
    button(page, "Edit").tap()
    expect(page.locator("#composer textarea")).to_have_value("Is $P=MC$ here?")
    expect(page.get_by_label("Hide my name")).to_be_checked()
    page.get_by_label("Instructors", exact=True).check()
    button(page, "Save").tap()
    told(page, "Sent to the instructors")

    desk = open_page(instructor, "class/questions", **PHONE)
    assert accessibility_faults(desk) == []
    assert not scrolls_sideways(desk)
    button(desk, "Reply").tap()
    desk.keyboard.type("Yes.")
    button(desk, "Send").tap()
    expect(desk.get_by_text("No question is waiting.")).to_be_visible()

    home = open_page(student, "", **PHONE)
    with home.expect_response("**/replies/read"):
        home.get_by_role("link", name="1 new reply").tap()
    expect(home.locator(".post[data-unread]")).to_contain_text("Yes.")
    assert sign(student) == ""
