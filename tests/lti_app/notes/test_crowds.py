"""Notes come in pages, and move, are copied and are erased a batch at a time."""

import json

import pytest
from lxml import html
from sqlalchemy import func, select

from lti_app.course.books import course_books, load_section
from lti_app.course.members import local_course
from lti_app.library import carry_over, jobs, note_copies
from lti_app.library.course_copy import copy_course
from lti_app.privacy.erasure import erase_course
from lti_app.tables.anchors import FormerParse
from lti_app.tables.notes import Note
from tests.lti_app.library.test_renewal import change_parser, upgrade  # noqa: F401
from tests.lti_app.notes.crowds import add_notes, recording_writes
from tests.lti_app.notes.noting import looks, margin, reply, words, write
from tests.lti_app.notes.test_anchoring import revised  # noqa: F401

BATCH = 20


@pytest.fixture
def small_batches(monkeypatch):
    for module in ("library.carry_over", "library.note_copies", "privacy.erasure"):
        monkeypatch.setattr(f"lti_app.{module}.ROWS_PER_WRITE", BATCH)


def marked_words(person, db, course, section):
    """By thread: what each mark of the section's page covers."""
    db.expire_all()
    (held,) = course_books(db, course)
    text = load_section(db, held.edition_id, section.id).text
    page = person.page(f"books/{held.book_id}/{section.id}")
    marks = json.loads(page.get_element_by_id("marks").text)
    return {thread: text[start:end] for thread, start, end, _ in marks}


def test_a_crowded_section_marks_ones_own_and_the_best_and_pages_the_rest(
    db, course, guide, section, student, classmate, instructor
):
    endorsed = write(classmate, guide, section, text="Old but good", audience="class")
    instructor.post(f"note/{endorsed}/endorse", data={"on": "yes"})
    add_notes(db, course, guide, [section], [student.user_id], 60)
    crowd = add_notes(db, course, guide, [section], [classmate.user_id], 110, audience="class")

    assert sorted(looks(student, guide, section)) == ["shared"] * 50 + ["yellow"] * 60
    assert words(margin(student, guide, section)) == ["Old but good"]
    path = f"notes/{guide.book_id}/{section.id}"
    pages = [student.get(f"{path}?page={number}").json for number in range(3)]
    assert [(len(page["marks"]), page["more"]) for page in pages] == [
        (110, True),
        (50, True),
        (11, False),
    ]
    assert {mark[0] for page in pages for mark in page["marks"]} > {row["id"] for row in crowd}
    last = pages[2]["marks"][0][0]
    assert last in student.get(f"{path}?thread={last}").json["html"]
    notebook = [student.page(f"notebook/{guide.book_id}?skip={skip}") for skip in range(0, 200, 50)]
    assert len({key for page in notebook for key in page.xpath("//@data-thread")}) == 171


def test_a_long_thread_comes_in_pages(db, course, guide, section, student, classmate):
    note = write(student, guide, section, text="First", audience="class")
    fields = {"audience": "class", "thread_id": note, "text": "Reply", "merit": 0}
    add_notes(db, course, guide, [section], [classmate.user_id], 69, **fields)
    reply(classmate, guide, note, "Latest")
    page, counts = margin(student, guide, section), []
    assert words(page) == ["First", *["Reply"] * 9, "Latest"]
    while earlier := page.xpath(".//a[contains(., 'earlier replies')]/@href"):
        page = html.fromstring(student.get(earlier[0]).text)
        counts.append(len(words(page)) - 1)
    assert counts == [50, 20]


@pytest.mark.usefixtures("small_batches")
def test_a_switch_that_is_cut_short_shows_no_wrong_words_and_is_finished_later(
    site, db, course, guide, section, student, classmate, instructor, request
):
    rows = add_notes(db, course, guide, [section], [student.user_id], 150, audience="class")
    edition = request.getfixturevalue("revised")
    instructor.post(f"teach/{guide.book_id}/edition", data=edition)  # and no worker runs
    assert "92 notes have yet to move" in instructor.text(f"teach/{guide.book_id}/edition")
    meanwhile = marked_words(student, db, course, section)
    assert len(meanwhile) > 120
    assert student.get(f"notebook/{guide.book_id}/notes.jsonld").json["total"] == 152
    unmoved = db.scalars(
        select(Note).filter_by(edition_id=guide.edition_id, audience="class")
    ).all()
    assert all(meanwhile.get(note.id, note.exact) == note.exact for note in unmoved)
    behind = unmoved[0].id
    late = reply(classmate, guide, behind, "Meanwhile")

    with recording_writes(site) as writes:
        carry_over.sweep(site)

    assert max(write.rows for write in writes) <= 2 * BATCH
    assert meanwhile.keys() <= marked_words(student, db, course, section).keys()
    assert db.get(Note, late).start == db.get(Note, behind).start
    instructor.post(f"teach/{guide.book_id}/earlier-edition")
    carry_over.sweep(site)
    home = marked_words(student, db, course, section)
    assert all(home[row["id"]] == row["exact"] for row in rows)


def test_notes_wait_in_safety_for_a_renewal_that_they_have_yet_to_follow(
    site, db, course, guide, section, student, monkeypatch, request
):
    kept, changed = (write(student, guide, section, quote) for quote in ("ears pop", "mercury"))
    monkeypatch.setattr(jobs, "begin_moving", lambda *_: None)  # as if the worker died there
    change = request.getfixturevalue("change_parser")
    change(("You live at", "Zeppelins aside, you live at"), ("of mercury", "of quicksilver"))
    upgrade(site, guide)
    assert marked_words(student, db, course, section) == {kept: "ears pop"}

    carry_over.sweep(site)

    assert marked_words(student, db, course, section) == {kept: "ears pop", changed: "quicksilver"}
    assert db.scalars(select(FormerParse.content)).all() == [None]


@pytest.mark.usefixtures("small_batches")
def test_notes_are_copied_and_erased_in_batches(site, db, course, guide, section, instructor):
    add_notes(db, course, guide, [section], [instructor.user_id], 90, role="instructor")
    copy = local_course(db, "Next term")
    db.commit()
    with recording_writes(site) as writes:
        copy_course(db, course, copy)
        db.commit()
        erase_course(site, db, course)  # before any worker has copied the rest
        note_copies.sweep(site)
    assert db.execute(select(Note.course_id, func.count()).group_by(Note.course_id)).all() == [
        (copy.id, 90)
    ]
    assert max(write.rows for write in writes) < 2 * BATCH
