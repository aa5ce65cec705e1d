"""A new upload stays with the staff until it is assigned, published or shown."""

import re
from io import BytesIO
from urllib.parse import urljoin
from zipfile import ZipFile

import pytest

from lti_app.course.books import course_books
from lti_app.course.guides import course_guides
from lti_app.course.members import local_course
from lti_app.library.course_copy import copy_course
from lti_app.library.jobs import analyse_now
from tests.lessons import as_pdf
from tests.people import Person, sign_in
from tests.platforms.fixtures import *  # noqa: F403
from tests.routes import course_pages

SECRET = "Exam answers"
ANSWERS = f"# {SECRET}\n\nThe answer to the first question is the air.".encode()


def upload(person, content=ANSWERS, name="answers.md"):
    """Gives the new book's id."""
    assert person.post("books", data={"book": (BytesIO(content), name)}).status_code == 303
    return person.page().xpath("//h2/a/@href")[-1].split("/")[-2]


def has(person, book):
    listed, opens = book in person.get().text, person.get(f"books/{book}/").status_code == 200
    assert listed == opens
    return listed


def studio(person, action, **fields):
    revision = person.page("studio").xpath("string(//@data-revision)")
    assert person.post(f"studio/{action}", data={"revision": revision} | fields).status_code == 303


def feed_of(person, book):
    return re.search(r"/opds/\w+", person.get(person.post(f"copies/{book}").location).text)[0]


def everything_in(response):
    if response.mimetype == "application/epub+zip":
        with ZipFile(BytesIO(response.data)) as archive:
            return b"".join(map(archive.read, archive.namelist())).decode(errors="replace")
    return response.data.decode(errors="replace")


def test_no_page_or_file_gives_a_withheld_book_away(
    app, site, db, course, instructor, student, guide
):
    """The withheld book teaches what the other only uses, so paths and terms would draw on it."""
    instructor.post(f"shown-books/{guide.book_id}", data={"shown": "no"})
    text = "The dew point, latent heat and air pressure decide where fog and the jet stream form. "
    open_id = upload(instructor, f"# Field notes\n\n{text * 40}".encode(), "notes.md")
    instructor.post(f"shown-books/{open_id}", data={"shown": "yes"})
    analyse_now(site, course_books(db, course)[1].edition_id, lambda step, share: None)
    db.refresh(course)
    (section,) = course_guides(db, course)[open_id].sections
    path = f"path?goal={open_id}:{section}"
    assert guide.book_id in instructor.get(path).text

    feed = feed_of(student, open_id)
    own = [path for _, path, _ in course_pages(app, guide, book=open_id, section=section)]
    own += [path, feed, f"{feed}/{open_id}.epub"]
    theirs = [path for _, path, _ in course_pages(app, guide) if guide.book_id in path]
    theirs.append(f"{feed}/{guide.book_id}.epub")
    for person in (student, sign_in(app, "Guest 1", "guest")):
        assert [path for path in theirs if person.get(path).status_code < 400] == []
        for path in own:
            shown = everything_in(person.get(path))
            for telltale in (guide.book_id, guide.book.title, "Air Pressure"):
                assert telltale not in shown, path
    assert student.get(f"{feed}/{open_id}.epub").status_code == 200


def test_staff_show_and_hide_an_upload(app, instructor, student, guide):
    book = upload(instructor)
    assert "Staff only" in instructor.text()
    assert has(sign_in(app, "Designer 1", "designer"), book)
    assert (has(student, book), has(student, guide.book_id)) == (False, True)
    for shown in ("yes", "no"):
        instructor.post(f"shown-books/{book}", data={"shown": shown})
        assert has(student, book) == (shown == "yes")


def test_only_a_published_syllabus_gives_it_and_the_studio_says_so(instructor, student):
    book = upload(instructor)
    assert SECRET in instructor.page("studio").get_element_by_id("publish").get("data-confirm")
    assert not has(student, book)
    studio(instructor, "published")
    assert has(student, book)
    assert instructor.post(f"shown-books/{book}", data={"shown": "no"}).status_code == 409
    studio(instructor, "withdrawn")
    assert not has(student, book)


def test_an_activity_gives_it_once_the_lms_lets_a_student_in(room):
    teacher, student = room.launch(room.teacher), room.launch(room.student)
    book = upload(teacher)
    (link,) = room.pick(source=book, ticked=["exam-answers"])
    assert not has(student, book)
    arrived = room.launch(room.student, link)
    assert "first question" in arrived.text(arrived.landing)
    assert has(student, book)

    key = link.custom["activity"]
    teacher.post("schedule", data={f"withdrawn-{key}": "on"})
    assert not has(student, book)
    assert student.get(f"activities/{key}").status_code == 404


def test_a_copy_of_the_course_shows_and_withholds_the_same(app, db, course, instructor, guide):
    withheld, shown = upload(instructor), upload(instructor, b"# Soups\n\nBoil the leeks.")
    instructor.post(f"shown-books/{shown}", data={"shown": "yes"})
    copy_course(db, course, local_course(db, "Next term"))
    db.commit()
    student = sign_in(app, "Student 2", "student", "Next term")
    assert [has(student, book) for book in (guide.book_id, shown, withheld)] == [True, True, False]


def test_a_book_that_is_put_back_stands_as_it_did_and_one_from_elsewhere_waits(
    app, instructor, student, guide
):
    for book, visible in ((upload(instructor), False), (guide.book_id, True)):
        instructor.post(f"removed-books/{book}")
        instructor.post("books/reused", data={"book": book})
        assert has(student, book) == visible
    elsewhere = sign_in(app, "Demo instructor", "instructor", "Another course")
    assert elsewhere.post("books/reused", data={"book": guide.book_id}).status_code == 303
    assert not has(sign_in(app, "Student 2", "student", "Another course"), guide.book_id)


@pytest.mark.parametrize("of_the_withheld", [True, False])
def test_a_preview_has_what_students_have_and_its_own_book(instructor, guide, of_the_withheld):
    book = upload(instructor)
    page = instructor.post(f"teach/{book if of_the_withheld else guide.book_id}/preview").location
    preview = Person(instructor.client, page.split("/")[2], 0, {})
    assert has(preview, book) == of_the_withheld
    assert ("does not have this book yet" in preview.text(page)) == of_the_withheld


def test_a_guest_reads_but_takes_no_whole_book(app, guide):
    book, chapter = guide.book_id, guide.children(None)[0].id
    feed = feed_of(sign_in(app, "Reader", "student"), book)
    guest = sign_in(app, "Reader", "guest")
    assert "e-reader" not in guest.text(f"books/{book}/")
    assert guest.get(f"copies/{book}/annotated.epub").status_code == 403
    assert guest.post(f"copies/{book}").status_code == 403
    assert guest.get(f"{feed}/{book}.epub").status_code == 403
    assert book not in guest.get(feed).text
    assert "barometer" not in guest.text(f"books/{book}/{chapter}.print")


def test_a_pdfs_file_is_a_download_and_its_pages_are_not(app, instructor, student):
    book = upload(instructor, as_pdf("Soups", ["Boil the leeks until they are soft."]), "soups.pdf")
    instructor.post(f"shown-books/{book}", data={"shown": "yes"})
    guest = sign_in(app, "Guest 1", "guest")
    for person, status, downloads in (
        (student, 200, "yes"),
        (guest, 403, "yes"),
        (student, 403, "no"),
    ):
        instructor.post(f"download-rights/{book}", data={"on": downloads})
        url = person.url(f"books/{book}/soups")
        page = person.page(url)
        assert bool(page.xpath("//a[.='Download PDF']")) == (status == 200)
        assert person.get(urljoin(url, page.xpath("//img/@src")[0])).mimetype == "image/webp"
        with person.get(f"books/{book}/files/EPUB/original.pdf") as response:
            assert response.status_code == status
