import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text
from sqlalchemy.exc import OperationalError

from lti_app.core import write_lock
from lti_app.core.database import connect_sqlite
from lti_app.core.errors import Refusal
from lti_app.core.settings import Settings
from lti_app.core.site import open_site
from lti_app.tables.schema import all_tables


def test_the_migrations_build_the_tables_that_the_code_uses(tmp_path):
    with open_site(Settings(home=tmp_path)).engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), all_tables()) == []


def test_a_newer_releases_data_is_left_alone(tmp_path):
    with open_site(Settings(home=tmp_path)).engine.begin() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(Refusal, match="newer Foreread"):
        open_site(Settings(home=tmp_path))


def test_a_writer_waits_its_turn_and_every_ending_passes_it_on(tmp_path, monkeypatch):
    monkeypatch.setattr(write_lock, "LONGEST_WAIT_SECONDS", 0.05)
    engine, write = connect_sqlite(tmp_path / "data.db"), text("INSERT INTO marks VALUES (1)")
    with engine.begin() as connection:
        connection.execute(text("CREATE TABLE marks (mark)"))
    for ending in ("commit", "rollback", "close", "invalidate"):
        with engine.connect() as first, engine.connect() as second:
            first.execute(write)
            second.execute(text("SELECT * FROM marks")).all()
            with pytest.raises(OperationalError, match="locked"):
                second.execute(write)
            getattr(first, ending)()
            second.execute(write)
            second.commit()
    with engine.connect() as connection:
        assert connection.scalar(text("SELECT count(*) FROM marks")) == 5
