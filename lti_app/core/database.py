"""Connecting to the database, and migrating it."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock
from sqlalchemy import (
    URL,
    ColumnElement,
    Connection,
    Engine,
    Executable,
    ScalarResult,
    Select,
    bindparam,
    create_engine,
    delete,
    event,
    func,
    inspect,
    make_url,
    select,
    text,
    true,
)
from sqlalchemy.dialects import sqlite
from sqlalchemy.exc import ArgumentError, OperationalError
from sqlalchemy.orm import Session

from lti_app.core.errors import Refusal
from lti_app.core.write_lock import LONGEST_WAIT_SECONDS, QueuedConnection
from lti_app.tables import Row, Table

if TYPE_CHECKING:
    from sqlalchemy.dialects import postgresql

MIGRATIONS = Path(__file__).parent.parent / "tables" / "migrations"
MIGRATION_LOCK = 0x666F7265  # any number that other programs on the server do not use
ROWS_PER_WRITE = 500
FRESH: dict[str, Any] = {"populate_existing": True}


def connect_sqlite(path: Path) -> Engine:
    url = URL.create("sqlite", database=str(path))
    waiting = {"timeout": LONGEST_WAIT_SECONDS, "factory": QueuedConnection}
    # A connection for each of a process's threads. Any beyond the pool is opened anew each time.
    engine = create_engine(url, connect_args=waiting, pool_size=8)
    event.listen(engine, "connect", _configure_sqlite)
    return engine


def _configure_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    # Erasing a person relies on cascades, and on deleted rows being overwritten.
    for pragma in ("journal_mode = WAL", "foreign_keys = ON", "secure_delete = ON"):
        connection.execute(f"PRAGMA {pragma}")


def empty_log(engine: Engine, *, within: float = 0) -> bool:
    """Empty SQLite's write-ahead log, which holds deleted rows as they were.

    False if a reader, such as a backup, still needs it after `within` seconds. SQLite's own way
    of waiting for readers would hold up every writer.
    """
    if engine.dialect.name != "sqlite":
        return True
    deadline = time.monotonic() + within
    with closing(sqlite3.connect(str(engine.url.database), timeout=0)) as connection:
        while True:
            connection.execute("PRAGMA wal_checkpoint(PASSIVE)")  # the long part takes no lock
            busy, _, _ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
            if not busy or time.monotonic() > deadline:
                return not busy
            time.sleep(0.02)


def connect_postgresql(url: str) -> Engine:
    try:
        if not url.startswith(("postgresql://", "postgres://")):
            raise ArgumentError
        address = make_url(url).set(drivername="postgresql+psycopg")
        # The ping replaces connections that a restart of the database has cut.
        return create_engine(address, pool_pre_ping=True, connect_args={"connect_timeout": 5})
    except (ArgumentError, ValueError) as error:
        raise Refusal(
            "FOREREAD_DATABASE_URL must look like postgresql://USER:PASSWORD@HOST/DATABASE. "
            "Unset it to use SQLite."
        ) from error
    except ImportError as error:
        raise Refusal(
            'PostgreSQL needs more packages. Install Foreread as ".[cluster]".'
        ) from error


@contextmanager
def alone(engine: Engine) -> Iterator[Connection]:
    """A transaction that excludes any other process's like it, as many start together."""
    try:
        if engine.dialect.name == "sqlite":
            with FileLock(f"{engine.url.database}.lock"), engine.begin() as connection:
                # Python's driver would commit each change of schema by itself.
                connection.exec_driver_sql("BEGIN")
                yield connection
        else:
            with engine.begin() as connection:
                connection.execute(select(func.pg_advisory_xact_lock(MIGRATION_LOCK)))
                yield connection
    except OperationalError as error:
        cause = str(error.orig).splitlines()[0]
        raise Refusal(
            f"The database cannot be used: {cause}. Check that it runs and has room, "
            "and check FOREREAD_DATABASE_URL and FOREREAD_HOME."
        ) from error


def migrate(connection: Connection) -> None:
    # To find nothing to do, Alembic adds 0.26 s of CPU to the 0.68 s in which a process starts.
    # Each upload and each command waits for such a start.
    if _revision(connection) == max(path.name[:4] for path in MIGRATIONS.glob("versions/*.py")):
        return
    from alembic import command
    from alembic.config import Config
    from alembic.util import CommandError

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "lti_app.tables:migrations")
    try:
        command.upgrade(config, "head")
    except CommandError as error:
        raise Refusal(
            f"This data was written by a newer Foreread ({error}). Install that release again."
        ) from error


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    return revision


@contextmanager
def brief_write(db: Session) -> Iterator[None]:
    """One step of a long task, which commits.

    It then waits as long again, so that all the writers who queued behind it get through.
    """
    start = time.monotonic()
    yield
    db.commit()
    time.sleep(min(time.monotonic() - start, 0.2))


def delete_in_batches(
    db: Session, table: type[Table], *tests: ColumnElement[bool], most: int = ROWS_PER_WRITE
) -> None:
    """It commits each batch."""
    key = table.__mapper__.primary_key
    deleting = delete(table).where(*(column == bindparam(column.name) for column in key))
    while batch := db.execute(select(*key).where(*tests).limit(most)).mappings().all():
        with brief_write(db):
            db.connection().execute(deleting, [*map(dict, batch)])


def insert_into(db: Session, table: type[Table]) -> "postgresql.Insert | sqlite.Insert":
    """An INSERT that has `on_conflict_do_nothing` and `on_conflict_do_update`."""
    return _insert(db.get_bind().dialect.name, table)


def _insert(dialect: str, table: type[Table]) -> "postgresql.Insert | sqlite.Insert":
    if dialect == "sqlite":
        return sqlite.insert(table)
    from sqlalchemy.dialects import postgresql  # slow to load, and most sites never need it

    return postgresql.insert(table)


@cache
def _adding(dialect: str, table: type[Table]) -> Executable:
    return _insert(dialect, table).on_conflict_do_nothing().returning(true())


def add_if_new(db: Session, table: type[Table], row: dict[str, Any]) -> bool:
    """False if a row with its key is there already."""
    return bool(db.connection().scalar(_adding(db.get_bind().dialect.name, table), row))


def rows_with(db: Session, table: type[Row], key: dict[str, Any]) -> ScalarResult[Row]:
    """The rows that have these values, of which none may be None."""
    return db.scalars(_selecting(table, tuple(key)), key)


def upsert(db: Session, table: type[Row], key: dict[str, Any], **values: Any) -> Row:
    """Create or update the row with this unique key, safely beside other requests."""
    if not values:
        db.execute(insert_into(db, table).values(key).on_conflict_do_nothing(index_elements=key))
        query: Select[Row] = _selecting(table, tuple(key))
        return db.scalars(query, key, execution_options=FRESH).one()
    statement = _upserting(db.get_bind().dialect.name, table, tuple(key), tuple(values))
    given = {f"new_{name}": value for name, value in (key | values).items()}
    options = FRESH | {"dml_strategy": "orm"}  # `given` is no row for a bulk insert
    row: Row = db.scalars(statement, given, execution_options=options).one()
    return row


# A launch takes a dozen statements, and building one takes longer than running it.
@cache
def _selecting(table: type[Row], names: tuple[str, ...]) -> Select[Row]:
    return select(table).filter_by(**{name: bindparam(name) for name in names})


@cache
def _upserting(
    dialect: str, table: type[Table], key: tuple[str, ...], others: tuple[str, ...]
) -> Executable:
    new = _insert(dialect, table).values({name: bindparam(f"new_{name}") for name in key + others})
    changes = {name: new.excluded[name] for name in others}
    return new.on_conflict_do_update(index_elements=key, set_=changes).returning(table)
