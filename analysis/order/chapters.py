"""The pieces of a book that a syllabus lists."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from analysis.text.english.turns_of_phrase import PART_TITLE
from epub_tools.book import DOCUMENT, Book, Section, SectionKind

TITLE_PAGE_WORDS = 150  # fewer, and it is a title page


def subtrees(book: Book) -> dict[str, list[Section]]:
    """For each section: itself and all beneath it, in reading order."""
    parents = {section.id: section.parent for section in book.sections}
    found = defaultdict(list)
    for section in book.sections:
        holder: str | None = section.id
        while holder is not None:
            found[holder].append(section)
            holder = parents[holder]
    return dict(found)


def chapters_of(book: Book, words: Mapping[str, int]) -> list[Section]:
    """The chapters, from inside their parts if need be. A lone document is one chapter.

    `words` gives the length of each section's own text.
    """
    tree = subtrees(book)
    first = book.sections[0]
    if len(tree[first.id]) == len(book.sections) and first.href == DOCUMENT:
        return [first]
    size = {head: sum(words.get(part.id, 0) for part in parts) for head, parts in tree.items()}
    total = sum(words.values())

    def beneath(parent: str | None) -> Iterator[Section]:
        for section in tree[parent][1:] if parent else book.sections:
            if section.parent != parent or section.kind is not SectionKind.BODY:
                continue
            holds_chapters = PART_TITLE.match(section.title) or size[section.id] > 0.9 * total
            if holds_chapters and len(tree[section.id]) > 1:
                yield from beneath(section.id)
            elif size[section.id] >= TITLE_PAGE_WORDS:
                yield section

    return list(beneath(None)) or [section for section in book.sections if not section.parent]


def words_by_section(book: Book) -> dict[str, int]:
    return {section.id: len(section.text.split()) for section in book.sections}
