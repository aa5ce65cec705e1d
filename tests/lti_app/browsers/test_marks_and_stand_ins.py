"""Marks on formulas, and what stands in for the features that Safari 16 lacks."""

import pytest
from playwright.sync_api import expect

from lti_app.course.books import load_section
from tests.lti_app.notes.noting import write
from tests.lti_app.notes.test_quotations import publish  # noqa: F401
from tests.people import sign_in

BODY = """<h1>Tides</h1><p>The Moon pulls the sea.<a epub:type="noteref" href="#why">1</a></p>
<math xmlns="http://www.w3.org/1998/Math/MathML" display="block"><mfrac>
<msqrt><msup><mi>b</mi><mn>2</mn></msup><mo>−</mo><mn>47</mn></msqrt><mn>59</mn></mfrac></math>
<aside epub:type="footnote" id="why"><p>So does the Sun.</p></aside>"""
SHAPE = """formula => [formula, ...formula.querySelectorAll('*')].map(part => {
  const { width, height } = part.getBoundingClientRect()
  return [width, height, getComputedStyle(part).fontFamily]
})"""
WITHOUT_NEWER_FEATURES = """
  delete HTMLElement.prototype.popover
  delete window.Highlight
  addEventListener('click', event => event.preventDefault())  // or Chromium would open the popover
"""


@pytest.fixture
def guide(publish):  # noqa: F811
    return publish(BODY)


def loaded(page):
    page.reload()
    page.wait_for_selector("#reading[data-ready]", state="attached")
    page.evaluate("document.fonts.ready")
    return page


@pytest.mark.parametrize(
    ("author", "fields", "drawn"),
    [
        ("Student 1", {"colour": "yellow"}, ("background-color", "rgb(251, 233, 160)")),
        ("Student 2", {"audience": "class"}, ("outline-style", "solid")),
        ("Student 1", {"kind": "confusing"}, ("outline-style", "dashed")),
    ],
    ids=["highlight", "shared", "flag"],
)
def test_a_marked_formula_keeps_its_shape_shows_its_mark_and_takes_focus(
    app, db, guide, student, open_page, author, fields, drawn
):
    page = loaded(open_page(student, f"books/{guide.book_id}/tides"))
    formula = page.locator("#book math")
    unmarked = formula.evaluate(SHAPE)
    section = load_section(db, guide.edition_id, "tides")
    for part in ("47", "59"):
        write(sign_in(app, author, "student"), guide, section, part, text=part, **fields)
    loaded(page)
    expect(formula).to_have_css(*drawn)
    assert formula.evaluate(SHAPE) == unmarked
    formula.press("Enter")
    expect(page.locator("#notes .words:visible")).to_have_text(["47", "59"])
    page.keyboard.press("Escape")
    expect(formula).to_be_focused()


def test_footnotes_and_tints_work_without_popovers_or_highlights(guide, student, open_page):
    page = open_page(student, f"books/{guide.book_id}/tides")
    page.add_init_script(WITHOUT_NEWER_FEATURES)
    with page.expect_response("**/footnotes.js"):
        loaded(page)
    page.wait_for_load_state("networkidle")
    page.click("[popovertarget]")
    expect(page.locator("[popover]")).to_have_css("display", "block")
    page.keyboard.press("Escape")
    expect(page.locator("[popover]")).to_have_css("display", "contents")

    page.click("#open-notes")
    page.click("#choose-passage")
    expect(page.locator("#tints div").first).to_be_in_viewport()
    page.keyboard.press("Escape")
    expect(page.locator("#tints div")).to_have_count(0)
