"""A shared computer, in a Chromium that keeps pages for Back as people's own browsers do."""

from dataclasses import replace
from datetime import timedelta

import pytest
from playwright.sync_api import expect

from lti_app.server import expiry
from lti_app.server.app import create_app
from lti_app.tables import now
from lti_app.tables.courses import Launch
from tests import needs
from tests.browsing import PHONE, serving
from tests.lti_app.notes.test_in_browser import begin_note, ready
from tests.platforms.base import LEARNER, Visit
from tests.platforms.moodle import Moodle
from tests.platforms.visiting import Classroom, invitation, running

CLASSMATE, SIGNED_OUT = "Zebulon Quill", "Open it again from your course"
# Notes, in each page that Back restores from memory, whether anything could be seen of it.
WATCH = """addEventListener('load', () => addEventListener('pageshow', ({ persisted }) => {
  if (persisted) console.log('restored', getComputedStyle(document.body).opacity)
}))"""


@pytest.fixture(scope="module")
def caching_browser(browser):
    browser = browser.browser_type.launch(
        executable_path=needs.program("chromium"),
        ignore_default_args=["--disable-back-forward-cache"],
    )
    yield browser
    browser.close()


@pytest.fixture
def page(caching_browser):
    with caching_browser.new_context() as context:
        context.add_init_script(WATCH)
        yield context.new_page()


@pytest.fixture
def room(site, guide):
    with serving(lambda *request: app(*request)) as url:
        app = create_app(replace(site, settings=replace(site.settings, public_url=url)))
        with running(Moodle, app, url) as lms:
            app.test_client().get(lms.registration_url(invitation(app.extensions["site"])))
            room = Classroom(app, lms, guide)
            room.launch(room.enrol(CLASSMATE, LEARNER))
            yield room


def launch(page, room, person, *, framed=False):
    start = f"/start/{room.lms.hint(Visit(person, room.course))}"
    page.goto(room.lms.url + (f"/page?src={start}" if framed else start))
    shown = page.frame_locator("[name=tool]") if framed else page
    expect(shown.get_by_role("heading", name="Books")).to_be_visible()
    return page.frame("tool") if framed else page.main_frame


def open_students(frame):
    frame.get_by_role("link", name="Class", exact=True).click()
    frame.get_by_role("link", name="Students", exact=True).click()
    frame.wait_for_url("**/class/students")
    expect(frame.get_by_text(CLASSMATE).first).to_be_visible()


def go_back_to(page, ending):
    """Through the browser itself, as Playwright loses track of a page that is restored."""
    session = page.context.new_cdp_session(page)
    entries = session.send("Page.getNavigationHistory")["entries"]
    entry = next(entry for entry in reversed(entries) if entry["url"].endswith(ending))
    session.send("Page.navigateToHistoryEntry", {"entryId": entry["id"]})
    return session


def wait_for_words(page, session, words):
    seen = "document.body.style.opacity === '0' ? '' : document.body.innerText"
    for _ in range(100):
        page.wait_for_timeout(100)
        text = session.send("Runtime.evaluate", {"expression": seen})["result"].get("value", "")
        if words in text:
            return text
    raise AssertionError(f"The page shows {text!r}")


def test_back_shows_the_next_person_nothing_of_the_last(page, room):
    open_students(launch(page, room, room.teacher))
    launch(page, room, room.student)
    assert CLASSMATE not in wait_for_words(page, go_back_to(page, "class/students"), SIGNED_OUT)


def test_a_page_restored_from_memory_is_not_seen_until_its_sign_in_is_confirmed(page, room):
    open_students(launch(page, room, room.teacher))
    # The browser is told nothing, as when the newcomer is in the LMS's frame and this is a tab.
    room.launch(replace(room.teacher, roles=[LEARNER]))
    page.goto(f"{room.lms.url}/page?src=about:blank")
    with page.expect_console_message(lambda line: line.text.startswith("restored")) as restored:
        session = go_back_to(page, "class/students")
    assert restored.value.text == "restored 0"
    assert CLASSMATE not in wait_for_words(page, session, SIGNED_OUT)


def test_back_shows_people_their_own_page_as_they_left_it(page, room):
    frame = launch(page, room, room.teacher)
    open_students(frame)
    page.evaluate("document.body.append('Left as it was')")
    launch(page, room, room.teacher)
    assert CLASSMATE in wait_for_words(page, go_back_to(page, "class/students"), "Left as it was")


def test_nor_does_the_http_cache_bring_a_page_back_into_the_frame(page, room):
    frame = launch(page, room, room.teacher, framed=True)
    open_students(frame)
    entries = page.evaluate("history.length")
    start = f"/start/{room.lms.hint(Visit(room.student, room.course))}"
    page.evaluate("start => { document.querySelector('iframe').src = start }", start)
    shown = page.frame_locator("[name=tool]")
    expect(shown.get_by_role("link", name="What you know")).to_be_visible()
    page.frame("tool").wait_for_load_state()
    page.evaluate("entries => history.go(entries - history.length)", entries)  # past the launch
    expect(shown.get_by_role("heading", name=SIGNED_OUT)).to_be_visible()


def test_a_tab_that_was_left_open_empties_when_it_is_looked_at_again(page, room):
    open_students(launch(page, room, room.teacher))
    launch(page.context.new_page(), room, room.student)
    # A headless browser hides no tab.
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(page.get_by_role("heading", name=SIGNED_OUT)).to_be_visible()


def test_a_draft_in_the_browsers_storage_is_shown_to_its_author_alone(caching_browser, room):
    def read_as(person):
        launch(page, room, person)
        page.goto(f"{page.url}books/{room.guide.book_id}/{room.section('1.1')}")
        return ready(page)

    with caching_browser.new_context(**PHONE) as context:
        page = context.new_page()
        begin_note(read_as(room.student), "Half a thought")
        read_as(room.teacher).tap("#open-notes")
        expect(page.locator(".sheet[open]")).to_be_visible()
        assert "Half a thought" not in page.content()
        read_as(room.student).tap("#open-notes")
        expect(page.locator("#unsent")).to_contain_text("Half a thought")


def test_a_sign_in_that_merely_expired_leaves_its_open_tabs_alone(student, site, db):
    db.get_one(Launch, student.launch_id).expires_at = now() - timedelta(hours=1)
    db.commit()
    expiry.sweep(site)
    assert student.get().status_code == 401
    assert student.get(f"/signed-in/{student.launch_id}").status_code == 204
