import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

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
