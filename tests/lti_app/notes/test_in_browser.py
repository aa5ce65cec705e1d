"""The reader's tools on a phone, by touch, and by keyboard alone."""

from datetime import timedelta
from zipfile import is_zipfile

import pytest
from lxml import html
from playwright.sync_api import expect
from sqlalchemy import select

from lti_app.tables import now
from lti_app.tables.courses import Launch
from lti_app.tables.notes import Note
from lti_app.tables.reading import Place
from tests.browsing import PHONE, accessibility_faults, scrolls_sideways
from tests.lti_app.notes.noting import reply, section_numbered, write
from tests.lti_app.practice.answering import assert_offsets_hold
from tests.people import sign_in

SELECT = """quote => {
  const walker = document.createTreeWalker(document.getElementById('book'), NodeFilter.SHOW_TEXT)
  while (walker.nextNode() && !walker.currentNode.data.includes(quote));
  const node = walker.currentNode, at = node.data.indexOf(quote)
  getSelection().setBaseAndExtent(node, at, node, at + quote.length)
}"""
SELECTION_BOX = "getSelection().getRangeAt(0).getBoundingClientRect().toJSON()"
TYPE_SIZE = "parseFloat(getComputedStyle(document.querySelector('article')).fontSize)"
TINTED = "name => [...CSS.highlights.get(name)].map(String)"
# Headless Chromium has no voice, so this one says nothing and finishes when told to.
VOICE = """
  window.said = []
  window.voice = { lang: 'en-GB', localService: true }
  window.SpeechSynthesisUtterance = class { constructor(text) { this.text = text } }
  speechSynthesis.getVoices = () => [voice]
  speechSynthesis.speak = utterance => { said.push(utterance.text); window.speaking = utterance }
"""


@pytest.fixture(params=["touch", "keyboard"])
def press(request):
    """Work a control with a finger, or reach it with Tab and press a key."""

    def by_keyboard(control):
        control.wait_for()
        element, keys = control.element_handle(), control.page.keyboard
        state = """element => [element === document.activeElement, element.type,
          element.compareDocumentPosition(document.activeElement) & 4,
          element.type === 'radio' && element.name === document.activeElement.name]"""
        for _ in range(120):
            reached, kind, behind, in_group = element.evaluate(state)
            if reached:
                return keys.press("Space" if kind in ("radio", "checkbox") else "Enter")
            keys.press("ArrowRight" if in_group else "Shift+Tab" if behind else "Tab")
        pytest.fail(f"Tab does not reach {control}")

    return by_keyboard if request.param == "keyboard" else lambda control: control.tap()


@pytest.fixture
def read(open_page, guide, section):
    def read(person, fragment=""):
        return ready(open_page(person, f"books/{guide.book_id}/{section.id}{fragment}", **PHONE))

    return read


def ready(page):
    page.set_default_timeout(10_000)
    page.wait_for_selector("#reading[data-ready]", state="attached")
    return page


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def link(page, name):
    return page.get_by_role("link", name=name).first


def told(page, words):
    expect(page.locator("#message")).to_contain_text(words)


def begin_note(page, text):
    page.evaluate(SELECT, "pressure")
    button(page, "Note").tap()
    page.keyboard.type(text)


def test_a_note_is_made_without_selecting_and_returned_from(db, section, read, student, press):
    page = read(student)
    press(page.locator("#open-notes"))
    press(button(page, "Choose a passage"))
    press(button(page, "Next sentence"))
    press(button(page, "Longer"))
    (chosen,) = page.evaluate(TINTED, "chosen")
    expect(page.locator("#stepper [role=status]")).to_contain_text("2 sentences")
    press(button(page, "Note"))
    page.keyboard.type("Worth a thought")
    expect(page.locator("#promise")).to_contain_text("Only you")
    press(page.get_by_role("radio", name="Class"))
    expect(page.locator("#promise")).to_contain_text("The class and instructors")
    press(button(page, "Save"))
    told(page, "Shared with the class")
    note = db.scalars(select(Note)).one()
    assert section.text[note.start : note.end] == chosen
    mark = page.locator("#book mark[tabindex]")
    expect(mark).to_be_focused()
    press(mark)
    expect(page.locator("#notes .words")).to_have_text("Worth a thought")
    press(button(page, "Close"))
    expect(mark).to_be_focused()
    assert_offsets_hold(html.fromstring(page.content()), section)


def test_selected_text_is_highlighted_flagged_and_cleared(db, read, student, press):
    page = read(student)
    page.evaluate(SELECT, "pressure")
    press(button(page, "Highlight"))
    told(page, "Only you can see it")
    page.evaluate(SELECT, "nitrogen")
    press(button(page, "Confusing"))
    expect(page.locator("#promise")).to_contain_text("Instructors see this, with your name")
    press(button(page, "Send"))
    told(page, "Sent to the instructors")
    saved = db.execute(select(Note.exact, Note.kind).order_by(Note.created_at)).all()
    assert saved == [("pressure", "note"), ("nitrogen", "confusing")]
    press(page.locator("#open-notes"))
    press(page.locator(".thread[data-look=yellow]").get_by_role("button", name="Delete"))
    expect(page.locator("#book mark")).to_have_text(["nitrogen"])


def test_the_tools_keep_clear_of_a_phones_selection_menu(read, student):
    page = read(student)
    page.evaluate("scrollTo(0, 600)")
    page.evaluate(SELECT, "barometer")
    for height in (70, 200, 369, 372, 560, 700):
        page.evaluate("by => scrollBy(0, by)", page.evaluate(SELECTION_BOX)["top"] - height)
        page.wait_for_timeout(200)
        text, tools = page.evaluate(SELECTION_BOX), page.locator("#passage-tools").bounding_box()
        # The menus of iOS and Android stand within 100 px above or below the selection.
        gap = max(tools["y"] - text["bottom"], text["top"] - tools["y"] - tools["height"])
        assert gap > 100
        assert 0 <= tools["y"] <= 740 - tools["height"]


def test_a_shared_note_is_answered_voted_for_and_endorsed(
    guide, section, read, student, classmate, instructor, press
):
    note = write(classmate, guide, section, text="Why so?", audience="class")
    page = read(student, f"#note={note}")
    press(button(page, "Helpful"))
    expect(button(page, "Helpful · 1")).to_have_attribute("aria-pressed", "true")
    press(button(page, "Reply"))
    page.keyboard.type("Because air has weight.")
    expect(page.locator("#promise")).to_have_text("Seen by: Whole class.")
    press(button(page, "Send"))
    expect(page.locator("#threads .words")).to_have_text(["Why so?", "Because air has weight."])
    expect(button(page, "Reply")).to_be_focused()
    page = read(instructor, f"#note={note}")
    press(button(page, "Endorse").last)
    expect(page.locator(".endorsed")).to_have_count(1)


def test_a_note_typed_offline_is_sent_when_the_network_returns(db, read, student):
    page = read(student)
    page.context.set_offline(True)
    begin_note(page, "In a tunnel")
    button(page, "Save").tap()
    told(page, "kept on this device")
    expect(page.locator("#book mark")).to_have_text("pressure")
    page.context.set_offline(False)
    told(page, "Saved")
    assert db.scalars(select(Note.text)).all() == ["In a tunnel"]


def test_a_note_outlives_the_sign_in_and_goes_only_with_its_authors_next(
    app, db, server, guide, section, read, student, classmate
):
    page = read(student)
    begin_note(page, "After hours")
    db.get(Launch, student.launch_id).expires_at = now() - timedelta(seconds=1)
    db.commit()
    button(page, "Save").tap()
    told(page, "sign-in has expired")
    for person, marks in ((classmate, 0), (sign_in(app, "Student 1", "student"), 1)):
        page.context.add_cookies([person.cookie])
        page.goto(server + person.url(f"books/{guide.book_id}/{section.id}"))
        expect(ready(page).locator("#book mark")).to_have_count(marks)
    told(page, "Saved")
    assert db.execute(select(Note.user_id, Note.text)).all() == [(student.user_id, "After hours")]


def test_a_half_written_note_survives_a_reload(db, read, student):
    page = read(student)
    begin_note(page, "Half a tho")
    page.reload()
    ready(page).locator("#open-notes").tap()
    button(page, "Edit").tap()
    expect(page.locator("#composer textarea")).to_have_value("Half a tho")
    assert db.scalars(select(Note)).all() == []


def test_search_opens_the_section_at_the_match(read, student, press):
    page = read(student)
    press(link(page, "Search"))
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.keyboard.type("hailstones\n")
    press(page.locator(".hits a").first)
    assert {word.lower().rstrip("s") for word in ready(page).evaluate(TINTED, "found")} == {
        "hailstone"
    }
    top = page.evaluate("[...CSS.highlights.get('found')][0].getBoundingClientRect().top")
    assert 48 < top < 740


def test_reading_resumes_on_another_device(app, read, student, press):
    page = read(student)
    page.evaluate("scrollTo(0, 900)")
    with page.expect_response("**/places/**") as saving:
        page.evaluate("dispatchEvent(new Event('pagehide'))")
    start = int(saving.value.request.post_data_json["start"])
    assert start > 600
    other = read(sign_in(app, "Student 1", "student"))
    press(link(other, "Continue where you stopped"))
    other.wait_for_function("() => Math.abs(scrollY - 900) < 40")


def test_turning_a_page_takes_one_request_and_leaving_the_book_saves_the_place(
    db, guide, read, student, classmate
):
    following = section_numbered(db, guide, "1.2")
    write(classmate, guide, following, "the", text="Why?", audience="class")
    page, asked = read(student), []
    page.on("request", lambda request: asked.append(request.resource_type))
    page.tap(".turn [rel=next]")
    page.wait_for_url(f"**/{following.id}")
    expect(ready(page).locator("#book mark")).to_have_text("the")
    assert "fetch" not in asked
    assert db.scalars(select(Place)).all() == []
    with page.expect_request(f"**/places/*/{following.id}"):
        link(page, "Contents").tap()


def test_a_shrunk_picture_opens_at_its_own_size(read, student, press):
    page = read(student)
    picture = page.locator("#book img")
    picture.scroll_into_view_if_needed()
    press(page.get_by_role("button", name="Enlarge"))
    large = page.locator("#enlarged img")
    expect(large).to_be_visible()
    assert large.bounding_box()["width"] > picture.bounding_box()["width"]
    press(button(page, "Close"))
    expect(picture).to_be_focused()


def test_a_copy_and_a_feed_are_taken_from_the_options(app, read, student, press):
    page = read(student)
    press(button(page, "Options"))
    press(link(page, "E-reader"))
    with page.expect_download() as download:
        press(link(page, "Download the EPUB"))
    assert is_zipfile(download.value.path())
    press(button(page, "Make my address"))
    address = page.get_by_label("Copy your address").input_value()
    assert app.test_client().get(address).status_code == 200
    press(button(page, "Turn my feed off"))
    told(page, "feed is off")


def test_type_size_and_theme_hold_from_the_first_paint(read, student, press):
    page = read(student)
    press(button(page, "Options"))
    usual = page.evaluate(TYPE_SIZE)
    press(button(page, "Larger"))
    press(page.get_by_role("radio", name="Sepia"))
    page.route("**/start.js", lambda route: route.abort())
    page.reload()
    assert page.evaluate(TYPE_SIZE) == pytest.approx(1.1 * usual, abs=0.01)
    expect(page.locator("body")).to_have_css("background-color", "rgb(245, 236, 217)")


def test_reading_aloud_speaks_formulas_and_can_be_paused(read, student, press):
    page = read(student)
    page.evaluate(f"() => {{ {VOICE} }}")
    press(button(page, "Options"))
    press(button(page, "Read aloud"))
    press(button(page, "Pause"))
    page.evaluate("speaking.onend()")
    assert page.evaluate("said") == ["1.1 Air Pressure"]
    press(button(page, "Play"))
    page.evaluate("for (let turn = 0; turn < 200; turn++) speaking.onend()")
    told(page, "end of this section")
    assert "p equals F over A" in " ".join(page.evaluate("said"))


def test_reading_aloud_asks_before_it_uses_a_remote_voice(read, student):
    page, answers = read(student), ["accept", "dismiss"]
    page.evaluate(f"() => {{ {VOICE}; voice.localService = false }}")
    page.on("dialog", lambda dialog: getattr(dialog, answers.pop())())
    for said in ([], ["1.1 Air Pressure"]):
        button(page, "Options").tap()
        with page.expect_event("dialog"):
            button(page, "Read aloud").tap()
        assert page.evaluate("said") == said


def test_printing_leaves_out_the_controls(read, student, press):
    page = read(student)
    press(button(page, "Options"))
    press(link(page, "Print"))
    press(link(page, "Print all of"))
    page.wait_for_url("**/*.print")
    control = button(page, "Print 4 sections")
    control.wait_for()
    page.wait_for_load_state()
    page.evaluate("() => { window.print = () => (document.title = 'printed') }")
    press(control)
    expect(page).to_have_title("printed")
    page.emulate_media(media="print")
    expect(page.locator("#print")).to_be_hidden()
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_every_page_and_sheet_meets_wcag(
    server, guide, section, read, student, classmate, instructor, scheme
):
    asked = write(classmate, guide, section, text="Why so?", audience="class")
    reply(instructor, guide, asked, "Air has weight.")
    write(student, guide, section, "nitrogen", kind="error")
    for place, colour in enumerate(("yellow", "green", "blue", "pink"), start=1):
        write(student, guide, section, section.text[place * 200 :][:150], colour=colour)
    page = read(student)
    page.emulate_media(color_scheme=scheme)
    expect(page.locator("#open-notes")).to_have_attribute("data-count", "6")
    faults = []
    for control in ("#open-options", "#open-notes", "#choose-passage", "[data-make=note]"):
        page.tap(control)
        faults += accessibility_faults(page)
    book = guide.book_id
    others = (f"copies/{book}", f"books/{book}/{section.id}.print")
    for path in (f"notebook/{book}?show=all", f"search/{book}?q=air+pressure", *others):
        page.goto(server + student.url(path))
        faults += accessibility_faults(page)
        assert not scrolls_sideways(page)
    assert faults == []
