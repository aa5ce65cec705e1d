"""The whole flow in Chromium, with the LMS on another site and third-party cookies blocked."""

import re
from contextlib import ExitStack
from dataclasses import replace
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect
from sqlalchemy import select

from lti_app.assignments.activities import course_assignments
from lti_app.course.books import load_findings
from lti_app.lti.client import Client
from lti_app.lti.platforms import add_platform
from lti_app.server.app import create_app
from lti_app.tables.books import Edition
from lti_app.tables.courses import Course
from tests import needs
from tests.browsing import accessibility_faults, serving
from tests.people import run_jobs
from tests.platforms.base import INSTRUCTOR, LEARNER, Visit
from tests.platforms.canvas import Canvas
from tests.platforms.independent import Independent
from tests.platforms.moodle import Moodle
from tests.platforms.visiting import Classroom, invitation, running


class Tool:
    """The app at an address that it knows. It can play a browser that gives frames no cookies."""

    cookies_in_frames = True

    def __call__(self, environ, start_response):
        if not self.cookies_in_frames and environ.get("HTTP_SEC_FETCH_DEST") == "iframe":
            environ.pop("HTTP_COOKIE", None)
        return self.app(environ, start_response)


@pytest.fixture
def tool(site):
    tool = Tool()
    with serving(tool) as tool.url:
        tool.site = replace(site, settings=replace(site.settings, public_url=tool.url))
        tool.app = create_app(tool.site)
        yield tool


@pytest.fixture(scope="module")
def browser(browser):
    """The whole of Chromium, since its headless shell gives a frame every cookie."""
    whole = browser.browser_type.launch(executable_path=needs.program("chromium"))
    yield whole
    whole.close()


@pytest.fixture
def new_tab(browser):
    errors = []
    with ExitStack() as contexts:

        def new_tab(width=880, height=660):
            context = browser.new_context(
                viewport={"width": width, "height": height}, timezone_id="America/New_York"
            )
            contexts.callback(context.close)
            context.on("weberror", lambda report: errors.append(report.error))
            return context.new_page()

        yield new_tab
    assert errors == []


def show(page, lms, visit):
    page.goto(lms.page_url(visit))
    return page.frame_locator("[name=tool]")


def press(frame, name):
    frame.get_by_role("button", name=re.compile(f"^{name}")).first.click()


def register(page, tool, lms):
    page.goto(f"{lms.url}/page?{urlencode({'src': lms.registration_url(invitation(tool.site))})}")
    page.frame("tool").wait_for_load_state()
    press(page.frame_locator("[name=tool]"), "Finish")
    expect(page).to_have_title("org.imsglobal.lti.close")


def fits(page):
    """Whether the frame's page is accessible, and needs no scrolling sideways."""
    frame = page.frame("tool")
    frame.wait_for_load_state()
    assert accessibility_faults(frame) == []
    return frame.evaluate("document.documentElement.scrollWidth <= innerWidth")


def hardest_section_with_a_path(site):
    """Looked for, so that a better analysis does not break this test."""
    with site.session() as db:
        findings = load_findings(db.scalar(select(Edition).order_by(Edition.created_at.desc())))
    scored = [
        section for section in findings.sections.values() if section.hardness and section.requires
    ]
    return max(scored, key=lambda section: section.hardness.score).id


def passages_in(line):
    return sum(map(int, re.findall(r"(\d+) passage", line.inner_text())))


@pytest.mark.filterwarnings("ignore:Passing a key:DeprecationWarning:lti1p3platform")
def test_an_instructor_assigns_a_real_textbook_and_a_student_shortens_their_path(tool, new_tab):
    textbook = needs.corpus("books/textbooks/openstax-python-converted.epub")
    with running(Independent, tool.app, tool.url) as lms:
        with tool.site.session() as db, db.begin():
            urls = (f"{lms.url}/{name}" for name in ("auth", "token", "keys"))
            add_platform(db, Client(lms.url, lms.client_id, *urls))
        course = lms.add_course("Programming")
        teacher, student = lms.enrol(course, "T", INSTRUCTOR), lms.enrol(course, "S", LEARNER)
        lms.enrol(course, "Not started", LEARNER)

        teaching = new_tab()
        frame = show(teaching, lms, Visit(teacher, course, picker="any"))
        frame.locator("[type=file]").set_input_files(textbook)
        press(frame, "Upload")
        expect(frame.get_by_role("heading", name="Python")).to_be_visible(timeout=60_000)
        run_jobs(tool.site)
        box = frame.locator(f"[name=ticked][value$=':{hardest_section_with_a_path(tool.site)}']")
        for chapter in frame.locator("details").filter(has=box).all():
            chapter.locator("> summary").click()
        box.check()
        frame.locator("[name=grading]").select_option("Sections done")
        press(frame, "Add to the course")
        expect(frame.get_by_text("The LMS added 1 links")).to_be_visible()
        (link,) = course.links

        page = new_tab()
        frame = show(page, lms, Visit(student, course, link))
        expect(frame.locator("a.badge")).to_be_visible()
        line = frame.locator("#before")
        passages = passages_in(line)
        line.click()
        press(frame.locator(".recalled").first, "I know this")
        expect(frame.locator(".recalled summary").first).to_be_visible()
        show(page, lms, Visit(student, course, link))
        assert passages_in(line) < passages

        press(frame, "Done")
        expect(frame.get_by_text("Your grade: 10 of 10")).to_be_visible()
        run_jobs(tool.site)
        assert link.grades == {student.id: 10}
        frame = show(teaching, lms, Visit(teacher, course, link))
        expect(frame.get_by_role("row", name="Not started")).to_contain_text("0 of 1")


def test_canvas_from_registration_through_its_small_picker_to_a_grade(tool, new_tab, guide):
    with running(Canvas, tool.app, tool.url) as lms:
        page = new_tab(700, 340)
        register(page, tool, lms)
        room = Classroom(tool.app, lms, guide)
        frame = show(page, lms, Visit(room.teacher, room.course, picker="assignment_selection"))
        frame.get_by_label("1 Air and Heat").check()
        frame.get_by_label("1.3 Sunlight").uncheck()
        expect(frame.locator("[name=grading]")).to_have_value("weighted")
        frame.locator("[name=grading]").select_option("Sections done")
        frame.get_by_label("Due").fill("2040-03-01T23:59")
        expect(frame.get_by_text("1 activity: 1.1 Air Pressure and 1.2 Temp")).to_be_in_viewport()
        expect(page).to_have_title("lti.frameResize")
        assert fits(page)
        plain_cookie = "document.cookie = 'plain=1; SameSite=None; Secure'; document.cookie"
        assert page.frame("tool").evaluate(plain_cookie) == ""
        press(frame, "Add to the course")
        expect(frame.get_by_text("The LMS added 1 links")).to_be_visible()
        (link,) = room.course.links
        with room.site.session() as db:
            (assignment,) = course_assignments(db, db.get(Course, room.course_id)).values()
        assert assignment.due_at.isoformat() == "2040-03-02T04:59:00+00:00"

        phone = new_tab(360, 740)
        frame = show(phone, lms, Visit(room.student, room.course, link))
        for done in (0, 1):
            expect(frame.get_by_label("Assignment")).to_contain_text(f"{done} of 2 done")
            press(frame, "Done")
        expect(frame.get_by_text(re.compile(r"Mar 1, 2040, 11:59.PM"))).to_be_visible()
        assert fits(phone)
        room.work()
        assert link.grades == {room.student.id: 10}
        frame = show(phone, lms, Visit(room.teacher, room.course, link))
        expect(frame.get_by_role("row", name="Student").last).to_contain_text("10 of 10")
        assert fits(phone)


def test_without_any_cookie_in_moodles_frame_one_click_opens_a_tab(tool, new_tab, guide):
    tool.cookies_in_frames = False
    with running(Moodle, tool.app, tool.url) as lms:
        page = new_tab()
        register(page, tool, lms)
        room = Classroom(tool.app, lms, guide)

        def in_a_tab(visit):
            frame = show(page, lms, visit)
            with page.expect_popup() as opened:
                press(frame, "Open in a new tab")
            return frame, opened.value

        frame, tab = in_a_tab(Visit(room.teacher, room.course, picker="content"))
        tab.get_by_label("3 Wind").check()
        tab.get_by_label("Make").select_option("sections")
        press(tab, "Add to the course")
        expect(frame.get_by_text("The LMS added 3 links")).to_be_visible()  # where Moodle listens

        _, tab = in_a_tab(Visit(room.teacher, room.course, room.course.links[0]))
        tab.get_by_role("link", name="Rule and due date").click()
        tab.get_by_text("Change several together").click()
        tab.get_by_label("Tick all").check()
        tab.get_by_label("First due").fill("2040-03-01T23:59")
        press(tab, "Set dates")
        press(tab, "Save changes")
        expect(tab.get_by_text("Changed the due date of 3 activities")).to_be_visible()
        # The clocks change on 11 March, and the hour stays.
        expect(tab.get_by_label("Due date of 3.3")).to_have_value("2040-03-15T23:59")
        assert accessibility_faults(tab) == []
        press(tab, "Save changes")
        expect(tab.get_by_text("Nothing had changed")).to_be_visible()


def test_one_click_leads_from_moodles_frame_to_the_same_place_in_a_full_tab(tool, new_tab, guide):
    first_line = """() => [...document.querySelectorAll('#book p')]
      .find(paragraph => paragraph.getBoundingClientRect().bottom > 64).textContent"""
    with running(Moodle, tool.app, tool.url) as lms:
        page = new_tab(880, 535)
        register(page, tool, lms)
        room = Classroom(tool.app, lms, guide)
        (link,) = room.pick("1.1", "1.2", "1.3", title="1 Air and Heat")
        frame = show(page, lms, Visit(room.student, room.course, link))
        expect(frame.get_by_label("Assignment")).to_contain_text("Assigned reading")
        press(frame, "Options")
        frame.get_by_role("radio", name="Sepia").check()
        press(frame, "Close")
        framed = page.frame("tool")
        framed.evaluate("scrollTo(0, 500)")
        copied = page.context.new_page()
        assert copied.goto(framed.url).status == 401
        with page.expect_popup() as opened:
            press(frame, "Full tab")
        tab = opened.value
        tab.wait_for_selector("#reading[data-ready]", state="attached")
        assert tab.url.startswith(f"{framed.url}#at=")
        assert tab.evaluate(first_line) == framed.evaluate(first_line)
        expect(tab.locator("html")).to_have_attribute("data-theme", "sepia")
        assert new_tab().goto(tab.url).status == 401

        show(page, lms, Visit(room.enrol("Next", LEARNER), room.course, link))
        expect(frame.get_by_label("Assignment")).to_be_visible()
        assert tab.reload().status == 401
