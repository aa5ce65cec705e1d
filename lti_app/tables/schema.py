"""All the tables together, for what must leave none out: migrations, backups and erasure."""

from sqlalchemy import MetaData

from lti_app.tables import (  # noqa: F401
    Table,
    activities,
    anchors,
    books,
    counts,
    courses,
    edits,
    forms,
    lti,
    notes,
    practice,
    reading,
    reports,
    studio,
    study,
    tabs,
    wiki,
)


def all_tables() -> MetaData:
    return Table.metadata
