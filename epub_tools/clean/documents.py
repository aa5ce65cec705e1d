"""Loads each file of the spine and rewrites it as plain HTML that belongs in our page."""

import re
from dataclasses import dataclass, field
from urllib.parse import quote

from lxml import etree

from epub_tools.clean import plain_formulas
from epub_tools.clean.drawn_formulas import keep_true_forms
from epub_tools.clean.mathml import rewrite_mathml
from epub_tools.clean.media import rewrite_media
from epub_tools.clean.styles import Styles
from epub_tools.clean.svg import rewrite_drawings
from epub_tools.clean.tex import Typesetter
from epub_tools.container.archive import Archive
from epub_tools.container.package import Item, is_page
from epub_tools.container.resources import Resources
from epub_tools.markup import roles, tags
from epub_tools.markup.parser import (
    VOID,
    Element,
    add_class,
    all_text,
    page_xml,
    parse_page,
    semantics,
    words_of,
    wrap,
)
from epub_tools.notices import Notices

_DROPPED = tags.names("script style template input select textarea link meta trigger head map")
_OUTSIDE_ISLANDS = tags.BLOCKS | tags.INLINE | {"math", "svg"}
_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
# The book may not set the attributes that we give a meaning to.
_OURS = tags.names("data-kind data-label data-page id popover role style tabindex target")
_WITHOUT_MEANING = frozenset({"id", "alttext", plain_formulas.ATTRIBUTE})
_PAGE_LABEL = re.compile(r"(\d+|\b[ivxlc]+)\W*$", re.I)
_LONGEST_LABEL = 40
_PAGE_ID = re.compile(r"page[_-]?(\d+|[ivxlc]+)", re.I)
_LIST_TYPES = {"lower-alpha": "a", "upper-alpha": "A", "lower-roman": "i", "upper-roman": "I"}
_WIDE_CODE = re.compile(r"[^\n]{30}")
_UNBROKEN_LETTERS = 11  # such as "pH < 7"
_WORDY_SPACES = 7
_CELLS = "tr/td | tr/th | */tr/td | */tr/th"


@dataclass(frozen=True, slots=True)
class Sources:
    """What every document of a book is loaded with."""

    archive: Archive
    resources: Resources
    styles: Styles
    notices: Notices
    language: str
    typesetter: Typesetter
    formulas: plain_formulas.PlainFormulas = field(default_factory=plain_formulas.PlainFormulas)


@dataclass(frozen=True, slots=True, eq=False)
class Document:
    item: Item
    title: str
    body: Element
    anchors: dict[str, Element] = field(default_factory=dict)  # by the ids of the source
    ids: dict[Element | None, str] = field(default_factory=dict)
    links: list[tuple[Element, str]] = field(default_factory=list)  # with the hrefs of the source

    @property
    def path(self) -> str:
        return self.item.path


def load_document(item: Item, sources: Sources) -> Document | None:
    root = _parse(item, sources)
    if root is None:
        return None
    title = words_of(next(root.iter("title"), None))
    sheets = sources.styles.add_sheets(root, item.path)
    sources.styles.paint_drawings(root, sheets)
    keep_true_forms(root, sources.notices)
    if next(root.iter("script", "form"), None) is not None:
        sources.notices.add("scripted-content", item.path)
    body = _body(root, sources.language)
    _empty_voids(body)
    etree.strip_elements(body, *_DROPPED, with_tail=False)
    _choose_cases(body)
    _undo_layout_tables(body)
    rewrite_media(body, item.path, sources.resources, sources.notices)
    sources.typesetter.typeset(body)
    document = Document(item, title, body)
    islands = _islands(body)
    for element in body.iter():
        tag = str(element.tag)
        if tag in _OUTSIDE_ISLANDS or element not in islands:
            _rewrite(element, tag, document, sources.styles)
        elif name := element.get("id"):
            document.anchors.setdefault(name, element)
    # A link arrives at a whole formula or drawing, whose parts may yet be dropped.
    document.anchors.update({name: islands.get(at, at) for name, at in document.anchors.items()})
    add_class(body, sheets)
    rewrite_drawings(body, item, sources.resources, sources.notices)
    rewrite_mathml(body, sources.notices)
    _let_scroll(body)
    return document


def _parse(item: Item, sources: Sources) -> Element | None:
    if not is_page(item):
        if item.media_type.startswith("image/"):
            return etree.Element("img", src=f"/{quote(item.path)}")
        sources.notices.add("unsupported-document", item.path)
        return None
    data = sources.archive.read(item.path)
    if not data or not data.strip(b"\0 \r\n"):
        sources.notices.add("missing-document", item.path)
        return None
    root, well_formed = parse_page(sources.formulas.set_aside(page_xml(data)), item.path)
    if not well_formed:
        sources.notices.add("malformed-document", item.path)
    return root


def _body(root: Element, book_language: str) -> Element:
    body = root.find("body")
    if body is None:
        body = etree.Element("body")
        body.append(root)
    else:
        body.extend(list(body.itersiblings()))  # as browsers do with what follows `</body>`
        add_class(body, root.get("class", ""))
        root.remove(body)  # so that no search outwards goes past it
    body.tag, body.tail = "div", None
    stated = [part.attrib.pop(name, "") for part in (body, root) for name in (_XML_LANG, "lang")]
    language = next(filter(None, stated), book_language)
    if language.lower().partition("-")[0] != book_language.lower().partition("-")[0]:
        body.set("lang", language)
    if direction := body.get("dir") or root.get("dir"):
        body.set("dir", direction)
    return body


def _empty_voids(body: Element) -> None:
    """What stands inside a `br` or an unclosed `embed` follows it in HTML, and must not be lost."""
    for void in list(body.iter(*VOID)):
        if void.text or len(void):
            content = etree.Element("content")
            content.text, content.tail, void.text, void.tail = void.text, void.tail, None, None
            content.extend(list(void))
            void.addnext(content)
    etree.strip_tags(body, "content")


def _choose_cases(body: Element) -> None:
    """Of an `epub:switch`, keep the first case that we can show, or else its default."""
    for switch in list(body.iter("switch")):
        cases = switch.findall("case")
        for case in cases:
            if case.get("required-namespace", "").endswith(("/MathML", "/svg", "/xhtml")):
                switch[:] = [case]
                break
            switch.remove(case)
    etree.strip_tags(body, "switch")


def _undo_layout_tables(body: Element) -> None:
    """A table that holds whole sections is a page's frame, not data."""
    for table in list(body.iter("table")):
        cells = table.xpath(_CELLS)
        holds_sections = len(cells) <= 6 and next(table.iter("h1", "h2"), None) is not None
        if holds_sections or len(cells) == 1 or table.get("role") == "presentation":
            for part in [
                table,
                *cells,
                *table.xpath("tr | thead | tbody | tfoot | */tr | caption"),
            ]:
                part.tag = "div"


def _islands(body: Element) -> dict[Element, Element]:
    """The outermost formula or drawing around each element that is in one."""
    around: dict[Element, Element] = {}
    for island in filter(len, body.iter("math", "svg")):
        if island not in around:
            around |= dict.fromkeys(island.iterdescendants(), island)
    return around


def _rewrite(element: Element, tag: str, document: Document, styles: Styles) -> None:
    if tag not in _OUTSIDE_ISLANDS:
        # The sanitiser would drop an unknown element's text too, if SVG has its name.
        is_block = next(element.iter(*tags.BLOCKS), None) is not None
        element.tag = tags.RENAMED.get(tag, "div" if is_block else "span")
        if tag == "nav":
            add_class(element, "toc")
    elif tag == "dfn" and next(element.iterancestors()).tag == "dl":
        element.tag = "dt"
    attributes = dict(element.items())
    if not attributes:
        return
    for name in _OURS.intersection(attributes):
        del element.attrib[name]
    if own_id := attributes.get("id"):
        _note_anchor(element, own_id, document)
    if tag == "a" or not attributes.keys() <= _WITHOUT_MEANING:
        _note_link(element, attributes, document)
        _read_meaning(element, attributes, styles)


def _read_meaning(element: Element, attributes: dict[str, str], styles: Styles) -> None:
    if _XML_LANG in attributes:
        element.set("lang", attributes[_XML_LANG])
    if list_type := _LIST_TYPES.get(attributes.get("data-number-style", "")):
        element.set("type", list_type)
    if meaning := semantics(element):
        element.set("data-type", meaning)
    classes = attributes.get("class", "")
    get = attributes.get
    role = roles.role_of(
        f"{meaning} {get('role')} {get('data-type')} {get('data-class')} {classes}"
    )
    if role or attributes.get("rel") in ("next", "prev"):
        element.set("data-kind", role or roles.CONTENTS)
    if attributes.get("role") == "img":
        element.set("role", "img")
    if classes or "style" in attributes or "align" in attributes:
        styles.restyle(element, attributes)
    if label := _page_label(element, role, attributes):
        element.set("data-page", label)


def _note_anchor(element: Element, name: str, document: Document) -> None:
    document.anchors.setdefault(name, element)
    document.ids.setdefault(element, name)


def _note_link(element: Element, attributes: dict[str, str], document: Document) -> None:
    tag, classes = element.tag, attributes.get("class", "")
    if tag == "a" and (name := attributes.get("name")):
        _note_anchor(element, name, document)
    if tag == "a" and "href" in attributes:
        document.links.append((element, element.attrib.pop("href") or ""))
    elif tag == "span" and classes.startswith("xref ") and "html" in classes:
        # DITA's tools leave the address of a cross-reference that they doubt in its class.
        element.tag = "a"
        document.links.append((element, classes.split()[-1]))


def _page_label(element: Element, role: str, attributes: dict[str, str]) -> str:
    if role == roles.PAGE_BREAK:
        stated = attributes.get("title") or attributes.get("aria-label") or words_of(element)
        match = _PAGE_LABEL.search((stated or attributes.get("id", ""))[-_LONGEST_LABEL:])
    elif element.tag == "a" and not element.text:
        match = _PAGE_ID.fullmatch(attributes.get("id", ""))
    else:
        return ""
    return match[1] if match else ""


def _let_scroll(body: Element) -> None:
    """What may be wider than a phone scrolls by itself, and the keyboard can reach it."""
    for table in list(body.iter("table")):
        wrap(table, "div").attrib.update({"class": "b--scroll", "tabindex": "0"})
        rows = list(table.iter("tr"))
        has_title_row = len(rows) > 1 and len(rows[0]) == 1
        if has_title_row and not rows[0][0].get("colspan"):
            rows[0][0].set("colspan", str(max(map(len, rows))))
    for cell in body.iter("td", "th"):
        if width := _cell_width(words_of(cell)):
            add_class(cell, width)
    for code in body.iter("pre"):
        if _WIDE_CODE.search(all_text(code)):
            code.set("tabindex", "0")


def _cell_width(text: str) -> str:
    """A table that scrolls shrinks each column to its longest word, unless it is told more."""
    spaces = text.count(" ")
    if spaces and len(text) <= _UNBROKEN_LETTERS:
        return "b--unbroken"
    return "b--wordy" if spaces >= _WORDY_SPACES else "b--phrase" if spaces >= 3 else ""
