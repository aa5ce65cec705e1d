"""Each kind of change gets a shape of its own, and an edit's summary becomes a code."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"

EDITS = sa.table(
    "edits",
    *map(sa.column, ["id", "sentence"]),
    sa.column("summary", sa.JSON),
    sa.column("changes", sa.JSON),
)


def upgrade() -> None:
    op.alter_column("edits", "summary", new_column_name="sentence")
    op.add_column("edits", sa.Column("summary", sa.JSON(), nullable=False, server_default="{}"))
    db = op.get_bind()
    for edit in db.execute(sa.select(EDITS)).all():
        summary = {"code": "SENTENCE", "arguments": {"sentence": edit.sentence}}
        # The order is worked out from the syllabus, which the same edit holds.
        changes = [old | _reshaped(**old) for old in edit.changes if old["kind"] != "order"]
        db.execute(EDITS.update().filter_by(id=edit.id).values(summary=summary, changes=changes))
    op.drop_column("edits", "sentence")


def _reshaped(kind: str, value: Any, target: str, book: str) -> dict[str, Any]:
    """The fields that differ."""
    match kind.split(" ", 1):
        case ["extension", activity]:
            return {"kind": "extension", "target": [activity, int(target)]}
        case ["group"]:
            return {"target": int(target)}
        case ["prerequisite" | "requirement" | "requirement-across-books" | "suggestion"]:
            return {"target": target.split(" ", 1)}
        case ["concept"] if value is False:
            return {"value": "removed"}
        case ["aid"] if value:
            return {"value": value | {"id": target}}
        case ["syllabus" | "version"] if value:
            editions = value.pop("editions", {})
            return {"value": {"draft": value.get("draft", value), "editions": editions}}
    return {}
