"""A book as plain data.

Every offset counts code points in `Section.text`, which is the text nodes of `Section.html`
joined in order: what a browser calls `textContent`. Badges, terms, search, notes and exports
all use these offsets.
"""

from dataclasses import dataclass, replace
from enum import StrEnum

DOCUMENT = "document.xhtml"  # the one page of a source that was not an EPUB
ORIGINAL = "EPUB/original.pdf"  # a PDF itself, in the EPUB that is made from it


class BookError(Exception):
    """A file that cannot be read as a book. The message gives the cause and the remedy."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


@dataclass(frozen=True, slots=True)
class Notice:
    """A fault that did not stop the work, with a stable code and words to act on."""

    code: str
    message: str


class SectionKind(StrEnum):
    BODY = "body"
    FRONT_MATTER = "front-matter"
    BACK_MATTER = "back-matter"
    EXERCISES = "exercises"
    GLOSSARY = "glossary"
    INDEX = "index"
    REFERENCES = "references"


class BlockKind(StrEnum):
    PROSE = "prose"
    HEADING = "heading"
    OBJECTIVES = "objectives"
    SUMMARY = "summary"
    CAPTION = "caption"
    TABLE = "table"
    CODE = "code"
    FORMULA = "formula"
    FOOTNOTE = "footnote"
    EXERCISE = "exercise"
    GLOSSARY = "glossary"
    INDEX = "index"
    REFERENCE = "reference"


@dataclass(frozen=True, slots=True)
class Span:
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Block:
    """A paragraph, heading, list item or cell. Blocks never overlap."""

    kind: BlockKind
    start: int
    end: int
    worked: bool = False  # an exercise inside an example or a note, which is read with the text
    depth: int = 0  # how many list items it stands in


@dataclass(frozen=True, slots=True)
class Link:
    """The authors' cross-reference to the section with id `target`."""

    start: int
    end: int
    target: str


@dataclass(frozen=True, slots=True)
class Figure:
    path: str  # a `Resource.path`, or "" for a drawing inside the page
    caption: str
    offset: int
    anchor: str  # an id in the section's HTML


@dataclass(frozen=True, slots=True)
class PrintPage:
    label: str
    offset: int
    anchor: str


@dataclass(frozen=True, slots=True)
class Exercise:
    """A question that the authors set."""

    start: int  # of all that is printed for it here, with any solution that stands beside it
    end: int
    stem: Span  # without its number, but with its options
    options_start: int  # the stem's end, where it has none
    options: tuple[Span, ...] = ()  # the items of a list that ends it, which may be its parts
    context: tuple[Span, ...] = ()  # what it shares with its neighbours, such as instructions
    solution: Span | None = None  # without its label
    solution_section: str = ""  # where the solution stands, if that is not here
    topic: str = ""  # the id of the section that the heading above it names


@dataclass(frozen=True, slots=True)
class Section:
    """One page of the reader. A part or chapter holds only the text before its first child.

    `html` is sanitised. Its links are relative, `SECTION-ID#anchor` and `files/RESOURCE-PATH`,
    so one copy serves every course.
    """

    id: str  # from the book, so it survives re-import; only a-z, 0-9 and "-"
    href: str  # relative to the package document, with a fragment if it starts inside a file
    title: str  # as the contents list gives it, number included
    text: str = ""
    html: str = ""
    number: str = ""  # "3.2", where the book numbers it
    parent: str | None = None
    kind: SectionKind = SectionKind.BODY
    blocks: tuple[Block, ...] = ()
    symbols: tuple[Span, ...] = ()  # code, formulas and note marks inside a block: not words
    terms: tuple[Span, ...] = ()  # what the authors marked as a term
    emphasis: tuple[Span, ...] = ()  # bold or italic, which often stands for a term
    links: tuple[Link, ...] = ()
    figures: tuple[Figure, ...] = ()
    pages: tuple[PrintPage, ...] = ()
    exercises: tuple[Exercise, ...] = ()
    solutions: tuple[Span, ...] = ()  # printed here, for exercises anywhere


@dataclass(frozen=True, slots=True)
class GlossaryEntry:
    term: str
    definition: str
    section: str  # where the entry stands, which may be far from where the term is taught
    offset: int


@dataclass(frozen=True, slots=True)
class IndexEntry:
    """One place that the index gives for a term."""

    term: str
    section: str
    offset: int


@dataclass(frozen=True, slots=True)
class Resource:
    """An image, font or recording that the pages use."""

    path: str
    member: str  # its name in the zip
    media_type: str
    obfuscation: str = ""  # the key in hexadecimal, for an obfuscated font


@dataclass(frozen=True, slots=True)
class Book:
    title: str
    sections: tuple[Section, ...]  # in reading order
    identifier: str = ""
    authors: tuple[str, ...] = ()
    language: str = ""
    rights: str = ""
    css: str = ""  # scoped to `.book`; its URLs are relative, like those of the sections
    cover: str = ""  # a `Resource.path`
    resources: tuple[Resource, ...] = ()
    glossary: tuple[GlossaryEntry, ...] = ()
    index: tuple[IndexEntry, ...] = ()
    warnings: tuple[Notice, ...] = ()


def outline_of(book: Book) -> Book:
    """The book with only what a contents list needs of each section."""
    headings = (
        Section(
            id=section.id,
            href=section.href,
            title=section.title,
            number=section.number,
            parent=section.parent,
            kind=section.kind,
            pages=section.pages,
        )
        for section in book.sections
    )
    return replace(book, sections=tuple(headings))
