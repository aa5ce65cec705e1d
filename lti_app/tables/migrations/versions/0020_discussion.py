"""Anonymous notes, unread replies, and what lets notes come in pages and move in batches."""

import sqlalchemy as sa
from alembic import op

revision = "0020"
down_revision = "0019"

RANK_NOTES = """
UPDATE notes SET merit =
    CASE WHEN endorsed OR role IN ('INSTRUCTOR', 'ASSISTANT', 'DESIGNER') THEN 1000000 ELSE 0 END
    + 2 * (SELECT count(*) FROM note_votes WHERE note_id = notes.id)
    + CASE WHEN id = thread_id THEN 1 ELSE 0 END
"""


def _owner(
    name: str, kind: type[sa.String | sa.Integer], key: str, **how: bool
) -> sa.Column[object]:
    reference = sa.ForeignKey(key, ondelete="CASCADE")
    return sa.Column(name, kind, reference, nullable=False, **how)  # type: ignore[arg-type]


def upgrade() -> None:
    for table, name, kind, default in (
        ("notes", "anonymous", sa.Boolean(), sa.false()),
        ("notes", "needs_no_answer", sa.Boolean(), sa.false()),
        ("notes", "merit", sa.Integer(), "0"),
        ("notes", "parse", sa.Integer(), "0"),
        ("places", "parse", sa.Integer(), "0"),
        ("former_anchors", "parse", sa.Integer(), "0"),
    ):
        op.add_column(table, sa.Column(name, kind, nullable=False, server_default=default))
    op.execute(RANK_NOTES)
    for name, columns in (
        ("ix_notes_by_merit", "course_id audience book_id section_id merit created_at"),
        ("ix_notes_by_author", "user_id course_id book_id section_id"),
        ("ix_notes_by_parse", "book_id course_id edition_id parse"),
    ):
        op.create_index(name, "notes", columns.split())
    op.create_table(
        "unread_replies",
        _owner("note_id", sa.String, "notes.id", primary_key=True),
        _owner("user_id", sa.Integer, "users.id", primary_key=True, index=True),
        _owner("course_id", sa.Integer, "courses.id", index=True),
    )
    op.create_table(
        "former_parses",
        _owner("edition_id", sa.String, "editions.id", primary_key=True),
        sa.Column("number", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("content", sa.LargeBinary()),
    )
    op.create_table(
        "owed_note_copies",
        _owner("course_id", sa.Integer, "courses.id", primary_key=True, index=True),
        _owner("source_id", sa.Integer, "courses.id", primary_key=True, index=True),
        sa.Column("after", sa.String(), nullable=False),
    )
