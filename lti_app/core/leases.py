"""How a job keeps other workers off its work. A lease runs out, since its worker may die."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import wraps
from threading import Lock
from typing import Any, Generic

from sqlalchemy import ColumnElement, or_, update
from sqlalchemy.orm import InstrumentedAttribute, Session

from lti_app.core.site import Site
from lti_app.tables import Row, now


@dataclass(frozen=True, eq=False)
class Lease(Generic[Row]):
    """A row of `table` is held until the time in its column `until`."""

    table: type[Row]
    until: InstrumentedAttribute[Any]
    length: timedelta

    def free(self) -> ColumnElement[bool]:
        return or_(self.until.is_(None), self.until <= now())

    def end(self) -> datetime:
        """Of a lease that is taken or extended now."""
        return now() + self.length

    def take(self, db: Session, *which: ColumnElement[bool], **values: object) -> Row | None:
        """Give the row these values too, and commit. None if another worker holds it."""
        taking = update(self.table).where(*which, self.free()).values({self.until: self.end()})
        row = db.scalar(taking.values(**values).returning(self.table))
        db.commit()
        return row


def on_one_thread(sweep: Callable[[Site], None]) -> Callable[[Site], None]:
    """A slow sweep is not started beside itself, which leaves threads free to post grades."""
    running = Lock()

    @wraps(sweep)
    def unless_running(site: Site) -> None:
        if running.acquire(blocking=False):
            try:
                sweep(site)
            finally:
                running.release()

    return unless_running
