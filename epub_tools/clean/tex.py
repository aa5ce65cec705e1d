"""Typesets the TeX that some books leave for a script to draw."""

import re
from html import unescape
from xml.etree.ElementTree import Element as StandardElement

from lxml import etree

from epub_tools.markup.parser import Element, all_text
from epub_tools.notices import Notices

_LONGEST = 5000
# The search for a formula's end stops at the next opening, so that stray ones cost little.
_DELIMITED = re.compile(
    r"""(?<!\\) (?: \\\( (?P<inline>(?:[^\\]|\\[^()])++) \\\)
                 | \\\[ (?P<block>(?:[^\\]|\\[^\[\]])++) \\\]
                 | \$\$ (?P<dollars>.+?) \$\$ )""",
    re.S | re.X,
)
_WHOLE = re.compile(r"\$(?P<inline>[^$]+)\$|(?P<block>\\begin\{.+\\end\{[\w*]+\})", re.S)
_NUMBERING = re.compile(r"\\(label\{[^}]*\}|nonumber|notag)")
_ALIGNED = re.compile(r"(\\(?:begin|end))\{(?:aligned|align|eqnarray|gather|gathered)\*?\}")
_WRAPPER = re.compile(r"\\(?:begin|end)\{(?:equation|displaymath)\*?\}")
_MARKED = re.compile(r"(^|\s)(math|arithmatex|math-tex|latex)(\s|$)")
_VERBATIM = ("code", "kbd", "math", "pre", "samp", "svg", "tt")


def typeset_tex(body: Element, notices: Notices) -> None:
    """Only in an element marked as maths, or with a TeX command inside, is `\\(` a delimiter."""
    text = all_text(body)
    if "\\" not in text and "$" not in text:
        return
    for element in list(body.iter("span", "div", "p", "li", "td", "th", "dd", "em")):
        own = "".join([element.text or "", *(child.tail or "" for child in element)])
        if ("\\" not in own and "$" not in own) or any(
            True for _ in element.iterancestors(*_VERBATIM)
        ):
            continue
        marked = bool(_MARKED.search(element.get("class", "")))
        for child in list(element):
            child.tail, formulas = _split(child.tail, marked, notices)
            for formula in reversed(formulas):
                child.addnext(formula)
        element.text, element[:0] = _split(element.text, marked, notices)


def _split(text: str | None, marked: bool, notices: Notices) -> tuple[str | None, list[Element]]:
    """The text before the first formula, and the formulas, each with the text after it."""
    if not text:
        return text, []
    whole = _WHOLE.fullmatch(text.strip()) if marked else None
    if whole and (formula := _convert(whole, notices)) is not None:
        return None, [formula]
    pieces, formulas, position = [], [], 0
    for match in _DELIMITED.finditer(text):
        if not marked and not re.search(r"\\[a-zA-Z]{2}|[_^]", match[0]):
            continue
        if (formula := _convert(match, notices)) is not None:
            pieces.append(text[position : match.start()])
            formulas.append(formula)
            position = match.end()
    pieces.append(text[position:])
    for formula, following in zip(formulas, pieces[1:], strict=True):
        formula.tail = following
    return pieces[0], formulas


def _convert(match: re.Match[str], notices: Notices) -> Element | None:
    source = match[match.lastgroup or 0].strip()
    tex = _ALIGNED.sub(r"\1{align*}", _WRAPPER.sub("", _NUMBERING.sub("", source)))
    display = "inline" if match.lastgroup == "inline" else "block"
    from latex2mathml.converter import convert_to_element  # slow to load, and seldom needed

    try:
        formula = _copy(convert_to_element(tex, display=display)) if len(tex) <= _LONGEST else None
    except Exception:  # the converter's own errors share no base, and bad TeX raises others too
        formula = None
    # A command that the converter does not know comes through as its name.
    if formula is None or re.search(r"\\[a-zA-Z]", all_text(formula)):
        notices.add("unreadable-formula", source)
        return None
    formula.set("alttext", source)
    return formula


def _copy(source: StandardElement) -> Element:
    copy = etree.Element(source.tag, {k: v for k, v in source.items() if k != "xmlns"})
    copy.text = unescape(source.text) if source.text else None
    copy.extend([_copy(child) for child in source])
    return copy
