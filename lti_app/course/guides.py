"""A guide is a book as one course sees it: the findings, with the course's edits on top."""

from collections.abc import Callable, Hashable, Mapping, Set, Sized
from dataclasses import dataclass
from functools import cache, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from sqlalchemy.orm import Session

from analysis.course.corrections import AddedConcept, correct, find_concept, with_concepts
from analysis.findings import Findings, Label
from analysis.terms import DEFAULT_READERSHIP
from epub_tools.book import Book, Section
from lti_app.core.caches import recent, remembered
from lti_app.course.book_index import TOP, BookIndex, index_of
from lti_app.course.books import course_books, load_book, load_findings, load_outline
from lti_app.course.changes import (
    Aid,
    AidChange,
    BadgeChange,
    BaseChange,
    ConceptChange,
    DefinitionChange,
    NewConcept,
    PrerequisiteChange,
    ReadershipChange,
    RequirementChange,
    Standing,
    StandingChange,
    Target,
    TermMarkChange,
    TitleChange,
    Value,
)
from lti_app.course.edits import in_force, listed_in_force, setting_in_force
from lti_app.course.names import as_named, given_name, needs_a_name, with_titles_of
from lti_app.course.snapshots import Snapshot, load_snapshot
from lti_app.tables.books import Analysis, CourseBook, Edition
from lti_app.tables.courses import Course
from lti_app.tables.stamps import stamp_of

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

BOOKS_KEPT = 2048  # on the shelves of a process; each is an open file, and some 20 KB
ITEM_BYTES = 200  # about what an entry of a dict or list takes


@dataclass(frozen=True)
class EditedBook:
    """The large part of a guide, which is read from a snapshot as far as it is needed."""

    book: Book
    findings: Findings
    index: BookIndex
    unnamed: bool = False


@dataclass(frozen=True, eq=False)
class Guide:
    """Made anew whenever the course or the findings change, and shared by the whole class."""

    stamp: tuple[str, str]  # a key for what is made from it, which does not keep it in memory
    book_id: str
    edition_id: str
    edited: EditedBook
    analysis: Analysis
    readership: str
    rulings: Mapping[str, Label]  # the labels that staff gave, by section
    standings: Mapping[str, Standing]  # by section
    marked_terms: Mapping[str, bool]  # concepts that staff want always, or never, marked
    aids: dict[str, list[Aid]]  # by section

    @property
    def book(self) -> Book:
        """The outline: `books.load_section` gives a section's text."""
        return self.edited.book

    @property
    def findings(self) -> Findings:
        """Empty until the analysis is done."""
        return self.edited.findings

    @property
    def index(self) -> BookIndex:
        return self.edited.index

    @property
    def sections(self) -> dict[str, Section]:
        return self.edited.index.sections

    @property
    def unnamed(self) -> bool:
        """Its file has no real title, and staff have given it none."""
        return self.edited.unnamed

    @property
    def labels(self) -> dict[str, Label]:
        """By section, before the class has its say: see `study.verdicts`."""
        found = self.findings.sections.values()
        return {**{s.id: s.hardness.label for s in found if s.hardness}, **self.rulings}

    @property
    def edition_revision(self) -> str:
        """A key for what is made from the book's text, which a new parse may change."""
        return self.stamp[1]

    def title(self, section_id: str) -> str:
        """Says which section is meant even out of context, as "Introduction" does not."""
        return self.index.titles[section_id]

    def children(self, parent: str | None) -> list[Section]:
        return self.index.children.get(parent or TOP, [])

    def subtree(self, section_id: str) -> list[Section]:
        """A section and all beneath it, in reading order."""
        below = (part for child in self.children(section_id) for part in self.subtree(child.id))
        return [self.sections[section_id], *below]


def once_per_guide(
    prepare: Callable[Concatenate[Guide, Arguments], Result],
) -> Callable[Concatenate[Guide, Arguments], Result]:
    """Keep a function's result while it is in use. Keyword arguments are not part of the key.

    What a section's page needs belongs in `BookIndex`, where no reader waits for it.
    """

    @wraps(prepare)
    def recall(guide: Guide, /, *arguments: Arguments.args, **tools: Arguments.kwargs) -> Result:
        def sized() -> tuple[Result, int]:
            result = prepare(guide, *arguments, **tools)
            return result, ITEM_BYTES * len(result) if isinstance(result, Sized) else 0

        return recent.get((prepare, guide.stamp, arguments), sized)

    return recall


class Shelf(dict[str, Guide]):
    """A guide for each of a course's books, by book id."""

    def __init__(self, guides: dict[str, Guide]) -> None:
        super().__init__(guides)
        self.prepared: dict[Hashable, Any] = {}  # small things that are made from all the books


@remembered(BOOKS_KEPT, key=stamp_of, size=lambda shelf: min(len(shelf) + 1, BOOKS_KEPT))
def course_guides(db: Session, course: Course) -> Shelf:
    return Shelf({held.book_id: _guide(db, course, held) for held in course_books(db, course)})


def part_of(shelf: Shelf, books: Set[str]) -> Shelf:
    """It is kept with the whole shelf, and so is what is made from it, such as the paths."""
    if len(books) == len(shelf):
        return shelf
    if (key := frozenset(books)) not in shelf.prepared:
        shelf.prepared.setdefault(key, Shelf({book: shelf[book] for book in shelf if book in key}))
    part: Shelf = shelf.prepared[key]
    return part


def _guide(db: Session, course: Course, held: CourseBook) -> Guide:
    def edits(kind: type[BaseChange[Value, Target]]) -> Mapping[Target, Value]:
        return in_force(db, course, kind, held.book_id)

    aids: dict[str, list[Aid]] = {}
    for aid in edits(AidChange).values():
        aids.setdefault(aid.section, []).append(aid)
    return Guide(
        stamp=(course.revision, held.edition.revision),
        book_id=held.book_id,
        edition_id=held.edition_id,
        edited=load_snapshot(db, book_snapshot(db, course, held.edition)),
        analysis=held.edition.analysis,
        readership=setting_in_force(db, course, ReadershipChange) or DEFAULT_READERSHIP,
        rulings=edits(BadgeChange),
        standings=edits(StandingChange),
        marked_terms=edits(TermMarkChange),
        aids=aids,
    )


def book_edits(db: Session, course: Course, book_id: str) -> list[list[object]]:
    """All that `_edited` heeds. Other edits, such as a due date, leave its snapshot as it is."""
    kinds = ConceptChange, DefinitionChange, PrerequisiteChange, RequirementChange, TitleChange
    return listed_in_force(db, course, kinds, book_id)


def book_snapshot(db: Session, course: Course, edition: Edition) -> Snapshot[EditedBook]:
    """The courses that have left a book as it is share one."""
    edits = book_edits(db, course, edition.book_id)
    owner = course.id if any(edits) else edition.id
    sources = edition.revision, edits
    return Snapshot(EditedBook, owner, edition.id, sources, lambda: _edited(db, course, edition))


def _edited(db: Session, course: Course, edition: Edition) -> EditedBook:
    def edits(kind: type[BaseChange[Value, Target]]) -> Mapping[Target, Value]:
        return in_force(db, course, kind, edition.book_id)

    outline = load_outline(edition)
    book = as_named(db, course, edition.book_id, outline)
    whole = cache(lambda: load_book(db, edition.id))
    added = [
        _added(whole, edition.revision, key, new.name, new.home)
        for key, new in edits(ConceptChange).items()
        if isinstance(new, NewConcept)
    ]
    dropped = {key for key, new in edits(ConceptChange).items() if new == "removed"}
    found = load_findings(edition) or Findings(sections={}, concepts={})
    findings = correct(
        with_concepts(with_titles_of(book, found), added, dropped),
        definitions=edits(DefinitionChange),
        prerequisites=edits(PrerequisiteChange),
        requirements=edits(RequirementChange),
    )
    unnamed = needs_a_name(outline) and not given_name(db, course, edition.book_id)
    return EditedBook(book, findings, index_of(book, findings), unnamed)


@remembered(1024, key=lambda whole, *rest: rest)
def _added(
    whole: Callable[[], Book], revision: str, key: str, name: str, home: str
) -> AddedConcept:
    return find_concept(whole(), key, name, home)


def aid_path(aid_id: str) -> str:
    """Where an aid's image is among the site's files."""
    return f"aids/{aid_id}"
