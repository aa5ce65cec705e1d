"""Each feature is used by touch on a phone, and by keyboard alone."""

import re

import pytest
from playwright.sync_api import expect

from tests.browsing import PHONE, accessibility_faults, scrolls_sideways


class Finger:
    options = PHONE

    def use(self, control):
        control.tap()

    def type(self, field, text):
        field.tap()
        field.page.keyboard.type(text)

    def close_sheet(self, page):
        page.locator(".sheet[open] .sheet-close").tap()


class Keyboard:
    options = {"viewport": {"width": 1280, "height": 800}}

    def reach(self, control):
        radio = control.get_attribute("type") == "radio"
        has_focus = "it => it === document.activeElement"
        in_group = "it => document.activeElement.name === it.name"
        lies_behind = "it => Boolean(it.compareDocumentPosition(document.activeElement) & 4)"
        for _ in range(80):
            if control.evaluate(has_focus):
                return
            if radio and control.evaluate(in_group):
                control.page.keyboard.press("ArrowDown")
            else:
                control.page.keyboard.press("Shift+Tab" if control.evaluate(lies_behind) else "Tab")
        pytest.fail(f"The keyboard never reached {control}")

    def use(self, control):
        self.reach(control)
        control.page.keyboard.press(
            "Space" if control.get_attribute("type") == "radio" else "Enter"
        )

    def type(self, field, text):
        self.reach(field)
        field.page.keyboard.type(text)

    def close_sheet(self, page):
        page.keyboard.press("Escape")


@pytest.fixture(params=[Finger(), Keyboard()], ids=["touch", "keyboard"])
def hand(request):
    return request.param


def assert_sound(page):
    assert accessibility_faults(page) == []
    assert not scrolls_sideways(page)


def button(page, name):
    return page.get_by_role("button", name=name).first


def link(page, name):
    return page.get_by_role("link", name=name).first


def test_a_refresher_is_shortened_and_read(open_page, student, at, hand):
    page = open_page(student, at("2.3"), **hand.options)
    expect(page.locator("#book p").first).to_be_in_viewport()
    hand.use(link(page, "Before you read: 2 passages"))
    expect(button(page, "Start reading")).to_be_visible()
    assert_sound(page)

    hand.use(button(page, "I know this: Dew point"))
    expect(page.locator(".recalled summary")).to_be_focused()
    expect(page.locator(".refresher > header")).to_contain_text("1 passage")
    hand.use(page.locator(".recalled summary"))
    hand.use(button(page, "Not sure: Dew point"))
    expect(page.get_by_role("heading", name="Dew point")).to_be_focused()

    hand.use(link(page, "Read the whole section: Dew point"))
    hand.use(link(page, "Back to your refresher"))
    expect(page.get_by_role("heading", name="Dew point")).to_be_in_viewport()
    hand.use(button(page, "Start reading"))
    expect(page.locator("#before")).to_have_text("Before you read: you are ready")


def test_a_sentence_opens_its_passage_in_place(open_page, student, at, hand):
    page = open_page(student, at("2.3"), **hand.options)
    hand.use(link(page, "Recall: Air parcel"))
    expect(page.get_by_role("heading", name="Air parcel")).to_be_focused()
    expect(page.locator("#recall .book p")).to_be_in_viewport()
    assert_sound(page)
    hand.close_sheet(page)
    expect(link(page, "Recall: Air parcel")).to_be_focused()


def test_whole_sections_are_fitted_to_the_time_and_voted_on(open_page, student, key, hand):
    page = open_page(student, f"path?goal={key('2.3')}", **hand.options)
    hand.use(link(page, "Is something missing"))
    hand.use(button(page, "Not needed"))
    expect(button(page, "Not needed")).to_have_attribute("aria-pressed", "true")
    assert_sound(page)
    hand.use(link(page, "Back to your refresher"))
    hand.use(link(page, "Prepare thoroughly"))
    hand.type(page.get_by_label("I have"), "3")
    hand.use(button(page, "Fit the path"))
    expect(page.locator("#effort")).to_contain_text("1 section")
    assert_sound(page)


def test_staff_select_a_passage_for_a_refresher(open_page, instructor, key):
    page = open_page(instructor, f"path?goal={key('2.3')}")
    assert_sound(page)
    page.get_by_label("Select a passage in").select_option(key("1.1"))
    button(page, "Open the section").click()
    page.wait_for_selector("#reading[data-ready]", state="attached")
    page.locator("#book p", has_text="barometer").first.select_text()
    button(page, "Add to a refresher").click()
    page.get_by_label("Heading").fill("Gauges")
    assert_sound(page)
    button(page, "Add the passage").click()
    expect(page.locator("h1")).to_contain_text("The refresher for 2.3")
    expect(page.locator(".recalled").first).to_contain_text(re.compile("Gauges.*barometer", re.S))


def test_a_term_and_a_badge_open_help_in_place_with_a_way_back(open_page, student, at, hand):
    page = open_page(student, at("2.4"), **hand.options)
    sheet, term = page.locator(".sheet[open]"), page.locator(".marked-term").last
    hand.use(page.locator(".badge"))
    expect(sheet).to_contain_text("What it builds on")
    assert_sound(page)
    hand.close_sheet(page)
    expect(page.locator(".badge")).to_be_focused()

    hand.use(term)
    expect(sheet.locator(".meaning")).to_be_in_viewport()
    words, card = term.bounding_box(), sheet.bounding_box()
    assert words["y"] + words["height"] < card["y"] or words["x"] + words["width"] < card["x"]
    hand.use(link(sheet, "Related concepts"))
    hand.use(button(page, "I know this"))
    expect(button(page, "I know this")).to_have_attribute("aria-pressed", "true")
    assert_sound(page)
    hand.use(link(page, "Back to 2.4"))
    expect(term).to_be_in_viewport()


def test_a_student_corrects_their_knowledge_and_reports_a_gap(open_page, student, at, hand):
    page = open_page(student, "knowledge", **hand.options)
    hand.use(page.locator(".chapter-tally summary").first)
    assert_sound(page)
    hand.use(link(page.locator(".chapter-tally"), "1.1 Air Pressure"))
    hand.use(button(page, "I know this: 1.1"))
    expect(page.locator(".taught").first).to_contain_text("you said that you know it")
    assert_sound(page)

    page = open_page(student, at("2.1"), **hand.options)
    hand.use(link(page, "Should something be read before this?"))
    page.get_by_label("An earlier section").press_sequentially("1.1")
    assert_sound(page)
    hand.use(button(page, "Suggest it"))
    expect(page.locator("#message")).to_contain_text("Thank you")


def test_without_script_a_passage_is_dismissed_and_a_term_explained(open_page, student, at):
    page = open_page(student, at("2.3"), java_script_enabled=False)
    page.locator("#before").click()
    button(page, "I know this: Dew point").click()
    expect(page.locator(".recalled summary")).to_contain_text("Known")
    button(page, "Start reading").click()
    page.locator(".marked-term").first.click()
    expect(page.locator(".meaning")).to_be_visible()
    expect(link(page, "Back to 2.3")).to_be_visible()


def test_marks_leave_sentences_whole_for_a_screen_reader(open_page, student, at):
    page = open_page(student, at("2.4"))
    paragraph = page.locator("#book p:has(.marked-term):not(:has(math, .leaning))").first
    session = page.context.new_cdp_session(page)
    nodes = {node["nodeId"]: node for node in session.send("Accessibility.getFullAXTree")["nodes"]}

    def spoken(node):
        role, name = node["role"]["value"], node.get("name", {}).get("value", "")
        inner = "".join(
            spoken(nodes[child]) for child in node.get("childIds", []) if child in nodes
        )
        return name if role in ("StaticText", "link") else inner

    paragraphs = [spoken(node) for node in nodes.values() if node["role"]["value"] == "paragraph"]
    assert paragraph.inner_text() in paragraphs
    assert (
        paragraph.locator(".marked-term").first.evaluate("it => getComputedStyle(it).display")
        == "inline"
    )


@pytest.mark.usefixtures("graded_by_checks")
def test_staff_rule_on_checks_and_suggestions(open_page, instructor, student, guide, key, hand):
    student.post("votes", data={"section": key("2.2"), "candidate": key("2.1"), "needed": "no"})
    page = open_page(instructor, f"review/{guide.book_id}/checks", **hand.options)
    hand.use(link(page, "Air and Heat"))
    hand.use(button(page, "Hidden:"))
    expect(page.locator("#message")).to_contain_text("Hid the check")
    hand.use(page.locator(".review summary").first)
    assert_sound(page)

    page = open_page(instructor, "suggestions", **hand.options)
    assert_sound(page)
    hand.use(button(page, "Accept"))
    expect(page.locator("#message")).to_contain_text("Accepted a suggestion")
