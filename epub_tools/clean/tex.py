"""Typesets the TeX that books and documents leave for a script to draw."""

import re
from contextlib import suppress
from html import unescape
from xml.etree.ElementTree import Element as StandardElement

from lxml import etree

from epub_tools.clean.tex_macros import DEFINITION, LONGEST_FORMULA, Macros, argument
from epub_tools.markup.parser import Element, all_text, located, remove
from epub_tools.markup.tags import BLOCKS, INLINE
from epub_tools.notices import Notices

ENVIRONMENTS = (
    "equation|displaymath|(?:fl)?align(?:at|ed)?|gather(?:ed)?|multline|eqnarray|split|d?cases"
    "|array|[pbBvV]?matrix"
)
# With these limits, "$5 and $10" stays a pair of prices.
DOLLARS = r"\$ (?P<single> (?![\s$]) (?:[^\\$]|\\.)++ (?<!\s) ) \$ (?!\d)"
SIGN_OF_TEX = re.compile(r"\\[a-zA-Z]{2}|[_^]")
# The search for a formula's end stops at the next opening, so that stray ones cost little.
_BRACKETS = rf"""\\\( (?P<inline>(?:[^\\]|\\[^()])++) \\\)
               | \\\[ (?P<block>(?:[^\\]|\\[^\[\]])++) \\\]
               | \$\$ (?P<dollars>.+?) \$\$
               | (?P<whole> \\begin\{{(?P<name>(?:{ENVIRONMENTS})\*?)\}}
                            .{{1,{LONGEST_FORMULA}}}? \\end\{{(?P=name)\}} )
               | (?P<reference> \\eqref\{{[^{{}}]+\}} )"""
_DELIMITED = re.compile(rf"(?<!\\) (?: {_BRACKETS} )", re.S | re.X)
_WITH_DOLLARS = re.compile(rf"(?<!\\) (?: {_BRACKETS} | {DOLLARS} )", re.S | re.X)
_IN_LINE = ("inline", "single", "reference")
_LABEL = re.compile(r"\\label\{([^}]*)\}")
_REFERENCE = re.compile(r"\\(eq)?ref\{([^}]*)\}")
_COMMENT = re.compile(r"(?<!\\)%.*\n")
_TAG = re.compile(r"\\tag(\*?)")
_TEXT = re.compile(r"\\(?:text(?:rm|normal)?|mbox)\s*\{([^{}$]*\$(?:[^{}]|\{[^{}]*\})*)\}")
_SIZE = re.compile(r"\\(?:tiny|scriptsize|footnotesize|small|normalsize|[lL]arge)\b\s*")
# The converter knows fewer names than there are, and lays out these alike.
_RESPELT = {
    re.compile(r"\\(?:begin|end)\{(?:equation|displaymath)\*?\}"): "",
    re.compile(r"(\\(?:begin|end))\{(?:alignat|alignedat)\*?\}(?:\{\d+\})?"): r"\1{align*}",
    re.compile(r"(\\(?:begin|end))\{(?:(?:fl)?align(?:ed)?|eqnarray)\*?\}"): r"\1{align*}",
    re.compile(r"(\\(?:begin|end))\{(?:gather(?:ed)?|multline)\*?\}"): r"\1{matrix}",
    re.compile(r"(\\(?:begin|end))\{dcases\}"): r"\1{cases}",
    re.compile(r"\\\\\*?\[\s*-?[\d.]+\s*[a-z]{2}\s*\]"): r"\\\\ ",  # room between rows
    re.compile(r"\\operatorname\*"): r"\\operatorname",
    re.compile(r"\\not\s*="): r"\\neq ",
}
_MARKED = re.compile(r"(^|\s)(math|arithmatex|math-tex|latex)(\s|$)")
_VERBATIM = ("code", "kbd", "math", "pre", "samp", "svg", "tt")
_HOLDERS = (BLOCKS | INLINE).difference(_VERBATIM)


class Typesetter:
    """For one book, whose macros and numbered equations it remembers."""

    def __init__(self, notices: Notices) -> None:
        self.macros = Macros()
        self._notices = notices
        self._numbers: dict[str, str] = {}  # by label

    def typeset(self, body: Element, *, everywhere: bool = False, dollars: bool = False) -> None:
        """Unless `everywhere`, a delimiter counts only in marked maths or around a TeX command."""
        text = all_text(body)
        if "\\" not in text and "$" not in text:
            return
        cited = {label for _, label in _REFERENCE.findall(text)}
        for label in filter(cited.__contains__, _LABEL.findall(text)):
            self._numbers.setdefault(label, str(len(self._numbers) + 1))
        for element in list(body.iter(*_HOLDERS)):
            own = "".join([element.text or "", *(child.tail or "" for child in element)])
            if ("\\" not in own and "$" not in own) or any(
                True for _ in element.iterancestors(*_VERBATIM)
            ):
                continue
            marked = bool(_MARKED.search(element.get("class", "")))
            pattern = _WITH_DOLLARS if marked or dollars else _DELIMITED
            sure = marked or everywhere
            _join_lines(element, pattern)
            children = list(element)
            element.text, element[:0] = self._split(element.text, pattern, sure, element)
            for child in children:
                child.tail, formulas = self._split(child.tail, pattern, sure, element)
                for formula in reversed(formulas):
                    child.addnext(formula)

    def _split(
        self, text: str | None, pattern: re.Pattern[str], sure: bool, holder: Element
    ) -> tuple[str | None, list[Element]]:
        """The text before the first formula, and the formulas, each with the text after it."""
        if not text:
            return text, []
        pieces, formulas, position = [], [], 0
        for match in pattern.finditer(text):
            if not sure and not SIGN_OF_TEX.search(match[0]):
                continue
            source = match[match.lastgroup or 0].strip()
            formula = self._convert(source, "inline" if match.lastgroup in _IN_LINE else "block")
            if formula is None:
                self._notices.add("unreadable-formula", located(source, holder))
                formula = etree.Element("span", {"class": "math"})  # so that it is not prose
                formula.text = match[0]
            pieces.append(text[position : match.start()])
            formulas.append(formula)
            position = match.end()
        pieces.append(text[position:])
        for formula, following in zip(formulas, pieces[1:], strict=True):
            formula.tail = following
        return pieces[0], formulas

    def _convert(self, source: str, display: str) -> Element | None:
        from latex2mathml.converter import convert_to_element  # slow to load, and seldom needed

        formula = None
        with suppress(Exception):  # the converter's errors share no base, and bad TeX raises others
            if len(source) <= LONGEST_FORMULA or DEFINITION.match(source):
                tex = self._plain_tex(source)
                if not tex.strip("{} \n\t"):
                    return etree.Element("span")  # it held only definitions
                formula = _copy(convert_to_element(tex, display=display))
        # A command or an environment that the converter does not know leaves its name or its `&`.
        if formula is None or re.search(r"\\[a-zA-Z]", all_text(formula)):
            return None
        if any(token.text == "&" for token in formula.iter("mi")) and r"\&" not in tex:
            return None
        for bar in formula.xpath(
            ".//mo[. = '|' or . = '‖'][following-sibling::*[1][self::mtable]]"
        ):
            bar.set("stretchy", bar.get("stretchy", "true"))  # a determinant's, in mid-row
        formula.set("alttext", source)
        return formula

    def _plain_tex(self, source: str) -> str:
        """The formula in the part of TeX that the converter knows."""
        tex = self.macros.expand(_COMMENT.sub("\n", source))
        tex = _LABEL.sub(lambda label: self._tag_for(label[1], tex), tex)
        tex = _REFERENCE.sub(self._cite, tex)
        while tag := _TAG.search(tex):
            words, end = argument(tex, tag.end())
            words = re.sub(r"\\text\b|[{}](?=[^$]*(?:\$[^$]*\$[^$]*)*$)", "", _SIZE.sub("", words))
            shown = words if tag[1] else f"({words})"
            tex = rf"{tex[: tag.start()]}\qquad\text{{{shown}}}{tex[end:]}"
        if r"\begin{eqnarray" in tex:  # it has a column for the sign alone
            tex = re.sub(r"&(\s*(?:\\[a-zA-Z]+|[^&\s\\])?\s*)&", r"&\1 ", tex)
        for pattern, spelling in _RESPELT.items():
            tex = pattern.sub(spelling, tex)
        return _TEXT.sub(r"\\hbox{\1}", tex)  # in which alone it reads `$`

    def _tag_for(self, label: str, tex: str) -> str:
        if label not in self._numbers:
            return ""
        if (tag := _TAG.search(tex)) and len(_LABEL.findall(tex)) == 1:
            self._numbers[label] = argument(tex, tag.end())[0]
            return ""
        return rf"\tag{{{self._numbers[label]}}}"

    def _cite(self, reference: re.Match[str]) -> str:
        number = self._numbers[reference[2]]
        return rf"\text{{({number})}}" if reference[1] else rf"\text{{{number}}}"


def _join_lines(element: Element, pattern: re.Pattern[str]) -> None:
    """An editor writes a `br` for each new line, even inside a formula."""
    if element.find("br") is None:
        return
    text, breaks = element.text or "", {}
    for child in element:
        if child.tag == "br":
            breaks[len(text)] = child
        text += ("\n" if child.tag == "br" else "$ ") + (child.tail or "")
    for match in pattern.finditer(text):
        if match.lastgroup not in _IN_LINE and SIGN_OF_TEX.search(match[0]):
            for line_break in (breaks[at] for at in range(*match.span()) if at in breaks):
                line_break.tail = f"\n{line_break.tail or ''}"
                remove(line_break)


def _copy(source: StandardElement) -> Element:
    copy = etree.Element(source.tag, {k: v for k, v in source.items() if k != "xmlns"})
    copy.text = unescape(source.text) if source.text else None
    copy.extend([_copy(child) for child in source])
    return copy
