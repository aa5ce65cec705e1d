"""Readers' words on the passages of refreshers, and the whole sections that they chose to read."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def _key(name: str, kind: type[sa.Integer | sa.String], parent: str) -> sa.Column[Any]:
    return sa.Column(name, kind, sa.ForeignKey(parent, ondelete="CASCADE"), primary_key=True)


def _create_for_readers(table: str, *columns: sa.Column[Any]) -> None:
    course = _key("course_id", sa.Integer, "courses.id")
    op.create_table(table, course, _key("user_id", sa.Integer, "users.id"), *columns)
    for column in ("course_id", "user_id"):
        op.create_index(f"ix_{table}_{column}", table, [column])


def upgrade() -> None:
    _create_for_readers(
        "passage_claims",
        _key("book_id", sa.String, "books.id"),
        sa.Column("passage_key", sa.String(), primary_key=True),
        sa.Column("claim", sa.String(32), nullable=False),
        sa.Column("said_at", sa.DateTime(), nullable=False),
    )
    _create_for_readers(
        "chosen_paths",
        sa.Column("goals", sa.String(), primary_key=True),
        sa.Column("minutes", sa.Integer(), nullable=True),
        sa.Column("stops", sa.JSON(), nullable=False),
    )
