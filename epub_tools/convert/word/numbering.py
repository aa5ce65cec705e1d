"""Counts a document's lists and headings as Word does, which stores only the rules."""

import re
from collections import defaultdict
from dataclasses import dataclass

from epub_tools.convert.word.styles import W, WordStyles, child, is_on, number, value
from epub_tools.markup.parser import Element

BULLET = "bullet"
_LEVELS = 9
_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40,
          "x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}  # fmt: skip
_WORDS = {
    "cardinalText": "One Two Three Four Five Six Seven Eight Nine Ten Eleven Twelve Thirteen "
    "Fourteen Fifteen Sixteen Seventeen Eighteen Nineteen Twenty",
    "ordinalText": "First Second Third Fourth Fifth Sixth Seventh Eighth Ninth Tenth",
}


@dataclass(frozen=True, slots=True)
class Item:
    """A paragraph's place in a list."""

    list_id: str
    level: int
    indent: int
    form: str  # as Word names it, such as "lowerLetter"
    count: int
    label: str  # such as "(b)"; "" for a further paragraph of the item before
    is_exact: bool = True


class Numbering:
    def __init__(self, root: Element, styles: WordStyles) -> None:
        self._styles = styles
        self._lists = {found.get(f"{W}numId", ""): found for found in root.iter(f"{W}num")}
        self._schemes = {
            scheme.get(f"{W}abstractNumId"): scheme for scheme in root.iter(f"{W}abstractNum")
        }
        # Lists that share a scheme go on counting from each other, unless they say otherwise.
        self._counts: defaultdict[Element, dict[int, int]] = defaultdict(dict)
        self._begun: set[tuple[str, int]] = set()

    def count(self, paragraph: Element) -> Item | None:
        """Call it for each paragraph, in order."""
        list_id = value(self._styles.paragraph_setting(paragraph, "numPr/numId"))
        scheme = self._scheme(list_id)
        if scheme is None:
            return None
        rules = [self._rule(list_id, scheme, level) for level in range(_LEVELS)]
        level = self._level(paragraph, rules)
        if rules[level] is None:
            return None
        counts = self._counts[scheme]
        for outer in range(level + 1):
            restart = child(self._override(list_id, outer), "startOverride")
            if restart is not None and (list_id, outer) not in self._begun and outer == level:
                counts.pop(outer, None)
            start = number(value(restart) or value(child(rules[outer], "start")))
            counts[outer] = counts[outer] + (outer == level) if outer in counts else start
        self._begun.add((list_id, level))
        for inner in range(level + 1, _LEVELS):
            if level < number(value(child(rules[inner], "lvlRestart")), inner):
                counts.pop(inner, None)
        return self._item(paragraph, list_id, level, rules, counts)

    def _item(
        self,
        paragraph: Element,
        list_id: str,
        level: int,
        rules: list[Element | None],
        counts: dict[int, int],
    ) -> Item:
        forms = [value(child(rule, "numFmt"), "decimal") for rule in rules]
        if is_on(child(rules[level], "isLgl")):
            forms = [form if form.startswith("decimal") else "decimal" for form in forms]
        numerals = [_written(counts.get(at, 1), form) for at, form in enumerate(forms)]
        pattern = value(child(rules[level], "lvlText"))
        used = [int(digit) - 1 for digit in re.findall("%([1-9])", pattern)]
        for at in used:
            numeral = numerals[at]
            pattern = pattern.replace(
                f"%{at + 1}", str(counts.get(at, 1)) if numeral is None else numeral
            )
        indents = (
            child(paragraph, "pPr/ind"),
            child(rules[level], "pPr/ind"),
            self._styles.paragraph_setting(paragraph, "ind"),
        )
        sides = (at.get(W + side) for at in indents if at is not None for side in ("left", "start"))
        indent = number(next(filter(None, sides), ""), 720 * (level + 1))
        is_exact = all(numerals[at] is not None for at in used)
        return Item(list_id, level, indent, forms[level], counts[level], pattern.strip(), is_exact)

    def _scheme(self, list_id: str) -> Element | None:
        scheme = self._schemes.get(value(child(self._lists.get(list_id), "abstractNumId")))
        for style in self._styles.lineage(value(child(scheme, "numStyleLink")))[:1]:
            linked = self._lists.get(value(child(style, "pPr/numPr/numId")))
            return self._schemes.get(value(child(linked, "abstractNumId")))
        return scheme

    def _override(self, list_id: str, level: int) -> Element | None:
        return self._lists[list_id].find(f"{W}lvlOverride[@{W}ilvl='{level}']")

    def _rule(self, list_id: str, scheme: Element, level: int) -> Element | None:
        own = child(self._override(list_id, level), "lvl")
        return scheme.find(f"{W}lvl[@{W}ilvl='{level}']") if own is None else own

    def _level(self, paragraph: Element, rules: list[Element | None]) -> int:
        stated = child(paragraph, "pPr/numPr/ilvl")
        if stated is None:
            tied = [value(child(rule, "pStyle")) for rule in rules]
            for style in self._styles.of_paragraph(paragraph):
                if (style_id := style.get(f"{W}styleId")) and style_id in tied:
                    return tied.index(style_id)
            stated = self._styles.paragraph_setting(paragraph, "numPr/ilvl")
        return min(max(number(value(stated)), 0), _LEVELS - 1)


def _written(count: int, form: str) -> str | None:
    """None for a form that is not known.

    >>> [_written(28, form) for form in ("lowerLetter", "upperRoman", "ordinal", "hebrew1")]
    ['bb', 'XXVIII', '28th', None]
    """
    if form in ("none", BULLET):
        return ""
    if form in ("decimal", "decimalZero") or not 0 < count < 4000:
        return f"{count:02}" if form == "decimalZero" else str(count)
    if form == "ordinal":
        last = 0 if count % 100 in (11, 12, 13) else count % 10
        return str(count) + {1: "st", 2: "nd", 3: "rd"}.get(last, "th")
    if form == "decimalEnclosedCircle" and count <= 20:
        return chr(ord("①") + count - 1)
    if form.endswith("Letter"):
        letters = chr(ord("a") + (count - 1) % 26) * ((count + 25) // 26)
    elif form.endswith("Roman"):
        letters = ""
        for numeral, worth in _ROMAN.items():
            times, count = divmod(count, worth)
            letters += numeral * times
    else:
        return next(iter(_WORDS.get(form, "").split()[count - 1 :]), None)
    return letters.upper() if form.startswith("upper") else letters
