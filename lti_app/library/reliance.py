"""What people's work names in an edition, which a new parse or analysis must therefore keep."""

import re
from dataclasses import dataclass
from typing import Any

import msgspec
from sqlalchemy import select
from sqlalchemy.orm import InstrumentedAttribute, Session

from analysis.findings import Findings
from lti_app.tables.activities import Activity, Done
from lti_app.tables.books import Adoption, Edition
from lti_app.tables.edits import Edit
from lti_app.tables.studio import Draft
from lti_app.tables.study import Answer, ConceptClaim, SectionClaim, Vote

SECTION_ID = re.compile(r"[a-z0-9-]+")
ON_CONCEPTS = {"check", "definition", "prerequisite", "term"}  # kinds of edit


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

    def documents(column: InstrumentedAttribute[Any]) -> list[Any]:
        return list(db.scalars(select(column).where(column.class_.course_id.in_(courses))))

    log = documents(Edit.changes)
    changes = [change for edit in log for change in edit if change["book"] == edition.book_id]

    def targets(kinds: set[str]) -> set[str]:
        chosen = (change for change in changes if change["kind"] in kinds)
        return {key for change in chosen for key in change["target"].split()}

    edited, concepts = targets(ON_CONCEPTS), findings.concepts if findings else {}
    # Edits and syllabuses name sections in many ways. To take a mere word for an id is safe.
    written = msgspec.json.encode([log, documents(Activity.readings), documents(Draft.states)])
    return Reliance(
        sections={
            *SECTION_ID.findall(written.decode()),
            *named(Done.section_id, SectionClaim.section_id, Vote.section_id),
            *(concepts[key].home for key in edited if key in concepts),
        },
        edited_concepts=edited,
        named_concepts={
            *edited,
            *targets({"concept"}),
            *named(Answer.concept_id, ConceptClaim.concept_id),
        },
    )
