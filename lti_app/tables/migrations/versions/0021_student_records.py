"""A record for each student, in place of a large class's reports. Both are made from their work."""

import sqlalchemy as sa
from alembic import op

revision = "0021"
down_revision = "0020"


def _part_of(column: str, owners: str) -> sa.schema.SchemaItem:
    key = sa.ForeignKey(f"{owners}.id", name=f"fk_student_records_{column}", ondelete="CASCADE")
    return sa.Column(column, sa.Integer(), key, primary_key=True, index=True)


def upgrade() -> None:
    op.drop_table("prepared_reports")
    op.create_table(
        "student_records",
        _part_of("course_id", "courses"),
        _part_of("user_id", "users"),
        sa.Column("version", sa.String(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
    )
