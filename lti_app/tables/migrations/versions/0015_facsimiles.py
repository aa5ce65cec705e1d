"""Where each section of a PDF lies on its pages, and which conversion of the PDF is in use."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    edition = sa.ForeignKey("editions.id", ondelete="CASCADE")
    op.create_table(
        "facsimiles",
        sa.Column("edition_id", sa.String(), edition, primary_key=True),
        sa.Column("section_id", sa.String(), primary_key=True),
        sa.Column("content", sa.LargeBinary(), nullable=False),
    )
    op.add_column("edition_versions", sa.Column("conversion", sa.String(), nullable=True))
