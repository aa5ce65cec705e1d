"""The little of a course's books that grades depend on, which is quick to load after any edit."""

from collections import ChainMap
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import cast

import msgspec
from sqlalchemy.orm import Session

from lti_app.core.caches import remembered
from lti_app.course.books import course_books, load_outline
from lti_app.course.changes import ConceptChange, NewConcept
from lti_app.course.edits import in_force
from lti_app.course.guides import BOOKS_KEPT
from lti_app.course.snapshots import Snapshot, load_snapshot
from lti_app.tables.books import Analysis, Edition
from lti_app.tables.courses import Course


@dataclass(frozen=True)
class Contents:
    edition_id: str
    sections: Collection[str]
    homes: Mapping[str, str] | None  # each concept's section; None with no findings
    awaited: bool = False  # the findings are on their way


class _Concept(msgspec.Struct):
    home: str


class _Findings(msgspec.Struct):
    concepts: dict[str, _Concept]


@dataclass(frozen=True)
class FoundContents:
    sections: Mapping[str, bool]
    homes: Mapping[str, str]
    is_analysed: bool


def contents_snapshot(edition: Edition) -> Snapshot[FoundContents]:
    def make() -> FoundContents:
        sections = {section.id: True for section in load_outline(edition).sections}
        stored = edition.findings
        concepts = msgspec.json.decode(stored, type=_Findings).concepts if stored else {}
        homes = {key: concept.home for key, concept in concepts.items()}
        return FoundContents(sections, homes, is_analysed=bool(stored))

    return Snapshot(FoundContents, edition.id, None, edition.revision, make)


@remembered(BOOKS_KEPT, key=lambda db, edition: (edition.revision, edition.analysis))
def _as_found(db: Session, edition: Edition) -> Contents:
    found = load_snapshot(db, contents_snapshot(edition))
    if found.is_analysed:
        return Contents(edition.id, found.sections, found.homes)
    return Contents(edition.id, found.sections, None, awaited=edition.analysis is Analysis.OWED)


def course_contents(db: Session, course: Course) -> dict[str, Contents]:
    """By book, with the concepts that staff added."""
    books = {}
    for held in course_books(db, course):
        found = books[held.book_id] = _as_found(db, held.edition)
        if found.homes:
            edits = in_force(db, course, ConceptChange, held.book_id).items()
            added = {key: new.home for key, new in edits if isinstance(new, NewConcept)}
            added = {key: home for key, home in added.items() if home in found.sections}
            books[held.book_id] = replace(
                found, homes=ChainMap(added, cast(dict[str, str], found.homes))
            )
    return books
