from io import BytesIO

import pytest

from epub_tools.write.new_book import NewPage, write_epub
from lti_app.course.books import read_upload
from lti_app.demo.app import add_demo_book
from lti_app.library.jobs import analyse_now
from tests.lti_app.study.pages import link, open_link, press, words

FLYING = (
    "<h1>Flying in Fog</h1><p>A pilot should compare the dew point with the reading outside. When "
    "the dew point is close to it, the runway may soon be hidden. Ask for the dew point again "
    "before you land, and carry enough fuel to go on to another field if you have to. "
    "Note the dew point in the log.</p>"
)


@pytest.fixture
def added(site):
    """A second book, not yet analysed."""
    pages = [NewPage("fog.xhtml", "Flying in Fog", FLYING)]
    epub = write_epub(pages, title="For Pilots", identifier="pilots", language="en")
    return add_demo_book(site, read_upload("pilots.epub", BytesIO(epub)))


@pytest.fixture
def flying(site, added):
    """The second book's one section, analysed, as a book id and a section id."""
    analyse_now(site, added.id, lambda step, share: None)
    return added.book_id, "flying-in-fog"


def test_a_book_that_awaits_analysis_reads_without_a_path(student, added, at):
    text = student.text(f"books/{added.book_id}/flying-in-fog")
    assert "A pilot should" in text
    assert "Before you read" not in text
    assert "Before you read" in student.text(at("2.3"))


def test_a_path_and_a_mark_lead_into_the_other_book_and_back(student, flying):
    path = "books/{}/{}".format(*flying)
    page = student.page(path)
    assert "2.2 Humidity and the Dew Point in How Weather Works" in words(
        page.find_class("path")[0]
    )
    assert [words(mark) for mark in page.find_class("marked-term")] == ["dew point"]
    step = open_link(student, link(page.find_class("steps")[0], "2.2 Humidity"))
    assert "dew point" in map(words, step.find_class("sought"))
    assert link(step, "Back to Flying in Fog") == student.url(path)


def test_an_accepted_suggestion_may_cross_books(instructor, student, flying, key):
    goal = ":".join(flying)
    student.post("votes", data={"section": goal, "candidate": key("4.2"), "needed": "yes"})
    press(instructor, "suggestions", "Accept")
    assert "4.2 Thunderstorms" in student.text(f"path?goal={goal}&all=1")
