"""Many ranges of one book as true plain text, at far less than the cost of quoting each."""

from bisect import bisect_right
from collections.abc import Callable, Container, Sequence
from functools import lru_cache

from lxml import etree

from epub_tools.book import Book, Section, Span
from epub_tools.clean.sanitiser import page_tree
from epub_tools.markup import roles, tags
from epub_tools.markup.parser import Element, all_text
from epub_tools.write.quotations import Quotation, quote

BLANK = "_____"


# From a section's id and a range to a small section that holds it, and the offset of that.
Narrow = Callable[[str, Span], tuple[Section, int]]


def narrower(book: Book, into: Container[str] = tags.BLOCKS) -> Narrow:
    """It goes down through the elements named in `into`, but not through a listing or a figure."""
    pages = {section.id: section.html for section in book.sections}
    tree_of = lru_cache(maxsize=4)(lambda section: page_tree(pages[section]))
    children_of = lru_cache(maxsize=64)(_children)

    def narrow(section: str, span: Span) -> tuple[Section, int]:
        holder, offset = tree_of(section), 0
        while holder.tag != "pre" and holder.get("data-kind") != roles.FIGURE:
            children = children_of(holder)
            place = bisect_right(children, span.start - offset, key=lambda child: child[0])
            start, end, child = children[place - 1] if place else (0, 0, holder)
            if not place or offset + end < span.end or child.tag not in into:
                break
            holder, offset = child, offset + start
        html = etree.tostring(holder, method="html", encoding="unicode", with_tail=False)
        is_whole = holder.getparent() is None
        return Section(section, "", "", html=pages[section] if is_whole else html), offset

    return narrow


def speller(book: Book) -> Callable[[str, Span, Sequence[Span]], str]:
    """A function from a section's id, a range and the blanks in it, to the range's words."""
    narrow = narrower(book)
    return lambda section, span, blanks: quote_narrowly(narrow, section, span, blanks).text


def quote_narrowly(narrow: Narrow, section: str, span: Span, blanks: Sequence[Span]) -> Quotation:
    part, offset = narrow(section, span)
    instead = {Span(blank.start - offset, blank.end - offset): BLANK for blank in blanks}
    return quote(part, span.start - offset, span.end - offset, instead=instead)


def _children(parent: Element) -> list[tuple[int, int, Element]]:
    """Each with its start and end in the parent's text."""
    children, offset = [], len(parent.text or "")
    for child in parent:
        end = offset + len(all_text(child))
        children.append((offset, end, child))
        offset = end + len(child.tail or "")
    return children
