"""The little of a course's books that grades depend on, which is quick to load after any edit."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import msgspec
from sqlalchemy.orm import Session

from lti_app.core.caches import remembered
from lti_app.course.books import course_books, load_outline
from lti_app.course.changes import ConceptChange, NewConcept
from lti_app.course.edits import in_force
from lti_app.tables.books import Analysis, Edition
from lti_app.tables.courses import Course


@dataclass(frozen=True)
class Contents:
    edition_id: str
    sections: frozenset[str]
    homes: Mapping[str, str] | None  # each concept's section; None with no findings
    awaited: bool = False  # the findings are on their way


class _Concept(msgspec.Struct):
    home: str


class _Findings(msgspec.Struct):
    concepts: dict[str, _Concept]


@remembered(32, key=lambda edition: (edition.revision, edition.analysis))
def _as_found(edition: Edition) -> Contents:
    sections = frozenset(section.id for section in load_outline(edition).sections)
    if not edition.findings:
        return Contents(edition.id, sections, None, awaited=edition.analysis is Analysis.OWED)
    concepts = msgspec.json.decode(edition.findings, type=_Findings).concepts
    return Contents(edition.id, sections, {key: concept.home for key, concept in concepts.items()})


def course_contents(db: Session, course: Course) -> dict[str, Contents]:
    """By book, with the concepts that staff added."""
    books = {}
    for held in course_books(db, course):
        found = books[held.book_id] = _as_found(held.edition)
        if found.homes:
            edits = in_force(db, course, ConceptChange, held.book_id).items()
            added = {key: new.home for key, new in edits if isinstance(new, NewConcept)}
            added = {key: home for key, home in added.items() if home in found.sections}
            books[held.book_id] = replace(found, homes={**found.homes, **added})
    return books
