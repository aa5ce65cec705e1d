"""Writes a copy of a book with boxes, pop-up notes and highlights that any e-reader shows.

The original zip is patched: no script is needed, and the markup around each
addition stays byte for byte. Added text has the class `foreread-added`; an element that only
wraps the book's text has `foreread-mark`.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from html import escape
from itertools import count
from pathlib import Path
from typing import BinaryIO
from urllib.parse import quote as quote_url

from lxml import etree

from epub_tools.book import ORIGINAL, BlockKind, Book, Section, Span
from epub_tools.clean.mathml import for_ereaders
from epub_tools.clean.titles import without_markup
from epub_tools.container.archive import Archive, open_archive, resolve
from epub_tools.container.package import is_page, read_package
from epub_tools.markup.parser import CONTROL, decode, encode_like, parse_strictly, standalone_xml
from epub_tools.markup.tags import names
from epub_tools.write.patches import (
    CORE_PICTURES,
    Wrapper,
    as_core_type,
    splice,
    with_formulas,
    with_items,
    with_title,
    without_items,
    write_copy,
)
from epub_tools.write.quotations import Quotation, quote
from epub_tools.write.source_text import Match, Piece, Run, SourceText, Tag

_HOLDS_BLOCKS = names("article aside blockquote body dd div header li main section td")
# A mark in one of these would be an error, even where the book's own text there is one already.
_HOLDS_NO_MARKS = names("dl ol option rp table tbody time tr ul")
_HOLDS_NO_MARKS_IN_EPUB_2 = _HOLDS_NO_MARKS | names("blockquote body form noscript")
_IS_BLOCK = names("blockquote div dl figure h1 h2 h3 h4 h5 h6 hgroup ol p pre table ul")
# Nothing sets a text colour, so that an e-reader's night mode still works.
_BOX = "margin:1em 0;padding:.4em .8em;border:1px solid #888;font-size:.9em;text-align:left"
_LINE = "margin:.3em 0;text-indent:0;text-align:left"
_NOTE = "margin:.6em 0;font-size:.85em"
_TERM = "color:inherit;text-decoration:none;border-bottom:1px dotted #888"
_COLOURS = {"yellow": "255,200,0", "green": "70,200,70", "blue": "60,160,255", "pink": "255,90,150"}
_URL_MARKS = "%/:?#@!$&'()*+,;="
_OUR_NUMBER = re.compile(r"foreread-(?:note-|place-)?(\d{1,9})")
_ROOT_TAG = re.compile(r"(?:[^<]|<!--.*?-->|<[!?])*+<([^>]*)", re.S)
_IS_DISPLAYED = re.compile(r"""<[^>]*\sdisplay=["']block""")
_OPS = ' xmlns:epub="http://www.idpf.org/2007/ops"'


@dataclass(frozen=True, slots=True)
class Picture:
    content: bytes
    media_type: str


@dataclass(frozen=True, slots=True)
class AidLine:
    """With a `section` id or a web `url`, `text` links there. `detail` follows the link.

    A `picture` stands in place of `text`, which describes it.
    """

    text: str | Quotation
    section: str = ""
    detail: str | Quotation = ""
    url: str = ""
    picture: Picture | None = None
    bold: bool = False


@dataclass(frozen=True, slots=True)
class Box:
    title: str
    lines: tuple[AidLine, ...] = ()


@dataclass(frozen=True, slots=True)
class Popup:
    """A note that opens from the words between two offsets, unless they are a link already."""

    start: int
    end: int
    title: str
    lines: tuple[AidLine, ...]


@dataclass(frozen=True, slots=True)
class Highlight:
    start: int
    end: int
    note: str = ""
    colour: str = "yellow"  # or green, blue or pink


@dataclass(frozen=True, slots=True)
class Additions:
    boxes: tuple[Box, ...] = ()  # shown under the section's heading
    popups: tuple[Popup, ...] = ()
    highlights: tuple[Highlight, ...] = ()


def annotate(
    source: Path | BinaryIO, book: Book, additions: Mapping[str, Additions], out: BinaryIO
) -> list[Box | Popup | Highlight]:
    """Write the copy to `out`, and return the additions that could not be placed.

    `book` is what `read_book` made of `source`, and `additions` is keyed by its section ids.
    A highlight's note is never lost: if its words cannot be marked, it quotes them and opens from
    the text beside them.
    """
    if isinstance(source, Path):
        with source.open("rb") as file:
            return annotate(file, book, additions, out)
    archive = open_archive(source)
    patch = _Patch(archive, book)
    for section in book.sections:
        if wanted := additions.get(section.id):
            patch.add(section, wanted)
    write_copy(archive, patch.files(), out, patch.left_out)
    return patch.unplaced


def _unused_pdf(archive: Archive, book: Book) -> set[str]:
    """A converted PDF, and the maps of its pages. An e-reader would show nothing of them."""
    if ORIGINAL not in archive.members or any(ORIGINAL in each.html for each in book.sections):
        return set()
    return {ORIGINAL, *(path for path in archive.members if path.startswith("META-INF/pdf-"))}


class _Patch:
    def __init__(self, archive: Archive, book: Book) -> None:
        package = read_package(archive)
        self.unplaced: list[Box | Popup | Highlight] = []
        self._is_epub3 = not package.version.startswith(("1", "2"))
        pages = (item.path for item in package.spine if is_page(item))
        self._data = {path: data for path in dict.fromkeys(pages) if (data := archive.read(path))}
        self._markup = {path: decode(data) for path, data in self._data.items()}
        self._listed_as = {item.path: item.stands_for for item in package.spine}
        # No link may lead into a fallback, which the spine does not list, nor into a file that is
        # not XML, where strict readers stop at the first fault.
        self._linkless = {
            path
            for path, data in self._data.items()
            if self._listed_as[path] != path or parse_strictly(standalone_xml(data)) is None
        }
        self._package = (package.path, archive.read(package.path) or b"")
        self._new_title = "" if book.title == without_markup(package.title) else book.title
        self.left_out = _unused_pdf(archive, book)
        self._pictures: dict[Picture, tuple[str, bytes, str]] = {}
        self._with_formulas: set[str] = set()
        self._source = SourceText(self._markup)
        by_href = {package.relative(item.path): item.path for item in package.spine}
        self._sections = {section.id: section for section in book.sections}
        self._paths = {
            section.id: by_href.get(section.href) or by_href[section.href.rpartition("#")[0]]
            for section in book.sections
        }
        aligned = self._source.align(book.sections, list(self._paths.values()))
        self._matches: dict[str, list[Match]] = dict(zip(self._sections, aligned, strict=True))
        # A book may itself be an annotated copy, whose numbers are taken.
        taken = (n for markup in self._markup.values() for n in _OUR_NUMBER.findall(markup))
        self._numbers = count(1 + max(map(int, taken), default=0))
        self._addresses: dict[str, tuple[str, str]] = {}
        self._insertions: defaultdict[str, list[tuple[int, str]]] = defaultdict(list)
        self._wrappers: defaultdict[str, list[Wrapper]] = defaultdict(list)
        # By file, not by section, since a spine may list one file twice.
        self._linked: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
        self._notes: defaultdict[str, list[str]] = defaultdict(list)

    def add(self, section: Section, additions: Additions) -> None:
        for box in additions.boxes:
            self._add_box(section, box)
        for popup in sorted(additions.popups, key=lambda popup: popup.start):
            if not self._add_popup(section, popup):
                self.unplaced.append(popup)
        if additions.highlights:
            formulas = self._source.formulas(section, self._matches[section.id])
            for highlight in additions.highlights:
                self._add_highlight(section, highlight, formulas)

    def files(self) -> dict[str, bytes]:
        patched = {}
        for path in {*self._insertions, *self._wrappers, *self._notes}:
            markup, insertions = self._markup[path], self._insertions[path]
            if notes := self._notes[path]:
                end = self._source.bodies[path].content_end or len(markup)
                insertions.append((end, f'<div class="foreread-added">{"".join(notes)}</div>'))
                root = _ROOT_TAG.match(markup)
                if self._is_epub3 and root and "xmlns:epub" not in root[1]:
                    insertions.append((root.end(), _OPS))
            text = splice(markup, insertions, self._wrappers[path])
            patched[path] = encode_like(self._data[path], text)
        path, package = self._package
        if self._new_title:
            package = patched[path] = with_title(package, self._new_title)
        if self.left_out:
            package = without_items(package, lambda href: resolve(path, href)[0] in self.left_out)
            patched[path] = package
        if paths := self._with_formulas:
            package = with_formulas(package, lambda href: resolve(path, href)[0] in paths)
            patched[path] = package
        if self._pictures:
            pictures = self._pictures.values()
            patched[path] = with_items(package, {name: kind for name, _, kind in pictures})
            patched |= {resolve(path, name)[0]: content for name, content, _ in pictures}
        return patched

    def _pieces(self, section: Section, start: int, end: int) -> list[Piece]:
        pieces = self._source.pieces(section, self._matches[section.id], start, end)
        return [piece for piece in pieces if self._takes_marks(piece[0])]

    def _takes_marks(self, run: Run) -> bool:
        barred = _HOLDS_NO_MARKS if self._is_epub3 else _HOLDS_NO_MARKS_IN_EPUB_2
        return run.parent.name not in barred

    def _opening(self, section: Section) -> tuple[Run, int, bool] | None:
        """Where the section's heading, or else its first text, starts; and whether it is one."""
        first_blocks = sorted(section.blocks[:3], key=lambda block: block.kind != BlockKind.HEADING)
        for block in first_blocks:
            for run, start, _ in self._pieces(section, block.start, block.end):
                return run, start, block.kind == BlockKind.HEADING
        return None

    def _add_box(self, section: Section, box: Box) -> None:
        path = self._paths[section.id]
        position = self._source.bodies[path].content_start if path in self._source.bodies else 0
        if opening := self._opening(section):
            run, _, is_heading = opening
            if block := next(filter(_can_have_box_beside, run.parent.outwards()), None):
                path, position = run.path, (is_heading and block.end) or block.start
        if not position:
            self.unplaced.append(box)
            return
        title = f'<p style="{_LINE}"><strong>{_text(box.title)}</strong></p>'
        lines = "".join(f'<p style="{_LINE}">{self._line(line, path)}</p>' for line in box.lines)
        markup = f'<div class="foreread-added" style="{_BOX}">{title}{lines}</div>'
        self._insertions[path].append((position, markup))

    def _add_popup(self, section: Section, popup: Popup) -> bool:
        pieces = self._pieces(section, popup.start, popup.end)
        paths = {run.path for run, _, _ in pieces}
        is_linked = any(_link_around(run) for run, _, _ in pieces)
        if len(paths) != 1 or paths & self._linkless or is_linked:
            return False
        path, first, last = paths.pop(), pieces[0][1], pieces[-1][2]
        if any(first < end and start < last for start, end in self._linked[path]):
            return False
        self._linked[path].append((first, last))
        lines = "<br/>".join(self._line(line, path) for line in popup.lines)
        link = self._add_note(path, popup.title, lines, first)
        for _, start, end in pieces:
            tag = f'<a class="foreread-mark" style="{_TERM}"{link}>'
            self._wrappers[path].append((start, end, tag, "</a>"))
        return True

    def _add_highlight(
        self, section: Section, highlight: Highlight, formulas: dict[Span, Run]
    ) -> None:
        whole = [
            (run, run.start, run.start + len(run.markup))
            for span, run in formulas.items()
            if span.start < highlight.end and highlight.start < span.end and self._takes_marks(run)
        ]
        pieces = self._pieces(section, highlight.start, highlight.end) + whole
        for run, start, end in pieces:
            style = f"background-color:rgba({_COLOURS[highlight.colour]},.35)"
            style += ";display:block" if _IS_DISPLAYED.match(run.markup) else ""
            tag = f'<span class="foreread-mark" style="{style}">'
            self._wrappers[run.path].append((start, end, tag, "</span>"))
        if not pieces:
            self.unplaced.append(highlight)
        if highlight.note:
            files = list(self._markup)
            last = max(pieces, key=lambda p: (files.index(p[0].path), p[2]), default=None)
            quotes = bool(whole or not pieces)  # an e-reader may show no tint behind a formula
            self._add_comment(section, highlight, last or self._beside(section, highlight), quotes)

    def _beside(self, section: Section, highlight: Highlight) -> Piece | None:
        """The last words before a highlight, or else the empty place before the next."""
        if before := self._pieces(section, 0, highlight.start):
            return before[-1]
        after = self._pieces(section, highlight.end, len(section.text))
        return next(((run, start, start) for run, start, _ in after), None)

    def _add_comment(
        self, section: Section, highlight: Highlight, beside: Piece | None, quotes: bool
    ) -> None:
        path = beside[0].path if beside else self._paths[section.id]
        note = _text(highlight.note).replace("\n", "<br/>")
        if quotes and (passage := quote(section, highlight.start, highlight.end)):
            note = f"“{self._words(passage, path)}” {note}"
        if beside is None:
            if path in self._source.bodies:
                self._add_note(path, "Note", note, None)
            return
        run, start, end = beside
        if path in self._linkless:
            self._insertions[path].append((end, f'<em class="foreread-added"> [{note}]</em>'))
        else:
            link, around = self._add_note(path, "Note", note, start), _link_around(run)
            mark = f'<sup class="foreread-added"><a{link}>note</a></sup>'
            self._insertions[path].append(((around and around.end) or end, mark))

    def _add_note(self, path: str, title: str, content: str, cited_at: int | None) -> str:
        """Put a note at the end of the file, and return the attributes of a link to it."""
        name = f"foreread-note-{next(self._numbers)}"
        label = f"<strong>{_text(title)}</strong>"
        if cited_at is not None:
            # Kobo and Kindle show a pop-up only for a note that links back.
            label = f'<a href="#{self._anchor(path, cited_at)}">{label}</a>'
        tag, kind = ("aside", ' epub:type="footnote"') if self._is_epub3 else ("div", "")
        note = f'<p style="{_LINE}">{label}: {content}</p>'
        self._notes[path].append(f'<{tag} id="{name}"{kind} style="{_NOTE}">{note}</{tag}>')
        return f' href="#{name}"' + kind.replace("footnote", "noteref")

    def _anchor(self, path: str, position: int) -> str:
        name = f"foreread-place-{next(self._numbers)}"
        self._insertions[path].append(
            (position, f'<span class="foreread-added" id="{name}"></span>')
        )
        return name

    def _line(self, line: AidLine, base: str) -> str:
        text = self._words(line.text, base)
        if line.bold:
            text = f"<strong>{text}</strong>"
        if line.picture:
            source, alt = _relative(self._add_picture(line.picture), base), _text(str(line.text))
            text = f'<img src="{source}" alt="{alt}" style="max-width:100%"/>'
        if line.section in self._sections:
            path, fragment = self._address(self._sections[line.section])
            text = f'<a href="{_relative(path, base)}{fragment}">{text}</a>'
        elif line.url.startswith(("http://", "https://")):
            text = f'<a href="{_text(quote_url(line.url, safe=_URL_MARKS))}">{text}</a>'
        return f"{text} {self._words(line.detail, base)}".strip()

    def _words(self, words: str | Quotation, path: str) -> str:
        """EPUB 2 has no MathML, so there a formula takes its linear form."""
        if isinstance(words, str) or not self._is_epub3 or words.is_plain:
            return _text(str(words))
        tree = etree.fromstring(words.html)
        tree.attrib.clear()
        for_ereaders(tree)
        for listing in tree.iterfind(".//code[@class]"):
            listing.attrib.update({"class": "foreread-added", "style": "white-space:pre-wrap"})
        if "<math" in words.html:
            self._with_formulas.add(path)
        return etree.tostring(tree, encoding="unicode")

    def _add_picture(self, picture: Picture) -> str:
        if picture not in self._pictures:
            content, media_type = as_core_type(picture.content, picture.media_type)
            name = f"foreread-{next(self._numbers)}.{CORE_PICTURES[media_type]}"
            self._pictures[picture] = (name, content, media_type)
        return resolve(self._package[0], self._pictures[picture][0])[0]

    def _address(self, section: Section) -> tuple[str, str]:
        if section.id not in self._addresses:
            self._addresses[section.id] = (self._listed_as[self._paths[section.id]], "")
            opening = self._opening(section)
            if opening and opening[0].path not in self._linkless:
                run, start, _ = opening
                self._addresses[section.id] = (run.path, f"#{self._anchor(run.path, start)}")
        return self._addresses[section.id]


def _text(text: str) -> str:
    return escape(CONTROL.sub("", text))


def _relative(path: str, base: str) -> str:
    return quote_url(posixpath.relpath(f"/{path}", posixpath.dirname(f"/{base}")))


def _can_have_box_beside(tag: Tag) -> bool:
    return tag.name in _IS_BLOCK and tag.parent is not None and tag.parent.name in _HOLDS_BLOCKS


def _link_around(run: Run) -> Tag | None:
    return next((tag for tag in run.parent.outwards() if tag.name in ("a", "button")), None)
