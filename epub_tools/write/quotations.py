"""The one way to quote a book: a range of a section, drawn from the book's own markup.

A slice of `Section.text` is no quotation, since there ½mv² reads "12mv2".
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from html import escape
from itertools import pairwise

from lxml import etree

from epub_tools.book import Section, Span
from epub_tools.clean.sanitiser import page_tree
from epub_tools.markup import roles, tags
from epub_tools.markup.linear_form import (
    RELATIONS,
    SCRIPT_SIGNS,
    FormulaPiece,
    formula_pieces,
    in_line,
    script,
)
from epub_tools.markup.parser import Element, all_text
from epub_tools.write.marks import Mark

_KEPT = tags.names("b bdi cite code del em i ins kbd q rp rt ruby s samp strong sub sup u var")
_WRAPPED = {"del": "[deleted: {}]", "s": "[deleted: {}]", "q": "“{}”", "rt": "({})"}
_NOT_THE_TEXT = (roles.NOTE_MARK, roles.PAGE_BREAK)
_PICTURES = {"img": "picture", "svg": "drawing", "audio": "recording", "video": "video"}
_LONGEST_LABEL = 80  # a longer one describes a figure; a shorter may be a formula's only text
_ORDINAL = re.compile("st|nd|rd|th")
_SPACES = re.compile(r"[ \t\n\r\f]+")
_BETWEEN_CELLS = " | "
_ROW_OR_EQUATION = f"(?=.* [|{RELATIONS}] )"
_UNPARTED = re.compile(rf"^{_ROW_OR_EQUATION}(.*[^\n.,;:])(?=\n{_ROW_OR_EQUATION})", re.MULTILINE)
_PDF_WORDS = "b-pdf-words"
_PICTURED = re.compile(r'<span data-picture="([^"]*)" data-width="([^"]*)">([^<]*)</span>')
_OPENING = '<span class="quotation">'
_MATHML = 'xmlns="http://www.w3.org/1998/Math/MathML"'


@dataclass(frozen=True, slots=True)
class Quotation:
    """`html` is one `span.quotation`, safe and well formed as HTML and as XHTML.

    It holds no block, link, control or id, so it can stand in a paragraph, a link or a label.
    In both forms a paragraph, list item or row starts a line, and a bar parts two cells.
    """

    html: str
    text: str

    @classmethod
    def of(cls, html: str) -> "Quotation":
        """The quotation that has this markup."""
        bare = html.replace(f"<math {_MATHML}", "<math")
        return cls(html, quote(Section("", "", "", html=bare), 0, len(html)).text)

    def __html__(self) -> str:
        return self.html

    def __str__(self) -> str:
        return self.text

    def __bool__(self) -> bool:
        return bool(self.text)

    @property
    def line(self) -> str:
        """The text on one line, with a semicolon between two equations or two rows."""
        parted = _UNPARTED.sub(r"\1;", self.text)
        return " ".join(parted.split())

    @property
    def is_plain(self) -> bool:
        return self.html.count("<") == 2

    def between(self, before: str, after: str) -> "Quotation":
        inside = self.html.removeprefix(_OPENING).removesuffix("</span>")
        return from_parts(escape(before) + inside + escape(after), before + self.text + after)


def quote(
    section: Section,
    start: int,
    end: int,
    marks: Iterable[Mark] = (),
    instead: Mapping[Span, str] | None = None,
) -> Quotation:
    """Quote `section.text[start:end]`. A formula that the range touches comes whole.

    `marks` wrap stretches of the markup, and `instead` gives words that stand for stretches in both
    forms, such as a blank or nothing. Both count offsets in the section, as the range does.

    >>> section = Section("a", "a", "A", "It is 103 m.", "<p>It is 10<sup>3</sup> m.</p>")
    >>> quote(section, 6, 11, [Mark(10, 11, "mark")])
    Quotation(html='<span class="quotation">10<sup>3</sup> <mark>m</mark></span>', text='10³ m')
    """
    writer = _Writer(Span(start, end), list(marks), dict(instead or {}))
    if start < end:
        writer.children(page_tree(section.html))
    text = "\n".join(line.rstrip() for line in in_line(writer.pieces).split("\n"))
    return from_parts("".join(writer.html), text.strip("\n"))


def with_pictures(quotation: Quotation, book_address: str) -> Quotation:
    """For a web page, where a PDF's formula can be shown as well as named."""

    def shown(found: re.Match[str]) -> str:
        return f'<img src="{escape(book_address)}{found[1]}" width="{found[2]}" alt="{found[3]}"/>'

    return Quotation(_PICTURED.sub(shown, quotation.html), quotation.text)


def pictured_by(element: Element) -> Element | None:
    """The picture that this holds of part of a PDF's page, if it has that part's words too.

    They serve search. As a quotation they would be false: a fraction reads "4 3".
    """
    has_words = len(element) and _PDF_WORDS in element[-1].get("class", "").split()
    return next(element.iter("img"), None) if has_words else None


def verbatim(text: str) -> Quotation:
    """Words that have no markup, such as a definition by staff, in the form of a quotation."""
    return from_parts(escape(text), text)


def from_parts(markup: str, text: str) -> Quotation:
    """`markup` must be safe already."""
    return Quotation(f"{_OPENING}{markup}</span>", text)


class _Writer:
    """One walk through a page, which enters only the elements that the range touches."""

    def __init__(self, wanted: Span, marks: list[Mark], instead: dict[Span, str]) -> None:
        self.html: list[str] = []
        self.pieces: list[FormulaPiece] = []
        self._wanted, self._marks, self._instead = wanted, marks, instead
        self._offset = 0
        self._in_listing = self._in_cell = self._has_begun = False
        # Both wait for the next words, so that a quotation neither starts nor ends with them.
        self._separator = ""
        self._unopened: list[str] = []
        self._bullet = ""

    def children(self, parent: Element) -> None:
        self._text(parent.text or "")
        for child in parent:
            if self._offset > self._wanted.end:
                return
            start, length = self._offset, len(all_text(child))
            if self._touches(start, start + length):
                self._element(child, start + length)
            self._offset = start + length
            self._text(child.tail or "")

    def _touches(self, start: int, end: int) -> bool:
        return start < self._wanted.end and self._wanted.start < end

    def _element(self, element: Element, end: int) -> None:
        tag = str(element.tag)
        if element.get("data-kind") in _NOT_THE_TEXT and tag not in tags.BLOCKS:
            return
        if tag == "math":
            self._formula(element, end)
        elif (picture := pictured_by(element)) is not None:
            self._pictured(picture, end)
        elif label := element.get("data-label") or (tag in _PICTURES and _label(element)):
            self._whole(escape(label), [FormulaPiece(label)], end)
        elif tag in ("td", "th"):
            self._cell(element)
        elif tag in tags.BLOCKS or tag == "br":
            self._block(element)
        elif tag in _KEPT or tag == "dfn" or element.get("data-kind") == roles.TERM:
            self._inline(element, tag if tag in _KEPT else "b")
        else:
            self.children(element)

    def _formula(self, formula: Element, end: int) -> None:
        is_displayed = formula.get("display") == "block"
        if is_displayed:
            self._break_line()
        self._whole(_in_the_line(formula), formula_pieces(formula), end)
        if is_displayed:
            self._break_line()

    def _pictured(self, picture: Element, end: int) -> None:
        """A quotation may stand on any page, so `with_pictures` gives the address."""
        label = _label(picture) if picture.get("alt") else "[formula]"
        source, width = (escape(picture.get(name, "")) for name in ("src", "width"))
        markup = f'<span data-picture="{source}" data-width="{width}">{escape(label)}</span>'
        self._break_line()
        self._whole(markup, [FormulaPiece(label)], end)
        self._break_line()

    def _cell(self, cell: Element) -> None:
        outer, self._in_cell = self._in_cell, True
        if cell.getprevious() is not None and self._offset > self._wanted.start:
            self._separator = self._separator.rstrip(" ") + _BETWEEN_CELLS
        self.children(cell)
        self._in_cell = outer

    def _block(self, block: Element) -> None:
        self._break_line()
        if block.tag == "li" and self._holds_several(block):
            self._bullet = _bullet(block)
        if block.tag == "pre":
            outer, self._in_listing = self._in_listing, True
            self._inline(block, "code", ' class="listing"')
            self._in_listing = outer
        else:
            self.children(block)
        self._bullet = ""
        self._break_line()

    def _holds_several(self, item: Element) -> bool:
        """Words from inside one item need no bullet, and nor does the end of an item."""
        wanted, start = self._wanted, self._offset
        end = start + len(all_text(item))
        first_word = end - len(all_text(item).lstrip())
        return wanted.start <= first_word and (self._has_begun or wanted.end > end)

    def _break_line(self) -> None:
        self._separator = (self._separator or " ") if self._in_cell else "\n"

    def _inline(self, element: Element, tag: str, attributes: str = "") -> None:
        self._unopened.append(f"<{tag}{attributes}>")
        first = len(self.pieces)
        self.children(element)
        if self._unopened:
            self._unopened.pop()
            return
        self.html.append(f"</{tag}>")
        if tag in ("sub", "sup", "rp", *_WRAPPED):
            written = in_line(self.pieces[first:])
            words = written.lstrip(" \n|")
            self.pieces[first:] = [
                FormulaPiece(written.removesuffix(words)),
                self._styled(tag, words),
            ]

    def _styled(self, tag: str, words: str) -> FormulaPiece:
        if tag == "rp" or tag in _WRAPPED:
            return FormulaPiece(_WRAPPED.get(tag, "").format(words))
        is_ordinal = tag == "sup" and _ORDINAL.fullmatch(words)
        return FormulaPiece(words) if is_ordinal else script(SCRIPT_SIGNS[tag], words)

    def _text(self, text: str) -> None:
        start, self._offset = self._offset, self._offset + len(text)
        if not text or not self._touches(start, self._offset):
            return
        first, last = max(start, self._wanted.start), min(self._offset, self._wanted.end)
        stretches: list[Mark | Span] = [*self._marks, *self._instead]
        edges = {edge for each in stretches for edge in (each.start, each.end)}
        cuts = sorted({first, last} | {edge for edge in edges if first < edge < last})
        for left, right in pairwise(cuts):
            if not self._replaced(left, right):
                self._words(text[left - start : right - start], left, right)

    def _words(self, words: str, start: int, end: int) -> None:
        if self._in_listing:
            self._write(escape(words, quote=False), [FormulaPiece(words)], start, end)
            return
        spaced = _SPACES.sub(" ", words.replace("\xad", ""))
        if spaced.startswith(" "):
            self._separator = self._separator or " "
        if trimmed := spaced.strip(" "):
            self._write(escape(trimmed, quote=False), [FormulaPiece(trimmed)], start, end)
            self._separator = " " * spaced.endswith(" ")

    def _whole(self, html: str, pieces: list[FormulaPiece], end: int) -> None:
        if not self._replaced(self._offset, end):
            self._write(html, pieces, self._offset, end)

    def _replaced(self, start: int, end: int) -> bool:
        """Write what stands for a stretch, the first time that a part of the stretch comes."""
        spans = [span for span in self._instead if span.start < end and start < span.end]
        for span in spans:
            self._words(self._instead[span], span.start, span.end)
            self._instead[span] = ""
        return bool(spans)

    def _write(self, html: str, pieces: list[FormulaPiece], start: int, end: int) -> None:
        lead = (self._separator if self._has_begun else "") + self._bullet
        for index, mark in reversed(list(enumerate(self._marks))):
            if mark.start < end and start < mark.end:
                attributes = "".join(f' {k}="{escape(v)}"' for k, v in mark.attributes.items())
                html = f"<{mark.tag}{attributes}>{html}</{mark.tag}>"
                others = {name: value for name, value in mark.attributes.items() if name != "id"}
                self._marks[index] = Mark(mark.start, mark.end, mark.tag, others)
        self.html += [lead.replace("\n", "<br/>"), *self._unopened, html]
        self.pieces += [FormulaPiece(lead), *pieces]
        self._separator, self._bullet, self._unopened, self._has_begun = "", "", [], True


def _in_the_line(formula: Element) -> str:
    """A formula's markup as phrasing content, with an end tag for every element."""
    formula.attrib.clear()
    etree.strip_attributes(formula, "id", "href", "tabindex")
    etree.strip_elements(formula, "img", "svg", with_tail=False)
    etree.strip_tags(formula, *tags.BLOCKS, *tags.INLINE - _KEPT)
    markup = etree.tostring(formula, method="html", encoding="unicode", with_tail=False)
    return markup.replace("<math", f"<math {_MATHML}", 1)


def _label(picture: Element) -> str:
    label = " ".join((picture.get("alt") or picture.get("aria-label") or "").split())
    return f"[{label if 0 < len(label) <= _LONGEST_LABEL else _PICTURES[str(picture.tag)]}]"


def _bullet(item: Element) -> str:
    parent = item.getparent()
    if parent is None or parent.tag != "ol":
        return "• "
    first, kind = parent.get("start", "1"), parent.get("type", "1")
    earlier = len(list(item.itersiblings("li", preceding=True)))
    number = (int(first) if re.fullmatch("[0-9]{1,9}", first) else 1) + earlier
    is_lettered = kind in ("a", "A") and 0 < number <= 26
    return f"{chr(ord(kind) + number - 1) if is_lettered else number}. "
