"""Reading a number as people type it, in any country's way."""

import math
import re
import unicodedata

_SIGNS = str.maketrans("−–—⁄٫٬’", "---/.,'")
_RAISED = re.compile("[⁺⁻]?[⁰¹²³⁴⁵⁶⁷⁸⁹]+")
_VULGAR = re.compile("[¼-¾⅐-⅞]")
_NUMBER = re.compile(
    r"""(?P<sign>[-+]?) \s*
        (?: (?:(?P<whole>\d+)\s+)? (?P<above>\d+) \s*/\s* (?P<below>\d+)
          | (?: 10 \s*(?:\^|\*\*)\s* [({]?(?P<power>[-+]?\d{1,3})[)}]? )
          | (?P<digits>[.,]?\d(?:[\d.,' ]*\d)?) \.?
            (?: \s* (?:e|[x×*·⋅]\s*10\s*(?:\^|\*\*)) \s* [({]?(?P<exponent>[-+]?\d{1,3})[)}]? )? )
        (?P<percent>\s*%)?""",
    re.X | re.I,
)


def readings_of(typed: str, unit: str = "") -> set[float]:
    """Each number that the text can mean, which is none if it has more than a number and `unit`.

    >>> sorted(readings_of("1,500")), readings_of("−2,5 × 10³ m/s", "m/s"), readings_of("5 km", "m")
    ([1.5, 1500.0], {-2500.0}, set())
    """
    text, unit = _plain(typed).lstrip("=≈~ "), _plain(unit)
    if unit:
        spaced = r"[\s*·⋅]*".join(map(re.escape, re.sub(r"[\s*·⋅]", "", unit)))
        text = re.sub(rf"^{spaced}|{spaced}\.?$", "", text)
    text = "".join(sign for sign in text if unicodedata.category(sign) != "Sc").strip()
    if not (found := _NUMBER.fullmatch(text)):
        return set()
    if found["below"]:
        below = float(found["below"])
        sizes = {float(found["whole"] or 0) + float(found["above"]) / below} if below else set()
    else:
        exponent = found["power"] or found["exponent"] or 0
        sizes = {float(f"{digits}e{exponent}") for digits in _decimals(found["digits"] or "1")}
    if found["percent"]:  # the key's own unit would have gone above
        sizes = {size / 100 for size in sizes} | (set() if unit else sizes)
    return {-size if found["sign"] == "-" else size for size in sizes if math.isfinite(size)}


def _plain(text: str) -> str:
    text = _RAISED.sub(lambda raised: f"^{raised[0]}", _VULGAR.sub(r" \g<0>", text))
    return " ".join(unicodedata.normalize("NFKC", text).translate(_SIGNS).split())


def _decimals(digits: str) -> set[str]:
    """With a point, and then a comma, as the decimal mark. India groups by twos."""
    decimals = set()
    for mark, grouping in (".", "[,' ]"), (",", "[.' ]"):
        whole = rf"\d*|(?!0)\d{{1,3}}(?:{grouping}\d{{2,3}})*{grouping}\d{{3}}"
        if parts := re.fullmatch(rf"({whole})(?:[{mark}](\d+(?: \d+)*))?", digits):
            decimals.add(re.sub(r"[^\d_]", "", f"{parts[1]}_{parts[2] or 0}").replace("_", "."))
    return decimals
