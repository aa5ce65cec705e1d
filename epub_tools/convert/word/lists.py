"""Word has only numbered paragraphs. Here they become nested lists with the same labels."""

import json
import re

from lxml import etree

from epub_tools.convert.word.numbering import BULLET, Item
from epub_tools.markup.parser import Element

_TYPES = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}
_WIDEST_HANGING_LABEL = 5  # a wider one would hang off the edge of a phone


def nest_lists(items: dict[Element, Item]) -> None:
    """`items` has the paragraphs in their order."""
    open_items: list[tuple[Item, Element]] = []
    for paragraph, item in items.items():
        if open_items and paragraph.getprevious() is not open_items[0][1].getparent():
            open_items = []
        sibling = None
        while open_items and not _is_inside(item, open_items[-1][0]):
            sibling = open_items.pop()
        if not item.label:
            open_items += [sibling] if sibling else []
            if open_items:
                open_items[-1][1].append(paragraph)
            continue
        if sibling and sibling[0].form == item.form:
            sibling[1].addnext(paragraph)
        else:
            holder = _new_list(item)
            if open_items:
                open_items[-1][1].append(holder)
            else:
                paragraph.addprevious(holder)
            holder.append(paragraph)
        _label(paragraph, item)
        open_items.append((item, paragraph))


def _is_inside(item: Item, outer: Item) -> bool:
    if item.list_id == outer.list_id or item.indent == outer.indent:
        return item.level > outer.level
    return item.indent > outer.indent


def _new_list(item: Item) -> Element:
    if item.form == BULLET:
        return etree.Element("ul")
    return etree.Element("ol", start=str(item.count), type=_TYPES.get(item.form, "1"))


def _label(paragraph: Element, item: Item) -> None:
    paragraph.tag = "li"
    if item.form == BULLET:
        return
    paragraph.set("value", str(item.count))
    is_as_html_counts = item.form in ("decimal", *_TYPES) and item.count <= 26
    if not (is_as_html_counts and re.fullmatch(r"(\d+|[a-zA-Z]|[ivx]+|[IVX]+)\.", item.label)):
        place = "inside" if len(item.label) > _WIDEST_HANGING_LABEL else "outside"
        marker = json.dumps(f"{item.label} ", ensure_ascii=False)
        paragraph.set("style", f"list-style:{place} {marker}")
