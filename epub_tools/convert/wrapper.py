"""A draft -> a file of an EPUB, whose contents list has the draft's main headings."""

import base64
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import quote

from lxml import etree

from epub_tools.book import DOCUMENT, BookError
from epub_tools.clean.media import INLINE_IMAGE
from epub_tools.clean.titles import title_of
from epub_tools.convert.draft import Manuscript, parse_html, unconverted
from epub_tools.markup.parser import CONTROL, Element, replace, words_of
from epub_tools.sections.titles import kind_of_title
from epub_tools.write.new_book import NAMESPACES, Asset, ContentsLine, NewPage, write_epub

MAIN_HEADINGS = ("h1", "h2", "h3", "h4")
FEWEST_PAGE_WORDS = (
    200  # a heading that follows the last one more closely starts no part of its own
)
WORDS_ABOVE_TITLE = 30  # at most: a course's name, a date or a line of links
BASE64_IMAGE = re.compile(
    r"data:(image/(png|jpeg|gif|webp|bmp|avif));base64,((?:[A-Za-z0-9+/]{4})*.{0,4})"
)


@dataclass(frozen=True, slots=True)
class Chapter:
    page: NewPage
    contents: ContentsLine
    assets: tuple[Asset, ...]
    language: str
    author: str
    rights: str


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", CONTROL.sub(" ", text)).split())


def _take_images(body: Element, prefix: str) -> list[Asset]:
    """Move the pictures that are written into the markup to files of their own."""
    assets: list[Asset] = []
    for image in list(body.iter("img")):
        if match := BASE64_IMAGE.fullmatch(image.get("src", "")):
            name = f"{prefix}image-{len(assets)}.{match[2]}"
            try:
                assets.append(Asset(name, match[1], base64.b64decode(match[3])))
            except ValueError:
                continue  # the reader reports it as a missing picture
            image.set("src", name)
        elif re.match("data:", image.get("src", "")) and not INLINE_IMAGE.match(
            image.get("src", "")
        ):
            replace(image, unconverted("Picture", image.get("alt", "")))  # such as Word's EMF
    return assets


def _contents(body: Element, headings: list[Element], name: str) -> tuple[ContentsLine, ...]:
    """The highest level of heading, each with an anchor that outlives edits to the others."""
    level = min((str(heading.tag) for heading in headings), default="")
    main = {heading for heading in headings if heading.tag == level}
    seen: Counter[str] = Counter()
    entries: list[ContentsLine] = []
    words = 0
    for element in body.iter():
        if element in main and (words >= FEWEST_PAGE_WORDS or not entries):
            title = title_of(element)
            slug = "-".join(re.findall(r"[a-z0-9]+", title.lower())[:6]) or "part"
            seen[slug] += 1
            if not element.get("id"):
                element.set("id", slug if seen[slug] == 1 else f"{slug}--{seen[slug]}")
            entries.append(ContentsLine(title, f"{name}#{quote(element.get('id', ''))}"))
            words = 0
        words += len(f"{element.text or ''} {element.tail or ''}".split())
    return tuple(entries)


def _title_heading(body: Element, headings: list[Element]) -> str:
    """The first heading, if it stands at the top and is not the likes of "Learning objectives"."""
    if not headings:
        return ""
    title = title_of(headings[0])
    above = words_of(body).partition(words_of(headings[0]))[0]
    is_first_of_many = len(headings) > 1 and kind_of_title(title)
    return "" if len(above.split()) > WORDS_ABOVE_TITLE or is_first_of_many else title


def _put_heading(body: Element, title: str) -> None:
    heading = etree.Element("h1")
    heading.text, heading.tail, body.text = title, body.text, None
    body.insert(0, heading)


def as_chapter(draft: Manuscript, file_stem: str, name: str) -> Chapter:
    """`name` is that of its file in the EPUB."""
    # An accent may be typed apart from its letter, and then no search would find the word.
    page = parse_html(unicodedata.normalize("NFC", draft.html))
    etree.strip_elements(page, "script", "style", "template", with_tail=False)
    body = next(iter(page.xpath("//main") or page.xpath("//body")), page)
    if not words_of(body):
        raise BookError("no-text", "has no text. Check that it is the file you meant.")
    for line_break in body.xpath(".//br[not(ancestor::pre)]"):
        if not (line_break.tail or "")[:1].isspace():  # or search would see one word across it
            line_break.tail = f"\n{line_break.tail or ''}"
    headings = [heading for heading in body.iter(*MAIN_HEADINGS) if words_of(heading)]
    first, stated = _title_heading(body, headings), _tidy(draft.title)
    if stated and stated != first:
        _put_heading(body, stated)
    title = stated or first or _tidy(page.findtext("head/title") or file_stem) or "Untitled"
    entries = _contents(body, headings[1:] if title == first else headings, name)
    assets = (*draft.assets, *_take_images(body, "" if name == DOCUMENT else f"{name}-"))
    for tag, namespace in NAMESPACES.items():
        for element in body.iter(tag):
            element.set("xmlns", namespace)
    body.tag = "div"
    return Chapter(
        NewPage(name, title, etree.tostring(body, encoding="unicode", with_tail=False)),
        ContentsLine(title, name, entries),
        assets,
        language=_tidy(page.get("lang", "")),
        author=_tidy(draft.author),
        rights=_tidy(draft.rights),
    )


def bind(chapters: Sequence[Chapter], title: str, identifier: str) -> bytes:
    return write_epub(
        [chapter.page for chapter in chapters],
        title=_tidy(title),
        identifier=identifier,
        language=chapters[0].language or "und",
        authors=dict.fromkeys(chapter.author for chapter in chapters if chapter.author),
        rights="; ".join(dict.fromkeys(chapter.rights for chapter in chapters if chapter.rights)),
        assets=[asset for chapter in chapters for asset in chapter.assets],
        contents=[chapter.contents for chapter in chapters],
    )


def wrap(draft: Manuscript, file_stem: str, identifier: str) -> bytes:
    chapter = as_chapter(draft, file_stem, DOCUMENT)
    return bind([chapter], chapter.page.title, identifier)
