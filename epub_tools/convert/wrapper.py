"""A draft -> an EPUB of one page, whose contents list is the draft's main headings."""

import base64
import re
from collections import Counter
from urllib.parse import quote

from lxml import etree, html

from epub_tools.book import DOCUMENT, BookError
from epub_tools.convert.draft import Manuscript
from epub_tools.sections.titles import kind_of_title
from epub_tools.write.new_book import NAMESPACES, Asset, ContentsLine, NewPage, write_epub

MAIN_HEADINGS = ("h1", "h2", "h3", "h4")
FEWEST_PAGE_WORDS = (
    200  # a heading that follows the last one more closely starts no part of its own
)
WORDS_ABOVE_TITLE = 30  # at most: a course's name, a date or a line of links
BASE64_IMAGE = re.compile(r"data:(image/(png|jpeg|gif|webp));base64,((?:[A-Za-z0-9+/]{4})*.{0,4})")
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def _tidy(text: str) -> str:
    return " ".join(NOT_IN_XML.sub(" ", text).split())


def _take_images(body: html.HtmlElement) -> list[Asset]:
    """Move the pictures that are written into the markup to files of their own."""
    assets: list[Asset] = []
    for image in body.iter("img"):
        if match := BASE64_IMAGE.fullmatch(image.get("src", "")):
            name = f"image-{len(assets)}.{match[2]}"
            try:
                assets.append(Asset(name, match[1], base64.b64decode(match[3])))
            except ValueError:
                continue  # the reader reports it as a missing picture
            image.set("src", name)
    return assets


def _contents(body: html.HtmlElement, headings: list[html.HtmlElement]) -> tuple[ContentsLine, ...]:
    """The highest level of heading, each with an anchor that outlives edits to the others."""
    level = min((str(heading.tag) for heading in headings), default="")
    main = {heading for heading in headings if heading.tag == level}
    seen: Counter[str] = Counter()
    entries: list[ContentsLine] = []
    words = 0
    for element in body.iter():
        if element in main and (words >= FEWEST_PAGE_WORDS or not entries):
            title = _tidy(element.text_content())
            slug = "-".join(re.findall(r"[a-z0-9]+", title.lower())[:6]) or "part"
            seen[slug] += 1
            if not element.get("id"):
                element.set("id", slug if seen[slug] == 1 else f"{slug}--{seen[slug]}")
            entries.append(ContentsLine(title, f"{DOCUMENT}#{quote(element.get('id', ''))}"))
            words = 0
        words += len(f"{element.text or ''} {element.tail or ''}".split())
    return tuple(entries)


def _title_heading(body: html.HtmlElement, headings: list[html.HtmlElement]) -> str:
    """The first heading, if it stands at the top and is not the likes of "Learning objectives"."""
    if not headings:
        return ""
    title = _tidy(headings[0].text_content())
    above = _tidy(body.text_content()).partition(title)[0]
    is_first_of_many = len(headings) > 1 and kind_of_title(title)
    return "" if len(above.split()) > WORDS_ABOVE_TITLE or is_first_of_many else title


def _put_heading(body: html.HtmlElement, title: str) -> None:
    heading = html.Element("h1")
    heading.text, heading.tail, body.text = title, body.text, None
    body.insert(0, heading)


def wrap(draft: Manuscript, file_stem: str, identifier: str) -> bytes:
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True)
    markup = NOT_IN_XML.sub(" ", draft.html).encode()
    page = html.document_fromstring(markup + b"<p></p>", parser)
    etree.strip_elements(page, "script", "style", "template", with_tail=False)
    body = next(iter(page.xpath("//main") or page.xpath("//body")), page)
    if not body.text_content().strip():
        raise BookError("no-text", "has no text. Check that it is the file you meant.")
    for tag, namespace in NAMESPACES.items():
        for element in body.iter(tag):
            element.set("xmlns", namespace)

    headings = [heading for heading in body.iter(*MAIN_HEADINGS) if heading.text_content().strip()]
    first = _title_heading(body, headings)
    if draft.title and _tidy(draft.title) != first:
        _put_heading(body, _tidy(draft.title))
    title = _tidy(draft.title) or first or _tidy(page.findtext(".//title") or file_stem)
    entries = _contents(body, headings[1:] if title == first else headings)
    assets = [*draft.assets, *_take_images(body)]
    author = _tidy(draft.author or page.xpath("string(//meta[@name='author']/@content)"))
    rights = _tidy(draft.rights or page.xpath("string(//*[@rel='license']/@href)"))
    body.tag = "div"
    return write_epub(
        [NewPage(DOCUMENT, title, etree.tostring(body, encoding="unicode", with_tail=False))],
        title=title or "Untitled",
        identifier=identifier,
        language=_tidy(page.get("lang", "")) or "und",
        authors=[author] if author else [],
        rights=rights,
        assets=assets,
        contents=[ContentsLine(title, DOCUMENT, entries)],
    )
