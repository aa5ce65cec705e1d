"""Signs that a page builds from parts: accented letters, fractions, roots and bars."""

import re
import unicodedata
from collections import defaultdict
from itertools import chain, groupby, pairwise

from epub_tools.convert.pdf.glyphs import Glyph
from epub_tools.convert.pdf.layout import Box, Shape, ShapeKind, around

_ACCENTS = dict(
    zip(
        "`´ˆ^˜~¯ˉ˘˙¨˚˝ˇ¸˛",
        "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0304\u0306\u0307\u0308\u030a\u030b\u030c"
        "\u0327\u0328",
        strict=True,
    )
)
_DOTTED = {"ı": "i", "ȷ": "j"}
_NEGATION, _OVERLINE = "\u0338", "\u0305"
# TeX draws each of these signs as two that overlap.
_PAIRS = {
    "◯c": "©",
    "c◯": "©",
    "↦→": "↦",
    "=⇒": "⟹",
    "⇐=": "⟸",
    "⇐⇒": "⟺",
    "−→": "⟶",
    "←−": "⟵",
    "∼=": "≅",
    "/∈": "∉",
}
_REACH = 4  # glyphs, by which PDFium may move an accent as it sorts a line
_LOOSE = "=<>≈≤≥+−,.;:([{⇒"  # signs beside which a fraction needs no brackets
_BAND = 10  # points
_ONE_TERM = re.compile(r"[\d.,]+|[^\W\d]+\d?")
_INNER_SCRIPTS = {
    1: ("^", dict(zip("0123456789+−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻", strict=True))),
    -1: ("_", dict(zip("0123456789+−", "₀₁₂₃₄₅₆₇₈₉₊₋", strict=True))),
}
_MOST_BARS = 300
_LONGEST_BAR = 300  # points


def _overlap(first: Glyph, second: Glyph) -> float:
    """How much of the narrower one the other covers."""
    if abs(first.baseline - second.baseline) > 0.7 * max(first.size, second.size):
        return 0
    shared = first.box.within(second.box).width
    return shared / max(min(first.box.width, second.box.width), 0.01)


def _mark_of(glyph: Glyph) -> str:
    is_mark = len(glyph.text) == 1 and unicodedata.combining(glyph.text) and glyph.text < "\u0370"
    return glyph.text if is_mark or glyph.text == "\u20d7" else _ACCENTS.get(glyph.text, "")


def join_accents(glyphs: list[Glyph]) -> list[Glyph]:
    """Put each accent on the letter that it stands over."""
    for index, glyph in enumerate(glyphs):
        before, after = glyphs[max(index - 1, 0) : index], glyphs[index + 1 : index + 2]
        if mark := _mark_of(glyph):
            base = _base_of(glyph, glyphs[max(index - _REACH, 0) : index + _REACH + 1])
            base = base or (before[0] if before and mark == glyph.text else None)
            if base is not None:
                base.text = unicodedata.normalize("NFC", _DOTTED.get(base.text, base.text) + mark)
                base.box = base.box._replace(top=min(base.box.top, glyph.box.top))
                _absorb(glyph, base, after)
        elif after and (sign := _PAIRS.get(glyph.text + after[0].text)):
            is_one = glyph.text == "↦" or _overlap(glyph, after[0]) > 0.1
            if is_one:
                after[0].text, after[0].box = sign, around([glyph.box, after[0].box])
                _absorb(glyph, after[0], after)
    return [glyph for glyph in glyphs if glyph.size]


def _base_of(accent: Glyph, near: list[Glyph]) -> Glyph | None:
    letters = [glyph for glyph in near if glyph.text and not _mark_of(glyph)]
    if accent.text == _NEGATION:  # which has no width, and starts where its relation does
        relations = [glyph for glyph in letters if unicodedata.category(glyph.text[0]) == "Sm"]
        return min(relations, key=lambda sign: abs(sign.box.left - accent.box.left), default=None)
    base = max(letters, key=lambda letter: _overlap(accent, letter), default=None)
    return base if base and _overlap(accent, base) >= 0.5 else None


def _absorb(part: Glyph, whole: Glyph, after: list[Glyph]) -> None:
    if whole in after:
        whole.after_space = part.after_space
    elif after and after[0].box.left - whole.box.right < 0.15 * whole.size:
        after[0].after_space = False  # PDFium took the way back from the accent for a space
    part.text, part.size = "", 0


def read_bars(glyphs: list[Glyph], shapes: list[Shape]) -> list[Shape]:
    """Write fractions, roots and overlines into the glyphs. Returns the other shapes."""
    bars = [
        shape
        for shape in shapes
        if shape.kind is ShapeKind.RULE and shape.box.height < shape.box.width < _LONGEST_BAR
    ]
    bands = _bands(glyphs if bars else [])
    places = {glyph: index for index, glyph in enumerate(glyphs if bars else ())}
    used = set()
    # The shortest first, since a fraction may stand in another.
    for bar in sorted(bars, key=lambda shape: shape.box.width)[:_MOST_BARS]:
        band = int(bar.box.middle // _BAND)
        near = [
            glyph
            for each in range(band - 3, band + 5)
            for glyph in bands[each]
            if bar.box.left <= glyph.box.centre <= bar.box.right
        ]
        parts = _around_bar(bar.box, near, places)
        first = min((places[glyph] for part in parts for glyph in part), default=0)
        last = first + sum(map(len, parts))
        neighbours = (glyphs[max(first - 1, 0) : first], glyphs[last : last + 1])
        if _read_underscore(bar.box, near, bands[band] + bands[band - 1]):
            used.add(bar)
        elif parts and _read_bar(bar.box, parts[0], parts[1], *neighbours):
            used.add(bar)
            # PDFium sorts a line from left to right, which shuffles the two parts together.
            for index, glyph in enumerate(chain(*parts), first):
                glyphs[index], places[glyph] = glyph, index
    return [shape for shape in shapes if shape not in used]


def read_strikes(glyphs: list[Glyph], shapes: list[Shape]) -> list[Shape]:
    """Mark the words that a rule strikes out. Returns the other shapes."""
    rules = [s for s in shapes if s.kind is ShapeKind.RULE and s.box.height < s.box.width]
    bands = _bands(glyphs if rules else [])
    used = set()
    for rule in rules[:_MOST_BARS]:
        box, band = rule.box, int(rule.box.middle // _BAND)
        struck = [
            glyph
            for glyph in bands[band] + bands[band + 1]
            if box.left < glyph.box.centre < box.right
            and 0.18 < (glyph.baseline - box.middle) / glyph.size < 0.42
        ]
        # A chart's or a table's rule runs on past the words that it happens to cross.
        if len(struck) > 1 and not any(glyph.look.maths for glyph in struck):
            covered = sum(glyph.box.width for glyph in struck) / box.width
            if covered > 0.7 and box.width - around(g.box for g in struck).width < struck[0].size:
                used.add(rule)
                for glyph in struck:
                    glyph.look = glyph.look._replace(struck=True)
    return [shape for shape in shapes if shape not in used]


def _bands(glyphs: list[Glyph]) -> defaultdict[int, list[Glyph]]:
    bands: defaultdict[int, list[Glyph]] = defaultdict(list)
    for glyph in glyphs:
        bands[int(glyph.baseline // _BAND)].append(glyph)
    return bands


def mark_inner_scripts(script: list[Glyph]) -> None:
    """A power may have a power or an index of its own, which is written as in "x²" or "x_k"."""
    first = script[0]

    def side(glyph: Glyph) -> int:
        rise = (first.baseline - glyph.baseline) / first.size
        is_inner = glyph.size < 0.9 * first.size and glyph.text not in "′"
        return is_inner * ((rise > 0.1) - (rise < -0.1))

    for direction, alike in groupby(script, key=side):
        if direction:
            inner = list(alike)
            sign, digits = _INNER_SCRIPTS[direction]
            if all(glyph.text in digits for glyph in inner):
                for glyph in inner:
                    glyph.text = digits[glyph.text]
            else:
                _bracket(inner)
                inner[0].text = sign + inner[0].text


def _around_bar(bar: Box, near: list[Glyph], places: dict[Glyph, int]) -> list[list[Glyph]]:
    """The glyphs above it and those below, or nothing if none is below."""
    under = [glyph for glyph in near if 0 < glyph.baseline - bar.middle < 1.7 * glyph.size]
    if not under:
        return []
    reach = max(glyph.size for glyph in under)
    close = {places[g]: g for g in near if -1.3 * reach < g.baseline - bar.middle < 1.9 * reach}
    # The lines above and below may be as near, but they are not neighbours in the file.
    nearest = min(under, key=lambda glyph: glyph.baseline - glyph.size)
    own = [close[index] for index in _stretch(list(close), places[nearest])]
    return [[g for g in own if (g.baseline < bar.middle) == is_above] for is_above in (True, False)]


def _read_underscore(bar: Box, near: list[Glyph], row: list[Glyph]) -> bool:
    """TeX's text fonts have none, so it draws a short rule on the baseline."""
    level = [glyph for glyph in row if abs(glyph.baseline - bar.middle) < 0.1 * glyph.size]
    before = [glyph for glyph in level if -1 < bar.left - glyph.box.right < 0.2 * glyph.size]
    if not before or bar.width > 0.7 * before[0].size or any(glyph in near for glyph in level):
        return False
    before[0].text += "_"
    before[0].box = before[0].box._replace(right=bar.right)
    for glyph in level:
        glyph.after_space &= not 0 <= glyph.box.left - bar.right + 1 < 0.3 * glyph.size
    return True


def _read_bar(
    bar: Box, above: list[Glyph], below: list[Glyph], before: list[Glyph], after: list[Glyph]
) -> bool:
    size = max(glyph.size for glyph in above + below)
    spans = [around(glyph.box for glyph in part) for part in (above, below) if part]
    gaps = (b.box.left - a.box.right for part in (above, below) for a, b in pairwise(part))
    has_cells = any(gap > size for gap in gaps)
    if has_cells or abs(max(span.width for span in spans) - bar.width) > 0.6 * size:
        return False
    if above and abs(spans[0].centre - spans[1].centre) < 0.4 * size:
        is_tight = any(
            bar.grown(0.4 * size).meets(glyph.box) and glyph.text not in _LOOSE
            for glyph in before + after
        )
        _write_fraction(above, below, bar.middle + 0.3 * size)
        if is_tight or any(glyph.look.maths and glyph.text.isalpha() for glyph in after):
            _enclose(above + below)
        for glyph in after:
            glyph.after_space = glyph.box.left - bar.right > 0.2 * size
    elif not above and any(glyph.text.endswith("√") for glyph in before):
        _bracket(below)
    elif len(below) <= 3 and spans[-1].top - bar.middle < 0.15 * size:
        for glyph in below:
            glyph.text += _OVERLINE * (glyph.size == size)
    else:
        return False
    return True


def _stretch(indices: list[int], member: int) -> list[int]:
    """The consecutive numbers around one of them."""
    first, last, held = member, member, set(indices)
    while first - 1 in held:
        first -= 1
    while last + 1 in held:
        last += 1
    return list(range(first, last + 1))


def _enclose(part: list[Glyph]) -> None:
    part[0].text, part[-1].text = f"({part[0].text}", f"{part[-1].text})"


def _bracket(part: list[Glyph]) -> None:
    """Unless it is one number, name or letter."""
    written = "".join(glyph.text for glyph in part)
    if len(part) > 1 and not _ONE_TERM.fullmatch(written):
        _enclose(part)


def _write_fraction(above: list[Glyph], below: list[Glyph], baseline: float) -> None:
    """As "(a + b)/c", which keeps its powers."""
    for part in (above, below):
        _bracket(part)
        for before, glyph in pairwise(part):
            glyph.after_space = glyph.box.left - before.box.right > 0.2 * glyph.size
        shift = baseline - max(part, key=lambda glyph: glyph.size).baseline
        for glyph in part:
            glyph.baseline += shift
    below[0].text, below[0].after_space = f"/{below[0].text}", False
    # The two parts now follow each other, so neither may seem to leave a gap.
    whole = around(glyph.box for glyph in above + below).grown(1)
    for glyph in (above[0], above[-1], below[0], below[-1]):
        glyph.box = glyph.box._replace(left=whole.left, right=whole.right)
