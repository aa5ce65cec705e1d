import sqlite3
from contextlib import closing
from zipfile import ZipFile

import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import MetaData, func, insert, select

from lti_app.core.database import connect_postgresql, connect_sqlite
from lti_app.core.settings import Settings
from lti_app.core.site import open_site
from lti_app.course.guides import course_guides
from lti_app.server.app import create_app
from lti_app.server.backups import restore
from lti_app.tables.activities import Activity
from lti_app.tables.courses import Course, User
from lti_app.tables.notes import Note
from lti_app.tables.schema import all_tables
from tests.needs import ROOT
from tests.people import sign_in_as
from tests.releases import WORDS
from tests.routes import course_pages

BACKUPS = sorted((ROOT / "tests/releases").glob("*.zip"))
GRADES = {"0.1.0": 5, "0.2.0": 2.5}  # for one of two sections, which later had practice too
NOTHING_STORED = {  # the pages that a backup has nothing to open with
    "finding.go_to_page",  # its book has no print pages
    "paths.passage",  # its address comes from a marked sentence, and it marked none
    "solutions.show",  # its printed answers are found by the next parse
    "question_pictures.picture",  # staff had written no question
    "question_files.export",  # its address comes from a form
    "question_files.review",  # only just after an upload
    "reader.pdf_page",  # it had no PDF
    "offers.picture",  # it had no wiki
    "descent.ask",  # only for a course that may be a copy
    "picker.pick",  # only from the LMS's own chooser
}


def copy_to_postgresql(path, url):
    """The database as its own release would have left it there."""
    source, target, old, new = connect_sqlite(path), connect_postgresql(url), MetaData(), MetaData()
    with source.connect() as reading, target.begin() as writing:
        config = Config(attributes={"connection": writing})
        config.set_main_option("script_location", "lti_app.tables:migrations")
        command.upgrade(config, reading.exec_driver_sql("SELECT * FROM alembic_version").scalar())
        old.reflect(reading)
        new.reflect(writing)
        writing.exec_driver_sql("SET LOCAL session_replication_role = replica")  # in any order
        for name in new.tables.keys() - {"alembic_version"}:
            if rows := reading.execute(select(old.tables[name])).mappings().all():
                writing.execute(insert(new.tables[name]), rows)
    source.dispose()
    target.dispose()


@pytest.mark.parametrize("backup", BACKUPS, ids=lambda path: path.stem)
@pytest.mark.parametrize("way", ["upgraded in place", "restored"])
def test_a_releases_data_opens_whole(backup, way, tmp_path, request):
    ZipFile(backup).extractall(tmp_path / "old")  # a backup is laid out as a data folder
    with closing(sqlite3.connect(tmp_path / "old/foreread.db")) as old:
        names = old.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        rows = {
            name: old.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for (name,) in names
        }
    where = {"home": tmp_path / ("new" if way == "restored" else "old")}
    if request.config.getoption("cluster"):
        where["database_url"] = request.getfixturevalue("postgres").new_database()
        if way != "restored":
            copy_to_postgresql(tmp_path / "old/foreread.db", where["database_url"])
    site = open_site(Settings(**where))
    request.addfinalizer(site.disconnect)
    if way == "restored":
        restore(site, backup)

    app = create_app(site)
    with site.session() as db:
        for table in all_tables().sorted_tables:
            assert db.scalar(select(func.count()).select_from(table)) >= rows.get(table.name, 0)
        course = db.scalars(select(Course).filter_by(title=WORDS)).one()
        (guide,) = course_guides(db, course).values()
        activity = db.scalars(select(Activity.key).filter_by(course_id=course.id)).one()
        thread = db.scalar(select(Note.thread_id).where(Note.thread_id != Note.id))
        teacher, student = (
            sign_in_as(app, db.scalar(select(User.id).filter_by(name=name)), course.id, role)
            for name, role in (("Teacher", "instructor"), (WORDS, "student"))
        )
    (image,) = (tmp_path / "old/files/aids").iterdir()
    stored = {"activity": activity, "aid": image.name, "note": thread}
    for rule, path, for_students in course_pages(app, guide, **stored):
        # Its questions come with the next analysis.
        if rule.endpoint not in NOTHING_STORED and "question" not in rule.arguments:
            person = student if for_students else teacher
            with person.get(path, follow_redirects=True) as response:
                assert response.status_code == 200, path

    assert f"Your grade: {GRADES[backup.stem]} of 10" in student.text(f"activities/{activity}")
    assert student.text(f"notebook/{guide.book_id}").count(WORDS) >= 3
    assert f"fog {WORDS}" in student.text("concepts/fog").replace("Fog", "fog")
    assert f"Added the image “{WORDS}”" in teacher.text("changes")
    assert "Week 2" in student.text("syllabus")
