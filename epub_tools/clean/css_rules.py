"""Keeps the CSS declarations that carry meaning, in a form that suits every theme and screen.

Position, size and page colours are the reader's business, so a book's are dropped.
"""

import re
from collections.abc import Iterator
from typing import Any

import tinycss2
from tinycss2.color3 import RGBA, parse_color

from epub_tools.container.resources import pixels
from epub_tools.markup.tags import names

_MEANINGFUL = names("""
    content counter-increment counter-reset direction font-style font-variant font-variant-caps
    font-weight list-style list-style-type quotes ruby-position text-combine-upright text-decoration
    text-decoration-line text-emphasis text-emphasis-style text-orientation text-transform
    unicode-bidi vertical-align visibility writing-mode
""")
_CHOICES = {
    "display": ("none", "block", "inline", "inline-block"),
    "text-align": ("left", "right", "center", "start", "end"),
    "white-space": ("pre-wrap", "pre-line"),
}
_INDENTS = ("margin-left", "padding-left")
_BORDER = re.compile(r"border(-(top|right|bottom|left))?")
_LINE = re.compile(r"\b(solid|dashed|dotted|double)\b")
_MONOSPACE = re.compile(r"mono|courier|consolas|menlo", re.I)
_VENDOR = re.compile(r"^-(epub|webkit)-")
_SAFE_FUNCTIONS = ("attr", "counter", "counters", "rgb")
_VERTICAL_PAGE = "height:min(34em,72vh);width:100%;overflow-x:auto"
MONOSPACE = "font-family:var(--mono,ui-monospace,monospace)"


def keep(content: Any, fonts: set[str], *, is_specific: bool) -> str:
    """`is_specific` is false for a rule on every `p` or `body`, which is only a house style."""
    kept: list[str] = []
    for declaration in tinycss2.parse_blocks_contents(content, skip_comments=True):
        if declaration.type == "declaration":
            name = _VENDOR.sub("", declaration.lower_name)
            tokens = [token for token in declaration.value if token.type != "whitespace"]
            kept += _meaning(name, tokens, fonts)
            kept += _decoration(name, tokens) if is_specific else []
    return ";".join(dict.fromkeys(kept))


def font_name(family: str) -> str:
    return "b-" + re.sub(
        r"[^a-z0-9]", lambda other: f"{ord(other[0]):x}", family.strip("\"' ").lower()
    )


def _meaning(name: str, tokens: list[Any], fonts: set[str]) -> Iterator[str]:
    value = " ".join(token.serialize() for token in tokens)
    if name.startswith("text-decoration") and value == "none":
        return  # a link must not be told by its colour alone
    if name in _MEANINGFUL and tokens and all(map(_is_inert, tokens)):
        yield f"{name}:{value}"
        if name == "writing-mode" and value.startswith(("vertical", "tb")):
            yield _VERTICAL_PAGE
    elif name == "text-combine" and value == "horizontal":
        yield "text-combine-upright:all"
    elif name in ("display", "white-space") and value in _CHOICES[name]:
        yield f"{name}:{value}"
    elif name == "white-space" and value == "pre":
        yield "white-space:pre;overflow-x:auto"
    elif name == "font-family":
        embedded = [font for family in value.split(",") if (font := font_name(family)) in fonts]
        if _MONOSPACE.search(value):
            yield MONOSPACE
        elif embedded:
            yield f"font-family:var(--chosen-face,{','.join(embedded)},serif)"


def _decoration(name: str, tokens: list[Any]) -> Iterator[str]:
    value = " ".join(token.serialize() for token in tokens).lower()
    if name == "text-align" and value in _CHOICES[name]:
        yield f"{name}:{value}"
    elif name in _INDENTS and (indent := pixels(value)):
        yield f"{name}:min({indent / 16:g}em,20%)"
    elif name == "margin-right" and (gap := pixels(value)):
        yield f"{name}:{min(gap / 16, 0.5):g}em"
    elif _BORDER.fullmatch(name) and (line := _LINE.search(value)) and not value.startswith("0 "):
        yield f"{name}:{3 if line[1] == 'double' else 1}px {line[1]} var(--rule)"
        yield "padding:.2em .5em" if name == "border" else f"padding{name[6:]}:.3em"
    elif name == "color" and (hue := _hue(tokens)):
        on_paper, at_night = (
            f"oklch(from {hue} min(l,.47) c h)",
            f"oklch(from {hue} max(l,.8) min(c,.12) h)",
        )
        yield f"color:color-mix(in oklab,{hue} 35%,currentColor)"  # Safari 16 drops the next
        yield f"color:light-dark({on_paper},{at_night})"
    elif name in ("background", "background-color") and (hue := _hue(tokens)):
        yield f"background:oklch(from {hue} .7 .12 h/.14)"


def _hue(tokens: list[Any]) -> str:
    """The colour, unless it is a grey, which a theme replaces with its own."""
    colour = parse_color(tokens[0]) if tokens else None
    if not isinstance(colour, RGBA) or not colour.alpha:
        return ""
    channels = [min(max(round(channel * 255), 0), 255) for channel in colour[:3]]
    return f"#{bytes(channels).hex()}" if max(channels) - min(channels) > 24 else ""


def _is_inert(token: Any) -> bool:
    """Whether a token can neither load anything nor end its rule."""
    if token.type == "function":
        arguments = [part for part in token.arguments if part.type != "whitespace"]
        return token.lower_name in _SAFE_FUNCTIONS and all(map(_is_inert, arguments))
    if token.type == "string":
        return bool(
            token.representation.endswith('"')
            and len(token.representation) > 1
            and "<" not in token.value
        )
    plain = ("ident", "number", "percentage", "dimension", "hash")
    return token.type in plain or token == ","
