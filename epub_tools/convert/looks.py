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
}
_SAID_ALREADY = {"b": ("strong", "th", "dt", *HEADINGS), "i": ("em", *HEADINGS), "u": ("a",),
                 "s": ("del",), "code": ("pre", "kbd", "samp", "tt")}  # fmt: skip
_PROPERTIES = tags.SVG_PRESENTATION | tags.names("""
    background background-color background-image bottom font-variant-position list-style
    list-style-type mso-hide position text-decoration-line top vertical-align
""")
_HIDING = {"display": "none", "visibility": "hidden|collapse", "mso-hide": "all"}
# For a page that came without its sheets. A class such as `d-md-block` shows it on wide screens.
_HIDING_CLASSES = re.compile(r"(?!.*\b(sm|md|lg|xl)[-:])(.*\s)?(d-none|hidden|is-hidden)(\s.*)?")
# A page also does these to a part that its script fades in, or whose children undo them.
_BLANKING = {"opacity": r"0(\.0+)?%?", "font-size": r"0(\.0+)?[a-z%]*", "color": "transparent"}
_WHITE = re.compile(r"white|#fff(fff)?|rgb\(255,? *255,? *255\)")
_GROUNDS = ("background", "background-color", "background-image")
# Far enough from the baseline to be a script, and not only to line an icon up.
_SHIFT = re.compile(r"(-?)(0?\.[2-9]\d*r?em|0?\.[4-9]\d*ex|1ex|[2-9](\.\d+)?p[tx]|[2-9]\d%)")
_SMALL = re.compile(r"(x+-)?small(er)?|0?\.[4-8]\d*r?em|[4-8]\d(\.\d+)?%")
_STYLED = ("span", "font", "p", "b", "strong", "i", "em", "small", "a", "var")
_LIST_TYPES = {"lower-alpha": "a", "lower-latin": "a", "upper-alpha": "A", "upper-latin": "A",
               "lower-roman": "i", "upper-roman": "I"}  # fmt: skip
# Google Docs numbers a list by a counter, which is named after the list's class.
_COUNTER = re.compile(r"counter\(lst-ctn-([\w-]+),\s*([a-z-]+)\)")
# A reader opens these with a click, so they are part of the text.
_FOLDED = CSSSelector(
    "[role=tabpanel], .tab-pane, .tabbed-block, .tabbed-content, .sd-tab-content, .collapse, "
    ".mw-collapsible-content, [hidden=until-found]"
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
            if len(all_text(hidden).split()) > 1 or hidden.tag == "math":
                hidden.addprevious(warning("left-out", "hidden text"))
            remove(hidden)
        self._write_as_tags(body)

    def _hidden_in(self, body: Element) -> list[Element]:
        """What a browser does not show."""
        folded = set(_FOLDED(body))
        for part in folded:
            part.attrib.pop("hidden", "")
            part.attrib.pop("style", "")
        drawn = set(body.xpath(".//svg//* | .//math//*"))
        return [
            part
            for part in body.iterdescendants()
            if part not in folded and part not in drawn and self._is_hidden(part)
        ]

    def _is_hidden(self, part: Element) -> bool:
        def says(values: dict[str, str]) -> bool:
            return any(re.fullmatch(values[name], self._value(part, name)) for name in values)

        if part.tag in ("svg", "style", "head", "body"):  # a hidden drawing holds others' shapes
            return False
        is_named_so = _HIDING_CLASSES.fullmatch(part.get("class", "")) and part not in self._styles
        if "hidden" in part.attrib or is_named_so or says(_HIDING):
            return True
        is_leaf = part.tag in _STYLED and not any(inner in self._styles for inner in part)
        is_white = _WHITE.fullmatch(self._value(part, "color") or part.get("color", "").lower())
        is_blank = is_leaf and (says(_BLANKING) or is_white)
        return bool(is_blank) and not any(map(self._has_ground, [part, *part.iterancestors()]))

    def _has_ground(self, part: Element) -> bool:
        """On which white may be read. Transparent letters may be filled with it."""
        ground = self._value(part, *_GROUNDS) or part.get("bgcolor", "").lower()
        return ground not in ("", "none", "transparent") and not _WHITE.fullmatch(ground)

    def _write_as_tags(self, body: Element) -> None:
        for drawing in body.iter("svg"):
            for shape in drawing.iter():
                for name, value in self._styles.get(shape, {}).items():
                    if name in tags.SVG_PRESENTATION and value.isprintable():
                        shape.set(name, value)
        for numbered in body.iter("ol"):
            counted = [self._counters.get(name, "") for name in numbered.get("class", "").split()]
            for form in filter(
                _LIST_TYPES.get,
                [*self._value(numbered, "list-style-type", "list-style").split(), *counted],
            ):
                numbered.set("type", _LIST_TYPES[form])
        for element in list(body.iterdescendants(*_STYLED)):
            if element in self._styles and not element.xpath("ancestor::pre | ancestor::svg"):
                self._write(element)

    def _write(self, element: Element) -> None:
        # Google Docs wraps all that is copied from it in a `b` that is not bold.
        is_plain = self._value(element, "font-weight") in ("normal", "400")
        if element.tag in ("b", "strong") and is_plain:
            element.tag = "span"
        names = [
            tag
            for tag, (name, look) in _TAGS.items()
            if element.tag in ("span", "font", "p")
            and re.fullmatch(look, self._value(element, f"{name}-line", name))
        ]
        if element.tag != "p" and (script := self._script(element)):
            names.append(script)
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

    def _script(self, element: Element) -> str:
        """The tag for text that is raised or lowered, or ""."""
        align = self._value(element, "font-variant-position", "vertical-align")
        if align in ("super", "sub"):
            return align[:3]
        if not all_text(element).strip() or element.xpath(".//img | .//math | .//svg"):
            return ""
        if _SMALL.fullmatch(self._value(element, "font-size")) and align.endswith("top"):
            return "sup"
        rises = [(align, "")]
        if self._value(element, "position") == "relative":
            rises += [(self._value(element, "top"), "-"), (self._value(element, "bottom"), "")]
        for length, upwards in rises:
            if shift := _SHIFT.match(length):
                return "sup" if shift[1] == upwards else "sub"
        return ""

    def _value(self, element: Element, *names: str) -> str:
        """That of the first of these properties which it has."""
        styles = self._styles.get(element, {})
        return next((styles[name].lower() for name in names if name in styles), "")
