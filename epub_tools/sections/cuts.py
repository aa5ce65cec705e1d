"""Cuts the files of a book into pages."""

from lxml import etree

from epub_tools.markup import tags
from epub_tools.markup.parser import HEADINGS, Element, is_blank

_LONGEST_COPIED = 1000  # a wrapper's attributes recur on every page that is cut from it


def opening(target: Element, body: Element) -> Element:
    """Where to cut so that `target` opens a page: before its wrappers and any empty anchors."""
    element = next(target.iterancestors(*HEADINGS, "p", "pre"), target)
    while element is not body and (parent := element.getparent()) is not None:
        previous = element.getprevious()
        if previous is None:
            if (parent.text or "").strip():
                break
            element = parent
        elif (
            (previous.tag in tags.BLOCKS or previous.tag in tags.INLINE)
            and not (previous.tail or "").strip()
            and is_blank(previous)
        ):
            element = previous
        else:
            break
    return element


def cut(bodies: list[Element], starts: list[Element]) -> list[Element]:
    """A page for each start, with all up to the next. Of equal starts, the last gets the text."""
    pages = [etree.Element("page") for _ in starts]
    opens = dict(zip(starts, pages, strict=True))
    inner: dict[Element, list[Element]] = {body: [] for body in bodies}
    for start in opens:
        if start not in inner:
            inner[next(up for up in start.iterancestors() if up in inner)].append(start)
    page = pages[0]
    for body in bodies:
        pieces = [(start, _split_off(start, body)) for start in reversed(inner[body])]
        for start, piece in [(body, body), *reversed(pieces)]:
            page = opens.get(start, page)
            page.append(piece)
    return pages


def _split_off(start: Element, body: Element) -> Element:
    """Move `start` and all after it into copies of its ancestors, and return that of `body`."""
    moved = [start, *start.itersiblings()]
    for ancestor in list(start.iterancestors()):
        copy = etree.Element(ancestor.tag)
        for name in ("class", "lang", "dir", "data-kind", "data-type"):
            if 0 < len(value := ancestor.get(name, "")) <= _LONGEST_COPIED:
                copy.set(name, value)
        copy.extend(moved)
        if ancestor is body:
            break
        copy.tail, ancestor.tail = ancestor.tail, None
        moved = [copy, *ancestor.itersiblings()]
    return copy
