import re
from io import BytesIO

import pytest

from epub_tools.write.new_book import NewPage, write_epub
from lti_app.course.books import load_section, read_upload
from lti_app.course.changes import (
    CrossBookChange,
    PassageChange,
    QuotedPassage,
    ShowingChange,
    StaffPassage,
)
from lti_app.course.edits import record_edit
from lti_app.course.summaries import Wording
from lti_app.demo.app import add_demo_book
from lti_app.library.jobs import analyse_now
from lti_app.tables.courses import Launch
from tests.lti_app.study.pages import link, open_link, press, refresher, words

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
    assert [words(mark) for mark in page.find_class("marked-term")] == ["dew point"]
    passages = student.page(refresher(student, path))
    assert "From 2.2 Humidity and the Dew Point in How Weather Works" in words(passages)
    section = open_link(student, link(passages, "Read the whole section"))
    back = open_link(student, link(section, "Back to your refresher"))
    assert link(back, "Back to Flying in Fog") == student.url(path)


def test_a_book_that_is_withheld_leaves_another_books_refresher_and_path(
    db, instructor, student, guide, flying, key
):
    goal = ":".join(flying)
    text = load_section(db, guide.edition_id, key("4.2").split(":")[1]).text
    source = QuotedPassage(key("4.2"), text[200:300])
    added = PassageChange(StaffPassage(goal, "Secret storms", "", source), "added")
    launch, summary = db.get(Launch, instructor.launch_id), Wording.SENTENCE(sentence=".")
    record_edit(db, launch, summary, [added])
    db.commit()
    record_edit(db, launch, summary, [CrossBookChange(True, (goal, key("2.2")))])
    db.commit()
    student.post(f"path/sections?goal={goal}")
    pages = [f"{page}?goal={goal}" for page in ("path", "path/sections", "votes")]
    assert all("Humidity" in student.text(page) for page in pages)
    assert "Secret storms" in student.text(pages[0])

    record_edit(db, launch, summary, [ShowingChange(False, book=guide.book_id)])
    db.commit()
    for page in pages:
        assert not re.search("Humidity|Secret|Thunder|How Weather", student.text(page))
    assert "Students do not have this book" in instructor.text(pages[0])


def test_an_accepted_suggestion_may_cross_books(instructor, student, flying, key):
    goal = ":".join(flying)
    student.post("votes", data={"section": goal, "candidate": key("4.2"), "needed": "yes"})
    press(instructor, "suggestions", "Accept")
    assert "4.2 Thunderstorms" in student.text(f"path?goal={goal}")
