"""Reads a finished page for the analysis: its text, and what the authors marked in it."""

import re
from copy import deepcopy
from dataclasses import dataclass, field, replace
from itertools import chain
from urllib.parse import unquote

from epub_tools.book import Block, BlockKind, Figure, Link, PrintPage, Section, SectionKind, Span
from epub_tools.markup import roles, tags
from epub_tools.markup.parser import HEADINGS, Element, all_text, words_of
from epub_tools.sections.kinds import cites_works
from epub_tools.sections.titles import kind_of_title

_KIND_OF_TAG = {
    **dict.fromkeys(HEADINGS, BlockKind.HEADING),
    "caption": BlockKind.CAPTION,
    "figcaption": BlockKind.CAPTION,
    "figure": BlockKind.CAPTION,
    "pre": BlockKind.CODE,
    "table": BlockKind.TABLE,
}
_KIND_OF_ROLE = {
    **{kind.value: kind for kind in BlockKind},
    roles.CONTENTS: BlockKind.INDEX,
    roles.FIGURE: BlockKind.CAPTION,
    roles.TITLE: BlockKind.HEADING,
}
_KIND_OF_SECTION = {
    SectionKind.EXERCISES: BlockKind.EXERCISE,
    SectionKind.GLOSSARY: BlockKind.GLOSSARY,
    SectionKind.INDEX: BlockKind.INDEX,
    SectionKind.REFERENCES: BlockKind.REFERENCE,
}
# A table in an exercise is still part of the exercise.
_ENCLOSING = frozenset({*_KIND_OF_SECTION.values(), BlockKind.FOOTNOTE})
_ALWAYS = (BlockKind.HEADING, BlockKind.CODE, BlockKind.FORMULA)
_SYMBOL_TAGS = frozenset(
    {"code", "kbd", "samp", "var", "rt", "rp", "button", "math", "svg", "audio", "video"}
)
_SYMBOL_ROLES = (BlockKind.FORMULA, BlockKind.CODE, roles.NOTE_MARK, roles.PAGE_BREAK)
_EXERCISE = re.compile(r"\s*(Exercise|Problem)\s\d")
_LINES = tags.BLOCKS | {"br"}
_EMPHASIS = frozenset({"b", "strong", "i", "em"})


@dataclass(slots=True)
class PageWalk:
    """One walk through a page."""

    text: str
    offset: int = 0
    block_start: int = 0
    spans: dict[Element, tuple[int, int]] = field(default_factory=dict)
    kinds: dict[Element, BlockKind] = field(default_factory=dict)
    anchors: dict[str, int] = field(default_factory=dict)
    breaks: list[int] = field(default_factory=list)  # the offset of each `br`
    blocks: list[Block] = field(default_factory=list)
    symbols: list[Span] = field(default_factory=list)
    terms: list[Span] = field(default_factory=list)
    emphasis: list[Span] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    figures: list[Figure] = field(default_factory=list)
    pages: list[PrintPage] = field(default_factory=list)
    in_box: bool = False  # one that stands in the running text
    depth: int = 0  # of list items
    # What the last telling heading ("Exercises") announced, until a heading of its level.
    announced: tuple[str, BlockKind] | None = None

    def trimmed(self, start: int) -> tuple[int, int] | None:
        """The start and end of what was read since `start`, less the white space around it."""
        if stretch := self.text[start : self.offset].lstrip():
            start = self.offset - len(stretch)
            return start, start + len(stretch.rstrip())
        return None


def describe(section: Section, html: str, page: Element) -> tuple[Section, PageWalk]:
    reading = PageWalk(all_text(page))
    kind = _KIND_OF_SECTION.get(section.kind, BlockKind.PROSE)
    _visit(page, kind, reading)
    _end_block(kind, reading)
    described = replace(
        section,
        html=html,
        text=reading.text,
        blocks=tuple(reading.blocks),
        symbols=tuple(reading.symbols),
        terms=_outermost(reading.terms),
        emphasis=_outermost(reading.emphasis),
        links=tuple(link for link in reading.links if link.target != section.id),
        figures=tuple(reading.figures),
        pages=tuple(reading.pages),
    )
    return described, reading


def _visit(parent: Element, kind: BlockKind, reading: PageWalk) -> None:
    if text := parent.text:
        reading.offset += len(text)
    if not len(parent):
        return
    for element in parent:
        tag, start = str(element.tag), reading.offset
        role = element.get("data-kind")
        if tag in tags.BLOCKS:
            _visit_block(element, tag, role, kind, reading)
        elif tag in _SYMBOL_TAGS or role in _SYMBOL_ROLES:
            reading.offset += len(all_text(element) if len(element) else element.text or "")
            if span := reading.trimmed(start):
                reading.symbols.append(Span(*span))
        else:
            _visit(element, kind, reading)
            _note_inline(element, tag, role, start, reading)
            if tag == "a" and kind != BlockKind.INDEX and role != roles.CONTENTS:
                _note_link(element, start, reading)
        if anchor := element.get("id"):
            reading.anchors[anchor] = start
            if label := element.get("data-page"):
                reading.pages.append(PrintPage(label, start, anchor))
        if tail := element.tail:
            reading.offset += len(tail)


def _visit_block(
    element: Element, tag: str, role: str | None, outer: BlockKind, reading: PageWalk
) -> None:
    _end_block(outer, reading)
    start, announced, is_heading = reading.offset, reading.announced, tag in HEADINGS
    own = BlockKind.HEADING if is_heading else _KIND_OF_ROLE.get(role or "")
    own = own or _KIND_OF_TAG.get(tag, outer)
    kind = outer if outer in _ENCLOSING and own not in _ALWAYS else own
    if is_heading and (announced is None or tag <= announced[0]):
        told = _announcement(element, reading)
        reading.announced = (tag, told) if told else None
    elif (
        tag in ("p", "blockquote", "div")
        and _EXERCISE.match(reading.text, start)
        and _opens_in_bold(element)
    ):
        kind = BlockKind.EXERCISE
    in_box = reading.in_box
    reading.in_box |= role == roles.BOX and outer == BlockKind.PROSE
    reading.depth += tag == "li"
    _visit(element, kind, reading)
    _end_block(kind, reading)
    reading.depth -= tag == "li"
    reading.in_box = in_box
    if tag in ("section", "aside") or role == roles.BOX:
        reading.announced = announced and reading.announced
    reading.spans[element] = (start, reading.offset)
    if tag in ("dt", "tr"):
        reading.kinds[element] = _within_announced(kind, reading)
    if tag == "figure" or role == roles.FIGURE:
        _note_figure(element, start, reading)


def _announcement(heading: Element, reading: PageWalk) -> BlockKind | None:
    told = kind_of_title(words_of(heading))
    if told == BlockKind.INDEX:
        return None  # in the middle of a page, it is the topic
    if told == BlockKind.REFERENCE and not cites_works(reading.text[reading.offset :]):
        return None
    return told


def _opens_in_bold(block: Element) -> bool:
    """Whether a block's first words are a bold label, and not one of its paragraphs'."""
    first = block[0] if block.tag == "blockquote" and len(block) else block
    return not (first.text or "").strip() and len(first) > 0 and first[0].tag in ("b", "strong")


def _within_announced(kind: BlockKind, reading: PageWalk) -> BlockKind:
    if reading.announced is None or kind in _ALWAYS or kind in _ENCLOSING:
        return kind
    told = reading.announced[1]
    return told if kind == BlockKind.PROSE or told in _ENCLOSING else kind


def _end_block(kind: BlockKind, reading: PageWalk) -> None:
    if reading.block_start < reading.offset and (span := reading.trimmed(reading.block_start)):
        worked = reading.in_box and kind == BlockKind.EXERCISE and reading.announced is None
        reading.blocks.append(Block(_within_announced(kind, reading), *span, worked, reading.depth))
    reading.block_start = reading.offset


def _note_inline(
    element: Element, tag: str, role: str | None, start: int, reading: PageWalk
) -> None:
    if tag == "a":
        reading.spans[element] = (start, reading.offset)
    elif tag == "br":
        reading.breaks.append(start)
    is_term = tag == "dfn" or role == roles.TERM
    if (is_term or tag in _EMPHASIS) and (span := reading.trimmed(start)):
        (reading.terms if is_term else reading.emphasis).append(Span(*span))


def _note_link(link: Element, start: int, reading: PageWalk) -> None:
    target = link.get("href", "").partition("#")[0]
    if target and "/" not in target and ":" not in target and (span := reading.trimmed(start)):
        reading.links.append(Link(*span, target))


def _note_figure(figure: Element, start: int, reading: PageWalk) -> None:
    picture = next(figure.iter("img", "svg"), None)
    if picture is None or not figure.get("id"):
        return
    if (
        reading.figures
        and reading.figures[-1].offset >= start
        and len(figure.findall(".//img")) == 1
    ):
        reading.figures.pop()  # a wrapper inside this figure
    parts = chain(figure.iter("figcaption"), figure.iter("p", "div", "span"), [figure.getnext()])
    captions = (
        part
        for part in parts
        if part is not None
        and (part.tag == "figcaption" or part.get("data-kind") == BlockKind.CAPTION)
    )
    caption = _in_one_line(next(captions, None))
    source = picture.get("src", "")
    if picture.tag == "svg" or source.startswith("files/"):
        path = unquote(source.removeprefix("files/"))
        reading.figures.append(
            Figure(path, caption or picture.get("alt", ""), start, figure.get("id", ""))
        )


def _in_one_line(caption: Element | None) -> str:
    """Its words, with a space wherever the page would begin a new line."""
    if caption is None:
        return ""
    if any(part.tag in _LINES for part in caption.iterdescendants()):
        caption = deepcopy(caption)
        for line in caption.iter(*_LINES):
            line.text, line.tail = f" {line.text or ''}", f" {line.tail or ''}"
    return words_of(caption)


def _outermost(spans: list[Span]) -> tuple[Span, ...]:
    kept: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if not kept or span.start >= kept[-1].end:
            kept.append(span)
    return tuple(kept)
