"""Where each class has had trouble, and when that was last counted."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.add_column("courses", sa.Column("observed_at", sa.DateTime(), nullable=True))
    course = sa.ForeignKey("courses.id", ondelete="CASCADE")
    op.create_table(
        "class_trouble",
        sa.Column("course_id", sa.Integer(), course, primary_key=True, index=True),
        sa.Column("content", sa.LargeBinary(), nullable=False),
    )
