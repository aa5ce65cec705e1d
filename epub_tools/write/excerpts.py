"""A range of a section as a page of its own: with its paragraphs, figures, tables and code.

A quotation, by contrast, holds no block, so that it can stand inside a sentence.
"""

import re
from collections.abc import Callable

from lxml import etree

from epub_tools.book import Section, Span
from epub_tools.clean.sanitiser import page_tree
from epub_tools.markup import roles, tags
from epub_tools.markup.parser import Element, all_text
from epub_tools.write.quotations import pictured_by

_INDIVISIBLE = tags.names("figure math svg tr")
_TABLE_HEAD = tags.names("caption colgroup thead")
_NOT_THE_TEXT = (roles.NOTE_MARK, roles.PAGE_BREAK)
_HEADING = re.compile("h[1-6]")
_DROPPED = "dropped"
_SMALL_TABLE = 1500  # characters; a longer one keeps its head and the rows in the range


def excerpt(section: Section, start: int, end: int, address: Callable[[str], str] = str) -> str:
    """Safe HTML for `section.text[start:end]`, to be put inside an element of class `book`.

    A formula, figure or small table that the range touches comes whole. `address` gives the URL
    for each of the section's relative ones. Headings become `h3`, and footnotes stay behind.

    >>> html = "<ol><li>One</li><li>10<sup>3</sup> m</li></ol><p>More.</p>"
    >>> excerpt(Section("a", "a", "A", "One103 mMore.", html), 3, 8)
    '<ol start="2"><li>10<sup>3</sup> m</li></ol>'
    """
    page = page_tree(section.html)
    _prune(page, 0, Span(start, end))
    for element in page.iterdescendants():
        is_mark = element.get("data-kind") in _NOT_THE_TEXT and element.tag not in tags.BLOCKS
        if is_mark or "popover" in element.attrib or "popovertarget" in element.attrib:
            element.tag = _DROPPED
        else:
            _move(element, section.id, address)
    etree.strip_elements(page, _DROPPED, with_tail=False)
    html = etree.tostring(page, method="html", encoding="unicode")
    return html.removeprefix("<page>").removesuffix("</page>")


def _prune(parent: Element, offset: int, wanted: Span) -> None:
    """Cut away what lies outside the range. `offset` is where the parent's text starts."""

    def kept(text: str | None) -> str:
        nonlocal offset
        first, offset = offset, offset + len(text or "")
        return (text or "")[max(0, wanted.start - first) : max(0, wanted.end - first)]

    has_words = bool("".join(parent.xpath("text()")).strip())
    parent.text = kept(parent.text)
    items_before = 0
    for child in parent:
        start, offset = offset, offset + len(all_text(child))
        if start < wanted.end and wanted.start < offset:
            is_inside = wanted.start <= start and offset <= wanted.end
            if not is_inside and not _comes_whole(child, offset - start):
                _prune(child, start, wanted)
        # A picture has no text. At an edge of the range, it belongs only if it is in a sentence.
        elif not (has_words and start == offset and start in (wanted.start, wanted.end)):
            items_before += child.tag == "li" and offset <= wanted.start
            if child.tag not in _TABLE_HEAD:
                child.tag = _DROPPED
        child.tail = kept(child.tail)
    if parent.tag == "ol" and items_before and (first := parent.get("start", "1")).isdecimal():
        parent.set("start", str(int(first[:9]) + items_before))


def _comes_whole(element: Element, length: int) -> bool:
    if element.tag == "table":
        return length <= _SMALL_TABLE
    is_figure = element.get("data-kind") == roles.FIGURE or pictured_by(element) is not None
    return is_figure or element.tag in _INDIVISIBLE


def _move(element: Element, section_id: str, address: Callable[[str], str]) -> None:
    """Fit an element for another page, which may hold several excerpts of this section."""
    if _HEADING.fullmatch(str(element.tag)):
        element.tag = "h3"
    if element.tag not in tags.SVG:  # a drawing refers to its own parts
        element.attrib.pop("id", None)
    for name in ("href", "src", "poster"):
        url = element.get(name, "")
        if element.tag == "a" and url.startswith("#"):
            url = section_id + url
        if url and not re.match("#|[A-Za-z]+:", url):
            element.set(name, address(url))
