from dataclasses import replace
from io import BytesIO

import pytest
from playwright.sync_api import expect
from sqlalchemy import select

from analysis.order.syllabus import Reading, Syllabus
from epub_tools.book import Book, Section
from lti_app.assignments.tasks import AssignedSection
from lti_app.course.book_index import index_of
from lti_app.course.guides import EditedBook
from lti_app.course.publications import publish
from lti_app.launch.selection import Split, bundles, main_book, readings_of
from lti_app.tables.activities import Activity
from lti_app.tables.courses import Launch
from tests.browsing import accessibility_faults
from tests.lti_app.browsers.test_panels import with_cookie
from tests.platforms.base import DESIGNER, INSTRUCTOR
from tests.platforms.visiting import page_of, words_in


def assigned(room, link):
    page = room.launch(room.student, link).page(page_of(link))
    return [title.split()[0] for title in page.xpath("//tbody/tr/th/a/text()")]


def test_a_picked_section_opens_for_the_student_at_once(room):
    (link,) = room.pick("2.3")
    assert (link.title, link.maximum) == ("2.3 How Clouds Form", 10)
    student = room.launch(room.student, link)
    assert student.landing.endswith(f"/{room.section('2.3')}")
    assert "0 of 1 done" in student.text(student.landing)


def test_chapters_and_sections_make_one_activity_in_the_books_order(moodle):
    (link,) = moodle.pick("3.2", "1")
    assert link.title == "1 Air and Heat and 3.2 The Coriolis Effect"
    assert assigned(moodle, link) == ["1.1", "1.2", "1.3", "3.2"]


def test_many_activities_are_made_at_once(room):
    links = room.pick("1", "2.1", "2.2", split="chapters", title="Meant for one")
    assert [assigned(room, link) for link in links] == [["1.1", "1.2", "1.3"], ["2.1", "2.2"]]
    assert links[0].title == "1 Air and Heat"
    assert [link.title[:3] for link in room.pick("3", split="sections")] == ["3.1", "3.2", "3.3"]


def test_canvas_gets_one_item_where_it_takes_one(canvas):
    (link,) = canvas.pick("1", picker="assignment_selection", split="sections", title="Week <1>")
    assert link.title == "Week <1>"
    teacher = canvas.launch(canvas.teacher, picker="assignment_selection")
    assert not teacher.page("picker").xpath("//*[@name='split']")


def test_an_ungraded_activity_gets_no_column(room):
    assert room.pick("1.1", grading="none")[0].maximum is None


def test_the_due_date_stays_with_us(canvas):
    (link,) = canvas.pick("1.1", due="2040-03-01T23:59:00-05:00")
    assert link.due_at is None
    assert "2 Mar 2040, 04:59 UTC" in canvas.launch(canvas.student, link).text(page_of(link))


def test_a_syllabus_makes_an_activity_for_each_week(moodle, db):
    readings = tuple(
        Reading(f"{moodle.guide.book_id}:{moodle.section(number)}", week=week)
        for number, week in (("3.1", 1), ("1.1", 1), ("2.1", 3))
    )
    teacher = moodle.launch(moodle.teacher, picker="link_selection")
    publish(db, db.get(Launch, teacher.launch_id), Syllabus(readings))
    db.commit()
    ticked = teacher.page("picker?source=order").xpath("//*[@name='ticked']/@value")
    links = moodle.pick(source="order", ticked=ticked, split="weeks")
    assert [assigned(moodle, link) for link in links] == [["3.1", "1.1"], ["2.1"]]
    assert links[1].title == "Week 3: 2.1 Water Vapour"


def test_colleagues_share_the_courses_books_and_students_cannot_pick(canvas):
    for role in (INSTRUCTOR, DESIGNER):
        colleague = canvas.launch(canvas.enrol("Colleague", role), picker="link_selection")
        assert "Air Pressure" in colleague.text(colleague.landing)
    assert canvas.attempt(canvas.student, picker="link_selection")[1].status_code == 403


def test_the_picker_says_when_a_book_is_still_kept_from_students(moodle):
    picker = moodle.launch(moodle.teacher, picker="link_selection")
    assert "Staff only" not in picker.text("picker")
    picker.post("books", data={"book": (BytesIO(b"# Exam answers\n\nAll are B."), "exam.md")})
    assert "Staff only Assigning any part" in picker.text("picker")


PARTS = "".join(f"\n\n## {name}\n\n{'It pulls. ' * 800}" for name in ("Moon", "Sun"))
ARTICLE = f"# Tides\n\n{'Seas rise. ' * 200}{PARTS}"


def test_a_chapter_and_part_of_an_article_make_one_activity(moodle, open_page, db):
    teacher = moodle.launch(moodle.teacher, picker="link_selection")
    page = open_page(with_cookie(teacher), "picker", viewport={"width": 880, "height": 530})
    page.get_by_label("1.1 Air Pressure").check()
    page.get_by_text("Add a book or article").click()
    article = {"name": "tides.md", "mimeType": "text/markdown", "buffer": ARTICLE.encode()}
    page.locator("[type=file]").set_input_files(article)
    page.get_by_role("button", name="Upload").click()

    page.get_by_role("checkbox", name="Tides 18 min").check()
    page.get_by_role("checkbox", name="Moon").uncheck()
    expect(page.get_by_label("Opening text 2 min")).to_be_checked()
    minutes = moodle.guide.findings.sections[moodle.section("1.1")].minutes + 10
    made = f"{round(minutes)} min in 1 activity: 1.1 Air Pressure and Tides (in part)"
    expect(page.locator("#outcome")).to_have_text(made)
    assert accessibility_faults(page) == []
    page.get_by_label("Tick in").select_option(moodle.guide.book_id)
    expect(page.get_by_role("checkbox", name="1.1 Air Pressure")).to_be_checked()
    expect(page.get_by_label("Opening text")).to_be_hidden()

    form = page.evaluate("new URLSearchParams(new FormData(picker)).toString()")
    sent = teacher.post("picker", data=form, content_type="application/x-www-form-urlencoded")
    assert sent.status_code == 200
    readings = db.scalars(select(Activity)).one().readings
    assert [section for _, section in readings] == [moodle.section("1.1"), "tides", "sun"]
    assert teacher.page("picker").xpath("//*[@id='shown-book']")[0].value == moodle.guide.book_id


def test_the_main_book_is_the_most_assigned_of_the_long_ones():
    minutes = {"old": 900.0, "new": 600.0, "article": 20.0}
    assert main_book(minutes, [AssignedSection("article", "a")]) == "old"
    assert main_book(minutes, [AssignedSection("new", "a")]) == "new"


def test_a_form_that_cannot_be_used_names_its_fault_and_makes_nothing(moodle, db):
    teacher = moodle.launch(moodle.teacher, picker="link_selection")
    form = {"ticked": f"{moodle.guide.book_id}:{moodle.section('1.1')}", "points": "10"}
    for change, cause in [
        ({"ticked": []}, "Nothing was ticked"),
        ({"ticked": f"{moodle.guide.book_id}:gone"}, "no such section"),
        ({"ticked": "0000:gone"}, "does not have that book"),
        ({"points": "0"}, "whole number from 1"),
        ({"points": "nan"}, "whole number from 1"),
        ({"due": "next week"}, "not a date"),
        ({"due": "0027-01-01T10:00"}, "four-digit year"),
    ]:
        assert cause in words_in(teacher.post("picker", data=form | change))
    assert db.scalars(select(Activity)).all() == []


@pytest.mark.parametrize(
    ("split", "expected"),
    [
        (Split.ONE, [("Part I", "a a1 a1x a2 b1")]),
        (Split.CHAPTERS, [("A", "a a1 a1x a2"), ("B", "b1")]),
        (Split.SECTIONS, [("A (opening)", "a"), ("A1", "a1 a1x"), ("A2", "a2"), ("B1", "b1")]),
    ],
)
def test_parts_are_not_chapters_and_bare_headings_need_no_reading(guide, split, expected):
    parents = {
        "p": None,
        "a": "p",
        "a1": "a",
        "a1x": "a1",
        "a2": "a",
        "b": "p",
        "b1": "b",
        "z": None,
    }
    sections = {
        key: Section(key, "", "Part I" if key == "p" else key.upper(), parent=parent)
        for key, parent in parents.items()
    }
    book = Book("", tuple(sections.values()))
    guide = replace(guide, edited=EditedBook(book, guide.findings, index_of(book, guide.findings)))
    made = bundles(
        {guide.book_id: guide},
        readings_of(guide, [AssignedSection(guide.book_id, "p")]),
        split,
        lambda reading: reading.section not in "pb",
    )
    assert [
        (bundle.title, " ".join(key for _, key in bundle.readings)) for bundle in made
    ] == expected
