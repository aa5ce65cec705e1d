"""A course's own name for a book."""

from io import BytesIO
from zipfile import ZipFile

import pytest

from epub_tools.book import Book
from epub_tools.read import read_book
from lti_app.course.guides import course_guides
from lti_app.course.members import local_course
from lti_app.course.names import needs_a_name
from lti_app.ereader.copies import write_copy
from lti_app.library.course_copy import copy_course
from tests.people import sign_in

NAME = "Sky <b> & Sea"


def rename(person, book, title=NAME):
    return person.post(f"book-titles/{book}", data={"title": title})


def test_the_name_shows_everywhere(site, db, course, instructor, student, guide):
    book, section = guide.book_id, list(guide.sections)[1]
    pages = ["", f"books/{book}/", f"books/{book}/{section}"]
    assert all(guide.book.title in student.text(page) for page in pages)
    assert guide.book.title in instructor.get("studio/syllabus.csv").text

    assert rename(student, book).status_code == 403
    assert "empty" in rename(instructor, book, " ").text
    assert rename(instructor, book, " Sky <b>\n& Sea").status_code == 303

    assert all(NAME in student.text(page) for page in pages)
    assert NAME in instructor.get("studio/syllabus.csv").text
    pack = read_book(BytesIO(instructor.get("studio/syllabus.epub").data))
    assert any(NAME in page.text for page in pack.sections)
    db.expire_all()
    write_copy(site, db, course, student.user_id, course_guides(db, course)[book], out := BytesIO())
    assert read_book(out).title == NAME


def test_it_outlives_an_edition_a_copy_and_reuse(app, db, course, instructor, guide, sample_epub):
    rename(instructor, guide.book_id)
    reprint = BytesIO(sample_epub.read_bytes())
    with ZipFile(reprint, "a") as archive:
        archive.comment = b"Reprinted"
    upload = {"book": (BytesIO(reprint.getvalue()), "2.epub")}
    instructor.post(f"teach/{guide.book_id}/edition", data=upload)

    db.expire_all()
    copy_course(db, course, copy := local_course(db, "Next term"))
    db.commit()
    (copied,) = course_guides(db, copy).values()
    assert (copied.book.title, copied.edition_id != guide.edition_id) == (NAME, True)

    page = instructor.page(f"teach/{guide.book_id}/edition")
    files = [words.split("file ")[1] for words in page.xpath("//text()[contains(., '”, file ')]")]
    assert len({file[:6] for file in files}) == 2

    elsewhere = sign_in(app, "Demo instructor", "instructor", course="Another")
    assert elsewhere.page().xpath("//select[@name='book']/option/text()") == [NAME]
    elsewhere.post("books/reused", data={"book": guide.book_id})
    assert elsewhere.page().xpath("//ul[@class='shelf']//h2/a/text()") == [NAME]


def test_a_file_with_no_title_is_offered_one(db, course, instructor):
    instructor.post("books", data={"book": (BytesIO(b"Tides rise twice a day."), "scan_004.txt")})
    assert "Students would see “scan_004”" in instructor.text()
    db.expire_all()
    book = list(course_guides(db, course))[-1]

    rename(instructor, book, "Tides")

    assert "Students would see" not in instructor.text()
    db.expire_all()
    assert [page.title for page in course_guides(db, course)[book].book.sections] == ["Tides"]


@pytest.mark.parametrize("title", ["1984", "Catch-22", "Documents of Rome", "Biology 2e"])
def test_a_real_title_is_left_alone(title):
    assert not needs_a_name(Book(title, ()))
