"""The versions of the parser and the analysis that made what is stored of each edition."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    edition = sa.ForeignKey("editions.id", ondelete="CASCADE")
    op.create_table(
        "edition_versions",
        sa.Column("edition_id", sa.String(), edition, primary_key=True),
        sa.Column("parser", sa.String(), nullable=True),
        sa.Column("analysis", sa.String(), nullable=True),
        sa.Column("attempted", sa.String(), nullable=True),
    )
