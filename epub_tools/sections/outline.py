"""Decides where pages start, from the contents list and the headings.

A file is no guide by itself: it may hold one section, five chapters or half a paragraph.
A page should be what a teacher would assign: section 3.2, or a short chapter.
"""

import re

from epub_tools.sections.page_starts import Node
from epub_tools.sections.titles import is_matter, kind_of_title, label_of, split_number

# A page with more words than this is divided, if it has parts to divide into.
LONG_CHAPTER = 3000
LONG_SECTION = 6000
# The same for headings that the contents list leaves out, which are a weaker signal.
LONG_UNLISTED_CHAPTER = 4500
LONG_UNLISTED_SECTION = 12_000
# A heading over fewer words than this makes no page, unless it is numbered or opens a file.
SHORTEST_PAGE = 40

_CAPTION = re.compile(r"(table|figure|example) (\d|of )", re.I)
_PARTS = ("part", "unit", "book")


def outline(candidates: list[Node]) -> list[Node]:
    """The tree of pages, from the places where one could start, in reading order."""
    roots: list[Node] = []
    path: list[Node] = []
    for node in candidates:
        while path and not _contains(path[-1], node):
            path.pop()
        (path[-1].children if path else roots).append(node)
        path.append(node)
    roots = roots[:1] + [root for root in roots[1:] if not _is_scrap(root)]
    for root in roots:
        _prune(root, in_chapter=False)
    return roots


def _contains(outer: Node, inner: Node) -> bool:
    """Numbers and labels overrule the depths of the contents list, which is often flat."""
    number = split_number(outer.title)[0]
    if number and split_number(inner.title)[0].startswith(f"{number}."):
        return True
    if outer.depth == inner.depth:
        return label_of(outer.title) in _PARTS and label_of(inner.title) == "chapter"
    return outer.depth < inner.depth


def _prune(node: Node, *, in_chapter: bool) -> None:
    if not _divides(node, in_chapter=in_chapter):
        node.children = []
    keep_all = any(child.opens_file for child in node.children)
    node.children = [child for child in node.children if keep_all or not _is_scrap(child)]
    is_chapter = label_of(node.title) not in _PARTS and len(node.children) > 1
    for child in node.children:
        _prune(child, in_chapter=is_chapter and label_of(child.title) != "chapter")


def _divides(node: Node, *, in_chapter: bool) -> bool:
    children = node.children
    if any(child.opens_file for child in children):
        return True
    if kind_of_title(node.title) or is_matter(node.title):
        return False
    is_appendix = label_of(node.title) == "appendix"
    if not is_appendix and any(label_of(child.title) == "chapter" for child in children):
        return True
    number = split_number(node.title)[0]
    is_section = "." in number
    numbered = sum(_is_numbered_section(child, number) for child in children)
    if not is_section and numbered > 1 and (node.listed or not in_chapter):
        return True
    words = sum(part.words for part in node.walk())
    if any(child.listed for child in children):
        return words > (LONG_SECTION if is_section else LONG_CHAPTER)
    is_chapter = not (is_section or in_chapter or is_appendix)
    return words > (LONG_UNLISTED_CHAPTER if is_chapter else LONG_UNLISTED_SECTION)


def _is_numbered_section(node: Node, chapter_number: str) -> bool:
    number = split_number(node.title)[0]
    return number.count(".") == 1 and number.startswith(chapter_number)


def _is_scrap(node: Node) -> bool:
    """Such as the lines of a title page, each of which some tools list as a chapter."""
    if node.opens_file or split_number(node.title)[0] or kind_of_title(node.title):
        return False
    if not node.children and _CAPTION.match(node.title):
        return True
    return sum(part.words for part in node.walk()) < (SHORTEST_PAGE if node.depth else 1)
