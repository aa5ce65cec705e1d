"""A shared note belongs to the people whom it was shared with."""

import json
import sqlite3
from contextlib import closing
from io import BytesIO
from zipfile import ZipFile

import pytest
from sqlalchemy import select

from lti_app.core.settings import Settings
from lti_app.core.site import open_site
from lti_app.tables.notes import Reader
from tests.lti_app.notes.noting import draft_on, looks, margin, reply, send, words, write
from tests.needs import ROOT
from tests.people import sign_in


@pytest.fixture
def outsider(app):
    return sign_in(app, "Student 3", "student")


@pytest.fixture
def regroup(instructor, student, classmate, outsider):
    """`regroup("AAB")` names the groups of the student, the classmate and the outsider."""

    def regroup(names):
        rows = (f"Student {n},{name.strip()}\n" for n, name in enumerate(names, start=1))
        table = BytesIO(f"Name,Group\n{''.join(rows)}".encode())
        assert instructor.post("groups.csv", data={"table": (table, "a.csv")}).status_code == 303

    regroup("AAB")
    return regroup


@pytest.mark.parametrize("names", ["BBA", "XXY", "ABA", "BAA", "   "])
def test_regrouping_leaks_nothing_and_renaming_hides_nothing(
    guide, section, student, classmate, outsider, regroup, names
):
    note = write(student, guide, section, text="Ours", audience="group")
    regroup(names)
    write(student, guide, section, id=note, text="Still ours", audience="group")
    reply(classmate, guide, note, "Yes")
    for member in (student, classmate):
        assert words(margin(member, guide, section)) == ["Still ours", "Yes"]
    assert "(Student 1, you) and instructors" in margin(classmate, guide, section).text_content()
    assert words(outsider.page(f"notebook/{guide.book_id}")) == []
    assert looks(outsider, guide, section) == []


@pytest.mark.parametrize(("names", "is_shared"), [("XXY", True), ("ABA", False), (" AA", False)])
def test_a_note_that_waited_goes_only_to_the_group_that_its_form_promised(
    guide, section, student, classmate, outsider, regroup, names, is_shared
):
    form = student.page(f"books/{guide.book_id}/{section.id}")
    (members,) = form.xpath("//input[@value='group']/@data-members")
    regroup(names)
    draft = draft_on(section, "pressure", text="Ours", audience="group", members=members)
    assert ("group has changed" in send(student, guide, draft).json["message"]) != is_shared
    assert words(margin(student, guide, section)) == ["Ours"]
    assert words(margin(classmate, guide, section)) == ["Ours"] * is_shared
    assert words(margin(outsider, guide, section)) == []


def test_a_note_that_is_taken_from_a_group_and_shared_again_goes_to_the_present_one(
    guide, section, student, classmate, outsider, regroup
):
    note = write(student, guide, section, text="First", audience="group")
    reply(student, guide, note, "Second")
    regroup("BAB")
    for audience, seen in (("private", []), ("group", ["First", "Second"])):
        write(student, guide, section, id=note, text="First", audience=audience)
        assert words(margin(classmate, guide, section)) == []
        assert words(margin(outsider, guide, section)) == seen


@pytest.mark.parametrize("role", ["student", "designer"])
def test_an_answer_outlives_the_question(app, guide, section, classmate, instructor, role):
    asker = sign_in(app, "Asker", role)
    question = write(asker, guide, section, text="Why?", audience="instructors")
    reply(instructor, guide, question, "Because.")
    asker.post(f"note/{question}/delete")
    reply(instructor, guide, question, "And also.")
    assert words(margin(asker, guide, section)) == ["Because.", "And also."]
    assert looks(asker, guide, section) == ["shared"]
    assert words(margin(classmate, guide, section)) == []


def copy_row(old, table, **values):
    """Add a row that is like the table's first, but for these values."""
    row = dict(old.execute(f"SELECT * FROM {table}").fetchone()) | values
    old.execute(f"INSERT INTO {table} VALUES ({','.join('?' * len(row))})", list(row.values()))


def test_the_first_releases_notes_go_to_those_who_were_in_the_group(tmp_path):
    ZipFile(ROOT / "tests/releases/0.1.0.zip").extractall(tmp_path)
    with closing(sqlite3.connect(tmp_path / "foreread.db")) as old, old:
        old.row_factory = sqlite3.Row
        (course,) = old.execute("SELECT course_id FROM notes").fetchone()
        for user in (101, 102, 103, 104):
            copy_row(old, "users", id=user, lms_id=str(user))
        for day, undone, names in [(1, 0, "AAB"), (2, 1, "AAA"), (4, 0, "BAB"), (6, 0, "CBA")]:
            changes = [
                {"kind": "group", "value": name, "target": str(user), "book": ""}
                for user, name in enumerate(names, start=101)
            ]
            when = {"course_id": course, "created_at": f"2040-01-0{day} 00:00:00.000000"}
            copy_row(old, "edits", id=100 + day, changes=json.dumps(changes), undone=undone, **when)
        for day, key, thread, user, role, audience, group in [
            (3, "early", "early", 101, "STUDENT", "GROUP", "A"),
            (7, "advice", "early", 104, "INSTRUCTOR", "GROUP", "A"),
            (3, "moved by an edit", "moved by an edit", 101, "STUDENT", "GROUP", "B"),
            (3, "question", "question", 102, "STUDENT", "INSTRUCTORS", ""),
            (5, "answer", "question", 104, "INSTRUCTOR", "INSTRUCTORS", ""),
        ]:
            note = {"id": key, "thread_id": thread, "user_id": user, "role": role}
            when = f"2040-01-0{day} 00:00:00.000000"
            copy_row(old, "notes", **note, audience=audience, group_name=group, created_at=when)

    readers = {}
    with open_site(Settings(home=tmp_path)).session() as db:
        for reader in db.scalars(select(Reader).where(Reader.user_id > 100)):
            readers.setdefault(reader.note_id, set()).add(reader.user_id)
    assert readers == {
        "early": {101, 102},
        "advice": {101, 102},
        "moved by an edit": {101, 103},
        "question": {102},
        "answer": {102},
    }
