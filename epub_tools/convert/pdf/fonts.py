"""What a font's name says of its look, and the characters of fonts that do not name their own."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from epub_tools.convert.pdf.layout import Look

UNKNOWN = "\ufffd"
_FIXED_PITCH, _ITALIC, _FORCE_BOLD = 0x1, 0x40, 0x40000
_SUBSET = re.compile(r"^[A-Z]{6}\+")
_BOLD = re.compile(
    r"bold|black|heavy|demi|-medi(?!um)|-(bd|sb)|^(cm|sf|ec)(ss)?(bx|sx|bi|b\d)|^Lin\w+[TO][BZ]I?$",
    re.I,
)
_SLANTED = re.compile(r"ital|obli|slant|-\w*it$|^(cm|sf|ec)(bx)?(ti|sl|bi|si)", re.I)
_CODE = re.compile(r"mono(?!type)|courier|consol|menlo|monaco|code(?<!unicode)|monl|tt\d|xtt", re.I)
_NOT_CODE = re.compile(r"glyphless|mincho|gothic|sim(sun|hei)|ming|batang|^(ms)?tt\w*\d", re.I)
_MATHS = re.compile(
    r"math|^(cm|r?[tp]x|newtx|mt2?)(mi|b?sy|ex)|^(ms[ab]m|eu[fsr]m|rsfs)|^symbol", re.I
)
_EXTENSION = re.compile(r"^cmex\d|^([tp]x|mt2?)ex$|mathextension", re.I)


def _from(start: int, characters: str) -> dict[int, str]:
    return dict(enumerate(characters, start))


# TeX's fonts by position, for the glyphs whose names mean nothing outside TeX.
_TEX_SYMBOLS = _from(
    0, "−·×∗÷⋄±∓⊕⊖⊗⊘⊙◯∘•≍≡⊆⊇≤≥⪯⪰∼≈⊂⊃≪≫≺≻←→↑↓↔↗↘≃⇐⇒⇑⇓⇔↖↙∝′∞∈∋△▽\u0338↦∀∃¬∅ℜℑ⊤⊥ℵ"
) | _from(65, "ABCDEFGHIJKLMNOPQRSTUVWXYZ∪∩⊎∧∨⊢⊣⌊⌋⌈⌉{}⟨⟩|‖↕⇕\\≀√⨿∇∫⊔⊓⊑⊒§†‡¶♣♢♡♠")
_TEX_LETTERS = (
    _from(0, "ΓΔΘΛΞΠΣΥΦΨΩαβγδϵζηθικλμνξπρστυϕχψωεϑϖϱςφ↼↽⇀⇁")
    | {44: "", 45: "", 46: "▹", 47: "◃", 58: ".", 59: ",", 61: "/", 63: "⋆", 64: "∂", 96: "ℓ"}
    | _from(123, "ıȷ℘\u20d7")
)
_TEX_EXTENSION = (
    dict.fromkeys(range(128), "")  # the pieces of tall brackets and wide braces
    | _from(0, "()[]⌊⌋⌈⌉{}⟨⟩|‖/\\()()[]⌊⌋⌈⌉{}⟨⟩/\\()[]⌊⌋⌈⌉{}⟨⟩/\\/\\()[]")
    | _from(68, "⟨⟩⨆⨆∮∮⨀⨀⨁⨁⨂⨂∑∏∫⋃⋂⨄⋀⋁∑∏∫⋃⋂⨄⋀⋁∐∐ˆˆˆ˜˜˜[]⌊⌋⌈⌉{}√√√√√")
)
_TEX_TEXT = _from(11, "ﬀﬁﬂﬃﬄ") | _from(16, "“”„«»–—") | _from(25, "ıȷﬀﬁﬂﬃﬄ") | {136: "•"}
_ENCODINGS = (
    (re.compile(r"^cmb?sy\d|^[tp]xb?sy$|mathsymbols", re.I), _TEX_SYMBOLS),
    (re.compile(r"^cmmib?\d|^r?[tp]xmi$|mathitalic", re.I), _TEX_LETTERS),
    (_EXTENSION, _TEX_EXTENSION),
    (re.compile(r"^msam", re.I), {3: "□", 4: "■", 54: "⩽", 62: "⩾", 73: "▶", 88: "✓"}),
    (re.compile(r"^msbm", re.I), {40: "⊊", 41: "⊋", 45: "∤", 63: "∅", 64: "∄", 126: "ℏ"}),
    (re.compile(r"^[tp]xsyc$", re.I), {44: "≠"}),
    (re.compile(r"^wasy", re.I), {25: "♀", 26: "♂"}),
    (re.compile(r"^$|^(sf|ec)\w+\d|^[FT]\d+$", re.I), _TEX_TEXT),
)
# Word sets Symbol's glyphs at U+F000 and up, where Unicode has no characters.
_SYMBOL = (
    _from(0xF020, " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾")
    | _from(0xF061, "αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼")
    | _from(0xF0A1, "ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…")
    | _from(0xF0C0, "ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑")
    | _from(0xF0F1, "⟩∫")
)
_DRAWN_FORMS = ("MATHEMATICAL ITALIC", "KANGXI")
_BLACKBOARD = dict(zip("CHNPQRZ", "ℂℍℕℙℚℝℤ", strict=True))
_BRACKET_PIECES = {0xF8EB: "(", 0xF8F6: ")", 0xF8EE: "[", 0xF8F9: "]", 0xF8F1: "{", 0xF8FC: "}"}


@dataclass(frozen=True, slots=True, eq=False)
class Font:
    name: str
    look: Look
    encoding: Mapping[int, str]
    hangs: bool  # its glyphs are large signs, which do not stand on the baseline


@lru_cache(maxsize=1024)
def font_named(name: str, flags: int) -> Font:
    name = _SUBSET.sub("", name)
    maths = bool(_MATHS.search(name))
    is_fixed = flags & _FIXED_PITCH or _CODE.search(name)
    look = Look(
        bold=bool(flags & _FORCE_BOLD or _BOLD.search(name)),
        italic=bool(flags & _ITALIC or _SLANTED.search(name)) and not maths,
        code=bool(is_fixed) and not maths and not _NOT_CODE.search(name),
        maths=maths,
    )
    encoding = next((table for pattern, table in _ENCODINGS if pattern.search(name)), {})
    return Font(name.lower(), look, encoding, bool(_EXTENSION.search(name)))


@lru_cache(maxsize=8192)
def characters(font: Font, code: int, is_mapped: bool) -> str:
    """What a glyph stands for. Without `is_mapped`, `code` is only its position in the font."""
    if not is_mapped:
        if code not in font.encoding:
            # Many fonts that name nothing still keep the places of ASCII.
            return chr(code) if 32 <= code < 127 and not font.look.maths else UNKNOWN
        return "".join(characters(font, ord(each), True) for each in font.encoding[code])
    if 0xF8E5 <= code <= 0xF8FE:
        return _BRACKET_PIECES.get(code, "")
    if 0xE000 <= code <= 0xF8FF:
        return "•" if "dings" in font.name else _SYMBOL.get(code, UNKNOWN)
    if code > 0x10FFFF or 0xD800 <= code <= 0xDFFF:
        return UNKNOWN
    character = chr(code)
    if character == "\xad":
        return "-"  # it was printed
    if font.name.startswith("msbm"):
        return _BLACKBOARD.get(character, character)
    name = unicodedata.name(character, "")
    # Ligatures, Arabic's joined forms and the like are ways to draw letters, not other letters.
    if (0xFB00 <= code <= 0xFEFC and character.isalpha()) or name.startswith(_DRAWN_FORMS):
        return unicodedata.normalize("NFKC", character)
    if character.isspace():
        return " "
    return {"Cc": UNKNOWN, "Cn": UNKNOWN, "Cf": ""}.get(unicodedata.category(character), character)
