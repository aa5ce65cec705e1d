"""The reader's place: under Tab, past a search, in a short window and in any type."""

import pytest
from playwright.sync_api import expect
from sqlalchemy import select

from lti_app.course.books import load_section
from lti_app.tables.reading import Place
from tests.browsing import PHONE, accessibility_faults, scrolls_sideways
from tests.lti_app.notes.noting import section_numbered, write
from tests.lti_app.notes.test_in_browser import TINTED, button, link, ready

FRAME = {"viewport": {"width": 880, "height": 529}}
TINT_BOX = "name => [...CSS.highlights.get(name)][0].getBoundingClientRect().toJSON()"
FIRST_IN_VIEW = """async () => {
  const script = document.querySelector('[src$="start.js"]')
  return (await import(new URL('text.js', script.src))).offsetInView()
}"""
LEAVE = "dispatchEvent(new Event('pagehide'))"


@pytest.fixture
def scrolled(open_page, student, guide, section):
    page = ready(open_page(student, f"books/{guide.book_id}/{section.id}", **FRAME))
    page.evaluate("scrollTo(0, 700)")
    return page


def stored_place(db):
    db.rollback()
    return db.execute(select(Place.section_id, Place.start)).one()


def test_tab_goes_through_the_bar_to_the_text_in_view_and_scrolls_nothing(scrolled):
    reached = []
    for key in ["Tab"] * 7 + ["Shift+Tab"] * 2:
        scrolled.keyboard.press(key)
        expect(scrolled.locator(":focus")).to_be_in_viewport()
        assert scrolled.evaluate("scrollY") == 700
        reached.append(scrolled.evaluate("document.activeElement.innerText.trim()"))
    assert reached[3:6] + reached[7:] == ["Search", "Notes", "Options", "Options", "Notes"]
    assert reached[6] in scrolled.inner_text("#book")
    for key in ("Tab", "Enter", "Escape"):
        scrolled.keyboard.press(key)
    expect(button(scrolled, "Options")).to_be_focused()
    assert scrolled.evaluate("scrollY") == 700


def test_choosing_a_passage_starts_in_view(scrolled):
    link(scrolled, "Notes").press("Enter")
    button(scrolled, "Choose a passage").press("Enter")
    top = scrolled.evaluate(TINT_BOX, "chosen")["top"]
    assert 48 <= top < 529
    assert 700 < top + scrolled.evaluate("scrollY") < 700 + 529


def test_a_look_at_a_hit_leaves_the_place_until_the_reader_reads_on(db, scrolled, section):
    with scrolled.expect_response("**/places/**"):
        scrolled.evaluate(LEAVE)
    place = stored_place(db)
    assert place.section_id == section.id
    link(scrolled, "Search").press("Enter")
    scrolled.get_by_role("searchbox").fill("(hailstones)")
    scrolled.keyboard.press("Enter")
    scrolled.locator(".hits a").first.click()
    assert ready(scrolled).evaluate(TINTED, "found")
    assert accessibility_faults(scrolled) == []
    hit = scrolled.url
    link(scrolled, "Results").click()
    link(scrolled, "Back to your place").click()
    assert ready(scrolled).url.endswith(f"/{section.id}#at={place.start}")
    assert scrolled.evaluate(FIRST_IN_VIEW) == place.start
    assert stored_place(db) == place

    scrolled.goto(hit)
    with ready(scrolled).expect_response("**/places/**"):
        link(scrolled, "Read on here").click()
    assert f"/{stored_place(db).section_id}?" in hit


def test_a_look_at_a_note_leads_back_too(db, guide, student, scrolled):
    write(student, guide, section_numbered(db, guide, "1.2"), "the", text="Why?")
    with scrolled.expect_response("**/places/**"):
        scrolled.evaluate(LEAVE)
    place = stored_place(db)
    link(scrolled, "Notes").press("Enter")
    assert scrolled.evaluate("scrollY") == 700
    link(scrolled, "All in this book").click()
    scrolled.locator(".notebook blockquote a").click()
    link(ready(scrolled), "Back to your place").click()
    assert scrolled.url.endswith(f"/{place.section_id}#at={place.start}")


def test_a_hit_in_a_wide_table_is_on_a_phones_screen(db, open_page, student, guide):
    sections = (load_section(db, guide.edition_id, key) for key in guide.sections)
    section = next(section for section in sections if "<table" in section.html)
    page = ready(open_page(student, f"books/{guide.book_id}/{section.id}", **PHONE))
    page.locator("#book table").first.evaluate("table => table.style.width = '1200px'")
    cell = page.locator("#book table").first.locator("td").last
    assert cell.bounding_box()["x"] > 360
    cell.evaluate("""cell => {
      const before = new Range()
      before.setStart(document.getElementById('book'), 0)
      before.setEnd(cell, 0)
      const start = [...String(before)].length
      location.hash = `passage=${start}-${start + cell.textContent.length}`
    }""")
    page.wait_for_function("() => CSS.highlights.get('found')?.size")
    box = page.evaluate(TINT_BOX, "found")
    assert 0 <= box["left"] < box["right"] <= 360
    assert 48 < box["top"] < 740


def test_a_short_window_shows_prose_under_objectives_and_a_picture(scrolled):
    scrolled.evaluate("""() => {
      const title = document.querySelector('#book h1')
      const figure = document.querySelector('#book figure:has(img)')
      const aims = '<li>Explain what the section is about.</li>'.repeat(4)
      title.insertAdjacentHTML('afterend', `
        <section data-kind="objectives"><h2>Objectives</h2><ul>${aims}</ul></section>
        ${figure.outerHTML}<p id="prose">${'Here the prose begins. '.repeat(20)}</p>`)
      scrollTo(0, 0)
    }""")
    assert scrolled.locator("#prose").bounding_box()["y"] < 529 - 90  # three lines


def test_a_chapters_page_opens_with_prose(open_page, student, guide, section):
    page = open_page(student, f"books/{guide.book_id}/{section.parent}", **FRAME)
    expect(page.locator("article p").first).to_be_in_viewport(ratio=1)
    expect(button(page, "Full tab")).to_be_hidden()


def test_spacing_width_and_typeface_hold_and_the_font_comes_only_when_chosen(scrolled):
    fonts = "performance.getEntriesByType('resource').filter(({name}) => /dyslexic/.test(name))"
    paragraph = scrolled.locator("#book p").first
    button(scrolled, "Options").click()
    usual = paragraph.bounding_box()["width"]
    scrolled.get_by_role("radio", name="Narrow").check()
    scrolled.get_by_role("radio", name="Loose").check()
    assert scrolled.evaluate(f"{fonts}.length") == 0
    with scrolled.expect_response("**/opendyslexic-400-normal-*") as font:
        scrolled.get_by_role("radio", name="OpenDyslexic").check()
    assert font.value.ok
    scrolled.reload()
    assert paragraph.bounding_box()["width"] < 0.8 * usual
    expect(paragraph).to_have_css("line-height", "36px")
    assert "Dyslexic" in paragraph.evaluate("text => getComputedStyle(text).fontFamily")
    scrolled.set_viewport_size(PHONE["viewport"])
    assert not scrolls_sideways(scrolled)


@pytest.mark.parametrize("screen", [FRAME, PHONE])
def test_the_offer_to_continue_covers_nothing(db, open_page, student, guide, screen):
    stopped, opened = (section_numbered(db, guide, number).id for number in ("1.2", "3.1"))
    student.post(f"places/{guide.book_id}/{stopped}", data={"start": 40})
    page = ready(open_page(student, f"books/{guide.book_id}/{opened}", **screen))
    offer = page.locator("#resume")
    expect(offer).to_be_in_viewport(ratio=1)
    box = offer.bounding_box()
    assert box["y"] + box["height"] <= page.locator("#before").bounding_box()["y"]
    assert not scrolls_sideways(page)
    page.evaluate(LEAVE)
    assert stored_place(db) == (stopped, 40)
    button(page, "Dismiss").click()
    expect(offer).to_be_hidden()
    with page.expect_response("**/places/**"):
        page.evaluate(LEAVE)
    assert stored_place(db).section_id == opened
