"""A new edition of a course's book.

Each of its sections takes the id of the old section that it stands for, so links, edits and
progress need no change. Nothing is deleted: what finds no place is listed, and comes back with
the old edition.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import assert_never

from sqlalchemy import select
from sqlalchemy.orm import Session

from analysis.course.editions import could_be_editions, match_sections
from analysis.course.several_books import split_key
from epub_tools.book import Book, Section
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
from lti_app.course.changes import (
    AccommodationChange,
    AidChange,
    BadgeChange,
    Change,
    CheckChange,
    ConceptChange,
    CourseSchemeChange,
    CrossBookChange,
    DefinitionChange,
    DownloadBanChange,
    DueDateChange,
    ExcusalChange,
    ExtensionChange,
    GradingChange,
    GroupChange,
    GroupNameChange,
    InstructionsChange,
    NewConcept,
    NoteDisallowingChange,
    NoteHidingChange,
    OmissionChange,
    OwnSchemeChange,
    PassageChange,
    PrerequisiteChange,
    QuestionAskingChange,
    QuestionChange,
    QuestionHidingChange,
    ReadershipChange,
    RejectionChange,
    RequirementChange,
    ShowingChange,
    SplitBanChange,
    StandingChange,
    SuggestionChange,
    SyllabusChange,
    TermMarkChange,
    TitleChange,
    VersionChange,
    WithdrawalChange,
)
from lti_app.course.edits import changes_of, in_force, summary_of
from lti_app.course.guides import Guide
from lti_app.course.staff_passages import is_lost
from lti_app.course.summaries import Summary
from lti_app.course.visibility import withhold_if_new
from lti_app.tables.books import Adoption, CourseBook, Edition
from lti_app.tables.courses import Course, Launch
from lti_app.tables.edits import Edit
from lti_app.tables.stamps import take_turn


@dataclass(frozen=True)
class UnplacedEdit:
    summary: Summary
    words: list[str]  # what staff typed, for them to use elsewhere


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
    if not replaces:
        return db.scalar(same.limit(1))
    # Renewal may leave a book its old sections, and it never had a converted document's original.
    # Today's reading of the same file is then a new edition.
    for edition in db.scalars(same.where(Edition.book_id == replaces.book_id)).all():
        if _as_read(load_book(db, edition.id)) == _as_read(upload.book):
            return edition
    return None


def _as_read(book: Book) -> list[str]:
    """Its pages less their links and anchors, which follow the ids that sections inherit."""
    return [
        re.sub(r' (href|id|popovertarget)="[^"]*"', "", section.title + section.html)
        for section in book.sections
    ]


def _as_successor(db: Session, earlier: Edition, upload: Upload) -> Upload:
    old = load_book(db, earlier.id)
    if not could_be_editions(old, upload.book):
        raise Refusal(
            f"“{upload.book.title}” shares almost nothing with “{earlier.title}”, so it was "
            "not taken as a new edition. Add it as a book of its own."
        )
    matches = match_sections(old, upload.book)
    # A section that `earlier` lacks may be one that another edition had, with its work and links.
    for other in _editions_of(db, earlier.book_id):
        spare = {section.id for section in load_outline(other).sections} - {*matches.values()}
        if spare and other is not earlier and len(matches) < len(upload.book.sections):
            found = match_sections(load_book(db, other.id), upload.book)
            matches = {key: was for key, was in found.items() if was in spare} | matches
    return with_inherited_ids(db, earlier, upload, matches)


def _editions_of(db: Session, book: str) -> Sequence[Edition]:
    """Newest first."""
    query = select(Edition).filter_by(book_id=book).order_by(Edition.created_at.desc())
    return db.scalars(query).all()


def with_inherited_ids(
    db: Session, earlier: Edition, upload: Upload, matches: dict[str, str]
) -> Upload:
    """The upload, with the ids of the sections that its own stand for."""
    from epub_tools.read import read_book

    # A section that is new must not inherit what was said of a dropped one with the same id.
    editions = _editions_of(db, earlier.book_id)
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


def unplaced_edits(
    db: Session, course: Course, held: CourseBook, guide: Guide
) -> list[UnplacedEdit]:
    """The edits that still hold, but name a section or term which this edition lacks."""
    book, found = guide.book_id, load_findings(held.edition)
    terms = found and {*found.concepts, *in_force(db, course, ConceptChange, book)}
    others = filter(None, (earlier_edition(db, held), later_edition(db, held)))
    parents = {part.id: part.parent for other in others for part in load_outline(other).sections}

    def lacks(*sections: str) -> bool:
        return any(section not in guide.sections for section in sections)

    def lacks_term(*concepts: str) -> bool:
        return bool(terms and not terms.issuperset(concepts))

    def has_no_place(change: Change) -> bool:
        match change:
            case BadgeChange():
                return lacks(change.target)
            case StandingChange():  # a marked chapter loses nothing with one of its sections
                return lacks(change.target) and parents.get(change.target) not in guide.standings
            case RequirementChange():
                return lacks(*change.target)
            case CrossBookChange() | SuggestionChange():
                places = map(split_key, change.target)
                return lacks(*(section for owner, section in places if owner == book))
            case PassageChange(value=passage):
                return passage is not None and is_lost(db, guide, passage)
            case QuestionChange(value=question):
                return question is not None and lacks(question.section)
            case OmissionChange() | QuestionHidingChange() | QuestionAskingChange():
                return False  # what is gone needs no leaving out
            case AidChange(value=aid):
                return aid is not None and lacks(aid.section)
            case ConceptChange(value=concept):
                return isinstance(concept, NewConcept) and lacks(concept.home)
            case DefinitionChange() | TermMarkChange() | CheckChange():
                return lacks_term(change.target)
            case PrerequisiteChange():
                return lacks_term(*change.target)
            case SyllabusChange() | VersionChange():
                return False  # `syllabus_lines` fits them to whichever edition the course has
            case ReadershipChange() | ShowingChange() | DownloadBanChange() | RejectionChange():
                return False  # they name no place in a book
            case TitleChange():
                return False
            case GradingChange() | WithdrawalChange() | DueDateChange() | ExtensionChange():
                return False  # nor do those about activities
            case CourseSchemeChange() | OwnSchemeChange() | InstructionsChange() | ExcusalChange():
                return False
            case AccommodationChange() | NoteDisallowingChange():
                return False
            case GroupChange() | GroupNameChange() | SplitBanChange() | NoteHidingChange():
                return False  # or about students
            case _:
                assert_never(change)

    log = select(Edit).filter_by(course_id=course.id, undone=False).order_by(Edit.id)
    edits = {edit: changes_of(edit) for edit in db.scalars(log)}
    latest = {change.subject: change for changes in edits.values() for change in changes}
    return [
        UnplacedEdit(summary_of(edit), list(filter(None, map(_typed_words, changes))))
        for edit, changes in edits.items()
        if any(
            has_no_place(change)
            for change in changes
            if change.value and change.book in (book, "") and change == latest[change.subject]
        )
    ]


def _typed_words(change: Change) -> str | None:
    if isinstance(change, AidChange) and change.value:
        return change.value.url or change.value.text
    if isinstance(change, QuestionChange) and change.value:
        return change.value.stem.text
    if isinstance(change, PassageChange) and change.value:
        return change.value.text or change.value.reason
    return change.value if isinstance(change, DefinitionChange) else None
