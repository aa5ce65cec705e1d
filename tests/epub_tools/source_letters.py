"""Does a book's text reach our pages, unchanged and in order, under random marks?

The source is read here without epub_tools, so that the two cannot share a fault. White space is
ignored, as are soft hyphens, and styled maths letters count as their plain ones.
"""

import posixpath
import random
import re
import unicodedata
from html import escape, unescape
from pathlib import Path
from urllib.parse import unquote
from zipfile import ZipFile

from lxml import etree, html

from epub_tools.book import Book, Section
from epub_tools.read import read_book
from epub_tools.write.marks import Mark, apply_marks

# What no reader shows as text: code, form controls, and alternatives to what it does show.
UNSHOWN = ("head", "script", "style", "select", "textarea", "annotation", "case", "metadata")
PLAYERS = ("audio", "video")


def letters(text: str) -> str:
    return "".join(unicodedata.normalize("NFKD", text.replace("\xad", "")).split())


def parse(data: bytes) -> etree._Element:
    data = re.sub(rb"&\w+;", lambda entity: escape(unescape(entity[0].decode())).encode(), data)
    try:
        return etree.fromstring(data, etree.XMLParser(huge_tree=True))
    except etree.XMLSyntaxError:
        return etree.fromstring(data, etree.HTMLParser(encoding="utf-8"))


def spine(archive: ZipFile) -> list[str]:
    """The files to show, in order."""
    container = parse(archive.read("META-INF/container.xml"))
    path = next(container.iter("{*}rootfile")).attrib["full-path"]
    package = parse(archive.read(path))
    items = {item.get("id"): item for item in package.iter("{*}item")}
    shown = []
    for reference in package.iter("{*}itemref"):
        item = items[reference.get("idref")]
        item = items[item.get("fallback")] if item.get("fallback") else item
        shown.append(posixpath.join(posixpath.dirname(path), unquote(item.attrib["href"])))
    return shown


def source_letters(data: bytes) -> str:
    page = parse(data)
    etree.strip_elements(page, *(f"{{*}}{tag}" for tag in (*UNSHOWN, *PLAYERS)), with_tail=False)
    for picture in page.iterfind(".//{*}object[@type='image/svg+xml']"):
        picture.clear(keep_tail=True)
    for tex in page.iter("{*}span", "{*}div"):
        if "math" in tex.get("class", "").split():
            tex.text = re.sub(r"^\s*\\[(\[]|\\[)\]]\s*$", "", tex.text or "")
    for fenced in page.iter("{*}mfenced"):
        separators = "".join(fenced.get("separators", ",").split())
        fenced.text = fenced.get("open", "(")
        for index, child in enumerate(fenced[:-1] if separators else []):
            child.tail = separators[min(index, len(separators) - 1)]
        etree.SubElement(fenced, "mo").text = fenced.get("close", ")")
    return letters(str(page.xpath("string()")))


def random_marks(section: Section, chance: random.Random) -> list[Mark]:
    starts = [chance.randrange(len(section.text) + 1) for _ in range(20)]
    return [Mark(at, at + chance.randrange(300), chance.choice(("a", "mark"))) for at in starts]


def served_letters(book: Book) -> tuple[str, list[str]]:
    """The text of the pages, and that of each footnote."""
    chance = random.Random(0)
    whole, notes = [], []
    for section in book.sections:
        marked = apply_marks(section.html, random_marks(section, chance))
        page = html.fragment_fromstring(marked, create_parent="div")
        if page.text_content() != section.text:
            raise AssertionError(f"marks changed the text of {section.id}")
        for unshown in page.xpath("//*[@class='b--copy'] | //audio | //video"):
            unshown.drop_tree()
        for typeset in page.xpath("//*[contains(@class, 'b-math ')]//math[@alttext]"):
            typeset.text, typeset[:] = typeset.get("alttext"), []
        whole.append(page.text_content())
        notes += [letters(note.text_content()) for note in page.xpath("//*[@popover]")]
    return letters("".join(whole)), notes


def difference(path: Path) -> str:
    """Where the pages first part from the source, or "" if they never do."""
    book = read_book(path)
    with ZipFile(path) as archive:
        files = spine(archive)
        if any(warning.code == "scrambled-order" for warning in book.warnings):
            order = [posixpath.basename(section.href) for section in book.sections]
            files.sort(key=lambda name: order.index(posixpath.basename(name)))
        source = "".join(source_letters(archive.read(name)) for name in files)
    served, notes = served_letters(book)
    if served != source and sorted(served) == sorted(source):
        # A footnote moves from the end of its file to the page that cites it.
        for note in notes:
            served, source = served.replace(note, ""), source.replace(note, "")
    if served == source:
        return ""
    at = len(posixpath.commonprefix([served, source]))
    before = source[max(0, at - 30) : at]
    return f"after {before!r}: {served[at : at + 40]!r} for {source[at : at + 40]!r}"
