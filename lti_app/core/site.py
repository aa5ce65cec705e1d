"""One installation: its settings, database, files and job queue."""

from dataclasses import dataclass

from fsspec import AbstractFileSystem
from huey import Huey, PostgresHuey, SqliteHuey
from sqlalchemy import Engine, event
from sqlalchemy.orm import Session

from lti_app.core.caches import recent
from lti_app.core.database import alone, connect_postgresql, connect_sqlite, migrate
from lti_app.core.files import open_files
from lti_app.core.settings import Settings
from lti_app.tables.stamps import stamp_what_was_written

event.listen(Session, "after_flush", stamp_what_was_written)


@dataclass(frozen=True, eq=False)
class Site:
    settings: Settings
    engine: Engine
    files: AbstractFileSystem
    queue: Huey

    def session(self) -> Session:
        return Session(self.engine, expire_on_commit=False, info={"site": self})

    def disconnect(self) -> None:
        """Drop every connection, as a process must before it forks."""
        self.engine.dispose()
        self.queue.storage.close()


def open_site(settings: Settings) -> Site:
    """Open the installation, creating it or bringing its tables up to date if need be."""
    home = settings.home.absolute()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    recent.most_bytes = settings.book_cache_mb * 2**20
    url = settings.database_url
    engine = connect_postgresql(url) if url else connect_sqlite(settings.sqlite_path)
    with alone(engine) as connection:
        migrate(connection)
        if url:
            queue = PostgresHuey(dsn=url, connect_timeout=5, results=False)
        else:
            # A file of its own, so that queueing a job never waits for our own transaction.
            queue = SqliteHuey(filename=str(home / "queue.db"), results=False)
    return Site(settings, engine, open_files(settings), queue)
