"""The database's tables, one module per subject."""

import hashlib
import secrets
from datetime import UTC, datetime
from enum import Enum as PythonEnum
from typing import Annotated, TypeVar

from sqlalchemy import DateTime, Dialect, Enum, ForeignKey, MetaData, TypeDecorator
from sqlalchemy.orm import DeclarativeBase, mapped_column


def now() -> datetime:
    return datetime.now(UTC)


def new_id() -> str:
    """An id for URLs, which says nothing of other rows."""
    return secrets.token_hex(8)


def hash_of(secret: str) -> str:
    """What is stored of a secret in a cookie or link, so that the database lets nobody in."""
    return hashlib.sha256(secret.encode()).hexdigest()


class Moment(TypeDecorator[datetime]):
    """A time in UTC. SQLite would drop the zone."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class Table(DeclarativeBase):
    # Migrations can alter only constraints that have names.
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        }
    )
    type_annotation_map = {
        datetime: Moment,
        PythonEnum: Enum(PythonEnum, native_enum=False, length=32),
    }


Row = TypeVar("Row", bound=Table)

# A row that names a person, course or book goes when they do.
UserId = Annotated[int, mapped_column(ForeignKey("users.id", ondelete="CASCADE"), index=True)]
CourseId = Annotated[int, mapped_column(ForeignKey("courses.id", ondelete="CASCADE"), index=True)]
BookId = Annotated[str, mapped_column(ForeignKey("books.id", ondelete="CASCADE"))]
Created = Annotated[datetime, mapped_column(default=now)]
