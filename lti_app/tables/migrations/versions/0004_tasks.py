"""What each activity has asked of students, and when."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("activities", sa.Column("tasks", sa.LargeBinary(), nullable=True))
