"""Writes marks into a section's HTML by text offset, leaving its text as it was."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from html import escape, unescape
from itertools import pairwise

from epub_tools.markup.tags import BLOCKS

_TAG = re.compile(r"""<(/?)([^\s>/]+)(?:[^>"]+|"[^"]*")*+>""")
_ISLAND_TAG = {name: re.compile(rf"<(/?){name}(?:\s[^>]*)?>") for name in ("math", "svg")}
_CONTROLS = ("a", "button", "summary")
_ENTERED = ("li", "dd", "dt", "td", "th", "caption", "figcaption")  # nothing may stand beside these


@dataclass(frozen=True, slots=True)
class Mark:
    start: int
    end: int
    tag: str
    attributes: dict[str, str] = field(default_factory=dict)


def apply_marks(html: str, marks: Iterable[Mark]) -> str:
    """Wrap each mark's stretch of `Section.text` in its element.

    A mark that crosses tags or other marks comes in pieces, and only the first has its `id`.
    A formula or drawing is wrapped whole. Links and buttons never nest: such a mark leaves out
    text that is in one already, and formulas and drawings.

    >>> apply_marks("<p>a <i>bc</i></p>", [Mark(0, 3, "mark")])
    '<p><mark>a </mark><i><mark>b</mark>c</i></p>'
    """
    waiting = sorted(
        (mark for mark in marks if mark.start < mark.end), key=lambda mark: (mark.start, -mark.end)
    )[::-1]
    writer = _Writer()
    active: list[Mark] = []
    offset = controls = position = 0
    after_block = True
    for source, tag, text in _tokens(html):
        if not waiting and not active:
            break
        position += len(source)
        end = offset + len(text)
        while text and waiting and waiting[-1].start < end:
            active.append(waiting.pop())
        if tag in _CONTROLS:
            controls += -1 if source.startswith("</") else 1
        # An element between the rows of a table would be moved out of it, with its text.
        if not text or not active or (after_block and not tag and text.isspace()):
            writer.write(source, [])
        elif tag:
            writer.write(source, _nestable(active, allow_control=False))
        else:
            edges = {edge for mark in active for edge in (mark.start, mark.end)}
            cuts = sorted({offset, end} | {edge for edge in edges if offset < edge < end})
            for left, right in pairwise(cuts):
                covering = [mark for mark in active if mark.start <= left < mark.end]
                piece = escape(text[left - offset : right - offset], quote=False)
                writer.write(piece, _nestable(covering, allow_control=not controls))
        active = [mark for mark in active if mark.end > end]
        offset, after_block = end, tag in BLOCKS
    writer.write(html[position:], [])
    return "".join(writer.output)


def add_signposts(html: str, signposts: Mapping[int, str]) -> str:
    """Put markup before the block that holds each offset. It must have no text: offsets count that.

    >>> add_signposts("<p>a</p><p><i>bc</i></p>", {1: "<hr>"})
    '<p>a</p><hr><p><i>bc</i></p>'
    """
    waiting, output = sorted(signposts, reverse=True), [""]
    offset = position = slot = 0
    for source, tag, text in _tokens(html):
        if not waiting:
            break
        position, offset = position + len(source), offset + len(text)
        if tag in BLOCKS:
            output += ["", source, ""]
            slot = len(output) - (1 if tag in _ENTERED or source.startswith("</") else 3)
        else:
            output.append(source)
        while waiting and waiting[-1] < offset and text.strip():
            output[slot] += signposts[waiting.pop()]
    return "".join(output) + html[position:]


class _Writer:
    """Keeps a mark's element open for as long as the pieces of text allow."""

    def __init__(self) -> None:
        self.output: list[str] = []
        self._open: list[Mark] = []
        self._begun: set[int] = set()

    def write(self, source: str, marks: list[Mark]) -> None:
        while self._open != marks[: len(self._open)]:
            self.output.append(f"</{self._open.pop().tag}>")
        for mark in marks[len(self._open) :]:
            attributes = "".join(
                f' {name}="{escape(value)}"'
                for name, value in mark.attributes.items()
                if name != "id" or id(mark) not in self._begun
            )
            self.output.append(f"<{mark.tag}{attributes}>")
            self._open.append(mark)
            self._begun.add(id(mark))
        self.output.append(source)


def _nestable(marks: list[Mark], *, allow_control: bool) -> list[Mark]:
    """Outermost first. A link goes outside highlights, so that it stays in one piece."""
    controls = [mark for mark in marks if mark.tag in _CONTROLS and allow_control]
    return controls[:1] + [mark for mark in marks if mark.tag not in _CONTROLS]


def _tokens(html: str) -> Iterator[tuple[str, str, str]]:
    """The source, tag name and text of each tag, run of text, and whole formula or drawing."""
    position = 0
    while position < len(html):
        tag = _TAG.search(html, position)
        start = tag.start() if tag else len(html)
        if start > position:
            yield html[position:start], "", unescape(html[position:start])
        if tag is None:
            return
        position = _island_end(html, tag) if tag[2] in _ISLAND_TAG else tag.end()
        source = html[start:position]
        yield source, tag[2], unescape(_TAG.sub("", source)) if position > tag.end() else ""


def _island_end(html: str, opening: re.Match[str]) -> int:
    depth = 0
    for tag in _ISLAND_TAG[opening[2]].finditer(html, opening.start()):
        depth += -1 if tag[1] else 1
        if depth == 0:
            return tag.end()
    return len(html)
