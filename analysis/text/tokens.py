"""Text as tokens, and tokens as sentences."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, compress, count

from analysis.text.english.word_lists import SHORTENED_WORDS

SYMBOL = "\ufffc"  # stands for each character of a formula or a piece of code

_TOKEN = re.compile(
    r"""(?![ ])(
        [a-zA-Z]++(?=[ ,]) | [,.()]                            # most tokens, found soonest so
      | (?:[^\W\d_]\.){2,}                                     # U.S., e.g.
      | \d+(?:[.,]\d+)+                                        # 3.14, 1,000
      | \w+(?:[\u0300-\u036f]\w*|(?:[-‐‑–\xad]|['’](?![sS]\b))\w+)*  # long-run, don't
      | (?<=\w)['’][sS]\b
      | \ufffc+
      | [^\s\u200b-\u200d\u2060\ufeff]
    )""",
    re.VERBOSE,
)
_STOPS = frozenset(".?!")
_CLOSERS = frozenset(")]”’\"'.?!")


def tokenize(text: str, offset: int = 0) -> tuple[list[str], list[int]]:
    """The tokens of a text, and where each starts.

    >>> tokenize("Ohm's law, long-run")
    (['Ohm', "'s", 'law', ',', 'long-run'], [0, 3, 6, 9, 11])
    """
    pieces = _TOKEN.split(text)
    return pieces[1::2], list(accumulate(map(len, pieces), initial=offset))[1:-1:2]


def sentence_bounds(tokens: Sequence[str], starts: Sequence[int]) -> Iterator[tuple[int, int]]:
    """The first token of each sentence in a paragraph, and the one after its last."""

    def touches(index: int) -> bool:
        return starts[index] == starts[index - 1] + len(tokens[index - 1])

    first = 0
    for stop in compress(count(), map(_STOPS.__contains__, tokens)):
        if stop <= first or (tokens[stop] == "." and _is_abbreviation(tokens, stop - 1)):
            continue
        end = stop + 1
        while end < len(tokens) and tokens[end] in _CLOSERS and touches(end):
            end += 1
        if end < len(tokens) and touches(end) and _is_note_mark(tokens, end):
            end += 1
        if end < len(tokens) and not touches(end) and not tokens[end][0].islower():
            yield first, end
            first = end
    if first < len(tokens):
        yield first, len(tokens)


def _is_note_mark(tokens: Sequence[str], index: int) -> bool:
    return tokens[index][0] == SYMBOL or (tokens[index].isdigit() and len(tokens[index - 2]) > 1)


def _is_abbreviation(tokens: Sequence[str], index: int) -> bool:
    word = tokens[index]
    if len(word) == 1 and word.isupper():
        # An initial, as in "John F. Kennedy", but not a unit or a label: "5 N.", "vitamin C."
        return index == 0 or tokens[index - 1].istitle() or tokens[index - 1] in (".", "by")
    return word in SHORTENED_WORDS
