"""Rewrites MathML 3 as MathML Core, the part that browsers draw.

Left alone, `mfenced` loses its brackets, so that 2(x+1) reads 2x+1, and a bold vector or a
double-struck R becomes a plain letter.
"""

import re
import unicodedata
from functools import cache

from lxml import etree

from epub_tools.markup import tags
from epub_tools.markup.parser import Element, add_class, all_text, located, wrap
from epub_tools.notices import Notices

_TOKENS = ("mi", "mn", "mo", "ms", "mtext")
_SPACES = {
    f"{sign}{name}mathspace": f"{direction * (step + 1) / 18:.3f}em"
    for sign, direction in (("", 1), ("negative", -1))
    for step, name in enumerate(
        ("veryverythin", "verythin", "thin", "medium", "thick", "verythick", "veryverythick")
    )
}
_KEYWORDS = {**_SPACES, "small": "80%", "big": "120%", "thin": "50%", "thick": "200%"}
_LENGTHS = ("width", "lspace", "rspace", "mathsize", "linethickness")
_UNICODE_STYLES = {
    "sans-serif-bold-italic": "SANS-SERIF BOLD ITALIC",
    "bold-sans-serif": "SANS-SERIF BOLD",
}
# Unicode had these letters before it had the mathematical alphabets, which leave holes for them.
_OLDER_STYLES = {"FRAKTUR": "BLACK-LETTER"}
_NOT_DRAWN = ("apply", "mstack", "mlongdiv")
_BAR = "[-−–—¯‾_\u0304\u0305\u0332]+"
_RESTYLED = etree.XPath("descendant-or-self::*[@mathvariant or @fontweight or @fontstyle]")
_WIDE_FORMULA = 18  # characters that surely fit a phone's line


def rewrite_mathml(body: Element, notices: Notices) -> None:
    formulas = list(body.iter("math"))
    if not formulas:
        return
    etree.strip_elements(body, "annotation", "annotation-xml", with_tail=False)
    for formula in filter(len, formulas):
        own = {name: value for name in ("class", "id") if (value := formula.get(name))}
        etree.strip_attributes(formula, "class", "id", "style")
        formula.attrib.update(own)
        for element in reversed(_RESTYLED(formula)):
            _restyle(element)
    for undrawn in body.iter(*_NOT_DRAWN):
        notices.add("unreadable-formula", located("MathML with no layout", undrawn))
    for element in list(body.iter(*_REWRITES)):
        _REWRITES[str(element.tag)](element)
    for formula in formulas:
        _keep_to_core(formula)
        _lay_out(formula)


def for_ereaders(tree: Element) -> None:
    """Undo the rewriting that leans on our style sheet, in a page or a quotation."""
    for element in tree.iter("{*}mrow", "{*}mtext", "{*}mo", "{*}mover", "{*}munder"):
        names = [name.removeprefix("b--") for name in element.attrib.pop("class", "").split()]
        if not names:
            continue
        if etree.QName(element).localname == "mrow":
            element.tag = str(element.tag).replace("mrow", "menclose")
            element.set("notation", " ".join(names))
        elif names[0].startswith("bar-"):
            for token in element[1].iter("{*}mo", "{*}mtext", "{*}mi"):
                token.tag, token.text = re.sub("m[a-z]+$", "mo", str(token.tag)), "‾"
        else:
            element.set("mathvariant", "bold-italic" if len(set(names)) > 1 else names[0])


def _keep_to_core(parent: Element) -> None:
    """Browsers draw no text outside a token, and lose MathML inside one."""
    for child in parent:
        if (tag := str(child.tag)) in _TOKENS:
            if not len(child) or _holds_html_or_drawing(child):
                continue
            child.tag = "mrow"
            _wrap_text(child, tag)
        elif tag not in tags.MATHML or tag == "math":
            child.tag = "mrow" if len(child) else "mtext"
            _wrap_text(child, "mtext")
        _keep_to_core(child)


def _holds_html_or_drawing(token: Element) -> bool:
    inside = {inner.tag for inner in token.iterdescendants()}
    return inside <= tags.INLINE | tags.BLOCKS or token[0].tag == "svg"


def _wrap_text(row: Element, tag: str) -> None:
    if not len(row):
        return
    for child in list(row):
        text, child.tail = child.tail, None
        if text and text.strip():
            child.addnext(_token(tag, text))
    text, row.text = row.text, None
    if text and text.strip():
        row.insert(0, _token(tag, text))


def _write_application(application: Element) -> None:
    """Content MathML has no notation, so x + 1 is written plus(x,1)."""
    application.tag = "mrow"
    for function in application[:1]:
        if not len(function):
            function.tag, function.text = "mi", function.text or str(function.tag)
        arguments = etree.Element("mfenced")
        arguments.extend(application[1:])
        application.append(arguments)
        _write_fences(arguments)


def _write_fences(fenced: Element) -> None:
    separators = "".join(fenced.get("separators", ",").split())
    for index, child in enumerate(fenced[1:] if separators else []):
        child.addprevious(_token("mo", separators[min(index, len(separators) - 1)]))
    if opening := fenced.get("open", "("):
        fenced.insert(0, _token("mo", opening))
    if closing := fenced.get("close", ")"):
        fenced.append(_token("mo", closing))
    fenced.tag = "mrow"


def _token(tag: str, text: str) -> Element:
    token = etree.Element(tag)
    token.text = text
    return token


def _enclose(enclosure: Element) -> None:
    notations = enclosure.get("notation", "longdiv").split()
    enclosure.tag = "msqrt" if "radical" in notations else "mrow"
    enclosure.set("class", " ".join(f"b--{notation}" for notation in notations))


def _choose_action(action: Element) -> None:
    action.tag = "mrow"
    action[:] = action[:1]


def _move_label(row: Element) -> None:
    row.tag = "mtr"
    row.extend(row[:1])


def _name_glyph(glyph: Element) -> None:
    glyph.tag, glyph.text = "span", glyph.get("alt", "")


def _quote(string: Element) -> None:
    string.text = string.get("lquote", '"') + (string.text or "") + string.get("rquote", '"')
    string.tag = "mtext"


def _spell_out_lengths(element: Element) -> None:
    for name, value in element.items():
        if name in _LENGTHS and value in _KEYWORDS:
            element.set(name, _KEYWORDS[value])


def _rule_table(table: Element) -> None:
    """Core has no attributes for a whole table, so each cell gets its alignment and rules."""
    across, down = table.get("rowlines", "none").split(), table.get("columnlines", "none").split()
    for row_number, row in enumerate(table):
        alignments = (row.get("columnalign") or table.get("columnalign", "")).split()
        for number, cell in enumerate(row):
            if alignments and not cell.get("columnalign"):
                cell.set("columnalign", _repeating(alignments, number))
            if number and _repeating(down, number - 1) != "none":
                add_class(cell, "b--left")
            if row_number and _repeating(across, row_number - 1) != "none":
                add_class(cell, "b--top")
    if table.get("frame", "none") != "none":
        add_class(table, "b--box")


def _repeating(values: list[str], index: int) -> str:
    return values[min(index, len(values) - 1)] if values else "none"


def _draw_bar(over: Element) -> None:
    """A hyphen over or under means a bar, but browsers draw it as a speck that does not stretch."""
    if len(over) == 2 and re.fullmatch(_BAR, all_text(over[1]).strip()):
        over.set("class", f"b--bar-{over.tag!s}")


_REWRITES = {
    "apply": _write_application,
    "maction": _choose_action,
    "menclose": _enclose,
    "mfenced": _write_fences,
    "mfrac": _spell_out_lengths,
    "mglyph": _name_glyph,
    "mlabeledtr": _move_label,
    "mover": _draw_bar,
    "ms": _quote,
    "mspace": _spell_out_lengths,
    "mstyle": _spell_out_lengths,
    "mtable": _rule_table,
    "munder": _draw_bar,
}


def _restyle(element: Element) -> None:
    """Inner elements come first, and a styled letter has no other style, so the innermost wins."""
    old = [element.get(name, "normal") for name in ("fontweight", "fontstyle")]
    variant = element.get("mathvariant") or "-".join(s for s in old if s != "normal") or "normal"
    for token in element.iter(*_TOKENS):
        text = token.text or ""
        if token is not element and token.get("mathvariant"):
            continue
        if variant == "normal":
            token.set("mathvariant", variant)
        elif variant == "italic" and token.tag == "mi" and len(text.strip()) == 1:
            token.attrib.pop("mathvariant", "")
        elif token.tag in ("mtext", "mo") and variant in ("bold", "italic", "bold-italic"):
            add_class(token, " ".join(f"b--{style}" for style in variant.split("-")))
        else:
            token.text = "".join(_styled(letter, variant) for letter in text)


@cache
def _styled(letter: str, variant: str) -> str:
    style = _UNICODE_STYLES.get(variant) or re.sub(r"(?<!SANS)(?<!DOUBLE)-", " ", variant.upper())
    name = re.sub(r"(LATIN|GREEK|LETTER) ", "", unicodedata.name(letter, ""))
    for candidate in (f"MATHEMATICAL {style} {name}", f"{_OLDER_STYLES.get(style, style)} {name}"):
        try:
            return unicodedata.lookup(candidate)
        except KeyError:
            continue
    return letter


def _lay_out(formula: Element) -> None:
    """A formula that is all of its block is displayed. One that may not fit can scroll."""
    if formula.get("mode") == "display" or _fills_block(formula):
        formula.set("display", "block")
    text = all_text(formula) if len(formula) else formula.text or ""
    if len(text) > _WIDE_FORMULA or (len(formula) and formula.find(".//mtable") is not None):
        shape = "b--display" if formula.get("display") == "block" else "b--inline"
        wrap(formula, "span").attrib.update({"class": f"b--scroll {shape}", "tabindex": "0"})


def _fills_block(formula: Element) -> bool:
    parent = formula.getparent()
    return (
        parent is not None
        and parent.get("data-kind") == "formula"
        and parent.tag != "span"
        and formula.getnext() is None
        and formula.getprevious() is None
        and not f"{parent.text or ''}{formula.tail or ''}".strip()
    )
