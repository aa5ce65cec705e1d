"""When each version of the analysis first ran here."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.create_table(
        "releases",
        sa.Column("analysis", sa.String(), primary_key=True),
        sa.Column("first_run_at", sa.DateTime(), nullable=False),
    )
