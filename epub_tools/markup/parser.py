"""Parses a book's XML, valid or not, and gives small tools for its trees.

No DTD or external entity is ever loaded.
"""

import re
from collections.abc import Iterator
from html import escape, unescape
from html.entities import html5
from itertools import islice
from typing import TypeAlias

from bs4.dammit import EncodingDetector, UnicodeDammit
from lxml import etree

from epub_tools.book import BookError
from epub_tools.markup.tags import names

Element: TypeAlias = etree._Element

MAX_DEPTH = 200
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
VOID = names("area base br col embed hr img input link meta param source track wbr")
MEDIA = ("img", "svg", "math", "audio", "video", "object", "iframe", "hr")

_PROLOG = re.compile(
    r"\A(?:[^<]+|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>\[]*(?:\[.*?\]\s*)?>)*+", re.S | re.I
)
_DECLARED_ENTITY = re.compile(r"""<!ENTITY\s+(\w+)\s+(["'])([^<"']{0,200})\2""")
_AMPERSAND = re.compile(
    r"&(?!(?:amp|lt|gt|quot|apos|#0*(?:9|10|13)|#x0*[9aAdD]);)"
    r"(?:(?P<name>\w+);|(?P<number>#\d{1,9}|#[xX][\da-fA-F]{1,9});)?"
)
# Neither begins inside the other.
_COMMENT_OR_CDATA = re.compile(r"<!(?:--.*?(?:-->|\Z)|\[CDATA\[(.*?)(?:\]\]>|\Z))", re.S)
CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# Marks of where a word may break. Unseen by a reader, they would hide it from every search.
BREAK_HINTS = "\xad\u200b\u2060\ufeff"
_BREAK_HINT = re.compile(f"[{BREAK_HINTS}](?:(?<=\xad)|(?<=[A-Za-z].)(?=[a-z]))")
_FARTHEST_HEADING = 2000  # in elements
_LONGEST_QUOTED = 60
_DEFAULT_NAMESPACE = re.compile(r"""xmlns\s*=\s*(?:"[^"<>]*"|'[^'<>]*')""")
_DECLARED_FORMULA = '<math xmlns="http://www.w3.org/1998/Math/MathML"'  # by far the commonest
_SELF_CLOSED = re.compile(r"<([\w:-]+)(\s[^<>]*)?/>")
_DECLARED_PREFIX = re.compile(r"xmlns:([\w.-]+)")
_MOST_PREFIXES = 50
_SCHEME = re.compile(r"\s*([a-z][a-z\d+.-]*:|//)", re.I)
_TAG_NAME = re.compile("[a-z][a-z0-9-]*")
_PREFIX = re.compile(r"<(/?)[\w.-]+:")
_TOO_DEEP = etree.XPath("boolean(" + "/*" * (MAX_DEPTH + 1) + ")")


def decode(data: bytes) -> str:
    return (_decoded(data).unicode_markup or "") if data else ""


def encode_like(original: bytes, text: str) -> bytes:
    """`text` in the encoding of `original`, so that the file's declaration stays true."""
    decoded = _decoded(original)
    byte_order_mark = original[: len(original) - len(decoded.markup)]
    return byte_order_mark + text.encode(decoded.original_encoding or "utf-8", "xmlcharrefreplace")


def _decoded(data: bytes) -> UnicodeDammit:
    # UTF-8 comes before what the file declares: other text is almost never valid UTF-8.
    declared = EncodingDetector.find_declared_encoding(data, is_html=True) or "utf-8"
    return UnicodeDammit(data, user_encodings=["utf-8", declared, "windows-1252"])


def standalone_xml(data: bytes) -> str:
    """The document from its root element on, needing no DTD: `&nbsp;` and a bare `&` are mended."""
    text = decode(data)
    body = _PROLOG.sub("", text)
    prolog = text[: len(text) - len(body)]
    declared = {name: value for name, _, value in _DECLARED_ENTITY.findall(prolog)}

    def mend(match: re.Match[str]) -> str:
        if match["number"]:  # as HTML reads it: `&#146;` is an apostrophe, and `&#0;` no error
            return escape(unescape(match[0]))
        value = declared.get(match["name"]) or html5.get(f"{match['name']};")
        return escape(value or match[0])

    body = _COMMENT_OR_CDATA.sub(lambda m: m[0] if m[1] is None else escape(m[1]), body)
    return _BREAK_HINT.sub("", CONTROL.sub("", _AMPERSAND.sub(mend, body)))


def parse_strictly(text: str) -> Element | None:
    parser = etree.XMLParser(
        resolve_entities=False, remove_comments=True, remove_pis=True, collect_ids=False,
        huge_tree=True, encoding="utf-8",
    )  # fmt: skip
    try:
        return etree.fromstring(text.encode(), parser)
    except etree.XMLSyntaxError:
        return None


def parse_as_html(text: str) -> Element:
    """Read broken markup as a browser would, except that `<script/>` swallows nothing."""
    text = _SELF_CLOSED.sub(
        lambda tag: tag[0] if tag[1] in VOID else f"<{tag[1]}{tag[2] or ''}></{tag[1]}>",
        _PREFIX.sub(r"<\1", text),
    )
    parser = etree.HTMLParser(
        remove_comments=True, remove_pis=True, huge_tree=True, encoding="utf-8"
    )
    root = etree.fromstring(f"{text}<html>".encode(), parser)
    if root is None:  # all of it is in a comment or a tag that never ends
        return etree.Element("html")
    for element in root.iter():
        if not _TAG_NAME.fullmatch(str(element.tag)):
            element.tag = "span"
        if CONTROL.search(f"{element.text}{element.tail}{''.join(element.values())}"):
            element.text = CONTROL.sub("", element.text or "")
            element.tail = CONTROL.sub("", element.tail or "")
            element.attrib.clear()
    return root


def page_xml(data: bytes) -> str:
    """A content document whose tags have no namespace.

    Editing the text is many times quicker than renaming every element of a tree.
    """
    xml = standalone_xml(data).replace(_DECLARED_FORMULA, "<math")
    for prefix in list(dict.fromkeys(_DECLARED_PREFIX.findall(xml)))[:_MOST_PREFIXES]:
        xml = xml.replace(f"<{prefix}:", "<").replace(f"</{prefix}:", "</")

    def drop_inside_tag(match: re.Match[str]) -> str:
        before = (max(0, match.start() - 2000), match.start())
        return "" if xml.rfind("<", *before) > xml.rfind(">", *before) else match[0]

    return _DEFAULT_NAMESPACE.sub(drop_inside_tag, xml)


def parse_page(xml: str, path: str) -> tuple[Element, bool]:
    """The tree of `page_xml`, and whether that was well formed."""
    root = parse_strictly(xml)
    well_formed = root is not None and root.tag != "HTML"
    if root is None or not well_formed:
        root = parse_as_html(xml)
    if _TOO_DEEP(root):
        raise BookError(
            "too-deep",
            f"{path} nests its markup past the limit of {MAX_DEPTH} levels. "
            "Export the book again, or convert it with calibre.",
        )
    return root, well_formed


def parse_data(data: bytes | None) -> Element:
    """A package, contents or container file, with bare lower-case tags. Empty if unreadable."""
    parser = etree.XMLParser(
        recover=True, resolve_entities=False, remove_comments=True, remove_pis=True,
        encoding="utf-8",
    )  # fmt: skip
    root = etree.fromstring(f"{standalone_xml(data)}<empty/>".encode(), parser) if data else None
    if root is None:
        return etree.Element("empty")
    for element in root.iter(etree.Element):
        name = re.split("[}:]", str(element.tag))[-1].lower()
        element.tag = name if _TAG_NAME.fullmatch(name) else "unnamed"
    return root


def semantics(element: Element) -> str:
    """The `epub:type`, which the HTML parser leaves with its prefix."""
    return element.get("{http://www.idpf.org/2007/ops}type") or element.get("epub:type") or ""


def is_remote(href: str) -> bool:
    return bool(_SCHEME.match(href))


def all_text(element: Element) -> str:
    return etree.tostring(element, method="text", encoding="unicode", with_tail=False)


def words_of(element: Element | None) -> str:
    """The text with its spaces tidied."""
    return "" if element is None else " ".join(all_text(element).split())


def is_blank(element: Element) -> bool:
    if (element.text or "").strip() or next(element.iter(*MEDIA), None) is not None:
        return False
    return not all_text(element).strip() and "b--absent" not in element.get("class", "")


def remove(element: Element) -> None:
    """Take an element out of its tree, and leave the text that follows it."""
    parent, previous = element.getparent(), element.getprevious()
    if parent is None:
        return
    if element.tail and previous is not None:
        previous.tail = (previous.tail or "") + element.tail
    elif element.tail:
        parent.text = (parent.text or "") + element.tail
    element.tail = None
    parent.remove(element)


def replace(element: Element, successor: Element) -> None:
    """Put another element, which may be one of its own, in its place and give that its id."""
    successor.tail = None
    if name := element.get("id"):
        successor.set("id", name)
    element.addprevious(successor)
    remove(element)


def located(subject: str, element: Element) -> str:
    """For a warning: the subject, and the heading that a person will find it under."""
    subject = " ".join(subject.split())[:_LONGEST_QUOTED]
    for earlier in islice(_backwards(element), _FARTHEST_HEADING):
        headings = list(earlier.iter(*HEADINGS))
        if headings and (title := words_of(headings[-1])):
            return f"{subject} under “{title[:_LONGEST_QUOTED]}”"
    return subject


def _backwards(element: Element) -> Iterator[Element]:
    for outer in (element, *element.iterancestors()):
        if outer.tag in HEADINGS:
            yield outer
        yield from outer.itersiblings(preceding=True)


def wrap(element: Element, tag: str) -> Element:
    wrapper = etree.Element(tag)
    wrapper.tail, element.tail = element.tail, None
    element.addprevious(wrapper)
    wrapper.append(element)
    return wrapper


def add_class(element: Element, name: str) -> None:
    element.set("class", f"{element.get('class', '')} {name}".strip())
