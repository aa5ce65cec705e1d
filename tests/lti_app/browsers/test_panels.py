"""Every panel, menu and form can be used on a phone, in an LMS's frame and on a desktop.

Pages come from the app's routes and panels from the pages, so a new one needs no line here.
"""

from dataclasses import replace

import pytest

from tests.browsing import CONTROL_CHECK
from tests.platforms.fixtures import moodle  # noqa: F401
from tests.routes import course_pages
from tests.used_course import use_course

SCREENS = [(360, 740), (880, 530), (1280, 800)]
OPENS_A_DIALOG = """({ dataset: { into } }) =>
  !into || Boolean(document.getElementById(into).closest('dialog'))"""


def fill_panels(page):
    """Some panels are empty until their opener has fetched what they show."""
    if page.locator("#reading").count():
        page.wait_for_selector("#reading[data-ready]", state="attached")
    for opener in page.locator("#open-notes, a[data-into]").element_handles():
        if not opener.evaluate(OPENS_A_DIALOG):
            continue
        opener.evaluate("opener => opener.click()")
        page.wait_for_selector("dialog[open] :is(button, a) >> nth=1")
        page.keyboard.press("Escape")


def survey(page):
    """The page's faults at each size of screen, and the panels that were opened."""
    fill_panels(page)
    page.evaluate(CONTROL_CHECK)
    faults = []
    for width, height in SCREENS:
        page.set_viewport_size({"width": width, "height": height})
        found = page.evaluate("controlCheck.faultsEverywhere()")
        faults += [f"at {width} px, {fault}" for fault in found["faults"]]
    return faults, found["opened"]


def with_cookie(person):
    name = "__Host-foreread"
    value = person.client.get_cookie(name).value
    cookie = {"name": name, "value": value, "domain": "localhost", "path": "/", "secure": True}
    return replace(person, cookie=cookie)


def pages_of(room, used):
    """Each page that has markup of its own, as (person, path)."""
    annotated = f"books/{used.guide.book_id}/{room.section('1.1')}"
    hard = f"books/{used.guide.book_id}/{room.section('2.3')}"
    yield from [(used.student, annotated), (used.student, hard), (used.teacher, annotated)]
    yield room.launch(room.teacher, picker="link_selection"), "picker"
    for _, path, for_students in course_pages(room.app, used.guide, activity=used.activity):
        seen = []
        for person in (used.teacher, used.student)[: 1 + for_students]:
            with person.get(path) as response:
                is_page = response.status_code == 200 and response.mimetype == "text/html"
                if is_page and (forms := response.text.count("<form")) not in seen:
                    seen.append(forms)
                    yield person, path


@pytest.mark.timeout(600)
def test_no_control_is_clipped_covered_or_absurdly_sized(moodle, sample_epub, open_page, server):  # noqa: F811
    used = use_course(moodle, sample_epub.read_bytes(), "A title of an ordinary length")
    page = open_page(with_cookie(used.teacher))
    faults, opened = [], set()
    for person, path in pages_of(moodle, used):
        page.context.add_cookies([with_cookie(person).cookie])
        page.goto(server + person.url(path))
        found, panels = survey(page)
        faults += [f"{path} {fault}" for fault in found]
        opened.update(panels)
    assert not faults, "\n".join(faults)
    assert opened >= {"options", "composer", "notes", "passage-tools", "recall-sheet", "weeks-tool"}


@pytest.mark.parametrize(
    ("rule", "fault"),
    [
        (".choices { height: calc(100dvh - 5.75rem) }", 'button "Save" is out of sight'),
        (".choices { height: calc(100dvh - 5.75rem) }", 'options: input "theme" is'),
        (".sizes { width: 3rem; overflow: hidden }", 'button "Larger" is clipped'),
        ("#options h2 { position: absolute; inset: 0 }", "is covered by #options-title"),
    ],
)
def test_a_rule_that_breaks_a_panel_is_found(open_page, student, guide, rule, fault):
    page = open_page(student, f"books/{guide.book_id}/{guide.book.sections[2].id}")
    page.evaluate("rule => document.styleSheets[0].insertRule(rule)", rule)
    assert fault in "\n".join(survey(page)[0])
