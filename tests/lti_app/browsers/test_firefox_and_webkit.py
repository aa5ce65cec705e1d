"""The student's main flow in the two engines that the other browser tests do not use."""

import pytest
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait
from sqlalchemy import select

from lti_app.demo.app import create_demo_app
from lti_app.tables.notes import Note
from tests.browsing import CONTROL_CHECK, serving
from tests.lti_app.browsers.engines import firefox, webkit
from tests.lti_app.notes.noting import section_numbered, write
from tests.people import sign_in

CLEAR = "rgba(0, 0, 0, 0)"


class Reader:
    def __init__(self, driver):
        self.driver = driver

    def until(self, condition):
        return WebDriverWait(self.driver, 30, 0.05).until(lambda _: condition())

    def find(self, selector, by=By.CSS_SELECTOR):
        matches = lambda: self.driver.find_elements(by, selector)  # noqa: E731
        return self.until(lambda: next((each for each in matches() if each.is_displayed()), None))

    def click(self, selector, by=By.CSS_SELECTOR):
        control = self.find(selector, by)
        self.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", control)
        control.click()

    def press(self, words):
        self.click(f"//*[self::button or self::label][normalize-space()='{words}']", By.XPATH)

    def style(self, selector, name):
        script = "return getComputedStyle(arguments[0]).getPropertyValue(arguments[1])"
        return self.driver.execute_script(script, self.find(selector), name)

    def visit(self, url):
        self.driver.get(url)
        self.until(lambda: self.driver.find_elements(By.CSS_SELECTOR, "#reading[data-ready]"))

    def assert_usable(self, panel):
        script = f"{CONTROL_CHECK}; return controlCheck.faultsIn(arguments[0])"
        assert self.driver.execute_script(script, self.find(panel)) == []


@pytest.fixture(params=[firefox, webkit])
def reader(request):
    with request.param() as driver:
        driver.set_window_size(880, 660)
        yield Reader(driver)


@pytest.fixture
def section_url(site, app, db, guide, reader):
    """Of a section with a classmate's shared note, for a student who is signed in."""
    section = section_numbered(db, guide, "2.3")
    classmate = sign_in(app, "Student 2", "student")
    write(classmate, guide, section, section.text[-60:-40], text="Seen by all", audience="class")
    # The demo, because WebKit keeps no secure cookie for localhost.
    with serving(create_demo_app(site, guide.book_id)) as url:
        reader.driver.get(f"{url}/demo/student")
        launch = reader.driver.current_url.split("/")[4]
        yield f"{url}/l/{launch}/books/{guide.book_id}/{section.id}"


@pytest.mark.timeout(300)
@pytest.mark.filterwarnings("ignore:setting remote_server_addr")  # Selenium warns of its own call
def test_a_student_reads_looks_up_notes_and_finishes(reader, section_url, db):
    reader.visit(section_url)
    assert reader.style("body", "background-color") == "rgb(253, 252, 249)"
    assert reader.style("a.marked-term", "text-decoration-line") == "underline"
    assert reader.style("a.marked-term", "text-decoration-style") == "dotted"
    assert reader.style("mark[data-look~=shared]", "text-decoration-line") == "underline"

    reader.click("a.marked-term")
    assert reader.find(".definition[open] .meaning").text
    reader.assert_usable(".definition[open]")
    reader.press("Close")

    reader.click("mark[data-look~=shared]")
    assert reader.find("#notes .words").text == "Seen by all"
    reader.assert_usable("#notes")
    reader.press("Close")

    reader.click("#open-notes")
    reader.press("Choose a passage")
    reader.assert_usable("#passage-tools")
    reader.press("Note")
    reader.find("#composer textarea").send_keys("Worth a thought")
    reader.assert_usable("#composer")
    reader.press("Save")
    reader.until(lambda: db.rollback() or "Worth a thought" in db.scalars(select(Note.text)).all())

    reader.click("#open-options")
    reader.assert_usable("#options")
    reader.press("Dark")
    reader.visit(section_url)
    assert reader.style("body", "background-color") == "rgb(25, 26, 28)"
    assert reader.style("mark[data-look~=yellow]", "background-color") != CLEAR

    reader.press("Done")
    reader.until(lambda: reader.driver.find_elements(By.CSS_SELECTOR, "#message .notice, #done b"))
    reader.visit(section_url)
    assert "You marked this section done" in reader.find("#done").text
