"""A part of a question, from what staff type or a file holds to safe markup, and back.

Staff type plain text with `$TeX$`, code in backticks and `![description](picture)`. What cannot
be typed, such as a table or the book's own formula, stands in their text as `[[1: table]]`.
"""

import re
from collections.abc import Callable, Sequence
from html import escape, unescape

import lxml.html
from lxml import etree
from markdown_it import MarkdownIt

from analysis.question import Words
from epub_tools.book import Section
from epub_tools.clean.tex import DOLLARS
from epub_tools.clean.typed_tex import FROM_TEX, NOT_XML, typeset_safely, with_plain_dollars
from epub_tools.markup import tags
from epub_tools.markup.parser import Element, all_text, remove
from epub_tools.write.quotations import quote
from epub_tools.write.spelling import BLANK
from lti_app.core.errors import Refusal
from lti_app.course.question_markup import BOOK_ADDRESS, DRAWN_BLANK

_PIECE = re.compile(r"(<p>)?\[\[(\d{1,3}):([^\[\]]*)\]\](?(1)(</p>)?)")
_PIECES = {"table": "table", "figure": "figure", "pre": "code", "svg": "drawing", "math": ""}
_DOLLARS = re.compile(DOLLARS, re.S | re.X)
_TYPED = MarkdownIt("zero", {"breaks": True}).enable(["fence", "backticks", "image", "newline"])
_LINES = (
    re.compile(r"(?:\s*(?:</?(?:p|div)\b[^>]*>)\s*)+"),
    re.compile(r"^(?:<br>|\s)+|(?:<br>|\s)+$"),
)


def tree_of(html: str) -> Element:
    """Any HTML, as the children of a `div`."""
    html = NOT_XML.sub("", html.replace(DRAWN_BLANK, BLANK))
    holder: Element = next(lxml.html.document_fromstring(f"<body>{html}</body>").iter("body"))
    holder.tag = "div"
    return holder


def html_in(holder: Element) -> str:
    children = (etree.tostring(child, method="html", encoding="unicode") for child in holder)
    return escape(holder.text or "", quote=False) + "".join(children)


def as_text(element: Element, text: str) -> None:
    """Put words in an element's place."""
    element.tail = text + (element.tail or "")
    remove(element)


def tex_of(formula: Element) -> str | None:
    return formula.get("alttext") if FROM_TEX in formula.get("class", "").split() else None


def words_from(html: str, *, inline: bool = False) -> Words:
    """`html` must be safe already. An option is `inline`, to stand beside its button."""
    if inline:
        html = _LINES[1].sub("", _LINES[0].sub("<br>", html))
    elif not any(child.tag in tags.BLOCKS for child in tree_of(html)):
        html = f"<p>{html}</p>"
    return Words(_linear(html), html=html)


def _linear(html: str) -> str:
    bare = re.sub(r' xmlns="[^"]*"', "", html)
    return quote(Section("", "", "", html=bare), 0, len(bare)).text.strip()


def cleaned(
    holder: Element, find_picture: Callable[[str], str], *, dollars: bool = False
) -> tuple[str, list[str]]:
    """Safe HTML with its TeX typeset, and the TeX that could not be.

    `find_picture` turns the address of each picture into one under `files/`.
    """
    for picture in holder.iter("img"):
        picture.set("src", find_picture(picture.get("src", "")))
        picture.set("alt", picture.get("alt", ""))
    for element in holder.iter(*tags.BLOCKS, *tags.INLINE):
        for name in ("id", "class", "popover", "popovertarget", "data-kind", "tabindex"):
            element.attrib.pop(name, None)
    for link in holder.iter("a"):
        if not re.match("(?i)https?://", link.get("href", "")):
            link.tag = "span"
        link.set("target", "_blank")
    for heading in holder.iter("h1", "h2", "h3", "h4", "h5", "h6"):
        heading.tag = "p"
    etree.strip_elements(holder, "button", with_tail=False)
    html, unread = typeset_safely(holder, dollars=dollars)
    return html.replace(' src="files/', f' src="{BOOK_ADDRESS}files/'), unread


def typed_words(text: str, pieces: Sequence[str] = (), *, inline: bool = False) -> Words:
    """`pieces` are those that `typeable` gathered from the question as it stood."""

    def find_picture(address: str) -> str:
        if not address.startswith("files/"):
            raise Refusal("A picture cannot come from another site. Save it, and add it here.")
        return address

    def put_back(mark: re.Match[str]) -> str:
        if not 0 < int(mark[2]) <= len(pieces):
            return mark[0]
        piece = pieces[int(mark[2]) - 1]
        if unescape(mark[3]).split() != _name_of(piece).split():
            raise Refusal(
                f"The words inside [[{mark[2]}: …]] only name what stands there. To change that, "
                "delete the whole mark and type what you want in its place."
            )
        is_alone = mark[4] and not piece.startswith("<math")
        return piece if is_alone else f"{mark[1] or ''}{piece}{mark[4] or ''}"

    html, unread = cleaned(tree_of(_TYPED.render(text)), find_picture, dollars=True)
    if unread:
        raise Refusal(
            f"The formula {unread[0]} is not TeX. Mend it, or write \\$ for a dollar sign."
        )
    return words_from(_PIECE.sub(put_back, with_plain_dollars(html)), inline=inline)


def typeable(html: str, pieces: list[str]) -> str:
    """The text that staff edit. What they cannot type is added to `pieces`."""
    holder, typed = tree_of(html), []
    has_formula = any(map(tex_of, holder.iter("math")))
    while (element := next(holder.iter(*_PIECES, "img", "code"), None)) is not None:
        typed.append(_typeable_element(element, pieces))
        as_text(element, "\ue000")
    for paragraph in holder.xpath(".//p[preceding-sibling::*[1][self::p]]"):
        paragraph.text = f"\ue001{paragraph.text or ''}"
    text = _linear(html_in(holder)).replace("\ue001", "\n")
    if has_formula or _DOLLARS.search(text):
        text = text.replace("$", r"\$")
    parts = iter(typed)
    return re.sub("\ue000", lambda _: next(parts, ""), text).strip()


def _typeable_element(element: Element, pieces: list[str]) -> str:
    if tex := tex_of(element):
        return f"$${tex}$$" if element.get("display") == "block" else f"${tex}$"
    if element.tag == "code" and "`" not in all_text(element):
        return f"`{all_text(element)}`"
    if element.tag == "pre" and "```" not in all_text(element):
        return f"\n```\n{all_text(element).rstrip()}\n```\n"
    if element.tag == "img" and element.get("src", "").startswith(BOOK_ADDRESS):
        address = element.get("src", "").removeprefix(BOOK_ADDRESS)
        return f"![{_label(element.get('alt', ''))}]({address})"
    html = etree.tostring(element, method="html", encoding="unicode", with_tail=False)
    pieces.append(html)
    return f"[[{len(pieces)}: {_name_of(html)}]]"


def _name_of(piece: str) -> str:
    return _PIECES.get(str(tree_of(piece)[0].tag)) or _label(_linear(piece))[:60]


def _label(text: str) -> str:
    return " ".join(re.sub(r"[\[\]$`<\\]", " ", text).split())
