"""Full tabs that were opened from the LMS's frame."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "tabs",
        sa.Column("digest", sa.String(), nullable=False),
        sa.Column("launch_id", sa.String(), nullable=False),
        sa.Column("browser", sa.String(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["launch_id"], ["launches.id"], name=op.f("fk_tabs_launch_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("digest", name=op.f("pk_tabs")),
    )
    op.create_index(op.f("ix_tabs_browser"), "tabs", ["browser"], unique=False)
    op.create_index(op.f("ix_tabs_launch_id"), "tabs", ["launch_id"], unique=False)
