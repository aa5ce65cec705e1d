"""Gradebook figures from work that no longer counts, and uploads that were never read."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    for table, column, default in (
        ("activities", "restored", sa.false()),
        ("grades", "protected", sa.false()),
        ("adoptions", "taken_up", sa.true()),
    ):
        op.add_column(
            table, sa.Column(column, sa.Boolean(), nullable=False, server_default=default)
        )
    op.execute("UPDATE activities SET erased_figures = NULL")  # they did not say whose they were
