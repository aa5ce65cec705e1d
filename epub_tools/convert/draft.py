"""What every format is turned into first, and the tools that converters share."""

import re
from dataclasses import dataclass
from zipfile import ZipFile

from charset_normalizer import from_bytes
from lxml import etree

from epub_tools.book import BookError
from epub_tools.clean.media import UNCONVERTED, WARNING
from epub_tools.markup.parser import CONTROL, Element
from epub_tools.write.new_book import Asset

MAX_UNPACKED_SOURCE = 200_000_000
ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # what editors write for English
_XML_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]*")
_TERMINAL_CODE = re.compile(r"\x1b\[[\d;]*[mK]|\x00")  # as in the output of a notebook
_OFFICE_TAG = re.compile(r"</?(?:o|w|v|st1):[^<>]*>")


@dataclass(frozen=True, slots=True)
class Manuscript:
    """A document as HTML, not yet sanitised, with what its file says of itself."""

    html: str
    title: str = ""
    author: str = ""
    rights: str = ""
    assets: tuple[Asset, ...] = ()


def decode(content: bytes) -> str:
    match = from_bytes(content, cp_isolation=ENCODINGS, threshold=0.5).best()
    if match is None:
        raise BookError("not-text", "does not hold text. Save it again, as UTF-8.")
    return re.sub(r"\r\n?", "\n", _TERMINAL_CODE.sub("", str(match)))


def check_unpacked(archive: ZipFile) -> None:
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_SOURCE:
        raise BookError(
            "document-too-large",
            f"unpacks to more than {MAX_UNPACKED_SOURCE // 1_000_000} MB. Split it into chapters.",
        )


def parse_html(html: str) -> Element:
    """The page as a browser reads it, less all that XML cannot hold."""
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    page = etree.fromstring(f"{_OFFICE_TAG.sub('', CONTROL.sub(' ', html))}<html>".encode(), parser)
    if page is None:  # all of it is in a comment that never ends
        return etree.Element("html")
    for element in page.iter():
        if not _XML_NAME.fullmatch(name := str(element.tag).rpartition(":")[2]):
            name = "span"
        element.tag = name
        for side in ("text", "tail"):
            if CONTROL.search(text := getattr(element, side) or ""):
                setattr(element, side, CONTROL.sub(" ", text))
        attributes = {
            name: CONTROL.sub(" ", value)
            for key, value in element.items()
            if _XML_NAME.fullmatch(name := key.removeprefix("xlink:")) and name != "xmlns"
        }
        element.attrib.clear()
        element.attrib.update(attributes)
    return page


def as_html(element: Element) -> str:
    return etree.tostring(element, method="html", encoding="unicode", with_tail=False)


def unconverted(name: str, description: str = "") -> Element:
    """Stands for something, such as a "Chart", that readers are told they do not see."""
    return etree.Element("span", {UNCONVERTED: name, "title": description})


def warning(code: str, subject: str) -> Element:
    """Shows nothing, and warns the instructor of this place."""
    return etree.Element("span", {WARNING: code, "title": subject})
