import zipfile
from dataclasses import replace
from io import BytesIO
from threading import Semaphore

import pytest
from sqlalchemy import func, select

from lti_app.server.app import create_app
from lti_app.tables.books import Analysis, Edition
from tests.people import run_jobs, sign_in


def upload(person, content, name="book.epub"):
    return person.post("books", data={"book": (BytesIO(content), name)})


def stored(site):
    with site.session() as db:
        return db.scalar(select(func.count(Edition.id))), site.files.find("")


def zip_of_a_photo():
    archive = BytesIO()
    with zipfile.ZipFile(archive, "w") as file:
        file.writestr("photo.jpg", b"\xff\xd8")
    return archive.getvalue()


def test_an_uploaded_book_is_readable_at_once_and_analysed_by_a_job(app, site, sample_epub):
    teacher = sign_in(app, "Instructor 2", "instructor", course="Another course")
    assert "no book yet" in teacher.text()

    assert upload(teacher, sample_epub.read_bytes()).status_code == 303

    library = teacher.page()
    assert "Air Pressure" in teacher.text(library.xpath("//h2/a/@href")[0])
    progress = library.xpath("//@data-progress")[0]
    assert teacher.get(progress).json["analysis"] == Analysis.OWED
    run_jobs(site)
    assert teacher.get(progress).json["analysis"] == Analysis.DONE
    assert " terms Hard sections" in teacher.text()


def test_the_same_file_twice_is_one_book(site, instructor, sample_epub):
    before = stored(site)
    assert upload(instructor, sample_epub.read_bytes()).status_code == 303
    assert stored(site) == before


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"%PDF-1.7 ...", "PDF"),
        (b"", "empty"),
        (b"plain words", "not an EPUB"),
        (zip_of_a_photo(), "EPUB"),
    ],
    ids=["pdf", "empty", "text", "zip"],
)
def test_a_file_that_is_no_epub_is_refused_and_leaves_nothing(site, instructor, content, cause):
    before = stored(site)
    response = upload(instructor, content)
    assert response.status_code == 400
    assert cause in response.text
    assert stored(site) == before


def test_a_student_cannot_upload(student, sample_epub):
    assert upload(student, sample_epub.read_bytes()).status_code == 403


def test_only_its_uploader_can_take_a_book_into_another_course(app, guide):
    stranger = sign_in(app, "Instructor 2", "instructor", course="Another course")
    assert stranger.post("books/reused", data={"book": guide.book_id}).status_code == 404
    assert stranger.get(f"books/{guide.book_id}/").status_code == 404

    owner = sign_in(app, "Demo instructor", "instructor", course="Another course")
    assert owner.post("books/reused", data={"book": guide.book_id}).status_code == 303
    assert stranger.get(f"books/{guide.book_id}/").status_code == 200


def test_a_refused_upload_says_why_in_the_form(instructor, open_page):
    page = open_page(instructor)
    file = {"name": "notes.epub", "mimeType": "application/epub+zip", "buffer": b"%PDF-1.7"}
    page.set_input_files("[name=book][type=file]", file)
    page.get_by_role("button", name="Upload").click()
    page.get_by_text("“notes.epub” was not added.").wait_for()
    assert page.get_by_role("button", name="Upload").is_enabled()


def test_an_upload_that_exhausts_memory_fails_alone(site, sample_epub):
    app = create_app(replace(site, settings=replace(site.settings, book_memory_mb=20)))
    teacher, before = sign_in(app, "Instructor 2", "instructor", "Another course"), stored(site)
    assert "FOREREAD_BOOK_MEMORY_MB" in upload(teacher, sample_epub.read_bytes()).text
    assert stored(site) == before


@pytest.mark.parametrize("way", ["from the list", "uploaded again"])
def test_any_of_the_staff_can_put_a_removed_book_back_with_its_changes(
    app, guide, sample_epub, way
):
    colleague, book = sign_in(app, "Instructor 2", "instructor"), guide.book_id
    aid = {"kind": "note", "title": "Hint", "text": "Mind the units."}
    colleague.post(f"teach/{book}/sections/air-pressure/aids", data=aid)
    colleague.post(f"removed-books/{book}")
    if way == "from the list":
        colleague.post("books/reused", data={"book": book})
    else:
        upload(colleague, sample_epub.read_bytes())
    assert "Mind the units." in colleague.text(f"books/{book}/air-pressure")


@pytest.mark.parametrize("path", ["books", "teach/{}/edition"])
def test_uploads_cannot_take_every_thread_from_readers(monkeypatch, instructor, guide, path):
    monkeypatch.setattr("lti_app.web.turns._turns", Semaphore(0))
    response = instructor.post(path.format(guide.book_id), data={"book": (BytesIO(b"a"), "a.md")})
    assert (response.status_code, "Try again in a minute" in response.text) == (503, True)
