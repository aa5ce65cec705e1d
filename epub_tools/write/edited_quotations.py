"""Keeps a quotation's formulas and code when its text is edited, as by a blank or by staff."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from html import escape
from itertools import accumulate

from lxml import etree

from epub_tools.markup.parser import Element, all_text
from epub_tools.write.quotations import Quotation, from_parts, verbatim

_TOKEN = re.compile(r"\w+|\W")
_FEWEST_AROUND = 3  # unchanged characters beside a short part, so that "a" does not turn italic
_SURELY_ITSELF = 4


def reworded(original: Quotation, text: str) -> Quotation:
    """`text`, with the markup of each part of `original` that is still whole in it.

    >>> kilo = from_parts("A kilo is 10<sup>3</sup>.", "A kilo is 10³.")
    >>> reworded(kilo, "A __ is 10³.").html
    '<span class="quotation">A __ is 10<sup>3</sup>.</span>'
    """
    if text == original.line:
        return original
    parts = list(_parts(original))
    if not parts:
        return verbatim(text)
    html, position = [], 0
    for old_start, old_end, new_start in _unchanged(original.line, text):
        for start, end, markup in parts:
            is_sure = _is_sure(end - start, old_end - old_start)
            if old_start <= start and end <= old_end and is_sure:
                html += [escape(text[position : new_start + start - old_start]), markup]
                position = new_start + end - old_start
    return from_parts("".join(html) + escape(text[position:]), text)


def flattened(quotation: Quotation) -> str:
    """As `Section.text` has it."""
    return all_text(etree.fromstring(quotation.html))


def unflattened(original: Quotation, text: str) -> str:
    """`text`, an edit of `flattened(original)`, with a true form for each part still whole in it.

    >>> kilo = from_parts("A kilo is 10<sup>3</sup> grams.", "A kilo is 10³ grams.")
    >>> unflattened(kilo, "One kilogram is 103 grams, or 3 in all.")
    'One kilogram is 10³ grams, or 3 in all.'
    """
    root, flat, parts = etree.fromstring(original.html), _letters(flattened(original)), []
    position = len(_letters(root.text))
    for element in root:
        bare, true = _letters(all_text(element)), Quotation.of(_markup(element)).line
        if bare and bare != _letters(true) and true not in text:
            parts.append((position, position + len(bare), true))
        position += len(bare) + len(_letters(element.tail))
    if not parts:
        return text
    places = [letter.start() for letter in re.finditer(r"\S", text)]
    runs = SequenceMatcher(None, flat, _letters(text), autojunk=False).get_matching_blocks()
    for start, end, true in reversed(parts):
        for old, new, size in runs:
            if old <= start and end <= old + size and _is_sure(end - start, size):
                first, last = places[new + start - old], places[new + end - old - 1]
                text = text[:first] + true + text[last + 1 :]
    return text


def _letters(text: str | None) -> str:
    return "".join((text or "").split())


def _is_sure(part: int, run: int) -> bool:
    """Whether a part of this length is itself, in an unchanged run of that length."""
    return part >= _SURELY_ITSELF or run - part >= _FEWEST_AROUND


def _parts(quotation: Quotation) -> Iterator[tuple[int, int, str]]:
    """The markup of each outermost element, and where it is in the quotation's one line."""
    line, root, position = quotation.line, etree.fromstring(quotation.html), 0
    before = root.text
    for element in root:
        position = _find(line, before or "", position)[1]
        markup = _markup(element)
        start, position = _find(line, Quotation.of(markup).line, position)
        if start < position:
            yield start, position, markup
        before = element.tail


def _markup(element: Element) -> str:
    return etree.tostring(element, method="c14n").decode().replace("<br></br>", "<br/>")


def _find(line: str, words: str, position: int) -> tuple[int, int]:
    words = " ".join(words.split())
    start = line.find(words, position)
    return (start, start + len(words)) if start >= 0 else (position, position)


def _unchanged(old: str, new: str) -> Iterator[tuple[int, int, int]]:
    """Each run that both have: its start and end in the old, and its start in the new."""
    olds, news = _TOKEN.findall(old), _TOKEN.findall(new)
    old_at, new_at = (list(accumulate(map(len, tokens), initial=0)) for tokens in (olds, news))
    for run in SequenceMatcher(None, olds, news, autojunk=False).get_matching_blocks():
        yield old_at[run.a], old_at[run.a + run.size], new_at[run.b]
