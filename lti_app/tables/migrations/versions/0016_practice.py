"""Questions of their own, and a log of attempts that takes over the answers to quick checks."""

import hashlib
from collections import Counter

import msgspec
import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"

AT_A_TIME = 5000
KEPT = ["course_id", "user_id", "book_id", "concept_id", "check_id"]
ANSWERS = sa.table(
    "answers",
    *map(sa.column, [*KEPT, "attempt", "chosen"]),
    sa.column("correct", sa.Boolean),
    sa.column("answered_at", sa.DateTime),
)


def _part_of(table: str, owner: str, kind: type[sa.Integer | sa.String]) -> sa.schema.SchemaItem:
    name = f"{owner}_id"
    key = sa.ForeignKey(f"{owner}s.id", name=f"fk_{table}_{name}", ondelete="CASCADE")
    return sa.Column(name, kind(), key, primary_key=True, index=kind is sa.Integer)


def _about_a_question(table: str, *people: str) -> list[sa.schema.SchemaItem]:
    return [
        *(_part_of(table, owner, sa.Integer) for owner in ("course", *people)),
        _part_of(table, "book", sa.String),
        sa.Column("question_id", sa.String(), primary_key=True),
    ]


def upgrade() -> None:
    op.create_table(
        "questions",
        _part_of("questions", "edition", sa.String),
        sa.Column("id", sa.String(), primary_key=True),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("section_id", sa.String(), nullable=False),
        sa.Column("printed_in", sa.String(), nullable=False),
        sa.Column("concept_id", sa.String(), nullable=False),
        sa.Column("can_be_check", sa.Boolean(), nullable=False),
        sa.Column("is_practice", sa.Boolean(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
    )
    for column in ("section_id", "printed_in"):
        op.create_index(f"ix_questions_edition_id_{column}", "questions", ["edition_id", column])
    attempts = op.create_table(
        "attempts",
        *_about_a_question("attempts", "user"),
        sa.Column("number", sa.Integer(), primary_key=True),
        sa.Column("section_id", sa.String(), nullable=False),
        sa.Column("concept_id", sa.String(), nullable=False),
        sa.Column("check_id", sa.String(), nullable=False),
        sa.Column("response", sa.JSON(), nullable=False),
        sa.Column("correct", sa.Boolean(), nullable=False),
        sa.Column("self_marked", sa.Boolean(), nullable=False),
        sa.Column("occasion", sa.String(32), nullable=False),
        sa.Column("answered_at", sa.DateTime(), nullable=False),
    )
    op.create_table(
        "question_reports",
        *_about_a_question("question_reports", "user"),
        sa.Column("complaint", sa.String(32), nullable=False),
        sa.Column("comment", sa.String(), nullable=False),
        sa.Column("reported_at", sa.DateTime(), nullable=False),
    )
    op.create_table(
        "withdrawn_questions",
        *_about_a_question("withdrawn_questions"),
        sa.Column("reason", sa.String(), nullable=False),
        sa.Column("withdrawn_at", sa.DateTime(), nullable=False),
    )
    _move_answers(attempts)
    op.drop_table("answers")


def _move_answers(attempts: sa.Table) -> None:
    """A reader's practice try comes first, and their graded tries keep their order."""
    db = op.get_bind()
    tries: Counter[tuple[object, ...]] = Counter()
    answers = db.execute(sa.select(ANSWERS).order_by(ANSWERS.c.check_id, ANSWERS.c.attempt))
    for batch in answers.partitions(AT_A_TIME):
        rows = []
        for answer in batch:
            key = answer.course_id, answer.user_id, answer.book_id, answer.concept_id
            tries[key] += 1
            digest = hashlib.blake2b(msgspec.msgpack.encode(answer.concept_id), digest_size=10)
            rows.append(
                {name: getattr(answer, name) for name in [*KEPT, "correct", "answered_at"]}
                | {
                    "question_id": f"check-{digest.hexdigest()}",
                    "number": tries[key],
                    "section_id": "",
                    "response": [answer.chosen] if answer.chosen else [],
                    "self_marked": False,
                    "occasion": "READING" if answer.check_id else "REFRESHER",
                }
            )
        db.execute(attempts.insert(), rows)
