"""Word's fields. Most store what they show, but a few are drawn from their instruction alone."""

import re
from dataclasses import dataclass, field

from lxml import etree

from epub_tools.convert.word.styles import W
from epub_tools.markup.parser import Element, remove

_SYMBOL = re.compile(r'\s*SYMBOL\s+(0x[\da-f]{1,4}|\d{1,5})\b(?:.*\\f\s+"?([^"\\]+))?', re.I)
_BUTTON = re.compile(r"\s*(?:MACRO|GOTO)BUTTON\s+\S+\s+(.*)", re.I)
_UNSHOWN = {
    "Equation": re.compile(r"\s*EQ\s", re.I),
    "Number": re.compile(r"\s*(LISTNUM|AUTONUM)", re.I),
}


@dataclass(slots=True)
class _Field:
    instruction: str = ""
    has_result: bool = False
    texts: list[Element] = field(default_factory=list)  # of the result


def settle_fields(root: Element) -> list[tuple[Element, str]]:
    """Write out what each field shows. Returns a place and a name for each that cannot be."""
    opened: list[_Field] = []
    ended: list[tuple[_Field, Element]] = []
    for part in list(root.iter(f"{W}fldChar", f"{W}instrText", f"{W}t", f"{W}fldSimple")):
        kind = part.get(f"{W}fldCharType")
        if part.tag == f"{W}fldSimple":
            simple = _Field(part.get(f"{W}instr", ""), texts=list(part.iter(f"{W}t")))
            ended.append((simple, etree.SubElement(part, f"{W}r")))
        elif kind == "begin":
            opened.append(_Field())
        elif not opened:
            continue
        elif kind == "separate":
            opened[-1].has_result = True
        elif kind == "end":
            ended.append((opened.pop(), next(part.iterancestors())))
        elif part.tag == f"{W}instrText":
            opened[-1].instruction += part.text or ""
        elif all(outer.has_result for outer in opened):
            opened[-1].texts.append(part)
        elif opened[-1].has_result:
            remove(part)  # such as the branch of an IF that is not taken
    unshown = []
    for found, run in ended:
        if found.texts:
            continue
        if symbol := _SYMBOL.match(found.instruction):
            code = int(symbol[1], 16 if "x" in symbol[1].lower() else 10)
            font = (symbol[2] or "").strip()
            etree.SubElement(run, f"{W}sym", {f"{W}font": font, f"{W}char": f"{code:x}"})
        elif button := _BUTTON.match(found.instruction):
            etree.SubElement(run, f"{W}t").text = button[1]
        for name, pattern in _UNSHOWN.items():
            if pattern.match(found.instruction):
                unshown.append((etree.SubElement(run, f"{W}t"), name))
    return unshown
