"""Putting a new parse and new findings in the place of an edition's old ones.

It stays the same edition, and its sections keep their ids, so only offsets have to move.
The old text is kept, for `carry_over` to move them by.
"""

import logging
from collections import Counter
from dataclasses import dataclass, field
from typing import BinaryIO

import msgspec
from sqlalchemy import select
from sqlalchemy.orm import Session
from sqlalchemy.orm.attributes import flag_modified

from analysis.course.continuity import with_old_homes, with_old_ids
from analysis.course.editions import match_sections
from analysis.findings import Findings
from epub_tools.book import Book, BookError
from epub_tools.facsimile.layout import facsimiles
from epub_tools.facsimile.leaves import Facsimile
from epub_tools.facsimile.older_text import facsimiles_for
from lti_app.core.database import upsert
from lti_app.core.site import Site
from lti_app.course.books import (
    Upload,
    current_path,
    load_book,
    load_findings,
    store_facsimiles,
    store_parse,
)
from lti_app.course.parses import packed_text, parse_number
from lti_app.course.question_markup import DrawnQuestion
from lti_app.course.question_store import store_questions, with_concept_ids
from lti_app.course.quotations import with_quotations
from lti_app.course.versions import analysis_version, parser_version
from lti_app.library.editions import with_inherited_ids
from lti_app.library.letters import Reparse
from lti_app.library.reconversion import store_conversion, todays_epub
from lti_app.library.reliance import reliance_on
from lti_app.search.index import build_index
from lti_app.tables.anchors import FormerParse
from lti_app.tables.books import CourseBook, Edition, EditionVersions, SearchIndex, StoredFacsimile
from lti_app.tables.stamps import renew_stamps

SAME_EXTENT = 0.1  # a section whose length changes by a greater share was split or joined

logger = logging.getLogger(__name__)


class Superseded(Exception):
    """Someone began to rely on a section that the new parse divides. The next try will see it."""


@dataclass(frozen=True)
class Parse:
    book: Book
    facsimiles: dict[str, Facsimile] = field(default_factory=dict)
    conversion: str | None = None  # if it was read from a new file


class Renewal:
    """The slow work is done as it is made, since other writers wait from `swap_in` on."""

    def __init__(self, site: Site, db: Session, edition: Edition) -> None:
        self._old = load_book(db, edition.id)
        self._parse = _parse_again(site, db, edition, self._old)
        self.book = self._parse.book
        self._reparse = Reparse(self._old, self.book)
        self._old_text = packed_text(self._old) if self._reparse.has_moved else None
        found = load_findings(edition)
        self._findings = found and with_quotations(self._old, found)
        self._index = build_index(self.book) if found or self.book is not self._old else None

    def swap_in(
        self, db: Session, edition: Edition, findings: Findings, questions: list[DrawnQuestion]
    ) -> None:
        """Within the caller's transaction, so that readers meet all of the old or of the new."""
        # From here on no reader of the edition can add an edit or a note that we would not see.
        readers = select(CourseBook.course_id).filter_by(edition_id=edition.id)
        renew_stamps(db, db.scalars(readers.with_for_update()).all())
        relied = reliance_on(db, edition, self._findings)
        if relied.sections & _divided_anew(self._old, self.book):
            raise Superseded
        if old := self._findings:
            fresh = findings
            findings = with_old_ids(old, fresh, relied.named_concepts, relied.edited_concepts)
            ids = _changed_ids(fresh, findings)
            questions = [with_concept_ids(drawn, ids) for drawn in questions]
            findings = with_old_homes(old, findings, relied.edited_concepts, self._reparse.follow)
        edition.findings = msgspec.json.encode(findings)
        store_questions(db, edition.id, self.book, findings, questions)
        if self.book is not self._old:
            store_parse(db, edition, self.book)
        if self.book is not self._old or self._parse.facsimiles:
            flag_modified(edition, "findings")  # for a new revision, though they be the same
            store_facsimiles(db, edition, self._parse.facsimiles)
        if conversion := self._parse.conversion:
            upsert(db, EditionVersions, {"edition_id": edition.id}, conversion=conversion)
        if self._old_text:
            number = parse_number(db, edition.id)
            db.add(FormerParse(edition_id=edition.id, number=number, content=self._old_text))
        if self._index:
            upsert(db, SearchIndex, {"edition_id": edition.id}, content=self._index)
        upsert(db, EditionVersions, {"edition_id": edition.id}, analysis=analysis_version())


def _changed_ids(before: Findings, after: Findings) -> dict[str, str]:
    ids = {(concept.name, concept.passage): key for key, concept in after.concepts.items()}
    return {
        key: ids.get((concept.name, concept.passage), key)
        for key, concept in before.concepts.items()
    }


def _parse_again(site: Site, db: Session, edition: Edition, old: Book) -> Parse:
    """Its book is `old` itself if the stored parse is today's, or has to stay."""
    versions = db.get(EditionVersions, edition.id)
    if versions and versions.parser == parser_version():
        return Parse(old)
    path = current_path(db, edition.id)
    try:
        with todays_epub(site, path, old) as (epub, is_new):
            new = _read_with_old_ids(db, edition, epub, old)
            if used := _in_use(db, edition, _divided_anew(old, new)):
                cause = f"the new one would split or join {', '.join(used)}, which courses use"
                logger.warning("Edition %s keeps its old parse: %s", edition.id, cause)
                laid_out = select(StoredFacsimile.section_id).filter_by(edition_id=edition.id)
                return Parse(old, {} if db.scalar(laid_out) else facsimiles_for(old, epub, new))
            conversion = store_conversion(site, edition.id, epub, path) if is_new else None
            return Parse(new, facsimiles(epub, new), conversion)
    except BookError as error:
        logger.warning("Edition %s keeps its old parse: %s", edition.id, error)
        return Parse(old)


def _read_with_old_ids(db: Session, edition: Edition, epub: BinaryIO, old: Book) -> Book:
    from epub_tools.read import read_book

    new = read_book(epub)
    matches = _same_sections(old, new)
    if all(matches.get(section.id) == section.id for section in new.sections):
        return new
    return with_inherited_ids(db, edition, Upload(epub, edition.sha256, new), matches).book


def _in_use(db: Session, edition: Edition, sections: set[str]) -> list[str]:
    return sorted(sections and sections & reliance_on(db, edition, load_findings(edition)).sections)


def _same_sections(old: Book, new: Book) -> dict[str, str]:
    """The old section's id, by the new one's: by where it starts in the file, else by its text."""
    before, after = map(_by_start, (old, new))
    matches = {after[href]: before[href] for href in before.keys() & after.keys()}
    if len(matches) == len(old.sections):
        return matches
    taken = set(matches.values())
    return {key: was for key, was in match_sections(old, new).items() if was not in taken} | matches


def _by_start(book: Book) -> dict[str, str]:
    sharing = Counter(section.href for section in book.sections)
    return {section.href: section.id for section in book.sections if sharing[section.href] == 1}


def _divided_anew(old: Book, new: Book) -> set[str]:
    """The old sections that are gone, or have given or taken much text as others came or went."""
    before, after = ({s.id: len(s.text) for s in book.sections} for book in (old, new))
    if before.keys() == after.keys():
        return set()
    return {
        key
        for key, length in before.items()
        if key not in after or abs(after[key] - length) > SAME_EXTENT * length
    }
