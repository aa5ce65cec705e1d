"""Books without the markup that would give the answers away."""

import posixpath
import re
from html import escape
from io import BytesIO
from zipfile import ZipFile

from lxml import etree

from epub_tools.book import Book
from epub_tools.read import read_book
from scoring.answers import book_path

EMPHASIS = ("b", "dfn", "em", "i", "span", "strong")
TEXT_TAGS = ("h1", "h2", "h3", "p")
NUMBER = re.compile(r"(?i)\b(?:\d+\.\d+\b|(?:chapter|part|unit) \d+)")
PAGE_START = '<!DOCTYPE html><html lang="en"><meta charset="utf-8">'


def plain_book(name: str) -> Book:
    """A book without its glossary, index, term markup, emphasis and cross-references."""
    copy = BytesIO()
    with ZipFile(book_path(name)) as original, ZipFile(copy, "w") as plain:
        for member in original.namelist():
            content, file = original.read(member), posixpath.basename(member)
            if file.endswith("html") and "nav" not in file and "toc" not in file:
                content = etree.tostring(plain_page(content), encoding="utf-8")
            plain.writestr(member, content)
    return read_book(copy)


def plain_page(content: bytes) -> etree._Element:
    """
    >>> page = b'<p>A <dfn>tide</dfn> (<a href="#f">Figure</a>) turns.<dl><dt>tide</dt></dl></p>'
    >>> etree.tostring(plain_page(page))
    b'<p>A tide () turns.</p>'
    """
    page = etree.fromstring(content, etree.XMLParser(recover=True))
    for giveaway in [*filter(_gives_answers, page.iter(etree.Element))]:
        giveaway.clear(keep_tail=True)
        giveaway.tag = "span"  # now empty, so it goes with the emphasis
    etree.strip_tags(page, *(f"{{*}}{tag}" for tag in EMPHASIS))
    return page


def _gives_answers(element: etree._Element) -> bool:
    tag = _tag_of(element)
    if tag == "a" and not element.get("href", "http").startswith("http"):
        return True
    is_list = element.get("class") in ("glossary", "index")
    return is_list or tag == "dl" or element.get("data-type") == "glossary"


def _tag_of(element: etree._Element) -> str:
    return str(element.tag).rpartition("}")[2]


def chapter_files(name: str) -> list[list[str]]:
    """The files under each entry of the contents that begins "Chapter" and a number."""
    chapters = []
    with ZipFile(book_path(name)) as book:
        for member in book.namelist():
            if not member.endswith("nav.xhtml"):
                continue
            for entry in etree.fromstring(book.read(member)).iterfind(".//{*}li"):
                if re.match(r"Chapter \d", entry.findtext("*", "")):
                    targets = entry.xpath(".//*[local-name() = 'a']/@href")
                    chapters.append([*dict.fromkeys(map(str, targets))])
    return chapters


def chapter_pages(name: str) -> list[str]:
    """Each chapter as a web page of headings and paragraphs, with no formulas or numbering."""
    with ZipFile(book_path(name)) as book:

        def blocks_of(file: str) -> list[str]:
            member = next(member for member in book.namelist() if member.endswith(file))
            return _unnumbered_blocks(plain_page(book.read(member)))

        return [
            PAGE_START + "\n".join(block for file in files for block in blocks_of(file))
            for files in chapter_files(name)
        ]


def _unnumbered_blocks(page: etree._Element) -> list[str]:
    for formula in page.findall(".//{*}math"):
        formula.clear(keep_tail=True)
    return [
        f"<{tag}>{escape(NUMBER.sub('', element.xpath('string()')).strip())}</{tag}>"
        for element in page.iter(etree.Element)
        if (tag := _tag_of(element)) in TEXT_TAGS
    ]
