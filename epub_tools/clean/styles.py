"""Gathers a book's CSS into one sheet that can reach nothing but the book's own content."""

import hashlib
import re
from collections.abc import Iterator
from typing import Any

import tinycss2
from tinycss2.serializer import serialize_identifier

from epub_tools.clean.cascade import SCREEN, Rule, cascade, read_rules
from epub_tools.clean.css_rules import MONOSPACE, font_name, keep
from epub_tools.container.archive import Archive, resolve
from epub_tools.container.resources import Resources
from epub_tools.markup import tags
from epub_tools.markup.parser import HEADINGS, Element, decode, is_remote

_LONGEST_SHEET = 1_000_000
_ATTRIBUTE = re.compile(r"""[\w-]+(\s*[~|^$*]?=\s*("[\w\s:./-]*"|[\w-]+))?""")
_LINK = re.compile(r"[ >]a([.:\[]\S*)?$")
_FUNCTIONS = ("nth-child", "nth-last-child", "nth-of-type", "lang")
_FONT_DESCRIPTORS = ("font-weight", "font-style", "unicode-range")
# Our own marks stand among the book's elements. They have classes, and none starts with "b-".
_NOT_OURS = ':where(:not([class]),[class^="b-"])'
_LOOKS = (
    ("sup", "vertical-align:super"),
    ("sub", "vertical-align:sub"),
    ("code", MONOSPACE),
    ("b", "font-weight:bold"),
    ("b", "font-weight:700"),
    ("i", "font-style:italic"),
)
_TEX_FONTS = {"cmbx": "b", "ecbx": "b", "cmti": "i", "ecti": "i", "cmtt": "code", "ectt": "code"}


class Styles:
    def __init__(self, archive: Archive, resources: Resources) -> None:
        self.ids: set[str] = set()  # those that selectors use
        self._archive = archive
        self._resources = resources
        self._rules: list[str] = []
        self._sheets: dict[str, str] = {}
        self._texts: dict[str, str] = {}  # by the class of the sheet, as are the paints
        self._paints: dict[str, list[Rule]] = {}
        self._fonts: set[str] = set()
        self._inline: dict[str, str] = {}
        self._tag_of_class: dict[str, str] = {}

    def css(self) -> str:
        inline = (
            f".book.book.book .{_name('s', kept)}{{{kept}}}"
            for kept in self._inline.values()
            if kept
        )
        return "\n".join(dict.fromkeys([*self._rules, *inline]))

    def add_sheets(self, root: Element, base: str) -> str:
        """Read a document's style sheets, and return the classes that switch them on."""
        classes = []
        for element in root.iter("link", "style"):
            if not SCREEN.match(element.get("media", "")):
                continue
            if element.tag == "style":
                classes += self._sheet(element.text or "", base)
            elif element.get("rel", "").lower().split() == ["stylesheet"]:
                classes += self._linked(element.get("href", ""), base)
        return " ".join(dict.fromkeys(classes))

    def paint_drawings(self, root: Element, sheets: str) -> None:
        """Write the styles of shapes as attributes, while their selectors still match."""
        shapes = [shape for drawing in root.iter("svg") for shape in drawing.iter()]
        if not shapes:
            return
        for scope in set(sheets.split()).difference(self._paints):
            self._paints[scope] = read_rules(self._texts[scope], tags.SVG_PRESENTATION)
        rules = [rule for scope in sheets.split() for rule in self._paints[scope]]
        styles = cascade(root, rules, tags.SVG_PRESENTATION)
        for shape in filter(styles.__contains__, shapes):
            shape.attrib.update({k: v for k, v in styles[shape].items() if v.isprintable()})

    def restyle(self, element: Element, attributes: dict[str, str]) -> None:
        """Prefix the element's classes, and turn its `style` into one more."""
        own = attributes.get("class", "").split()
        classes = [f"b-{name}" for name in own]
        style = attributes.get("style", "")
        if "align" in attributes and element.tag not in ("img", "table"):
            style = f"text-align:{attributes['align']};{style}"
        if style not in self._inline:
            self._inline[style] = keep(style[:2000], self._fonts, is_specific=True)
        if kept := self._inline[style]:
            classes.append(_name("s", kept))
        if classes:
            element.set("class", " ".join(classes))
        if element.tag == "span":
            # Word processors and converters write emphasis, scripts and code as styled spans.
            looks = [self._tag_of_class.get(name) or _TEX_FONTS.get(name[:4]) for name in own]
            element.tag = next(filter(None, looks), None) or _tag_for(kept) or "span"

    def _linked(self, href: str, base: str) -> list[str]:
        path = resolve(base, href)[0]
        if path not in self._sheets:
            self._sheets[path] = ""  # so that a sheet that imports itself ends
            data = None if is_remote(href) else self._archive.read(path)
            self._sheets[path] = " ".join(self._sheet(decode(data), path)) if data else ""
        return self._sheets[path].split()

    def _sheet(self, text: str, base: str) -> list[str]:
        text = text[:_LONGEST_SHEET].replace("\r\n", "\n")
        scope = _name("sheet", text)
        if scope not in self._sheets:
            self._sheets[scope], self._texts[scope] = scope, text
            try:
                self._add_rules(tinycss2.parse_stylesheet(text, skip_comments=True), scope, base)
            except RecursionError:
                self._sheets[scope] = ""  # nested past all reason: the text reads without it
        return self._sheets[scope].split()

    def _add_rules(self, rules: list[Any], scope: str, base: str) -> None:
        for rule in sorted(
            rules,
            key=lambda rule: getattr(rule, "lower_at_keyword", "") not in ("import", "font-face"),
        ):
            keyword = getattr(rule, "lower_at_keyword", "")
            if rule.type == "qualified-rule":
                self._add_rule(rule, scope)
            elif keyword == "import":
                imported = [
                    name for href in _urls(rule.prelude) for name in self._linked(href, base)
                ]
                self._sheets[scope] = " ".join([self._sheets[scope], *imported])
            elif keyword == "font-face" and rule.content:
                self._add_font(rule.content, base)
            elif (
                keyword == "media"
                and rule.content
                and SCREEN.match(tinycss2.serialize(rule.prelude))
            ):
                self._add_rules(tinycss2.parse_rule_list(rule.content), scope, base)

    def _add_rule(self, rule: Any, scope: str) -> None:
        selectors: list[list[Any]] = [[]]
        for token in rule.prelude:
            if token == ",":
                selectors.append([])
            else:
                selectors[-1].append(token)
        for tokens in selectors:
            selector = self._selector(tokens)
            if selector is None:
                continue
            is_specific = bool(re.search(r"[.#\[]", selector)) and not _LINK.search(selector)
            if kept := keep(rule.content, self._fonts, is_specific=is_specific):
                subject, colons, pseudo = re.split(
                    r"(::?(?=before|after|first-l|marker)|$)", selector, maxsplit=1
                )
                guard = _NOT_OURS if re.search(r"[ >+~][^ >+~.]+$", subject) else ""
                self._rules.append(f".book .{scope}{subject}{guard}{colons}{pseudo}{{{kept}}}")
                if only_class := re.fullmatch(r" (?:span)?\.b-([\w-]+)", selector):
                    self._tag_of_class.setdefault(only_class[1], _tag_for(kept))

    def _selector(self, tokens: list[Any]) -> str | None:
        """What follows the scope's class, or None for a selector that we do not vouch for."""
        parts: list[str] = []
        for token in tokens:
            previous = parts[-1] if parts else ""
            if token.type == "whitespace" or token in (".", ":", "*", ">", "+", "~"):
                parts.append(" " if token.type == "whitespace" else token.value)
            elif token.type == "ident" and previous in (".", ":"):
                parts.append(serialize_identifier(("b-" if previous == "." else "") + token.value))
            elif token.type == "ident" and token.lower_value not in HEADINGS:
                parts.append(
                    serialize_identifier(tags.RENAMED.get(token.lower_value, token.lower_value))
                )
            elif token.type == "hash":
                self.ids.add(token.value)
                parts.append("#b-" + re.sub(r"[^A-Za-z0-9_-]", "_", token.value))
            elif token.type == "[] block" and _ATTRIBUTE.fullmatch(inside := _attribute(token)):
                parts.append(f"[{inside}]")
            elif token.type == "function" and re.fullmatch(
                rf"({'|'.join(_FUNCTIONS)})\([\w\s+-]*\)", token.serialize()
            ):
                parts.append(token.serialize())
            else:
                return None
        selector = "".join(parts).strip()
        if not selector or selector[0] in ">+~":
            return None
        on_root = re.match(r"(?:html|:root)\b(\S*)(?:[ >]+body\b)?|body\b", selector)
        return (on_root[1] or "") + selector[on_root.end() :] if on_root else f" {selector}"

    def _add_font(self, content: list[Any], base: str) -> None:
        found = {
            d.lower_name: d.value
            for d in tinycss2.parse_blocks_contents(content)
            if d.type == "declaration"
        }
        paths = [
            resolve(base, href)[0] for href in _urls(found.get("src", [])) if not is_remote(href)
        ]
        fonts = [path for path in paths if self._resources.media_type(path).startswith("font/")]
        url = next(filter(None, map(self._resources.use, fonts)), "")
        family = font_name(tinycss2.serialize(found.get("font-family", [])))
        if url:
            self._fonts.add(family)
            described = {
                name: tinycss2.serialize(found[name]).strip()
                for name in _FONT_DESCRIPTORS
                if name in found
            }
            extra = "".join(
                f";{name}:{value}"
                for name, value in described.items()
                if re.fullmatch(r"[\w\s,+?-]+", value)
            )
            self._rules.append(
                f'@font-face{{font-family:{family};src:url("{url}");font-display:swap{extra}}}'
            )


def _name(prefix: str, css: str) -> str:
    return f"b--{prefix}-{hashlib.sha256(css.encode()).hexdigest()[:6]}"


def _tag_for(declarations: str) -> str:
    return next((tag for tag, look in _LOOKS if look in declarations), "")


def _attribute(block: Any) -> str:
    inside: str = tinycss2.serialize(block.content).strip()
    return re.sub(r"^epub(\||\\:)type", "data-type", inside)


def _urls(tokens: list[Any]) -> Iterator[str]:
    for token in tokens:
        if token.type in ("url", "string"):
            yield token.value
        elif token.type == "function" and token.lower_name == "url":
            yield from _urls(token.arguments)
