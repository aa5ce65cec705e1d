"""A guide is a book as one course sees it: the findings, with the course's edits on top."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, wraps
from threading import Condition, Lock
from typing import Any, Concatenate, ParamSpec, TypeVar

from cachetools import LRUCache, cached
from sqlalchemy.orm import Session

from analysis.course.corrections import AddedConcept, correct, find_concept, with_concepts
from analysis.findings import Findings, Label
from analysis.terms import DEFAULT_READERSHIP
from epub_tools.book import Book, Section
from lti_app.core.caches import remembered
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
    Value,
)
from lti_app.course.edits import in_force, setting_in_force
from lti_app.course.names import as_named, given_name, needs_a_name, with_titles_of
from lti_app.tables.books import Analysis, CourseBook
from lti_app.tables.courses import Course
from lti_app.tables.stamps import stamp_of

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

GROWTH = 4  # bytes of memory, with the syllabus and all, to a byte of stored JSON
SHELF_BYTES = 50_000
WHOLE = 1_000_000  # the parts into which `book_cache_mb` is shared out


@dataclass(frozen=True, eq=False)
class Guide:
    """Made anew whenever the course or the findings change, and shared by the whole class."""

    stamp: tuple[str, str]  # a key for what is made from it, which does not keep it in memory
    book_id: str
    edition_id: str
    book: Book  # the outline: `books.load_section` gives a section's text
    sections: dict[str, Section]
    analysis: Analysis
    findings: Findings  # empty until the analysis is done
    readership: str
    labels: dict[str, Label]  # by section, before the class has its say: see `study.verdicts`
    rulings: Mapping[str, Label]  # those of the labels that staff gave
    standings: Mapping[str, Standing]  # by section
    marked_terms: Mapping[str, bool]  # concepts that staff want always, or never, marked
    aids: dict[str, list[Aid]]  # by section
    unnamed: bool = False  # its file has no real title, and staff have given it none
    prepared: dict[object, Any] = field(default_factory=dict, repr=False)

    @property
    def edition_revision(self) -> str:
        """A key for what is made from the book's text, which a new parse may change."""
        return self.stamp[1]

    def title(self, section_id: str) -> str:
        """Says which section is meant even out of context, as "Introduction" does not."""
        return _titles(self)[section_id]

    def children(self, parent: str | None) -> list[Section]:
        return _children(self).get(parent, [])

    def subtree(self, section_id: str) -> list[Section]:
        """A section and all beneath it, in reading order."""
        below = (part for child in self.children(section_id) for part in self.subtree(child.id))
        return [self.sections[section_id], *below]


def once_per_guide(
    prepare: Callable[Concatenate[Guide, Arguments], Result],
) -> Callable[Concatenate[Guide, Arguments], Result]:
    """Keep a function's result with the guide. Keyword arguments are not part of the key."""

    @wraps(prepare)
    def recall(guide: Guide, /, *arguments: Arguments.args, **tools: Arguments.kwargs) -> Result:
        key = (prepare, arguments)
        if key not in guide.prepared:
            guide.prepared[key] = prepare(guide, *arguments, **tools)
        result: Result = guide.prepared[key]
        return result

    return recall


@once_per_guide
def _children(guide: Guide) -> dict[str | None, list[Section]]:
    children: dict[str | None, list[Section]] = {}
    for section in guide.book.sections:
        children.setdefault(section.parent, []).append(section)
    return children


@once_per_guide
def _titles(guide: Guide) -> dict[str, str]:
    repeats = Counter(section.title for section in guide.book.sections)
    titles = {}
    for section in guide.book.sections:
        vague = not section.number and (repeats[section.title] > 1 or " " not in section.title)
        titles[section.id] = section.title
        if vague and section.parent:
            titles[section.id] += f" ({guide.sections[section.parent].title})"
    return titles


class Shelf(dict[str, Guide]):
    """A guide for each of a course's books, by book id."""

    def __init__(self, guides: dict[str, Guide], share_of_memory: int) -> None:
        super().__init__(guides)
        self.share_of_memory = share_of_memory
        self.prepared: dict[object, Any] = {}  # what is made from all the books, and goes with them
        self.preparing = Lock()


_shelves: LRUCache[object, Shelf] = LRUCache(WHOLE, getsizeof=lambda shelf: shelf.share_of_memory)
_shelving = Condition()


@cached(_shelves, key=stamp_of, condition=_shelving)
def course_guides(db: Session, course: Course) -> Shelf:
    books = course_books(db, course)
    stored = sum(len(held.edition.outline) + len(held.edition.findings or b"") for held in books)
    budget = db.info["settings"].book_cache_mb * 2**20
    # The latest is kept, however large.
    share = min(WHOLE * (SHELF_BYTES + GROWTH * stored) // max(budget, 1), WHOLE)
    with _shelving:  # room is made first, since a process keeps the most memory that it has used
        while _shelves.currsize + share > WHOLE:
            _shelves.popitem()
    return Shelf({held.book_id: _guide(db, course, held) for held in books}, share)


def _guide(db: Session, course: Course, held: CourseBook) -> Guide:
    def edits(kind: type[BaseChange[Value, Target]]) -> Mapping[Target, Value]:
        return in_force(db, course, kind, held.book_id)

    outline = load_outline(held.edition)
    book = as_named(db, course, held.book_id, outline)
    whole = cache(lambda: load_book(db, held.edition_id))
    added = [
        _added(whole, held.edition.revision, key, new.name, new.home)
        for key, new in edits(ConceptChange).items()
        if isinstance(new, NewConcept)
    ]
    dropped = {key for key, new in edits(ConceptChange).items() if new == "removed"}
    found = load_findings(held.edition) or Findings(sections={}, concepts={})
    findings = correct(
        with_concepts(with_titles_of(book, found), added, dropped),
        definitions=edits(DefinitionChange),
        prerequisites=edits(PrerequisiteChange),
        requirements=edits(RequirementChange),
    )
    found_labels = {s.id: s.hardness.label for s in findings.sections.values() if s.hardness}
    aids: dict[str, list[Aid]] = {}
    for aid in edits(AidChange).values():
        aids.setdefault(aid.section, []).append(aid)
    return Guide(
        stamp=(course.revision, held.edition.revision),
        book_id=held.book_id,
        edition_id=held.edition_id,
        book=book,
        sections={section.id: section for section in book.sections},
        analysis=held.edition.analysis,
        findings=findings,
        readership=setting_in_force(db, course, ReadershipChange) or DEFAULT_READERSHIP,
        labels={**found_labels, **edits(BadgeChange)},
        rulings=edits(BadgeChange),
        standings=edits(StandingChange),
        marked_terms=edits(TermMarkChange),
        aids=aids,
        unnamed=needs_a_name(outline) and not given_name(db, course, held.book_id),
    )


@remembered(1024, key=lambda whole, *rest: rest)
def _added(
    whole: Callable[[], Book], revision: str, key: str, name: str, home: str
) -> AddedConcept:
    return find_concept(whole(), key, name, home)


def aid_path(aid_id: str) -> str:
    """Where an aid's image is among the site's files."""
    return f"aids/{aid_id}"
