"""Word's equations, which are in Office Math Markup Language, as MathML."""

import re
from collections.abc import Callable, Iterator

from lxml import etree

from epub_tools.convert.word.styles import M, W, child, is_on, value
from epub_tools.markup.parser import Element

_TOKEN = re.compile(r"(?P<mn>\d+(?:\.\d+)?)|(?P<mi>[^\W\d_]|[∞∂∇∅ℏ])|(?P<mtext>\s+)|(?P<mo>.)")
_WORD = re.compile(_TOKEN.pattern.replace(r"[^\W\d_]", r"[^\W\d_]+"))
_ALIGNMENT = "alignment"  # a passing tag that marks where an array's rows line up
_WEIGHTS = {"p": "normal", "b": "bold", "bi": "bold-italic"}
_SIGNS = {"-": "−", "'": "′", "*": "∗"}
# Word keeps an accent as a combining mark, which browsers draw off centre.
_COMBINING = "\u0300\u0301\u0302\u0303\u0304\u0305\u0306\u0307\u0308\u030c\u20d6\u20d7\u20e1"
_ACCENTS = dict(zip(_COMBINING, "`´^~¯¯˘˙¨ˇ←→↔", strict=True))
_INTEGRALS = "∫∬∭∮∯∰"
_STRIKES = {"strikeH": "horizontalstrike", "strikeBLTR": "updiagonalstrike",
            "strikeTLBR": "downdiagonalstrike"}  # fmt: skip


def as_mathml(equation: Element, *, displayed: bool) -> Element:
    formula = _make("math", _row(equation), display="block" if displayed else "inline")
    etree.strip_elements(formula, _ALIGNMENT)
    return formula


def _make(tag: str, *content: Element | str, **attributes: str) -> Element:
    element = etree.Element(tag, attributes)
    for part in content:
        if isinstance(part, str):
            element.text = part
        else:
            element.append(part)
    return element


def _row(parent: Element | None) -> Element:
    return _make("mrow", *(() if parent is None else _contents(parent)))


def _contents(parent: Element) -> Iterator[Element]:
    for part in parent:
        name = etree.QName(part).localname
        if name == "r":
            yield from _tokens(part)
        elif name in _BUILDERS:
            yield _BUILDERS[name](part)
        elif not name.endswith("Pr"):  # a box, or an insertion that was tracked
            yield from _contents(part)


def _part(parent: Element, name: str) -> Element:
    return _row(child(parent, name, M))


def _option(element: Element, name: str, default: str = "") -> str:
    return value(element.find(f"{element.tag!s}Pr/{M}{name}"), default, M)


def _has(element: Element, name: str) -> bool:
    return is_on(element.find(f"{element.tag!s}Pr/{M}{name}"), M)


def _tokens(run: Element) -> Iterator[Element]:
    text = "".join(part.text or "" for part in run.iter("{*}t")).replace("\u200b", "")
    if _has(run, "nor") or run.tag == f"{W}r":
        yield _make("mtext", text.replace(" ", "\xa0"))
        return
    weight, script = _WEIGHTS.get(_option(run, "sty"), ""), _option(run, "scr", "roman")
    if script != "roman":
        is_bold = weight.startswith("bold") and script in ("script", "fraktur", "sans-serif")
        weight = f"bold-{script}" if is_bold else script
    in_array = next(run.iterancestors(f"{M}eqArr"), None) is not None
    for token in (_WORD if weight == "normal" else _TOKEN).finditer(text):
        tag, sign = token.lastgroup or "mo", token[0]
        if sign == "&" and in_array:
            yield _make(_ALIGNMENT)
        elif tag == "mo":
            fixed = {"stretchy": "false"} if sign in "()[]{}|‖⟨⟩/" else {}
            yield _make(tag, _SIGNS.get(sign, sign), **fixed)
        elif tag == "mtext":
            yield _make(tag, sign.replace(" ", "\xa0"))
        else:
            is_plain = not weight or (weight == "normal" and (tag == "mn" or len(sign) > 1))
            yield _make(tag, sign, **({} if is_plain else {"mathvariant": weight}))


def _layout(tag: str, *names: str) -> Callable[[Element], Element]:
    return lambda element: _make(tag, *(_part(element, name) for name in names))


def _fraction(fraction: Element) -> Element:
    above, below, kind = _part(fraction, "num"), _part(fraction, "den"), _option(fraction, "type")
    if kind in ("lin", "skw"):
        return _make("mrow", above, _make("mo", "/"), below)
    return _make("mfrac", above, below, **({"linethickness": "0"} if kind == "noBar" else {}))


def _root(root: Element) -> Element:
    degree = _part(root, "deg")
    if _has(root, "degHide") or not len(degree):
        return _make("msqrt", _part(root, "e"))
    return _make("mroot", _part(root, "e"), degree)


def _brackets(brackets: Element) -> Element:
    row = _make("mrow")
    for index, inside in enumerate(brackets.findall(f"{M}e")):
        sign = _option(brackets, "sepChr", "|") if index else _option(brackets, "begChr", "(")
        row.extend([*([_fence(sign)] if sign else []), _row(inside)])
    if closing := _option(brackets, "endChr", ")"):
        row.append(_fence(closing))
    return row


def _fence(sign: str) -> Element:
    return _make("mo", {"∣": "|", "∥": "‖"}.get(sign, sign), stretchy="true")


def _large_operator(operator: Element) -> Element:
    sign = _option(operator, "chr", "∫")
    is_beside = _option(operator, "limLoc", "subSup" if sign in _INTEGRALS else "") == "subSup"
    limits = {
        name: limit
        for name in ("sub", "sup")
        if len(limit := _part(operator, name)) and not _has(operator, f"{name}Hide")
    }
    tag = "".join(limits)
    if not is_beside:
        tag = tag.replace("sub", "under").replace("sup", "over")
    head = _make(f"m{tag}", _make("mo", sign), *limits.values()) if tag else _make("mo", sign)
    return _make("mrow", head, _part(operator, "e"))


def _function(function: Element) -> Element:
    applied = _make("mo", "\u2061", lspace="0", rspace="0.167em")
    return _make("mrow", _part(function, "fName"), applied, _part(function, "e"))


def _accent(accent: Element) -> Element:
    mark = _option(accent, "chr", "\u0302")
    sign = _make("mo", _ACCENTS.get(mark, mark), stretchy="false")
    return _make("mover", _part(accent, "e"), sign, accent="true")


def _spanning(element: Element, sign: str) -> Element:
    tag = "mover" if _option(element, "pos") == "top" else "munder"
    return _make(tag, _part(element, "e"), _make("mo", sign, stretchy="true"))


def _prescripts(element: Element) -> Element:
    base, below, above = (_part(element, name) for name in ("e", "sub", "sup"))
    return _make("mmultiscripts", base, _make("mprescripts"), below, above)


def _matrix(matrix: Element) -> Element:
    rows = (row.findall(f"{M}e") for row in matrix.findall(f"{M}mr"))
    table = _make(
        "mtable", *(_make("mtr", *(_make("mtd", _row(cell)) for cell in row)) for row in rows)
    )
    sides = [
        value(child(column, "mcJc", M), "center", M)
        for column in matrix.findall(f"{M}mPr/{M}mcs/{M}mc/{M}mcPr")
    ]
    table.set("columnalign", " ".join(sides))
    return table


def _array(array: Element) -> Element:
    table = _make("mtable", displaystyle="true")
    for line in array.findall(f"{M}e"):
        cells = [_make("mtd")]
        for part in _contents(line):
            if part.tag == _ALIGNMENT:
                cells.append(_make("mtd"))
            elif part.text == "#":  # it sets an equation's number apart
                cells[-1].append(_make("mspace", width="2em"))
            else:
                cells[-1].append(part)
        for index, cell in enumerate(cells if len(cells) > 1 else []):
            cell.set("columnalign", "left" if index % 2 else "right")
        table.append(_make("mtr", *cells))
    return table


def _frame(frame: Element) -> Element:
    sides = {"Top": "top", "Bot": "bottom", "Left": "left", "Right": "right"}
    drawn = [side for name, side in sides.items() if not _has(frame, f"hide{name}")]
    strikes = [notation for name, notation in _STRIKES.items() if _has(frame, name)]
    notation = " ".join([*(["box"] if len(drawn) == len(sides) else drawn), *strikes])
    return _make("menclose", _part(frame, "e"), notation=notation)


def _phantom(phantom: Element) -> Element:
    is_shown = _option(phantom, "show", "1") in ("1", "on", "true")
    return _make("mrow" if is_shown else "mphantom", _part(phantom, "e"))


_BUILDERS: dict[str, Callable[[Element], Element]] = {
    "acc": _accent,
    "bar": lambda bar: _spanning(bar, "‾"),
    "borderBox": _frame,
    "d": _brackets,
    "eqArr": _array,
    "f": _fraction,
    "func": _function,
    "groupChr": lambda group: _spanning(group, _option(group, "chr", "⏟")),
    "limLow": _layout("munder", "e", "lim"),
    "limUpp": _layout("mover", "e", "lim"),
    "m": _matrix,
    "nary": _large_operator,
    "phant": _phantom,
    "rad": _root,
    "sPre": _prescripts,
    "sSub": _layout("msub", "e", "sub"),
    "sSubSup": _layout("msubsup", "e", "sub", "sup"),
    "sSup": _layout("msup", "e", "sup"),
}
