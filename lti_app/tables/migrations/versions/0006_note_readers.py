"""Notes name their readers, and keep a revision."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

NOTES = sa.table(
    "notes",
    *map(sa.column, ["id", "thread_id", "course_id", "user_id", "role", "audience", "group_name"]),
    sa.column("created_at", sa.DateTime),
)
EDITS = sa.table(
    "edits",
    *map(sa.column, ["id", "course_id"]),
    sa.column("changes", sa.JSON),
    sa.column("undone", sa.Boolean),
    sa.column("created_at", sa.DateTime),
)


def upgrade() -> None:
    op.add_column("notes", sa.Column("revision", sa.String(), nullable=False, server_default=""))
    readers = _create_table("note_readers", "note_id", _goes_with("notes", "note_id"))
    _create_table("deleted_notes", "id", sa.Column("revision", sa.String(), nullable=False))
    op.bulk_insert(readers, list(_readers(op.get_bind())))
    # They hold flagged passages as flat text, and are made again when they are asked for.
    op.execute("UPDATE prepared_reports SET content = NULL")


def _create_table(name: str, key: str, more: sa.schema.SchemaItem) -> sa.Table:
    table = op.create_table(
        name,
        sa.Column(key, sa.String(), primary_key=True),
        sa.Column("user_id", sa.Integer(), primary_key=True),
        sa.Column("course_id", sa.Integer(), nullable=False),
        more,
        _goes_with("users", "user_id"),
        _goes_with("courses", "course_id"),
    )
    for column in ("user_id", "course_id"):
        op.create_index(op.f(f"ix_{name}_{column}"), name, [column])
    return table


def _goes_with(table: str, column: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint([column], [f"{table}.id"], ondelete="CASCADE")


def _readers(db: sa.Connection) -> Iterator[dict[str, Any]]:
    threads = defaultdict(list)
    addressed = sa.select(NOTES).where(NOTES.c.audience.in_(["GROUP", "INSTRUCTORS"]))
    for note in db.execute(addressed.order_by(NOTES.c.created_at)):
        threads[note.thread_id].append(note)
    regroupings = defaultdict(list)
    for edit in db.execute(sa.select(EDITS).order_by(EDITS.c.id)):
        if any(change["kind"] == "group" for change in edit.changes):
            regroupings[edit.course_id].append(edit)
    users = set(db.scalars(sa.text("SELECT id FROM users")))

    for notes in threads.values():
        first = notes[0]
        people = {n.user_id for n in notes if n.role != "INSTRUCTOR" or n.id == n.thread_id}
        if first.audience == "GROUP":
            log = regroupings[first.course_id]
            standing = [edit for edit in log if not edit.undone]
            people |= _group_at(first, standing) or _group_at(first, log)
        for note in notes:
            for user_id in people & users:
                yield {"note_id": note.id, "user_id": user_id, "course_id": note.course_id}


def _group_at(note: sa.Row[Any], log: Sequence[sa.Row[Any]]) -> set[int]:
    """Who had the note's group name when it was written, or when its author later took that name.

    Editing a note used to move it to its author's new group.
    """
    groups: dict[int, str | None] = {}

    def members() -> set[int]:
        named = {user_id for user_id, name in groups.items() if name == note.group_name}
        return named if note.user_id in named or note.role == "INSTRUCTOR" else set()

    for edit in log:
        if edit.created_at > note.created_at and members():
            break
        groups |= {int(c["target"]): c["value"] for c in edit.changes if c["kind"] == "group"}
    return members()
