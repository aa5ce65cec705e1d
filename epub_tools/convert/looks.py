"""What a web page's style sheets mean. The sheets are left behind, as they are the site's."""

import re
from collections.abc import Callable

from lxml import etree
from lxml.cssselect import CSSSelector

from epub_tools.clean.cascade import SCREEN, cascade, read_rules
from epub_tools.convert.draft import warning
from epub_tools.markup import tags
from epub_tools.markup.parser import HEADINGS, Element, all_text, decode, remove

_TAGS = {
    "b": ("font-weight", "bold(er)?|[6-9]00"),
    "i": ("font-style", "italic|oblique"),
    "s": ("text-decoration", ".*line-through.*"),
    "u": ("text-decoration", ".*underline.*"),
    "code": ("font-family", ".*(mono|courier|consolas|menlo).*"),
    "sub": ("vertical-align", "sub"),
    "sup": ("vertical-align", "super"),
}
_SAID_ALREADY = {"b": ("strong", "th", "dt", *HEADINGS), "i": ("em", *HEADINGS), "u": ("a",),
                 "s": ("del",), "code": ("pre", "kbd", "samp", "tt")}  # fmt: skip
_PROPERTIES = tags.SVG_PRESENTATION | tags.names("vertical-align list-style-type position top")
_LIST_TYPES = {"lower-alpha": "a", "lower-latin": "a", "upper-alpha": "A", "upper-latin": "A",
               "lower-roman": "i", "upper-roman": "I"}  # fmt: skip
# Google Docs numbers a list by a counter, which is named after the list's class.
_COUNTER = re.compile(r"counter\(lst-ctn-([\w-]+),\s*([a-z-]+)\)")
# A reader opens these with a click, so they are part of the text.
_FOLDED = CSSSelector(
    "[role=tabpanel], .tab-pane, .tabbed-block, .tabbed-content, .sd-tab-content, .collapse, "
    ".mw-collapsible-content, [hidden=until-found], details > *"
)


class Looks:
    def __init__(self, page: Element, linked: Callable[[str], bytes | None]) -> None:
        sheets = [
            decode(linked(sheet.get("href", "")) or b"")
            if sheet.tag == "link"
            else sheet.text or ""
            for sheet in page.xpath("//style | //link[@rel='stylesheet']")
            if SCREEN.match(sheet.get("media", ""))
        ]
        rules = [rule for sheet in sheets for rule in read_rules(sheet, _PROPERTIES)]
        self._styles = cascade(page, rules, _PROPERTIES)
        self._counters = {f"lst-{name}": form for name, form in _COUNTER.findall("".join(sheets))}

    def apply(self, body: Element) -> None:
        """Take out what is hidden, and write emphasis, scripts and code as tags."""
        for hidden in self._hidden_in(body):
            if len(all_text(hidden).split()) > 1:
                hidden.addprevious(warning("left-out", "hidden text"))
            remove(hidden)
        self._write_as_tags(body)

    def _hidden_in(self, body: Element) -> list[Element]:
        """What a browser does not show."""
        folded = set(_FOLDED(body))
        for part in folded:
            part.attrib.pop("hidden", "")
            part.attrib.pop("style", "")
        return [
            part
            for part in body.iterdescendants(*tags.BLOCKS, *tags.INLINE, "font")
            if part not in folded
            and (
                "hidden" in part.attrib
                or self._value(part, "display") == "none"
                or self._value(part, "visibility") == "hidden"
            )
        ]

    def _write_as_tags(self, body: Element) -> None:
        for drawing in body.iter("svg"):
            for shape in drawing.iter():
                for name, value in self._styles.get(shape, {}).items():
                    if name in tags.SVG_PRESENTATION and value.isprintable():
                        shape.set(name, value)
        for numbered in body.iter("ol"):
            counted = [self._counters.get(name, "") for name in numbered.get("class", "").split()]
            for form in filter(
                _LIST_TYPES.get, [self._value(numbered, "list-style-type"), *counted]
            ):
                numbered.set("type", _LIST_TYPES[form])
        for element in list(body.iterdescendants("span", "font", "p", "b", "strong")):
            if element in self._styles and not element.xpath("ancestor::pre | ancestor::svg"):
                self._write(element)

    def _write(self, element: Element) -> None:
        if element.tag in ("b", "strong"):
            # Google Docs wraps all that is copied from it in a `b` that is not bold.
            if self._value(element, "font-weight") in ("normal", "400"):
                element.tag = "span"
            return
        names = [
            tag
            for tag, (name, look) in _TAGS.items()
            if re.fullmatch(look, self._value(element, name))
        ]
        if self._value(element, "position") == "relative" and element.tag == "span":
            shift = re.match(
                r"(-?)(0?\.[2-9]\d*em|[2-9](\.\d+)?p[tx])", self._value(element, "top")
            )
            if shift and not {"sub", "sup"}.intersection(names) and element.find(".//img") is None:
                names.append("sup" if shift[1] else "sub")
        if names and element.tag != "p":
            element.attrib.pop("style", "")  # or a script would be raised twice
        for name in names:
            same = (name, *_SAID_ALREADY.get(name, ()))
            if next(element.iterancestors(*same), None) is None and not any(
                inner.tag in same for inner in element
            ):
                inner = etree.Element(name)
                inner.text, element.text, inner[:] = element.text, None, list(element)
                element.append(inner)

    def _value(self, element: Element, name: str) -> str:
        return self._styles.get(element, {}).get(name, "").lower()
