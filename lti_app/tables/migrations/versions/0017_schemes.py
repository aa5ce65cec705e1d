"""Graded discussion, zeros for missing work, and due dates that an LMS can show."""

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"


def _flag(name: str) -> sa.Column[bool]:
    return sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.false())


def _owner(name: str, table: str, kind: type[sa.Integer | sa.String]) -> sa.Column[int | str]:
    key = sa.ForeignKey(f"{table}.id", ondelete="CASCADE", name=f"fk_contributions_{name}")
    return sa.Column(name, kind, key, nullable=False)


def upgrade() -> None:
    op.add_column("activities", _flag("follows_course"))
    op.add_column("activities", sa.Column("roll_at", sa.DateTime()))
    op.add_column("activities", sa.Column("title_zone", sa.String()))
    for name in ("on_roll", "zeroed", "cleared"):
        op.add_column("grades", _flag(name))
    op.add_column("course_syncs", sa.Column("regrade_at", sa.DateTime()))
    op.add_column("course_syncs", sa.Column("calendar_key", sa.String()))
    op.create_index("ix_course_syncs_calendar_key", "course_syncs", ["calendar_key"])
    op.create_table(
        "contributions",
        sa.Column("note_id", sa.String(), primary_key=True),
        sa.Column("since", sa.DateTime(), primary_key=True),
        sa.Column("until", sa.DateTime()),
        _owner("course_id", "courses", sa.Integer),
        _owner("user_id", "users", sa.Integer),
        _owner("book_id", "books", sa.String),
        sa.Column("section_id", sa.String(), nullable=False),
        sa.Column("digest", sa.String(), nullable=False),
    )
    for column in ("course_id", "user_id"):
        op.create_index(f"ix_contributions_{column}", "contributions", [column])
