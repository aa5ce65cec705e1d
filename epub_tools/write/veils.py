"""Takes stretches out of a section's page. Each leaves as many spaces, so offsets still hold."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from lxml import etree

from epub_tools.book import Span
from epub_tools.clean.sanitiser import page_tree
from epub_tools.markup import tags
from epub_tools.markup.parser import Element, all_text

_WHOLE = tags.names("math svg")
_PARTS = tags.names("li dd dt td th tr tbody thead tfoot caption figcaption summary")
_HOLDERS = _PARTS | tags.names("article aside blockquote div dl ol section table ul")
_PICTURES = tags.names("img audio video")
_SLOT, _VEILED = "veil-slot", "veiled"
_WRITTEN_SLOT = re.compile(rf'<{_SLOT} n="(\d+)"></{_SLOT}>')


@dataclass(frozen=True, slots=True)
class Veil:
    start: int
    end: int
    instead: str  # markup to stand in its place or, if it is empty, after the block that ends there
    leaves_boxes: bool = False  # an empty one goes after any box, list or table that it is in


def apply_veils(html: str, veils: Iterable[Veil]) -> str:
    """Of veils that overlap, the first is kept. Apply marks and signposts beforehand.

    >>> apply_veils("<p>Why?</p><p>So.</p>", [Veil(4, 7, "<hr>")])
    '<p>Why?</p><hr><p hidden="">   </p>'
    """
    kept: list[Veil] = []
    for veil in sorted(veils, key=lambda veil: (veil.start, veil.start < veil.end, -veil.end)):
        if not kept or kept[-1].end <= veil.start or veil.leaves_boxes:
            kept.append(veil)
    if not kept:
        return html
    page = page_tree(html)
    slots = {veil: etree.Element(_SLOT, n=str(number)) for number, veil in enumerate(kept)}
    firsts: dict[Veil, Element] = {}
    _hide_within(page, 0, [veil for veil in kept if veil.start < veil.end], firsts)
    for veil in reversed(kept):
        if veil in firsts:
            _add_slot(firsts[veil], slots[veil])
        elif veil.start == veil.end:
            _add_after(page, veil, slots[veil])
    for hidden in page.xpath(f"//*[@{_VEILED}]"):
        _empty(hidden)
    written = etree.tostring(page, method="html", encoding="unicode")
    inside = written[len("<page>") : -len("</page>")]
    return _WRITTEN_SLOT.sub(lambda slot: kept[int(slot[1])].instead, inside)


def _empty(hidden: Element) -> None:
    """What links lead to stays, beside whatever stands in its place."""
    del hidden.attrib[_VEILED]
    anchors = hidden.xpath("descendant-or-self::*[not(ancestor::math or ancestor::svg)]/@id")
    hidden.attrib.pop("id", None)
    hidden.text, hidden[:] = " " * len(all_text(hidden)), []
    if hidden.tag in _PICTURES:
        hidden.tag = "span"
        hidden.attrib.clear()
        hidden.set("hidden", "")
    add = hidden.append if hidden.tag in _PARTS else hidden.addprevious
    for anchor in anchors:
        add(etree.Element("span", id=anchor))


def _add_after(page: Element, veil: Veil, slot: Element) -> None:
    """Go down towards the last letter before the offset, for as long as a block may stand there."""
    parent, offset = page, 0
    while True:
        offset += len(parent.text or "")
        for child in parent:
            end = offset + len(all_text(child))
            if offset < veil.start <= end:
                break
            offset = end + len(child.tail or "")
            if end < veil.start <= offset and (child.tail or "").strip():
                parent.append(slot)
                return
        else:
            parent.append(slot)
            return
        is_plain = child.tag in ("div", "section", "article") and not child.get("data-kind")
        if not is_plain and (veil.leaves_boxes or child.tag not in _HOLDERS):
            child.addnext(slot)
            return
        parent = child


def _hide_within(
    parent: Element, offset: int, veils: list[Veil], firsts: dict[Veil, Element]
) -> None:
    children = list(parent)
    text = parent.text or ""
    parent.text, wrappers = _wrapped(text, offset, veils, firsts)
    parent[:0] = wrappers
    offset += len(text)
    for child in children:
        text, tail = all_text(child), child.tail or ""
        words = Span(offset + len(text) - len(text.lstrip()), offset + len(text.rstrip()))
        if not text.strip():
            words = Span(offset, offset + len(text))
        near = [veil for veil in veils if veil.start < words.end and words.start < veil.end]
        offset += len(text)
        child.tail = None
        if near and child.tag in _WHOLE:  # `hidden` means nothing on these
            wrapper = etree.Element("span")
            parent.replace(child, wrapper)
            wrapper.append(child)
            child = wrapper
            _hide(child, near[0], firsts)
        elif near and near[0].start <= words.start and words.end <= near[0].end:
            _hide(child, near[0], firsts)
        elif near:
            _hide_within(child, offset - len(text), near, firsts)
        child.tail, wrappers = _wrapped(tail, offset, veils, firsts)
        for wrapper in reversed(wrappers):
            parent.insert(parent.index(child) + 1, wrapper)
        offset += len(tail)


def _wrapped(
    text: str, offset: int, veils: list[Veil], firsts: dict[Veil, Element]
) -> tuple[str, list[Element]]:
    """The words before the first veil, and an element for each veiled stretch."""
    if not text.strip():
        return text, []
    end = offset + len(text)
    near = [veil for veil in veils if veil.start < end and offset < veil.end]
    edges = [max(offset, veil.start) - offset for veil in near] + [len(text)]
    wrappers = []
    for veil, (left, right) in zip(near, pairwise(edges), strict=True):
        wrapper = etree.Element("span")
        wrapper.text, wrapper.tail = text[left : veil.end - offset], text[veil.end - offset : right]
        _hide(wrapper, veil, firsts)
        wrappers.append(wrapper)
    return text[: edges[0]], wrappers


def _hide(element: Element, veil: Veil, firsts: dict[Veil, Element]) -> None:
    element.set("hidden", "")
    element.set(_VEILED, "")
    firsts.setdefault(veil, element)


def _add_slot(first: Element, slot: Element) -> None:
    """A block may not stand beside an item or a cell, or in a paragraph, so it goes in or out."""
    if first.tag not in _PARTS:
        holder = first
        while (outer := holder.getparent()) is not None and outer.tag in (*tags.INLINE, "p"):
            holder = outer
        if holder is first:
            first.addprevious(slot)
        else:
            slot.tail, holder.tail = holder.tail, None
            holder.addnext(slot)
        return
    while first.tag in ("tr", "tbody", "thead", "tfoot") and len(first):
        for part in first:
            part.attrib.update({name: first.get(name, "") for name in ("hidden", _VEILED)})
        del first.attrib["hidden"], first.attrib[_VEILED]
        first = first[0]
    inside = etree.Element("div", {name: first.attrib.pop(name) for name in ("hidden", _VEILED)})
    inside.text, first.text = first.text, None
    inside.extend(list(first))
    first.extend([slot, inside])
