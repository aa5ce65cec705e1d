"""A new edition of a course's book.

Each of its sections takes the id of the old section that it stands for, so links, edits and
progress need no change. Nothing is deleted: what finds no place is listed, and comes back with
the old edition.
"""

from collections.abc import Iterator
from dataclasses import replace

from sqlalchemy import select
from sqlalchemy.orm import Session

from analysis.course.editions import could_be_editions, match_sections
from epub_tools.book import Section
from lti_app.core.errors import Refusal
from lti_app.core.site import Site
from lti_app.course.books import (
    Upload,
    adopted_editions,
    edition_path,
    load_book,
    load_findings,
    load_outline,
    store_edition,
)
from lti_app.course.edits import Change, edited
from lti_app.course.guides import Guide, pair_of
from lti_app.course.visibility import withhold_if_new
from lti_app.tables.books import Adoption, CourseBook, Edition
from lti_app.tables.courses import Course, Launch
from lti_app.tables.edits import Edit
from lti_app.tables.stamps import take_turn


def take_upload(
    site: Site, db: Session, launch: Launch, upload: Upload, replaces: Edition | None = None
) -> Edition:
    """Store a file for a course to adopt: a book of its own, unless staff say what it `replaces`.

    A file that the course has had before is the edition that it was. Commits.
    """
    if known := _had_before(db, launch.course, upload, replaces):
        return known
    renamed = _as_successor(db, replaces, upload) if replaces else upload
    edition = store_edition(site, db, launch.user, renamed, replaces)
    take_turn(db, launch.course)  # which waits for a second sending of the same file
    if known := _had_before(db, launch.course, upload, replaces):
        site.files.rm_file(edition_path(edition.id))
        db.rollback()
        return known
    withhold_if_new(db, launch.course, edition.book_id)
    db.add(Adoption(course_id=launch.course_id, edition_id=edition.id))
    db.commit()
    return edition


def _had_before(
    db: Session, course: Course, upload: Upload, replaces: Edition | None
) -> Edition | None:
    same = adopted_editions(course.id).where(Edition.sha256 == upload.sha256)
    if replaces:
        same = same.where(Edition.book_id == replaces.book_id)
    return db.scalar(same.limit(1))


def _as_successor(db: Session, earlier: Edition, upload: Upload) -> Upload:
    old = load_book(db, earlier.id)
    if not could_be_editions(old, upload.book):
        raise Refusal(
            f"“{upload.book.title}” shares almost nothing with “{earlier.title}”, so it was "
            "not taken as a new edition. Add it as a book of its own."
        )
    return with_inherited_ids(db, earlier, upload, match_sections(old, upload.book))


def with_inherited_ids(
    db: Session, earlier: Edition, upload: Upload, matches: dict[str, str]
) -> Upload:
    """The upload, with the ids of the sections that its own stand for."""
    from epub_tools.read import read_book

    # A section that is new must not inherit what was said of a dropped one with the same id.
    editions = db.scalars(select(Edition).filter_by(book_id=earlier.book_id))
    used = {section.id for edition in editions for section in load_outline(edition).sections}
    ids = {
        (section.href, section.title): matches.get(section.id)
        or f"{section.id}-{upload.sha256[:4]}"
        for section in upload.book.sections
        if section.id in matches or section.id in used
    }
    return replace(upload, book=read_book(upload.epub, ids=ids))


def earlier_edition(db: Session, held: CourseBook) -> Edition | None:
    return db.get(Edition, held.edition.replaces_id) if held.edition.replaces_id else None


def later_edition(db: Session, held: CourseBook) -> Edition | None:
    """The one that the course went back from, or has yet to move to."""
    successors = adopted_editions(held.course_id).where(Edition.replaces_id == held.edition_id)
    return next(reversed(db.scalars(successors).all()), None)


def dropped_sections(earlier: Edition, guide: Guide) -> list[Section]:
    return [s for s in load_outline(earlier).sections if s.id not in guide.sections]


def unplaced_edits(db: Session, course: Course, held: CourseBook, guide: Guide) -> list[Edit]:
    """The edits that still hold, but name a section or term which this edition lacks."""
    found = load_findings(held.edition)
    terms = found and {*found.concepts, *edited(db, course, "concept", guide.book_id)}

    def lost(change: Change) -> bool:
        if change.book != guide.book_id or not change.value:
            return False
        if edited(db, course, change.kind, change.book).get(change.target) != change.value:
            return False
        return any(key not in guide.sections for key in _sections_named(change)) or bool(
            terms and any(key not in terms for key in _terms_named(change))
        )

    edits = select(Edit).filter_by(course_id=course.id, undone=False).order_by(Edit.id)
    return [e for e in db.scalars(edits) if any(lost(Change(**fields)) for fields in e.changes)]


def _sections_named(change: Change) -> Iterator[str]:
    match change.kind:
        case "badge":
            yield change.target
        case "requirement":
            yield from pair_of(change.target)
        case "aid":
            yield change.value["section"]
        case "concept":
            yield change.value["home"]


def _terms_named(change: Change) -> Iterator[str]:
    match change.kind:
        case "definition" | "term" | "check":
            yield change.target
        case "prerequisite":
            yield from pair_of(change.target)
