"""Sections that frame a chapter's lessons rather than teach."""

from collections import Counter

from analysis.text.english.turns_of_phrase import CHAPTER_OPENING, RECAP
from epub_tools.book import Book, Section

RECURRING = 3  # sections with one title


def frames(book: Book) -> set[str]:
    """The sections that head or open a chapter, or that every chapter has."""
    parents = {section.parent for section in book.sections if section.parent}
    return parents | openings(book) | routines(book)


def openings(book: Book) -> set[str]:
    """The sections that only open a chapter, such as "Introduction" or "Why It Matters".

    A numbered one is a lesson, whatever its title.
    """
    recurring = routines(book)
    firsts = {section.parent: section for section in reversed(book.sections) if section.parent}
    return {
        section.id
        for section in firsts.values()
        if not section.number and (CHAPTER_OPENING.match(section.title) or section.id in recurring)
    }


def recaps(book: Book) -> set[str]:
    """The sections that go over their chapter again, such as "Summary" or "Key Points"."""
    return {
        section.id
        for section in book.sections
        if section.parent and RECAP.fullmatch(_bare_title(section))
    }


def routines(book: Book) -> set[str]:
    """The sections whose title comes back chapter after chapter, such as "Summary"."""
    counts = Counter(map(_bare_title, book.sections))
    return {section.id for section in book.sections if counts[_bare_title(section)] >= RECURRING}


def _bare_title(section: Section) -> str:
    return section.title.removeprefix(section.number).strip(" .:").lower()
