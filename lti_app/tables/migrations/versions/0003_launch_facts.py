"""More of what launches and rosters tell us."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    role = sa.Enum(
        "INSTRUCTOR", "DESIGNER", "STUDENT", "GUEST", name="role", native_enum=False, length=32
    )
    op.add_column("memberships", sa.Column("listed_as", role, nullable=True))
    for table, name, kind, default in (
        ("platforms", "token_audience", sa.String(), ""),
        ("activities", "staff_only", sa.Boolean(), sa.false()),
        ("course_syncs", "declined", sa.JSON(), "[]"),
        ("course_syncs", "concluded", sa.Boolean(), sa.false()),
    ):
        op.add_column(table, sa.Column(name, kind, nullable=False, server_default=default))
