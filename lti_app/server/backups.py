"""A backup is a zip of the site's files and a copy of its database, always as SQLite."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from sqlalchemy import (
    Connection,
    Engine,
    Table,
    delete,
    func,
    insert,
    select,
    update,
)

from lti_app.core.database import alone, connect_sqlite, migrate
from lti_app.core.errors import Refusal
from lti_app.core.files import PROBE_FILE, list_files, write_file
from lti_app.core.site import Site
from lti_app.tables.activities import Activity
from lti_app.tables.books import StoredBook
from lti_app.tables.courses import Course, Platform
from lti_app.tables.schema import all_tables

DATABASE = "foreread.db"
FILES = "files/"
BATCH = 200  # rows; one may hold a book's findings


def back_up(site: Site, path: Path) -> None:
    """Safe while the site is in use. `path` appears only once it is whole."""
    with TemporaryDirectory(dir=path.parent) as folder:
        database, draft = Path(folder, DATABASE), Path(folder, "backup.zip")
        with _migrated(database) as copy, _snapshot(site.engine) as source:
            _copy_tables(source, copy)
        draft.touch(mode=0o600)  # it holds the signing keys and students' work
        with ZipFile(draft, "w") as archive:
            archive.write(database, DATABASE, ZIP_DEFLATED, compresslevel=1)
            # A file is written before its row, so every file that the copy names is here.
            for name in list_files(site.files) - {PROBE_FILE}:
                with (
                    suppress(FileNotFoundError),  # erased meanwhile
                    site.files.open(name) as file,
                    archive.open(FILES + name, "w", force_zip64=True) as member,
                ):
                    shutil.copyfileobj(file, member)
        draft.replace(path)


def restore(site: Site, path: Path) -> None:
    """Fill an empty installation. A backup by an earlier release is migrated on the way."""
    with site.session() as db:
        if any(db.scalar(select(table).limit(1)) for table in (Platform, Course, StoredBook)):
            raise Refusal(
                "This installation has data, which a restore would mix with the backup's. "
                "Point FOREREAD_HOME, or FOREREAD_DATABASE_URL, at an empty one."
            )
    try:
        with ZipFile(path) as archive, TemporaryDirectory(dir=site.settings.home) as folder:
            database = Path(archive.extract(DATABASE, folder))
            for name in _file_names(archive):
                with archive.open(FILES + name) as member:
                    write_file(site.files, name, member)
            with _migrated(database) as source, site.engine.begin() as target:
                _copy_tables(source, target)
                with_columns = update(Activity).where(Activity.line_item.is_not(None))
                target.execute(with_columns.values(restored=True))
    except (BadZipFile, KeyError) as error:
        raise Refusal(
            f"{path.name} is not a whole backup. Give a file that `foreread backup` wrote."
        ) from error


def _file_names(archive: ZipFile) -> Iterator[str]:
    for member in archive.infolist():
        name = member.filename.removeprefix(FILES)
        if name.startswith("/") or ".." in PurePosixPath(name).parts:
            raise BadZipFile(name)
        if member.filename.startswith(FILES) and not member.is_dir():
            yield name


@contextmanager
def _migrated(path: Path) -> Iterator[Connection]:
    engine = connect_sqlite(path)
    try:
        with alone(engine) as connection:
            migrate(connection)
            yield connection
    finally:
        engine.dispose()


@contextmanager
def _snapshot(engine: Engine) -> Iterator[Connection]:
    """A connection that sees every table as of one moment."""
    with engine.connect() as connection:
        if engine.dialect.name == "sqlite":
            connection.exec_driver_sql("BEGIN")
        else:
            connection.execution_options(isolation_level="REPEATABLE READ")
        yield connection


def _copy_tables(source: Connection, target: Connection) -> None:
    for table in all_tables().sorted_tables:
        # A site that has only been started has keys and counters of its own.
        target.execute(delete(table))
        _copy_rows(source, target, table)
        if (
            target.dialect.name == "postgresql"
            and (column := table.autoincrement_column) is not None
        ):
            sequence = func.pg_get_serial_sequence(table.name, column.name)
            target.execute(select(func.setval(sequence, func.max(column))))


def _copy_rows(source: Connection, target: Connection, table: Table) -> None:
    # A row may point to a later one of its own table, so those pointers are set afterwards.
    inward = [key.parent for key in table.foreign_keys if key.column.table is table]
    blank = dict.fromkeys(column.name for column in inward)
    rows = source.execute(select(table).execution_options(yield_per=BATCH))
    for batch in rows.mappings().partitions():
        target.execute(insert(table), [dict(row) | blank for row in batch])
    for column in inward:
        for pointer, *key in source.execute(
            select(column, *table.primary_key).where(column.is_not(None))
        ):
            same = (part == value for part, value in zip(table.primary_key, key, strict=True))
            target.execute(update(table).where(*same).values({column: pointer}))
