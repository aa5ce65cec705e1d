"""Hides stretches of a section's page, leaving its text, and so its offsets, as they were."""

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
_SLOT = "veil-slot"


@dataclass(frozen=True, slots=True)
class Veil:
    start: int
    end: int
    name: str  # the value of `data-veil` on all that it hides, by which a script can show it again
    before: str = ""  # markup to stand in its place. Offsets count any text that it has.


def apply_veils(html: str, veils: Iterable[Veil]) -> str:
    """Give `hidden` to the outermost elements, and the loose words, inside each veil.

    Of veils that overlap, the first is kept. Apply marks and signposts beforehand.

    >>> apply_veils("<p>Why?</p><p>So.</p>", [Veil(4, 7, "a", "<hr>")])
    '<p>Why?</p><hr><p hidden="" data-veil="a">So.</p>'
    """
    kept: list[Veil] = []
    for veil in sorted(veils, key=lambda veil: (veil.start, -veil.end)):
        if veil.start < veil.end and (not kept or kept[-1].end <= veil.start):
            kept.append(veil)
    if not kept:
        return html
    page = page_tree(html)
    firsts: dict[Veil, Element] = {}
    _hide_within(page, 0, kept, firsts)
    for veil, first in firsts.items():
        if veil.before:
            _add_slot(first)
    written = etree.tostring(page, method="html", encoding="unicode")
    head, *rest = written[len("<page>") : -len("</page>")].split(f"<{_SLOT}></{_SLOT}>")
    fillings = [veil.before for veil in kept if veil.before and veil in firsts]
    return head + "".join(filling + after for filling, after in zip(fillings, rest, strict=True))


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
    element.set("data-veil", veil.name)
    firsts.setdefault(veil, element)


def _add_slot(first: Element) -> None:
    """A block may not stand beside an item or a cell, or in a paragraph, so it goes in or out."""
    slot = etree.Element(_SLOT)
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
            part.attrib.update({name: first.get(name, "") for name in ("hidden", "data-veil")})
        del first.attrib["hidden"], first.attrib["data-veil"]
        first = first[0]
    inside = etree.Element(
        "div", {name: first.attrib.pop(name) for name in ("hidden", "data-veil")}
    )
    inside.text, first.text = first.text, None
    inside.extend(list(first))
    first.extend([slot, inside])
