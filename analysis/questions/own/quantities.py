"""Reads a solution that is one number, with its unit and the tolerance that its digits imply."""

import math
import re
from dataclasses import dataclass

_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺−–", "0123456789-+--")
_QUANTITY = re.compile(
    r"""(?: [^\W\d_]\w{0,5} \ ?[=≈]\ ? )?
        (?P<roughly> about\ | approximately\ | [≈~]\ ? )?
        (?P<sign>[-−–+])? \ ? (?P<currency>[$€£¥])?
        (?P<digits> \d{1,3}(?:[,.\ ]\d{3})+(?:[.,]\d+)? | \d+(?:[.,]\d+)? | \.\d+ ) (?!\d)
        (?: \ ?[×x·⋅]\ ?10
            (?: (?P<raised>[⁻⁺]?[⁰¹²³⁴-⁹]{1,3}) | \^\(?(?P<power>[-−–]?\d{1,3})\)? ) )?
        (?P<unit> .*? ) \.?""",
    re.X,
)
_SYMBOL = (
    "(?:[pnµμmcdkMGT]?(?:m|g|s|A|K|mol|N|J|W|Pa|Hz|C|V|Ω|Ω|F|T|H|Wb|L|M|eV|cal|Bq|Gy|Sv|Ci|rad|rem)"
    "|h|hr|min|d|y|yr|ft|in|yd|mi|lb|oz|qt|mph|rpm|rev|atm|torr|mmHg|psi|dB|hp|ly|u|amu|D|kWh|Å"
    "|[°º] ?[CF]?|%)[⁻]?[¹²³⁴]?"
)
_SUBSTANCE = "(?: (?:[A-Z][a-z]?[₀-₉]*){2,}| [A-Z][a-z]?[₀-₉]+)?"
_SYMBOLS = re.compile(rf"(?:sq\.? )?\(?{_SYMBOL}(?: ?[/·⋅ ] ?\(?{_SYMBOL}\)?)*{_SUBSTANCE}")
_WORDS = re.compile(r"[^\W\d_]{3,}(?: (?:per )?[^\W\d_]{3,})?")
# These make the number only a part of the answer.
_NO_UNIT = re.compile(
    r"\b(and|not|are|but|the|for|because|only|more|less|fewer|higher|lower|increase|decrease|gain"
    r"|loss|north|south|east|west|left|right|up(ward)?|down(ward)?|above|below|[NS]{1,2}[EW]|sin|cos|tan|log"
    r"|\w+ths?(?<!months)(?<!month))\b",
    re.I,
)
_DECIMAL_POINT = ("", "und", "en", "eng", "ja", "zh", "ko", "he", "hi", "th")
_PRECISE = 3  # significant figures, from which on the last may differ by rounding on the way


@dataclass(frozen=True, slots=True)
class Quantity:
    value: float
    tolerance: float
    unit: str


def quantity(stem: str, solution: str, language: str) -> Quantity | None:
    """
    >>> quantity("How fast?", "2.22 m/s", "en")
    Quantity(value=2.22, tolerance=0.01, unit='m/s')
    >>> print(quantity("Simplify 2m + 3m.", "5m", "en"))
    None
    """
    found = None if "\n" in solution.strip() else _QUANTITY.fullmatch(" ".join(solution.split()))
    digits = found and _plain_digits(found["digits"], language)
    if not found or not digits:
        return None
    unit = found["unit"].strip()
    is_measured = _SYMBOLS.fullmatch(unit) is not None
    is_counted = found["unit"][:1] == " " and _WORDS.fullmatch(unit) and not _NO_UNIT.search(unit)
    if unit and (not (is_measured or is_counted) or _is_variable(found["unit"], stem)):
        return None
    power = int((found["raised"] or found["power"] or "0").translate(_SUPERSCRIPTS))
    value = float(f"{digits}e{power}") * (1 if found["sign"] in (None, "+") else -1)
    if not math.isfinite(value):
        return None
    whole, _, decimals = digits.partition(".")
    figures, place = len((whole + decimals).lstrip("0")), power - len(decimals)
    if (is_measured and unit != "%") or power or found["roughly"]:
        zeros = 0 if decimals else len(whole) - len(whole.rstrip("0"))
        place += min(zeros, max(0, figures - _PRECISE))
        tolerance = float(f"{1 if figures >= _PRECISE else 0.5}e{place}")
    else:
        is_exact = not decimals and not unit and not re.search(r"\d[.,]\d", stem)
        tolerance = 0.0 if is_exact else float(f"0.5e{place}")
    return Quantity(value, tolerance, " ".join(filter(None, (found["currency"], unit))))


def _plain_digits(digits: str, language: str) -> str:
    """With a decimal point and no groups, or "" if its separator could be either."""
    if language in _DECIMAL_POINT:
        is_plain = re.fullmatch(r"(\d{1,3}(,\d{3})+|\d{1,3}( \d{3})+|\d*)(\.\d+)?", digits)
        return re.sub("[, ]", "", digits) if is_plain else ""
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", digits) or len(re.findall("[.,]", digits)) > 1:
        return ""
    return digits.replace(" ", "").replace(",", ".")


def _is_variable(unit: str, stem: str) -> bool:
    """As in "5m", where the question is about some m."""
    if not unit[0].isalpha():
        return False
    return len(unit.rstrip("¹²³⁴")) <= 2 and bool(
        re.search(rf"(?<![^\W\d])(?<!\d ){re.escape(unit[0])}(?![^\W\d¹²³⁴/])", stem)
    )
