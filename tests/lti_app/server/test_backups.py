import zipfile

import pytest
from click.testing import CliRunner
from sqlalchemy import select

from lti_app.cli.main import main
from lti_app.core.errors import Refusal
from lti_app.core.settings import Settings
from lti_app.core.site import open_site
from lti_app.course.books import read_upload, store_edition
from lti_app.server.app import create_app
from lti_app.server.backups import back_up, restore
from lti_app.tables.books import Edition
from lti_app.tables.courses import User
from lti_app.tables.schema import all_tables
from tests.lti_app.notes.noting import section_numbered, write
from tests.people import sign_in


def everything(site):
    with site.engine.connect() as connection:
        rows = {
            table.name: sorted(map(repr, connection.execute(select(table))))
            for table in all_tables().sorted_tables
        }
    return rows, {name: site.files.cat_file(name) for name in site.files.find("")}


@pytest.fixture
def used(site, db, guide, student, instructor, sample_epub):
    write(student, guide, section_numbered(db, guide, "1.1"), text="Ünïcode 😀")
    student.post(f"done/{guide.book_id}/air-pressure")
    instructor.post(f"teach/{guide.book_id}/sections/air-pressure/badge", data={"label": "enrich"})
    with sample_epub.open("rb") as file:
        uploader, first = (
            db.get_one(User, instructor.user_id),
            db.get_one(Edition, guide.edition_id),
        )
        store_edition(site, db, uploader, read_upload("2.epub", file), replaces=first)
    db.commit()
    return site


def test_a_backup_restores_into_postgresql_and_s3_and_back(used, cluster_settings, tmp_path):
    back_up(used, tmp_path / "one.zip")
    cluster = open_site(cluster_settings)
    restore(cluster, tmp_path / "one.zip")
    assert everything(cluster) == everything(used)
    assert "How Weather Works" in sign_in(create_app(cluster), "A newcomer", "student").text()

    back_up(cluster, tmp_path / "two.zip")
    single = open_site(Settings(home=tmp_path / "single"))
    restore(single, tmp_path / "two.zip")
    assert everything(single) == everything(cluster)
    cluster.disconnect()


def test_the_commands_give_everything_back_and_keep_the_file_private(used, tmp_path):
    file, empty = tmp_path / "backup.zip", tmp_path / "empty"
    assert CliRunner().invoke(main, ["backup", str(file)]).exit_code == 0
    assert file.stat().st_mode & 0o077 == 0
    elsewhere = {"FOREREAD_HOME": str(empty), "FOREREAD_DATABASE_URL": "", "FOREREAD_FILES_URL": ""}
    assert "no data" in CliRunner().invoke(main, ["backup", str(file)], env=elsewhere).stderr
    assert CliRunner().invoke(main, ["restore", str(file)], env=elsewhere).exit_code == 0
    assert everything(open_site(Settings(home=empty))) == everything(used)


def test_a_restore_never_overwrites_data(used, tmp_path):
    back_up(used, tmp_path / "backup.zip")
    with pytest.raises(Refusal, match="has data"):
        restore(used, tmp_path / "backup.zip")


def test_a_damaged_or_foreign_backup_is_refused(site, sample_epub, tmp_path):
    whole, cut, escaping = (tmp_path / name for name in ("whole", "cut", "escaping"))
    back_up(site, whole)
    cut.write_bytes(whole.read_bytes()[:-100])
    escaping.write_bytes(whole.read_bytes())
    with zipfile.ZipFile(escaping, "a") as archive:
        archive.writestr("files/../../outside", "")
    for file in (cut, escaping, sample_epub):
        with pytest.raises(Refusal, match="not a whole backup"):
            restore(open_site(Settings(home=tmp_path / "empty")), file)
    assert not (tmp_path / "outside").exists()
