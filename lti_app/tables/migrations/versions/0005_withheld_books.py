"""Books that are kept from students, notes' places in other editions, and forms that were sent."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def _key(name: str, kind: type[sa.Integer | sa.String], parent: str) -> sa.Column[Any]:
    return sa.Column(name, kind, sa.ForeignKey(parent, ondelete="CASCADE"), primary_key=True)


def upgrade() -> None:
    op.create_table(
        "withheld_books",
        _key("course_id", sa.Integer, "courses.id"),
        _key("book_id", sa.String, "books.id"),
    )
    op.create_index("ix_withheld_books_course_id", "withheld_books", ["course_id"])
    op.create_table(
        "former_anchors",
        _key("note_id", sa.String, "notes.id"),
        _key("edition_id", sa.String, "editions.id"),
        sa.Column("section_id", sa.String(), nullable=False),
        sa.Column("start", sa.Integer(), nullable=False),
        sa.Column("end", sa.Integer(), nullable=False),
    )
    op.create_table(
        "sent_forms",
        _key("launch_id", sa.String, "launches.id"),
        sa.Column("page", sa.String(), primary_key=True),
        sa.Column("form", sa.Integer(), primary_key=True),
        sa.Column("digest", sa.String(), nullable=False),
        sa.Column("edits", sa.JSON(), nullable=False),
        sa.Column("answer", sa.LargeBinary(), nullable=True),
    )
