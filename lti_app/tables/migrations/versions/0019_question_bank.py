"""The pictures of the staff's questions, imports that await their word, and the check for unfair
questions."""

import sqlalchemy as sa
from alembic import op

revision = "0019"
down_revision = "0018"


def _part_of(table: str, column: str, owners: str, *, is_number: bool) -> sa.schema.SchemaItem:
    key = sa.ForeignKey(f"{owners}.id", name=f"fk_{table}_{column}", ondelete="CASCADE")
    kind = sa.Integer() if is_number else sa.String()
    return sa.Column(column, kind, key, primary_key=True, index=is_number)


def upgrade() -> None:
    op.add_column("courses", sa.Column("questions_judged_at", sa.DateTime(), nullable=True))
    op.create_table(
        "question_pictures",
        _part_of("question_pictures", "course_id", "courses", is_number=True),
        sa.Column("name", sa.String(), primary_key=True),
        sa.Column("content", sa.LargeBinary(), nullable=False),
    )
    op.create_table(
        "pending_imports",
        _part_of("pending_imports", "launch_id", "launches", is_number=False),
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
    )
