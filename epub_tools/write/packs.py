"""A course pack: sections of several books as one EPUB that credits each of them."""

import posixpath
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from html import escape
from itertools import groupby
from urllib.parse import unquote

from lxml import etree

from epub_tools.book import Book, Resource, Section
from epub_tools.clean.mathml import for_ereaders
from epub_tools.clean.sanitiser import page_tree
from epub_tools.markup.parser import HEADINGS, Element
from epub_tools.write.new_book import NAMESPACES, Asset, ContentsLine, NewPage, write_epub

CREDITS = "credits.xhtml"
NO_LICENCE = "The file states no licence."
STYLE = """
img, svg, video { max-width: 100%; height: auto; }
figure { margin: 1em 0; }
table { border-collapse: collapse; }
td, th { padding: 0.2em 0.5em; border: 1px solid #999; }
pre { white-space: pre-wrap; }
[data-type="term"] { font-weight: bold; }
.pack-credit { margin-top: 2em; padding-top: 0.5em; border-top: 1px solid #999; font-size: 0.8em; }
"""
# These serve our own reader's pages, and EPUB has no place for them.
READER_ONLY = ("loading", "popover", "popovertarget", "target", "tabindex", "role")
SHAPES = ("{*}path", "{*}line", "{*}circle", "{*}ellipse", "{*}polygon", "{*}polyline", "{*}rect")


@dataclass(frozen=True, slots=True)
class Excerpt:
    source: str
    sections: tuple[Section, ...]
    group: str = ""  # such as "Week 3"


def credit(book: Book) -> str:
    by = f", by {', '.join(book.authors)}" if book.authors else ""
    return f"“{book.title}”{by}. {book.rights or NO_LICENCE}"


def _tidy_shapes(tree: Element) -> bool:
    """Drop the idle attributes that drawing programs leave and EPUB forbids. True if it had any."""
    idle = [
        (shape, name)
        for shape in tree.iter(*SHAPES)
        for name in shape.attrib
        if name.startswith(("font", "text-"))
        or (name in ("width", "height") and etree.QName(shape).localname != "rect")
    ]
    for shape, name in idle:
        del shape.attrib[name]
    return bool(idle)


def _tidy_drawing(content: bytes) -> bytes:
    try:
        tree = etree.fromstring(content)
    except etree.XMLSyntaxError:
        return content
    return etree.tostring(tree, encoding="utf-8") if _tidy_shapes(tree) else content


class _Binder:
    """Gives each page and file its name in the pack, and points links at those names."""

    def __init__(
        self,
        books: Mapping[str, Book],
        sections: Sequence[tuple[str, Section]],
        read: Callable[[str, Resource], bytes],
    ) -> None:
        self._read = read
        self._resources = {(key, r.path): r for key, book in books.items() for r in book.resources}
        self.assets: dict[tuple[str, str], Asset] = {}
        self.names = {(key, s.id): f"page-{n}.xhtml" for n, (key, s) in enumerate(sections, 1)}
        self.trees = {(key, section.id): page_tree(section.html) for key, section in sections}
        self._anchors = {key: set(tree.xpath("//@id")) for key, tree in self.trees.items()}

    def _file(self, source: str, url: str) -> str:
        resource = self._resources.get((source, unquote(url.removeprefix("files/"))))
        # A book may link only to its own pages, so a PDF is represented by its text.
        if resource is None or resource.media_type == "application/pdf":
            return ""
        if (key := (source, resource.path)) not in self.assets:
            name = f"file-{len(self.assets)}{posixpath.splitext(resource.path)[1].lower()}"
            content = self._read(source, resource)
            if resource.media_type == "image/svg+xml":
                content = _tidy_drawing(content)
            self.assets[key] = Asset(name, resource.media_type, content)
        return self.assets[key].name

    def _target(self, source: str, here: str, url: str) -> str:
        """A link's address in the pack, or "" if the pack lacks what it leads to."""
        if url.startswith(("http:", "https:", "mailto:")):
            return url
        section, _, anchor = url.partition("#")
        if (key := (source, section or here)) not in self.names:
            return ""
        return self.names[key] + (f"#{anchor}" if anchor in self._anchors[key] else "")

    def _rewrite(self, element: Element, source: str, here: str) -> None:
        for name in READER_ONLY:
            element.attrib.pop(name, "")
        if element.tag == "button":
            element.tag = "span"
            element.attrib.pop("type", "")
        if element.tag == "hgroup":  # EPUB 3.2 allows no subtitle in one
            element.tag = "div"
        if element.tag in NAMESPACES:
            element.set("xmlns", NAMESPACES[element.tag])
        if element.tag == "a":
            if label := element.attrib.pop("data-label", ""):
                element.text, element[:] = label, []
            url = element.attrib.pop("href", "")
            if target := self._target(source, here, url) if url else "":
                element.set("href", target)
            elif url.endswith(".pdf"):
                element.text = ""
        for name in ("src", "poster", "href"):
            if (url := element.get(name, "")).startswith("files/"):
                element.set(name, self._file(source, url))

    def body(self, source: str, section: Section) -> str:
        tree = self.trees[source, section.id]
        for_ereaders(tree)
        for element in tree.iter("*"):
            self._rewrite(element, source, section.id)
        _tidy_shapes(tree)
        tree.tag = "div"
        has_heading = next(tree.iter(*HEADINGS), None) is not None
        heading = "" if has_heading else f"<h1>{escape(section.title)}</h1>"
        return heading + etree.tostring(tree, encoding="unicode")


def _contents(
    excerpts: Sequence[Excerpt], names: Mapping[tuple[str, str], str]
) -> list[ContentsLine]:
    entries = []
    for group, some in groupby(excerpts, key=lambda excerpt: excerpt.group):
        lines = []
        for excerpt in some:
            first, *rest = (
                ContentsLine(s.title, names[excerpt.source, s.id]) for s in excerpt.sections
            )
            lines.append(ContentsLine(first.title, first.href, tuple(rest)))
        entries += [ContentsLine(group, lines[0].href, tuple(lines))] if group else lines
    return entries


def build_pack(
    title: str,
    excerpts: Sequence[Excerpt],
    books: Mapping[str, Book],
    read: Callable[[str, Resource], bytes],
    *,
    identifier: str,
    modified: datetime,
) -> bytes:
    """`read(source, resource)` gives a picture's bytes. Every page ends with its credit."""
    sections = [(excerpt.source, section) for excerpt in excerpts for section in excerpt.sections]
    used = {source: books[source] for source, _ in sections}
    binder = _Binder(used, sections, read)
    listed = "".join(f"<li>{escape(credit(book))}</li>" for book in used.values())
    credits = (
        f"<h1>{escape(title)}</h1><p>This course pack is a selection from the works below, in an "
        f"order of its own. Each keeps its own licence.</p><ul>{listed}</ul>"
    )
    pages = [
        NewPage(
            binder.names[source, section.id],
            section.title,
            binder.body(source, section)
            + f'<p class="pack-credit">From {escape(credit(books[source]))}</p>',
        )
        for source, section in sections
    ]
    languages = (book.language for book in used.values() if book.language not in ("", "und"))
    return write_epub(
        [NewPage(CREDITS, "Sources and licences", credits), *pages],
        title=title,
        identifier=identifier,
        language=next(languages, "en"),
        authors=dict.fromkeys(author for book in used.values() for author in book.authors),
        rights=" ".join(map(credit, used.values())),
        css=STYLE,
        assets=binder.assets.values(),
        contents=[
            ContentsLine("Sources and licences", CREDITS),
            *_contents(excerpts, binder.names),
        ],
        modified=modified,
    )
