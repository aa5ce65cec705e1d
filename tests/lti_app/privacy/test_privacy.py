import json
import time
from io import BytesIO
from zipfile import ZipFile

import msgspec
import pytest
from click.testing import CliRunner
from PIL import Image
from sqlalchemy import func, select

from lti_app.classroom import jobs as classroom_jobs
from lti_app.cli.main import main
from lti_app.core.files import list_files
from lti_app.course.changes import Aid, AidKind
from lti_app.course.members import local_course
from lti_app.library.course_copy import copy_course
from lti_app.privacy import jobs as privacy_jobs
from lti_app.server.backups import back_up
from lti_app.tables.notes import Note
from lti_app.tables.schema import all_tables
from lti_app.tables.wiki import OfferSearch
from lti_app.wiki.offers import Found, Offer
from tests.lti_app.notes.noting import margin, reply, section_numbered, words, write
from tests.lti_app.practice.answering import any_question
from tests.people import run_jobs, sign_in

NAME, SECRET = "Student Xq7", "my secret zzyzx"


@pytest.fixture
def section(db, guide):
    return section_numbered(db, guide, "1.1")


@pytest.fixture
def leaver(app, site, guide, section, student, instructor, monkeypatch):
    """A student who has left traces everywhere."""
    leaver = sign_in(app, NAME, "student")
    leaver.post(f"done/{guide.book_id}/{section.id}")
    question = f"questions/{guide.book_id}/{any_question(site)}"
    leaver.post(question, data={"attempt": 1, "pass": ""})
    leaver.post(f"{question}/report", data={"complaint": "unclear", "comment": SECRET})
    write(leaver, guide, section, text=SECRET)
    shared = write(leaver, guide, section, text=f"Shared: {SECRET}", audience="class")
    reply(student, guide, shared, "A classmate's reply")
    instructor.post("groups", data={"student": [leaver.user_id, student.user_id], "group": "A"})
    monkeypatch.setattr(classroom_jobs, "LARGE_CLASS", 0)
    classroom_jobs.sweep(site)
    run_jobs(site)
    return leaver


def everything_stored(site):
    with site.engine.connect() as connection:
        rows = repr([connection.execute(select(t)).all() for t in all_tables().sorted_tables])
    files = [path.read_bytes() for path in site.settings.home.rglob("*") if path.is_file()]
    return b"".join([rows.encode(), *files])


def privacy(*arguments):
    result = CliRunner().invoke(main, ["privacy", *map(str, arguments)])
    assert result.exit_code == 0, result.output
    return result.stdout


def test_a_student_takes_all_of_their_data_and_nobody_elses(leaver):
    data = leaver.get("your-data.json").json
    assert (data["name"], data["group"]) == (NAME, "A")
    assert {note["text"] for note in data["notes"]} == {SECRET, f"Shared: {SECRET}"}
    assert data["done"][0]["section_id"] == "air-pressure"
    assert "launches" not in data


def test_after_erasure_nothing_names_the_student(
    site, db, leaver, instructor, student, guide, section
):
    assert NAME.encode() in everything_stored(site)

    assert instructor.post(f"class/erased-students/{leaver.user_id}").status_code == 303

    stored = everything_stored(site)
    assert NAME.encode() not in stored
    assert SECRET.encode() not in stored
    assert f"'target': '{leaver.user_id}'".encode() not in stored
    assert leaver.get().status_code == 401
    assert words(margin(student, guide, section)) == ["A classmate's reply"]


def test_erasing_during_a_backup_holds_up_nobody_and_ends_after_it(site, leaver, instructor):
    with site.engine.connect() as backup:
        if site.engine.dialect.name == "sqlite":
            backup.exec_driver_sql("BEGIN")
        backup.execute(select(Note)).all()
        started = time.monotonic()
        instructor.post(f"class/erased-students/{leaver.user_id}")
        assert time.monotonic() - started < 15
        told = "A backup is running" in instructor.text("class/students")
        assert told == (SECRET.encode() in everything_stored(site))
    privacy_jobs.sweep(site)
    assert SECRET.encode() not in everything_stored(site)


def test_an_instructor_erases_a_student_from_their_own_course_alone(app, leaver, instructor):
    elsewhere = sign_in(app, NAME, "student", course="Another course")
    outsider = sign_in(app, "Student 9", "student", course="Another course")
    assert instructor.post(f"class/erased-students/{outsider.user_id}").status_code == 404
    instructor.post(f"class/erased-students/{leaver.user_id}")
    assert elsewhere.get().status_code == 200


def test_the_operator_finds_exports_and_erases_a_student(site, course, leaver):
    assert (
        privacy("find", "xq7")
        == f"person {leaver.user_id}\t{NAME}\tcourse {course.id}\tDemo course\n"
    )
    assert json.loads(privacy("export", course.id, "--person", leaver.user_id))["name"] == NAME
    assert NAME in [person["name"] for person in json.loads(privacy("export", course.id))["people"]]
    privacy("erase", course.id, "--person", leaver.user_id, "--yes")
    assert NAME.encode() not in everything_stored(site)


def test_erasing_a_course_spares_only_what_another_course_has(
    site, db, course, leaver, instructor, guide
):
    picture = BytesIO()
    Image.new("RGB", (9, 9)).save(picture, "PNG")
    image = {"kind": "image", "title": "A dot", "image": (BytesIO(picture.getvalue()), "dot.png")}
    instructor.post(f"teach/{guide.book_id}/sections/air-pressure/aids", data=image)
    copy = local_course(db, "Next term")
    copy_course(db, course, copy)
    db.commit()

    privacy("erase", course.id, "--yes")
    assert NAME.encode() not in everything_stored(site)
    assert len(site.files.find("")) == 2

    privacy("erase", copy.id, "--yes")
    assert list_files(site.files) == set()
    counts = {
        t.name: db.scalar(select(func.count()).select_from(t)) for t in all_tables().sorted_tables
    }
    assert not any(counts.values()), counts


def test_erasing_a_course_takes_the_books_that_it_had_removed(
    site, course, instructor, guide, tmp_path
):
    instructor.post(f"removed-books/{guide.book_id}")
    privacy("erase", course.id, "--yes")
    assert list_files(site.files) == set()
    assert guide.book.title.encode() not in everything_stored(site)
    back_up(site, tmp_path / "backup.zip")
    assert ZipFile(tmp_path / "backup.zip").namelist() == ["foreread.db"]


def test_erasing_a_course_takes_the_pictures_that_only_it_was_offered(site, db, course, guide):
    copy = local_course(db, "Next term")
    copy_course(db, course, copy)
    aid = Aid("a", "air-pressure", AidKind.IMAGE, "A figure")
    for owner, pictures in ((course, ["offers/own", "offers/both"]), (copy, ["offers/both"])):
        found = msgspec.json.encode(Found([Offer(aid, "", picture) for picture in pictures]))
        db.add(OfferSearch(course_id=owner.id, book_id=guide.book_id, found=found))
        site.files.pipe_file(pictures[0], b"a picture")
    db.commit()
    privacy("erase", course.id, "--yes")
    assert site.files.find("offers") == ["offers/both"]


def test_erasing_last_term_leaves_the_notes_that_this_term_copied(
    app, db, course, instructor, guide, section
):
    write(instructor, guide, section, text="Mind the units", audience="class")
    copy_course(db, course, local_course(db, "Next term"))
    db.commit()
    privacy("erase", course.id, "--yes")
    newcomer = sign_in(app, "Student 2", "student", course="Next term")
    assert words(margin(newcomer, guide, section)) == ["Mind the units"]


def test_erasing_a_course_leaves_anothers_progress_in_a_book_that_it_removed(
    db, course, instructor, student, guide, section
):
    student.post(f"done/{guide.book_id}/{section.id}")
    other = local_course(db, "Last term")
    copy_course(db, course, other)
    db.commit()
    instructor.post(f"removed-books/{guide.book_id}")
    privacy("erase", other.id, "--yes")
    assert student.get("your-data.json").json["done"]
