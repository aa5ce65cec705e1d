"""A PDF is read on its own pages, or as the text that was extracted from them."""

import hashlib
import io
import os
import subprocess
from dataclasses import replace
from threading import BoundedSemaphore
from urllib.parse import urljoin
from zipfile import ZipFile

import pytest
from PIL import Image
from playwright.sync_api import expect
from sqlalchemy import delete, select

from epub_tools.book import DOCUMENT
from epub_tools.read import read_book
from epub_tools.write.new_book import Asset, ContentsLine, NewPage, write_epub
from lti_app.core import leftovers
from lti_app.core.errors import Refusal
from lti_app.core.files import list_files
from lti_app.course import page_pictures
from lti_app.course.books import Upload, current_paths, load_book, load_section, read_upload
from lti_app.course.guides import course_guides
from lti_app.demo.app import add_demo_book
from lti_app.library.editions import take_upload
from lti_app.library.jobs import analyse_now
from lti_app.tables import now
from lti_app.tables.activities import Activity, Done, Grading
from lti_app.tables.books import Edition, EditionVersions
from lti_app.tables.courses import Launch
from lti_app.tables.notes import Note
from tests.browsing import PHONE, accessibility_faults, scrolls_sideways
from tests.lti_app.notes.noting import write
from tests.lti_app.reader.rivers import FLOODS, LEVEES, rivers
from tests.pdfs import build_pdf, photograph
from tests.people import sign_in


def added(site, pdf):
    return add_demo_book(site, read_upload("rivers.pdf", io.BytesIO(pdf)))


def guide_of(db, course, edition):
    db.commit()
    db.expire_all()
    return course_guides(db, course)[edition.book_id]


def test_a_page_is_drawn_once_and_only_for_people_who_have_the_book(
    site, app, student, monkeypatch
):
    edition = added(site, rivers())
    section = student.url(f"books/{edition.book_id}/floods")
    url = urljoin(section, student.page(section).xpath("//img/@src")[0])
    picture = Image.open(io.BytesIO(student.get(url).data))
    assert (picture.format, picture.width) == ("WEBP", 900)
    assert picture.convert("L").getextrema() == (0, 255)
    assert student.get(url.replace("1-900", "3-900")).status_code == 422

    monkeypatch.delattr(subprocess, "run")
    assert student.get(url).status_code == 200
    assert student.get(url.replace("1-900", "3-900")).status_code == 422
    assert student.get(url.replace("1-900", "1-901")).status_code == 404
    stranger = sign_in(app, "Stranger", "student", course="Another course")
    assert stranger.get(url.replace(student.launch_id, stranger.launch_id)).status_code == 404

    monkeypatch.setattr(page_pictures, "_turns", BoundedSemaphore(0))
    monkeypatch.setattr(page_pictures, "TURN_SECONDS", 0)
    assert student.get(url.replace("1-900", "2-900")).status_code == 503
    assert student.get(url).status_code == 200


def test_a_page_that_takes_too_long_is_refused(site, monkeypatch):
    monkeypatch.setattr(page_pictures, "DRAWING_SECONDS", 0.01)
    with pytest.raises(Refusal, match="cannot be drawn"):
        page_pictures.page_picture(site, "edition", 0, 900, lambda: io.BytesIO(rivers()))


def test_the_cache_keeps_what_was_used_last_within_its_bound(site):
    (folder := site.settings.home / page_pictures.FOLDER).mkdir()
    for name, days, size in (("new", 0, 4), ("stale", 8, 0), ("old", 1, 4), ("older", 2, 4)):
        (folder / name).write_bytes(bytes(size * 100_000))
        os.utime(folder / name, 2 * (now().timestamp() - days * 86_400,))
    page_pictures.trim(replace(site, settings=replace(site.settings, page_cache_mb=1)))
    assert {path.name for path in folder.iterdir()} == {"new", "old"}


def test_a_scan_is_shown_marked_done_and_packed_and_says_why_it_has_no_search(
    site, db, course, student, instructor
):
    edition = added(site, build_pdf(2 * [photograph(0, 0, 595, 842)]))
    analyse_now(site, edition.id, lambda step, share: None)
    (section,) = guide_of(db, course, edition).sections
    page = student.page(f"books/{edition.book_id}/{section}")
    assert page.xpath("//img/@alt") == ["A picture of page 1", "A picture of page 2"]
    assert "no text to search" in page.text_content()
    assert "search cannot find" in student.text(f"search/{edition.book_id}?q=river")
    (form,) = page.xpath("//form[.//button[contains(., 'Done')]]")
    student.post(form.action, data=dict(form.form_values()) | {"done": "yes"})
    assert db.scalars(select(Done.section_id)).all() == [section]
    with ZipFile(io.BytesIO(instructor.get("studio/syllabus.epub").data)) as pack:
        assert sum(name.endswith(".webp") for name in pack.namelist()) == 2


def test_an_ereaders_copy_has_the_text_without_the_pdf_and_can_be_uploaded_again(site, student):
    edition = added(site, rivers())
    with student.get(f"copies/{edition.book_id}/annotated.epub") as response:
        copy = io.BytesIO(response.data)
    with ZipFile(copy) as archive:
        assert not [name for name in archive.namelist() if "pdf" in name]
        assert b"original.pdf" not in archive.read("EPUB/content.opf")
    copy.seek(0)
    again = add_demo_book(site, read_upload("copy.epub", copy))
    assert LEVEES in student.text(f"books/{again.book_id}/floods")


@pytest.fixture
def stored_by_first_release(site, db):
    """One section, with a link to the file, running heads, and a line that lost its spaces."""
    pdf = rivers()
    digest = hashlib.sha256(pdf).hexdigest()
    blocks = (
        f"<p>{section.text[block.start : block.end]}</p>\n<p>Rivers 7</p>\n"
        for section in read_upload("rivers.pdf", io.BytesIO(pdf)).book.sections[1:]
        for block in section.blocks
    )
    body = "".join(['<nav><a href="original.pdf">Open the PDF</a></nav><h1>Rivers</h1>', *blocks])
    body = body.replace(LEVEES, "".join(LEVEES.split()))
    epub = write_epub(
        [NewPage(DOCUMENT, "Rivers", body)],
        title="Rivers",
        identifier=f"urn:sha256:{digest}",
        language="und",
        assets=[Asset("original.pdf", "application/pdf", pdf)],
        contents=[ContentsLine("Rivers", DOCUMENT)],
    )
    edition = add_demo_book(site, Upload(io.BytesIO(epub), digest, read_book(io.BytesIO(epub))))
    db.execute(delete(EditionVersions).filter_by(edition_id=edition.id))
    db.commit()
    return edition


def test_a_stored_pdf_gains_sections_and_pages_and_its_notes_keep_their_words(
    site, db, course, student, stored_by_first_release, monkeypatch
):
    edition = stored_by_first_release
    (old,) = load_book(db, edition.id).sections
    quotes = [LEVEES, f"year 71 it was measured. {FLOODS[:30]}"]
    misread = ["".join(LEVEES.split()), quotes[1]]
    notes = [write(student, guide_of(db, course, edition), old, quote) for quote in misread]

    analyse_now(site, edition.id, lambda step, share: None)

    assert len(guide_of(db, course, edition).sections) == 3
    for note, quote in zip((db.get(Note, key) for key in notes), quotes, strict=True):
        assert load_section(db, edition.id, note.section_id).text[note.start : note.end] == quote
        assert student.page(f"books/{edition.book_id}/{note.section_id}").find_class("leaf")
    assert len(list_files(site.files, "editions") - current_paths(db)) == 1
    monkeypatch.setattr(leftovers, "_is_overdue", lambda path: True)
    leftovers.remove_unfinished(site, lambda: current_paths(db))
    assert list_files(site.files, "editions") == current_paths(db)
    with student.get(f"books/{edition.book_id}/files/EPUB/original.pdf") as response:
        assert response.data == rivers()


def test_an_assigned_pdf_gains_its_pages_and_is_divided_anew_only_when_staff_ask(
    site, db, course, student, instructor, stored_by_first_release
):
    edition = stored_by_first_release
    (old,) = load_book(db, edition.id).sections
    readings = [[edition.book_id, old.id]]
    terms = {"grading": Grading.SECTIONS, "points": 10}
    db.add(Activity(course_id=course.id, title="Rivers", readings=readings, **terms))
    db.commit()

    analyse_now(site, edition.id, lambda step, share: None)

    assert list(guide_of(db, course, edition).sections) == [old.id]
    assert load_section(db, edition.id, old.id) == old
    page = student.page(f"books/{edition.book_id}/{old.id}")
    layer = page.get_element_by_id("text-layer")
    assert (len(page.find_class("leaf")), layer.text_content()) == (3, old.text)
    (word,) = layer.xpath(".//*[@data-leaf='2']//span[starts-with(., 'In')]")[:1]
    assert [round(float(edge), -1) for edge in word.get("data-box").split()[:2]] == [60, 70]

    launch, earlier = db.get(Launch, instructor.launch_id), db.get(Edition, edition.id)
    upload = read_upload("rivers.pdf", io.BytesIO(rivers()))
    later = take_upload(site, db, launch, upload, earlier)
    assert len(load_book(db, later.id).sections) == 3
    assert take_upload(site, db, launch, upload, earlier).id == later.id


def test_notes_hits_links_and_the_place_are_the_same_on_the_pages_and_in_the_text(
    site, db, student, open_page
):
    edition = added(site, rivers())
    path = f"books/{edition.book_id}/springs"
    page = open_page(student, path)
    page.route("**/2-900.webp", lambda route: route.fulfill(status=503), times=1)
    page.locator("#book a[data-box][href^=floods]").click()
    page.wait_for_selector("#reading[data-ready]", state="attached")
    first, last = (page.locator("#book span", has_text=word) for word in ("Levees", "break."))
    expect(first).to_be_in_viewport()
    page.wait_for_function("() => document.querySelector('#leaf-2 img').naturalWidth")
    paper, word = page.locator("#leaf-2 img").bounding_box(), first.bounding_box()
    points = 595 / paper["width"]
    assert (word["x"] - paper["x"]) * points == pytest.approx(60, abs=1)
    assert (word["y"] + word["height"] - paper["y"]) * points == pytest.approx(602, abs=2)

    # The drag ends off the page, where there is no text.
    page.mouse.move(word["x"] + 1, word["y"] + 6)
    page.mouse.down()
    page.mouse.move(last.bounding_box()["x"] + 5, word["y"] + 6, steps=3)
    page.mouse.move(875, word["y"] + 30, steps=3)
    page.mouse.up()
    with page.expect_response(f"**/notes/{edition.book_id}"):
        page.get_by_role("button", name="Highlight").click()
    assert db.scalars(select(Note.exact)).all() == [LEVEES]
    assert accessibility_faults(page) == []

    page.get_by_role("button", name="Options").click()
    page.get_by_role("button", name="Larger").click()
    expect(page.locator("#leaf-2 img")).to_have_js_property("width", round(1.25 * paper["width"]))
    page.wait_for_function(
        "() => document.querySelector('#leaf-2 img').currentSrc.includes('1350')"
    )
    page.locator("#options").get_by_role("button", name="Text").click()
    expect(page.locator(".book mark")).to_have_text(LEVEES)
    expect(page.locator(".book mark")).to_be_in_viewport()
    page.reload()
    expect(page.get_by_text("Text extracted from a PDF")).to_be_visible()

    phone = open_page(student, path, **PHONE)
    expect(phone.locator(".book a[href='https://example.org/rivers']")).to_be_visible()
    assert not scrolls_sideways(phone)
    assert phone.evaluate("performance.getEntries().every(({name}) => !name.endsWith('.webp'))")
