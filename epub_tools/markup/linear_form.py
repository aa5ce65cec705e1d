"""Writes a formula on one line, so that it means what it does on the page: (1/2)mv², I₀/√2.

Scripts of digits and signs take Unicode's raised and lowered forms. Others follow `^` or `_`.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from enum import Enum, auto
from typing import NamedTuple

from epub_tools.markup.parser import Element, all_text

SCRIPT_SIGNS = {"sub": "_", "sup": "^"}
_DIGITS = "0123456789+-−–()"
_RAISED, _LOWERED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁽⁾", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₍₎"
_SMALL = {"^": str.maketrans(_DIGITS, _RAISED), "_": str.maketrans(_DIGITS, _LOWERED)}
_RAISED_ALREADY = re.compile("[′″‴'’°º*∗†‡®™]+")
_INVISIBLE = str.maketrans({"\u2061": " ", "\u2062": "", "\u2063": ",", "\u2064": "+"})
# Italic letters are a matter of type. Bold and other alphabets carry meaning, and stay.
_UPRIGHT = {
    code: unicodedata.normalize("NFKC", chr(code))
    for code in (*range(0x1D434, 0x1D468), *range(0x1D6E2, 0x1D715), 0x210E)
}
RELATIONS = "=≠≈≃≅≡∝<>≤≥≪≫→←↔⟶⟵⇌⇒⇔∈∉⊂⊆"
_SIGNS = "+-−–±∓"
_OPENING, _CLOSING = "([{⟨", ")]}⟩"
# Beside one of these, or the edge of the text, nobody doubts where a fraction or a root ends.
_CLEAR_BEFORE = f" \n,;:|“{_OPENING}{RELATIONS}{_SIGNS}"
_CLEAR_AFTER = f" \n,;:|.?”{_CLOSING}{RELATIONS}{_SIGNS}"
_NUMBER = r"[0-9]+(?:[.,][0-9]+)*"
_LETTER = rf"(?![{_RAISED}{_LOWERED}])[^\W\d_][\u0300-\u036f\u20d7]*"
_SCRIPTS = rf"(?:[{_RAISED}{_LOWERED}′'°º]|[_^](?:[^\W_]+|\([^()]*\)))*+"
_FACTOR = rf"(?:[√∛∜]?(?:{_NUMBER}|[Δ∂]?{_LETTER}|∞|\([^()]*\)){_SCRIPTS})"
_ONE_FACTOR, _PRODUCT = re.compile(_FACTOR), re.compile(f"{_FACTOR}++")
_RADICAND = re.compile(f"{_NUMBER}|{_LETTER}")
_BARE_SCRIPT = {"^": re.compile(rf"{_LETTER}|∞"), "_": re.compile(f"(?:{_LETTER})+")}
_ACCENTS = {
    "mover": (
        ("[-−–—¯‾_\u0304\u0305]+", "bar", "\u0304"),
        ("[→⟶⇀\u20d7]", "vec", "\u20d7"),
        ("[\\^ˆ∧\u0302]", "hat", "\u0302"),
        ("[~˜∼\u0303]", "tilde", "\u0303"),
        ("[.˙·⋅\u0307]", "dot", "\u0307"),
        ("¨|\\.\\.|\u0308", "ddot", "\u0308"),
        ("[⏞︷]", "overbrace", ""),
    ),
    "munder": (("[-−–—¯‾_\u0332]+", "underline", ""), ("[⏟︸]", "underbrace", "")),
}
_ENCLOSURES = {"strike": "cancel", "b--top": "bar", "b--longdiv": "longdiv"}


class Shape(Enum):
    PLAIN = auto()
    GAP = auto()  # space inside a formula, which does not end a product as a space in prose does
    FRACTION = auto()
    ROOT = auto()
    SCRIPT = auto()  # after `^` or `_`, so that a letter that follows would seem part of it
    TABLE = auto()


class FormulaPiece(NamedTuple):
    text: str
    shape: Shape = Shape.PLAIN


_GAP = FormulaPiece(" ", Shape.GAP)


def formula_pieces(element: Element) -> list[FormulaPiece]:
    """What a `math` element, or a part of one, draws from left to right."""
    tag = str(element.tag)
    if tag in ("mi", "mn", "mo", "ms", "mtext") or (tag == "math" and not len(element)):
        return _token(element)
    if tag in ("mspace", "mphantom"):
        return [] if element.get("width", "").startswith("-") else [_GAP]
    parts, write = _LAYOUTS.get(tag, (0, _row))
    return write(element) if len(element) >= parts else _row(element)


def script(sign: str, text: str) -> FormulaPiece:
    """A superscript for the sign "^", or a subscript for "_"."""
    text = text.strip()
    if not text or (sign == "^" and _RAISED_ALREADY.fullmatch(text)):
        return FormulaPiece(text)
    if not text.replace(" ", "").strip(_DIGITS):
        return FormulaPiece(text.replace(" ", "").translate(_SMALL[sign]))
    if (sign, text) == ("^", "∘"):
        return FormulaPiece("°")
    return FormulaPiece(sign + _grouped(text, _BARE_SCRIPT[sign]), Shape.SCRIPT)


def in_line(pieces: Iterable[FormulaPiece]) -> str:
    """The pieces joined, with brackets or a space wherever one would run into its neighbour."""
    written: list[FormulaPiece] = []
    for piece in pieces:
        if piece.text and (piece != _GAP or (written and not written[-1].text[-1].isspace())):
            if written and written[-1] == _GAP and piece.text[0] in " \n,;":
                written.pop()
            written.append(piece)
    return "".join(_set_apart(written, index) for index in range(len(written)))


def _set_apart(pieces: Sequence[FormulaPiece], index: int) -> str:
    text, shape = pieces[index]
    if shape in (Shape.PLAIN, Shape.GAP):
        return text
    earlier = [piece for piece in pieces[max(0, index - 2) : index] if piece != _GAP]
    later = [piece for piece in pieces[index + 1 : index + 3] if piece != _GAP]
    before, after = earlier[-1].text[-1] if earlier else " ", later[0].text[0] if later else " "
    if shape is Shape.SCRIPT:
        runs_on = after.isalnum() and after not in _RAISED + _LOWERED
        return f"{text} " if runs_on and pieces[index + 1] != _GAP else text
    if shape is Shape.TABLE:
        return text if before in f" \n|‖{_OPENING}" and after not in RELATIONS else f"[{text}]"
    if shape is Shape.ROOT:
        is_closed = after in _CLEAR_AFTER or (text.endswith(")") and after not in f"^{_RAISED}")
        return text if is_closed else f"({text})"
    if after not in _CLEAR_AFTER:
        return f"({text})"
    if before in "0123456789" and re.fullmatch("[0-9]+/[0-9]+", text):  # a mixed number
        return text if pieces[index - 1] == _GAP else f" {text}"
    return text if before in _CLEAR_BEFORE else f"({text})"


def _line(*elements: Element) -> str:
    return in_line(piece for element in elements for piece in formula_pieces(element)).strip()


def _grouped(text: str, bare: re.Pattern[str]) -> str:
    return text if bare.fullmatch(text) or _is_bracketed(text) else f"({text})"


def _is_bracketed(text: str) -> bool:
    depth = 0
    for position, letter in enumerate(text):
        depth += (letter in _OPENING) - (letter in _CLOSING)
        if depth <= 0:
            return 0 < position == len(text) - 1
    return False


def _token(token: Element) -> list[FormulaPiece]:
    written = _inside(token).translate(_INVISIBLE).translate(_UPRIGHT)
    text = " ".join(written.split())
    is_relation = len(text) == 1 and text in RELATIONS
    is_name = token.tag in ("mi", "mo") and len(text) > 1 and text.isascii() and text.isalpha()
    before = is_relation or written[:1].isspace()
    after = is_relation or written[-1:].isspace() or (is_name and _is_applied_bare(token))
    return [*[_GAP] * before, *[FormulaPiece(text)] * bool(text), *[_GAP] * after]


def _inside(token: Element) -> str:
    """A token's text, which may hold HTML's own scripts."""
    text = token.text or ""
    for part in token:
        sign = SCRIPT_SIGNS.get(str(part.tag))
        text += (script(sign, _inside(part)).text if sign else _inside(part)) + (part.tail or "")
    return text


def _is_applied_bare(name: Element) -> bool:
    """As in sin x, which must not read as one word."""
    following, parent = name.getnext(), name.getparent()
    in_row = parent is not None and parent.tag not in _LAYOUTS
    return in_row and following is not None and all_text(following)[:1].isalnum()


def _row(row: Element) -> list[FormulaPiece]:
    pieces = [piece for child in row for piece in formula_pieces(child)]
    classes = row.get("class", "") if row.tag == "mrow" else ""
    for notation, name in _ENCLOSURES.items():
        if notation in classes:
            return [FormulaPiece(f"{name}({in_line(pieces).strip()})")]
    return pieces


def _fraction(fraction: Element) -> list[FormulaPiece]:
    above, below = _line(fraction[0]), _line(fraction[1])
    if re.fullmatch(r"0+(\.0+)?[a-z%]*", fraction.get("linethickness", "")):
        return [FormulaPiece(f"{_grouped(above, _PRODUCT)} choose {_grouped(below, _PRODUCT)}")]
    return [
        FormulaPiece(f"{_grouped(above, _PRODUCT)}/{_grouped(below, _ONE_FACTOR)}", Shape.FRACTION)
    ]


def _square_root(root: Element) -> list[FormulaPiece]:
    return [FormulaPiece(f"√{_grouped(_line(*root), _RADICAND)}", Shape.ROOT)]


def _root(root: Element) -> list[FormulaPiece]:
    radicand, index = _grouped(_line(root[0]), _RADICAND), _line(root[1])
    if sign := {"": "√", "2": "√", "3": "∛", "4": "∜"}.get(index):
        return [FormulaPiece(sign + radicand, Shape.ROOT)]
    return [FormulaPiece(f"{radicand}^(1/{_grouped(index, _ONE_FACTOR)})", Shape.ROOT)]


def _scripted(element: Element) -> list[FormulaPiece]:
    """A script sits on the last thing that its base draws, wherever the markup opened the base."""
    base, *scripts = element
    pieces = formula_pieces(base)
    for pattern, name, accent in _ACCENTS.get(str(element.tag), ()):
        if re.fullmatch(pattern, all_text(scripts[0]).strip()):
            under = in_line(pieces).strip()
            if accent and len(under) == 1 and under.isalnum():
                return [FormulaPiece(unicodedata.normalize("NFC", under + accent))]
            return [FormulaPiece(f"{name}({under})")]
    trailing = [_GAP] if pieces[-1:] == [_GAP] else []
    while pieces[-1:] == [_GAP]:
        pieces.pop()
    signs = {"msup": "^", "mover": "^", "msub": "_", "munder": "_"}.get(str(element.tag), "_^")
    added = [script(sign, _line(part)) for sign, part in zip(signs, scripts, strict=False)]
    if signs == "^" and pieces and (pieces[-1].text[0] in f"^{_RAISED}"):  # a power of a power
        pieces = [FormulaPiece(f"({in_line(pieces).strip()})")]
    is_operator = str(element.tag).startswith(("munder", "mover")) or all_text(base) in set("∑∏∫∮")
    gap = [_GAP] if is_operator else trailing
    return [*pieces, *(piece for piece in added if piece.text), *gap]


def _multiscripts(element: Element) -> list[FormulaPiece]:
    base, *scripts = element
    split = next((n for n, part in enumerate(scripts) if part.tag == "mprescripts"), len(scripts))
    after, before = (
        [script("_^"[number % 2], _line(part)) for number, part in enumerate(parts)]
        for parts in (scripts[:split], scripts[split + 1 :])
    )
    return [*[_GAP] * bool(before), *reversed(before), *formula_pieces(base), *after]


def _table(table: Element) -> list[FormulaPiece]:
    rows = [[_line(cell) for cell in row] for row in table]
    # A column that is empty throughout only spaces the others.
    used = {column for cells in rows for column, cell in enumerate(cells) if cell}
    rows = [[cell for column, cell in enumerate(cells) if column in used] for cells in rows]
    text, *rest = [_table_row(cells) for cells in rows if any(cells)] or [""]
    for line in rest:
        carries_on = line[0] in RELATIONS or text[-1] in RELATIONS + _SIGNS
        text += f" {line}" if carries_on or text[-1] in ",;" else f"; {line}"
    return [FormulaPiece(text, Shape.TABLE)]


def _table_row(cells: list[str]) -> str:
    """A matrix's entries stay apart. The cells of an aligned equation run on."""
    filled = [cell for cell in cells if cell]
    if not any(cell[0] in RELATIONS or cell[-1] in RELATIONS for cell in filled):
        return ", ".join(cells if len(filled) > 1 else filled)
    line, joints = filled[0], RELATIONS + _SIGNS
    for cell in filled[1:]:
        line += f" {cell}" if line[-1] in f"{joints},:" or cell[0] in joints else f", {cell}"
    return line


# The fewest children that each needs. With fewer, a browser draws it as a row.
_LAYOUTS: dict[str, tuple[int, Callable[[Element], list[FormulaPiece]]]] = {
    "mfrac": (2, _fraction),
    "mmultiscripts": (1, _multiscripts),
    "mroot": (2, _root),
    "msqrt": (0, _square_root),
    "mtable": (0, _table),
    "semantics": (1, lambda element: formula_pieces(element[0])),
    **dict.fromkeys(("msub", "msup", "munder", "mover"), (2, _scripted)),
    **dict.fromkeys(("msubsup", "munderover"), (3, _scripted)),
}
