"""Notes that wait in the browser, and tabs that are out of date."""

import pytest
from playwright.sync_api import expect
from sqlalchemy import select

from lti_app.tables.notes import Note
from tests.browsing import PHONE
from tests.lti_app.notes.noting import write
from tests.lti_app.notes.test_in_browser import begin_note, button, ready, told

SAVING = "**/l/*/notes/*"


@pytest.fixture
def read(open_page, guide, section, student):
    def read(fragment=""):
        page = ready(open_page(student, f"books/{guide.book_id}/{section.id}{fragment}", **PHONE))
        page.on("dialog", lambda dialog: dialog.accept())
        return page

    return read


@pytest.fixture
def saved(db):
    return lambda: db.execute(select(Note.text, Note.audience).order_by(Note.created_at)).all()


def lose_the_answer(route):
    route.fetch()
    route.abort()


def begin_edit(page, text):
    page.tap("[data-edit]")
    page.locator("#composer textarea").fill(text)


def test_two_tabs_that_edit_one_note_lose_neither_text(guide, section, student, read, saved):
    note = write(student, guide, section, text="First", audience="class")
    older = read(f"#note={note}")
    newer = older.context.new_page()
    newer.goto(older.url)
    begin_edit(older, "Older")
    begin_edit(ready(newer), "Older, continued")
    button(newer, "Save").tap()
    told(newer, "Shared with the class")
    button(older, "Save").tap()
    told(older, "changed on another page")
    assert saved() == [("Older, continued", "class"), ("Older", "private")]


def test_discarding_a_note_that_had_arrived_takes_it_back(read, saved):
    page = read()
    page.route(SAVING, lose_the_answer, times=1)
    begin_note(page, "Rash")
    page.get_by_role("radio", name="Class").tap()
    button(page, "Save").tap()
    told(page, "Not sent yet")
    assert saved() == [("Rash", "class")]
    page.tap("#open-notes")
    button(page, "Discard").tap()
    told(page, "Discarded.")
    assert saved() == []
    expect(page.locator("#book mark, .thread")).to_have_count(0)


def test_discarding_an_edit_that_had_arrived_restores_the_note(
    guide, section, student, read, saved
):
    page = read(f"#note={write(student, guide, section, text='Mine')}")
    page.route(SAVING, lose_the_answer, times=1)
    begin_edit(page, "Rash")
    page.get_by_role("radio", name="Class").tap()
    button(page, "Save").tap()
    told(page, "Not sent yet")
    assert saved() == [("Rash", "class")]
    page.context.set_offline(True)
    button(page, "Discard").tap()
    told(page, "may have reached the server")
    page.context.set_offline(False)
    told(page, "Discarded.")
    assert saved() == [("Mine", "private")]


def test_the_draft_of_a_deleted_note_is_saved_on_its_passage(guide, section, student, read, saved):
    page = read(f"#note={write(student, guide, section, text='First', audience='class')}")
    begin_edit(page, "Leftover")
    button(page, "Close").tap()
    button(page, "Delete").tap()
    expect(page.locator("#threads .thread")).to_have_count(0)
    button(page, "Edit").tap()
    button(page, "Save").tap()
    told(page, "had been deleted")
    expect(page.locator("#book mark")).to_have_text("pressure")
    assert saved() == [("Leftover", "private")]


def test_a_waiting_note_is_sent_from_any_page(server, student, read, saved):
    page = read()
    page.route(SAVING, lambda route: route.abort(), times=1)
    begin_note(page, "In a tunnel")
    button(page, "Save").tap()
    told(page, "Not sent yet")
    page.goto(server + student.url("your-data"))
    told(page, "Saved")
    assert saved() == [("In a tunnel", "private")]


def test_safaris_frame_promises_no_more_than_it_keeps(read):
    page = read()
    page.add_init_script(
        "Object.defineProperty(navigator, 'vendor', { value: 'Apple Computer, Inc.' })"
    )
    course = page.url + "-in-a-frame"
    frame_it = f"<iframe src='{page.url}' width='340' height='700'></iframe>"
    page.route(course, lambda route: route.fulfill(content_type="text/html", body=frame_it))
    page.route(SAVING, lambda route: route.abort())
    page.goto(course)
    frame = page.frames[1]
    frame.wait_for_selector("#reading[data-ready]", state="attached")
    frame.evaluate("getSelection().selectAllChildren(document.querySelector('#book p'))")
    button(frame, "Highlight").tap()
    told(frame, "kept only until this browser is closed")
