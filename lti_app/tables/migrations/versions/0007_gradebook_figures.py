"""What tells whose figure a gradebook holds, and one due date for each student."""

from datetime import UTC, datetime, timedelta

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

ONE_PICK = timedelta(milliseconds=100)  # activities that were selected together are this close

activities = sa.table(
    "activities",
    *map(sa.column, ("course_id", "key", "title", "points", "pick_id")),
    sa.column("created_at", sa.DateTime()),
)
grades = sa.table(
    "grades",
    *map(sa.column, ("course_id", "activity_key", "user_id", "sent_out_of")),
    sa.column("lms_due_at", sa.DateTime()),
)
edits = sa.table(
    "edits",
    *map(sa.column, ("id", "course_id", "user_id", "summary")),
    sa.column("changes", sa.JSON()),
    sa.column("lasting", sa.Boolean()),
    sa.column("undone", sa.Boolean()),
    sa.column("created_at", sa.DateTime()),
)
users = sa.table("users", sa.column("id"), sa.column("name"))
ITS_ACTIVITY = (activities.c.course_id == grades.c.course_id) & (
    activities.c.key == grades.c.activity_key
)


def upgrade() -> None:
    op.add_column("activities", sa.Column("pick_id", sa.String()))
    for name in ("used_at", "compare_at", "compared_at"):
        op.add_column("activities", sa.Column(name, sa.DateTime()))
    op.add_column("activities", sa.Column("erased_figures", sa.JSON()))
    op.create_index(op.f("ix_activities_compare_at"), "activities", ["compare_at"])
    op.add_column("grades", sa.Column("sent_out_of", sa.Double()))
    op.add_column(
        "grades", sa.Column("replacing", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.execute("ALTER TABLE grades RENAME COLUMN teachers_share TO held_share")
    points = sa.select(activities.c.points).where(ITS_ACTIVITY).scalar_subquery()
    op.execute(grades.update().values(sent_out_of=points))
    _name_picks(op.get_bind())
    _extend_to_lms_dates(op.get_bind())


def _name_picks(connection: sa.Connection) -> None:
    in_order = sa.select(activities).order_by(activities.c.course_id, activities.c.created_at)
    first = None
    for row in connection.execute(in_order).all():
        if first is None or abs(row.created_at - first.created_at) > ONE_PICK:
            first = row
        picked = activities.update().filter_by(course_id=row.course_id, key=row.key)
        connection.execute(picked.values(pick_id=first.key))


def _extend_to_lms_dates(connection: sa.Connection) -> None:
    """A later date in the LMS counted as an extension. It becomes one, so that no grade moves."""
    standing = sa.select(edits).filter_by(undone=False, lasting=False).order_by(edits.c.id)
    values = {
        (edit.course_id, change["kind"], change["target"]): change["value"]
        for edit in connection.execute(standing)
        for change in edit.changes
    }
    dated = (
        sa.select(grades, activities.c.title, users.c.name)
        .join_from(grades, activities, ITS_ACTIVITY)
        .join(users, users.c.id == grades.c.user_id)
        .where(grades.c.lms_due_at.is_not(None))
    )
    for row in connection.execute(dated).all():
        kind, student = f"extension {row.activity_key}", str(row.user_id)
        due = values.get((row.course_id, "due", row.activity_key))
        extension = values.get((row.course_id, kind, student))
        until = row.lms_due_at.replace(tzinfo=UTC)
        if due and until > max(map(datetime.fromisoformat, (due, extension or due))):
            name = row.name or f"Unnamed {student}"
            change = {"kind": kind, "value": until.isoformat(), "target": student, "book": ""}
            connection.execute(
                edits.insert().values(
                    course_id=row.course_id,
                    user_id=row.user_id,
                    summary=f"Gave {name} an extension for “{row.title}”, to their date in the LMS",
                    changes=[change],
                    lasting=False,
                    undone=False,
                    created_at=datetime.now(UTC).replace(tzinfo=None),
                )
            )
