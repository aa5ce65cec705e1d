"""Many ranges of one book as true plain text, at far less than the cost of quoting each."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import lru_cache

from lxml import etree

from epub_tools.book import Book, Section, Span
from epub_tools.clean.sanitiser import page_tree
from epub_tools.markup import tags
from epub_tools.markup.parser import Element, all_text
from epub_tools.write.quotations import quote

BLANK = "_____"


def speller(book: Book) -> Callable[[str, Span, Sequence[Span]], str]:
    """A function from a section's id, a range and the blanks in it, to the range's words."""
    pages = {section.id: section.html for section in book.sections}
    tree_of = lru_cache(maxsize=4)(lambda section: page_tree(pages[section]))
    children_of = lru_cache(maxsize=64)(_children)

    def spell(section: str, span: Span, blanks: Sequence[Span]) -> str:
        holder, offset = tree_of(section), 0
        while holder.tag != "pre":
            children = children_of(holder)
            place = bisect_right(children, span.start - offset, key=lambda child: child[0])
            start, end, child = children[place - 1] if place else (0, 0, holder)
            if not place or offset + end < span.end or child.tag not in tags.BLOCKS:
                break
            holder, offset = child, offset + start
        html = etree.tostring(holder, method="html", encoding="unicode", with_tail=False)
        instead = {Span(blank.start - offset, blank.end - offset): BLANK for blank in blanks}
        part = Section("", "", "", html=html)
        return quote(part, span.start - offset, span.end - offset, instead=instead).text

    return spell


def _children(parent: Element) -> list[tuple[int, int, Element]]:
    """Each with its start and end in the parent's text."""
    children, offset = [], len(parent.text or "")
    for child in parent:
        end = offset + len(all_text(child))
        children.append((offset, end, child))
        offset = end + len(child.tail or "")
    return children
