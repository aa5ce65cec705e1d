import re
import zipfile
from io import BytesIO

import pytest
from sqlalchemy import select

from analysis.course.several_books import section_key
from lti_app.course.books import course_books, load_book, read_upload
from lti_app.course.changes import CrossBookChange, Standing, StandingChange, SuggestionChange
from lti_app.course.edits import record_edit
from lti_app.course.guides import course_guides
from lti_app.course.members import local_course
from lti_app.course.summaries import Wording
from lti_app.library.course_copy import copy_course
from lti_app.library.editions import take_upload
from lti_app.tables.courses import Launch
from tests.epub_tools.small_books import PROSE
from tests.lti_app.notes.noting import margin, section_numbered, words, write
from tests.people import run_jobs, sign_in


@pytest.fixture
def second_edition(sample_epub):
    """Files renamed, a chapter and a section retitled, and the last section dropped."""
    revised = BytesIO()
    with zipfile.ZipFile(sample_epub) as old, zipfile.ZipFile(revised, "w") as new:
        for name in old.namelist():
            content = old.read(name).decode()
            content = content.replace("1-air.xhtml", "one.xhtml").replace("Air and Heat", "Basics")
            content = content.replace("Air Pressure", "The Weight of Air")
            content = re.sub(r'(?s)<(\w+) id="section-4-3".*(?=</body>)', "", content)
            content = re.sub(r'(?s)<li>\s*<a href="[^"]*#section-4-3".*?</li>', "", content)
            new.writestr(name.replace("1-air.xhtml", "one.xhtml"), content)
    return revised.getvalue()


def upload(instructor, guide, content):
    return instructor.post(
        f"teach/{guide.book_id}/edition", data={"book": (BytesIO(content), "2.epub")}
    )


def test_links_edits_and_notes_move_and_the_rest_is_listed(
    app, site, db, course, instructor, student, guide, second_edition
):
    kept, dropped = section_numbered(db, guide, "1.1"), section_numbered(db, guide, "4.3")
    for section in (kept, dropped):
        aid = {"kind": "note", "title": "Hint", "text": f"Take {section.number} slowly."}
        instructor.post(f"teach/{guide.book_id}/sections/{section.id}/aids", data=aid)
    term = {"term": "the air", "definition": "What we breathe."}
    instructor.post(f"teach/{guide.book_id}/sections/{dropped.id}/concepts", data=term)
    write(student, guide, kept, "barometer", text="On the barometer")
    write(student, guide, dropped, "ensemble", text="On ensembles")
    last_term = local_course(db, "Last term")
    copy_course(db, course, last_term)
    db.commit()

    assert upload(instructor, guide, second_edition).status_code == 303
    run_jobs(site)

    page = student.text(f"books/{guide.book_id}/{kept.id}")
    assert "The Weight of Air" in page
    assert "Take 1.1 slowly." in page
    assert "Basics" in student.text(f"books/{guide.book_id}/{kept.parent}")
    assert words(margin(student, guide, kept)) == ["On the barometer"]
    unplaced = instructor.text(f"teach/{guide.book_id}/edition")
    assert dropped.title in unplaced
    assert "Take 4.3 slowly." in unplaced
    assert "Take 1.1 slowly." not in unplaced
    assert "What we breathe." in unplaced
    db.expire_all()
    findings = course_guides(db, course)[guide.book_id].findings
    used = {use.concept for section in findings.sections.values() for use in section.uses}
    assert used <= findings.concepts.keys()
    assert course_books(db, last_term)[0].edition_id == guide.edition_id

    instructor.post(f"teach/{guide.book_id}/earlier-edition")
    assert "Take 4.3 slowly." in student.text(f"books/{guide.book_id}/{dropped.id}")
    assert words(margin(student, guide, dropped)) == ["On ensembles"]

    instructor.post(f"teach/{guide.book_id}/later-edition")
    assert "The Weight of Air" in student.text(f"books/{guide.book_id}/{kept.id}")
    elsewhere = sign_in(app, "Instructor 2", "instructor", course="Last term")
    assert elsewhere.post(f"teach/{guide.book_id}/later-edition").status_code == 404


def test_a_section_that_an_upload_restores_is_the_one_that_was_dropped(
    db, course, instructor, guide, sample_epub, second_edition
):
    third_edition = BytesIO(sample_epub.read_bytes())
    with zipfile.ZipFile(third_edition, "a") as archive:
        archive.comment = b"Reprinted"

    upload(instructor, guide, second_edition)
    upload(instructor, guide, third_edition.getvalue())

    db.expire_all()
    restored = course_guides(db, course)[guide.book_id]
    assert restored.edition_id != guide.edition_id
    assert list(restored.sections) == list(guide.sections)


def test_another_book_is_not_taken_for_a_new_edition(instructor, guide):
    other = {"book": (BytesIO(b"# Soups\n\nBoil the leeks until they are soft."), "soups.md")}
    response = instructor.post(f"teach/{guide.book_id}/edition", data=other)
    assert "shares almost nothing" in response.text


@pytest.mark.parametrize("said_to_be_an_edition", [False, True])
def test_a_document_with_a_removed_ones_headings_inherits_nothing(
    db, course, instructor, said_to_be_an_edition
):
    def lecture(number, words):
        text = f"# Lecture {number}\n\n## Introduction\n\n{words}\n\n## Summary\n\n{words}"
        return {"book": (BytesIO(text.encode()), "lecture.md")}

    instructor.post("books", data=lecture(1, "Rivers carry silt from the hills to the sea."))
    first = course_books(db, course)[-1].book_id
    instructor.post(f"removed-books/{first}")
    second = lecture(2, "Boil the leeks until they are soft, then add cream.")
    if said_to_be_an_edition:
        refusal = instructor.post("books", data=second | {"edition-of": first})
        assert "shares almost nothing" in refusal.text
    else:
        instructor.post("books", data=second)
        assert "Lecture 2" in instructor.text()
    db.expire_all()
    assert first not in [held.book_id for held in course_books(db, course)]


def test_what_was_ruled_of_a_dropped_section_is_listed_but_not_its_chapters_mark(
    db, instructor, guide, second_edition
):
    kept, dropped = section_numbered(db, guide, "1.1"), section_numbered(db, guide, "4.3")
    book, elsewhere = guide.book_id, section_key("another-book", "intro")
    changes = {
        "Lost across books": CrossBookChange(True, (elsewhere, section_key(book, dropped.id))),
        "Kept across books": CrossBookChange(True, (elsewhere, section_key(book, kept.id))),
        "Lost suggestion": SuggestionChange(True, (section_key(book, dropped.id), elsewhere)),
        "Lost standing": StandingChange(Standing.COVERED, dropped.id, book),
    }
    launch = db.get(Launch, instructor.launch_id)
    for sentence, change in changes.items():
        record_edit(db, launch, Wording.SENTENCE(sentence=sentence), [change])
    db.commit()

    def listed():
        page = instructor.text(f"teach/{book}/edition")
        return {sentence for sentence in changes if sentence in page}

    upload(instructor, guide, second_edition)
    assert listed() == {"Lost across books", "Lost suggestion", "Lost standing"}
    chapter = {"section": dropped.parent, "standing": "covered"}
    instructor.post(f"teach/{book}/standings", data=chapter)
    assert listed() == {"Lost across books", "Lost suggestion"}


def test_a_document_is_a_new_edition_of_itself_only_if_it_now_reads_otherwise(
    site, db, instructor, monkeypatch
):
    def take(replaces=None):
        notes = BytesIO(f"# Tides\n\n{PROSE * 9}\n\n%%The answer.%%".encode())
        launch = db.scalars(select(Launch)).one()
        return take_upload(site, db, launch, read_upload("tides.md", notes), replaces)

    with monkeypatch.context() as older:
        older.setattr("epub_tools.convert.markdown._COMMENT", re.compile("()(?!)"))
        first = take()
    second = take(first)
    assert "answer" in load_book(db, first.id).sections[0].text
    assert "answer" not in load_book(db, second.id).sections[0].text
    assert take(second).id == second.id
