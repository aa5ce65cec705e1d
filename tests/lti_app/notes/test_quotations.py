"""Wherever a note shows, it quotes the book truly."""

from io import BytesIO
from urllib.parse import urlencode
from zipfile import ZipFile

import pytest
from markdown_it import MarkdownIt
from playwright.sync_api import expect
from sqlalchemy import delete

from lti_app.course.books import load_section, read_upload, store_edition
from lti_app.course.guides import course_guides
from lti_app.course.members import local_course, local_user
from lti_app.library.carry_over import adopt_edition, sweep
from lti_app.library.course_copy import copy_course
from lti_app.tables.anchors import FormerAnchor
from lti_app.tables.books import Edition
from tests.epub_tools.small_books import files, zipped
from tests.lti_app.notes.noting import margin, write
from tests.lti_app.notes.test_in_browser import button, ready, told
from tests.people import sign_in

DENSITY = """<h1>Tides</h1><p>Density is mass over volume.</p>
<p id="law"><math><mi>ρ</mi><mo>=</mo><mfrac><mi>m</mi><mi>V</mi></mfrac></math></p>
<p>Water has 10<sup>3</sup> kilograms in each cubic metre.</p>
<table><tr><td>Gold</td><td>19.32</td><td>Mercury</td><td>13.6</td></tr></table>
<pre>if dense:
    sink()</pre>"""
FLAT = ["ρ=mV", "103", "Gold19.32Mercury13.6"]
TRUE = ["ρ = m/V", "10³", "Gold | 19.32 | Mercury | 13.6"]


@pytest.fixture
def publish(site, db, course):
    def publish(body, replaces=None):
        upload = read_upload("density.epub", zipped(files(body)))
        earlier = replaces and db.get(Edition, replaces.edition_id)
        edition = store_edition(site, db, local_user(db, "Uploader"), upload, earlier)
        adopt_edition(db, course, edition, shown=True)
        db.commit()
        sweep(site)
        db.refresh(course)
        return course_guides(db, course)[edition.book_id]

    return publish


@pytest.fixture
def guide(publish):
    return publish(DENSITY)


@pytest.fixture
def section(db, guide):
    return load_section(db, guide.edition_id, "tides")


@pytest.fixture
def noted(guide, section, student):
    for passage in FLAT:
        write(student, guide, section, passage, text="Why?", kind="confusing")


def assert_true(quotations):
    formula, power, row = quotations
    assert [part.text for part in formula.find(".//mfrac")] == ["m", "V"]
    assert (power.text, power.findtext("sup")) == ("10", "3")
    assert row.text_content() == TRUE[2]


def assert_exports_are_true(person, guide):
    markdown = person.get(f"notebook/{guide.book_id}/notes.md").text
    assert [line[2:].replace("\\", "") for line in markdown.splitlines() if ">" in line] == TRUE
    items = person.get(f"notebook/{guide.book_id}/notes.jsonld").json["first"]["items"]
    assert [item["target"]["label"] for item in items] == TRUE


def test_pages_and_exports_quote_truly(noted, guide, section, student, instructor):
    for page in (
        margin(student, guide, section),
        student.page(f"notebook/{guide.book_id}"),
        student.page(f"books/{guide.book_id}/tides.print"),
    ):
        assert_true(page.find_class("quotation"))
    overview = instructor.page("class")
    assert_true(overview.get_element_by_id("flags").find_class("quotation"))
    assert f"flagged “{TRUE[0]}”" in overview.text_content()
    assert_exports_are_true(student, guide)


def test_the_notebook_finds_a_passage_as_it_is_quoted(noted, guide, student):
    for words, count in [*((quoted, 1) for quoted in TRUE), ("10⁴", 0), ("|", 0)]:
        page = student.page(f"notebook/{guide.book_id}?{urlencode({'q': words})}")
        assert len(page.find_class("quotation")) == count, words


def test_a_dropped_passage_is_quoted_from_the_edition_that_had_it(
    db, noted, publish, guide, student
):
    second = publish("<h1>Tides</h1><p>Nothing is left.</p>", guide)
    publish("<h1>Waves</h1><p>Nor is anything back.</p>", second)
    db.execute(delete(FormerAnchor))  # the first release kept none
    db.commit()
    assert_true(student.page(f"notebook/{guide.book_id}?show=unplaced").find_class("quotation"))
    with student.get(f"copies/{guide.book_id}/annotated.epub") as copy:
        page = ZipFile(BytesIO(copy.data)).read("EPUB/a.xhtml").decode()
    assert all(part in page for part in ("<mfrac>", "10<sup>3</sup>", TRUE[2]))
    assert_exports_are_true(student, guide)


def test_a_copied_course_quotes_an_edition_that_it_never_read(
    app, db, course, publish, guide, section, instructor
):
    for passage in FLAT:
        write(instructor, guide, section, passage, text="Mind this", audience="class")
    publish("<h1>Tides</h1><p>Nothing is left.</p>", guide)
    copy_course(db, course, local_course(db, "Next term"))
    db.commit()
    teacher = sign_in(app, "Demo instructor", "instructor", course="Next term")
    assert_true(teacher.page(f"notebook/{guide.book_id}").find_class("quotation"))


def test_markdown_keeps_a_listings_indents(guide, section, student):
    write(student, guide, section, "if dense:\n    sink()")
    tokens = MarkdownIt().parse(student.get(f"notebook/{guide.book_id}/notes.md").text)
    assert [t.content for t in tokens if t.type == "code_block"] == ["if dense:\n    sink()\n"]


def test_the_form_and_the_waiting_note_show_the_formula(open_page, guide, student):
    page = ready(open_page(student, f"books/{guide.book_id}/tides"))

    def begin_note():
        page.evaluate("getSelection().selectAllChildren(document.querySelector('#book math'))")
        button(page, "Note").click()

    page.context.set_offline(True)
    begin_note()
    expect(page.locator("#composer blockquote")).to_contain_text("once the server can be reached")
    button(page, "Close").click()
    page.context.set_offline(False)
    begin_note()
    expect(page.locator("#composer blockquote mfrac")).to_be_visible()
    page.context.set_offline(True)
    button(page, "Save").click()
    told(page, "Not sent yet")
    page.click("#open-notes")
    expect(page.locator("#unsent mfrac")).to_be_visible()
