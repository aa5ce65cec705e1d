"""What people's work names in an edition, which a new parse or analysis must therefore keep."""

import re
from dataclasses import dataclass
from typing import Any

import msgspec
from sqlalchemy import select
from sqlalchemy.orm import InstrumentedAttribute, Session

from analysis.findings import Findings
from lti_app.course.changes import (
    Change,
    CheckChange,
    ConceptChange,
    DefinitionChange,
    PrerequisiteChange,
    TermMarkChange,
)
from lti_app.course.edits import logged_changes
from lti_app.tables.activities import Activity, Done
from lti_app.tables.books import Adoption, Edition
from lti_app.tables.edits import Edit
from lti_app.tables.practice import Attempt
from lti_app.tables.studio import Draft
from lti_app.tables.study import ConceptClaim, SectionClaim, Vote

SECTION_ID = re.compile(r"[a-z0-9-]+")


@dataclass(frozen=True)
class Reliance:
    sections: set[str]  # and other words too
    edited_concepts: set[str]  # each must stay, in its home
    named_concepts: set[str]  # each must keep its id, if it stays


def reliance_on(db: Session, edition: Edition, findings: Findings | None) -> Reliance:
    """In every course that has had it. An edit that was undone counts, as it can be redone."""
    courses = select(Adoption.course_id).filter_by(edition_id=edition.id)

    def named(*columns: InstrumentedAttribute[str]) -> set[str]:
        return {
            key
            for column in columns
            for key in db.scalars(
                select(column)
                .distinct()
                .filter_by(book_id=edition.book_id)
                .where(column.class_.course_id.in_(courses))
            )
        }

    def written_in(column: InstrumentedAttribute[Any]) -> list[Any]:
        return list(db.scalars(select(column).where(column.class_.course_id.in_(courses))))

    log = list(logged_changes(db, Edit.course_id.in_(courses)))
    on_book = [change for change in log if change.book == edition.book_id]
    edited = {key for change in on_book for key in _concepts_edited(change)}
    concepts = findings.concepts if findings else {}
    # Edits and syllabuses name sections in many ways. To take a mere word for an id is safe.
    documents = [log, written_in(Activity.readings), written_in(Draft.states)]
    return Reliance(
        sections={
            *SECTION_ID.findall(msgspec.json.encode(documents).decode()),
            *named(Done.section_id, SectionClaim.section_id, Vote.section_id),
            *(concepts[key].home for key in edited if key in concepts),
        },
        edited_concepts=edited,
        named_concepts={
            *edited,
            *(change.target for change in on_book if isinstance(change, ConceptChange)),
            *named(Attempt.concept_id, ConceptClaim.concept_id),
        },
    )


def _concepts_edited(change: Change) -> tuple[str, ...]:
    if isinstance(change, CheckChange | DefinitionChange | TermMarkChange):
        return (change.target,)
    return change.target if isinstance(change, PrerequisiteChange) else ()
