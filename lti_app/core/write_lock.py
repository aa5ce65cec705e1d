"""A queue for SQLite's writers, of whom only one can write at a time.

SQLite keeps none. A writer that finds it busy sleeps for ever longer, up to 100 ms a time, so in a
rush the newcomers keep overtaking those who have waited longest. Here a process's threads wait in
line, and the first of each line waits for a file lock, which wakes it at once.
"""

import fcntl
import re
import sqlite3
import threading
from contextlib import ExitStack
from typing import Any

LONGEST_WAIT_SECONDS = 30
WRITING = re.compile(r"\s*(INSERT|UPDATE|DELETE|CREATE|ALTER|DROP)\b", re.IGNORECASE)

_lines: dict[str, threading.Lock] = {}  # by database


class QueuedConnection(sqlite3.Connection):
    """It takes its turn at a transaction's first write, and keeps it to the end."""

    def __init__(self, database: str, *arguments: Any, **options: Any) -> None:
        super().__init__(database, *arguments, **options)
        self._lock_path = f"{database}.writer"
        self._line = _lines.setdefault(database, threading.Lock())
        self._turn: ExitStack | None = None

    def wait_to_run(self, statement: str) -> None:
        if self._turn or not WRITING.match(statement):
            return
        if not self._line.acquire(timeout=LONGEST_WAIT_SECONDS):
            raise sqlite3.OperationalError("database is locked")
        with ExitStack() as turn:
            turn.callback(self._line.release)
            try:
                lock = turn.enter_context(open(self._lock_path, "ab", buffering=0))
                fcntl.flock(lock, fcntl.LOCK_EX)
                turn.callback(fcntl.flock, lock, fcntl.LOCK_UN)  # a fork may have it open too
            except OSError as error:
                raise sqlite3.OperationalError(str(error)) from error
            self._turn = turn.pop_all()

    def _end_turn(self) -> None:
        turn, self._turn = self._turn, None
        if turn:
            turn.close()

    def cursor(self, *_: Any) -> Any:
        return super().cursor(_Cursor)

    def commit(self) -> None:
        super().commit()  # if it fails, a rollback follows
        self._end_turn()

    def rollback(self) -> None:
        try:
            super().rollback()
        finally:
            self._end_turn()

    def close(self) -> None:
        try:
            super().close()
        finally:
            self._end_turn()


class _Cursor(sqlite3.Cursor):
    connection: QueuedConnection

    def execute(self, statement: str, values: Any = (), /) -> Any:
        self.connection.wait_to_run(statement)
        return super().execute(statement, values)

    def executemany(self, statement: str, rows: Any, /) -> Any:
        self.connection.wait_to_run(statement)
        return super().executemany(statement, rows)
