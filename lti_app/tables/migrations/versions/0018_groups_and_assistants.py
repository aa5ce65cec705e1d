"""The LMS's groups, what assistants are trusted with, and more of people's names."""

import sqlalchemy as sa
from alembic import op

revision = "0018"
down_revision = "0017"

MARK_NAMESAKES = """
UPDATE users SET has_namesake = TRUE WHERE id IN (
    SELECT user_id FROM (
        SELECT user_id, count(*) OVER (PARTITION BY course_id, lower(name)) AS bearers
        FROM memberships JOIN users ON users.id = user_id
        WHERE name <> '' AND platform_id IS NOT NULL
    ) AS members WHERE bearers > 1
)
"""


def upgrade() -> None:
    for table, name, kind, default in (
        ("users", "family_name", sa.String(), ""),
        ("users", "id_number", sa.String(), ""),
        ("users", "has_namesake", sa.Boolean(), sa.false()),
        ("courses", "lms_groups", sa.JSON(), "{}"),
        ("memberships", "unrestricted", sa.Boolean(), sa.false()),
        ("notes", "group_key", sa.String(), ""),
    ):
        op.add_column(table, sa.Column(name, kind, nullable=False, server_default=default))
    remit = sa.Enum("GROUPS", "CLASS", "COURSE", name="remit", native_enum=False, length=32)
    op.add_column("memberships", sa.Column("remit", remit))
    op.add_column("memberships", sa.Column("lms_groups", sa.JSON()))
    op.add_column("memberships", sa.Column("discussion_group", sa.Integer()))
    op.execute(MARK_NAMESAKES)
