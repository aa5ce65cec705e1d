"""Readers' sets of questions to review, and how easily each attempt could have been a guess."""

import sqlalchemy as sa
from alembic import op

revision = "0022"
down_revision = "0021"


def _part_of(column: str, owners: str) -> sa.Column[int]:
    key = sa.ForeignKey(f"{owners}.id", name=f"fk_review_sets_{column}", ondelete="CASCADE")
    return sa.Column(column, sa.Integer(), key, primary_key=True, index=True)


def upgrade() -> None:
    # The checks of 0.1.0 had four options.
    op.add_column(
        "attempts", sa.Column("guess", sa.Double(), nullable=False, server_default="0.25")
    )
    op.create_table(
        "review_sets",
        _part_of("course_id", "courses"),
        _part_of("user_id", "users"),
        sa.Column("purpose", sa.String(32), primary_key=True),
        sa.Column("questions", sa.JSON(), nullable=False),
        sa.Column("chapters", sa.JSON(), nullable=False),
        sa.Column("exam_on", sa.Date(), nullable=True),
        sa.Column("began_at", sa.DateTime(), nullable=False),
        sa.Column("ends_at", sa.DateTime(), nullable=True),
    )
