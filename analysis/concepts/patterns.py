"""Patterns of the words around a term, put to many occurrences at once.

In a pattern `_` is the term, with any article, quotation marks, symbol or abbreviation around it.
Every other slot lists words, or tags in angle brackets; `^` is the edge of the sentence.
A slot may end in `?` (optional) or `~N` (within N tokens), and start with `!` (none of these).
"""

from collections.abc import Iterable

import numpy as np

from analysis.concepts.phrases import Occurrences
from analysis.text.token_arrays import BREAK, Flags, Ints, Text

LEFT, RIGHT = -1, 1

Steps = tuple[tuple[int, str], ...]  # slots, each with its side, going outward from the term


class Surroundings:
    """The words around some occurrences. Patterns that begin alike share that part of the work."""

    def __init__(self, text: Text, found: Occurrences) -> None:
        self.before, self.after = _edges(text, found)
        self._text = text
        self._followed: dict[Steps, tuple[Ints, Ints]] = {}

    def matching(self, pattern: str) -> Ints:
        """The indexes of the occurrences that match, some perhaps twice."""
        before, after = (side.split() for side in pattern.split("_"))
        left = tuple((LEFT, slot) for slot in reversed(before))
        right = tuple((RIGHT, slot) for slot in after)
        lets_most_pass = before and before[-1].startswith("!")
        return self._follow(right + left if lets_most_pass else left + right)[0]

    def match_any(self, patterns: Iterable[str]) -> Flags:
        result = np.zeros(len(self.before), bool)
        for pattern in patterns:
            result[self.matching(pattern)] = True
        return result

    def _follow(self, steps: Steps) -> tuple[Ints, Ints]:
        """The occurrences that get through these slots, and where the next would stand."""
        if steps not in self._followed:
            done, (side, slot) = steps[:-1], steps[-1]
            edge = self.after if side == RIGHT else self.before
            which, positions = self._follow(done) if done else (np.arange(len(edge)), edge)
            if done and done[-1][0] != side:
                positions = edge[which]
            kept, positions = _advance(self._text, slot, positions, side)
            self._followed[steps] = which[kept], positions
        return self._followed[steps]


def _edges(text: Text, found: Occurrences) -> tuple[Ints, Ints]:
    """The positions just before and after each term, as a pattern's `_` takes it."""
    before, after = found.start - 1, found.end.copy()
    before -= text.reads(before, '“|‘|"')
    before -= text.reads(before, "a|an|the")
    before -= text.reads(before, "its|their") & text.reads(before - 1, "called|termed|as")
    after += text.reads(after, '”|"')
    for length in (1, 2, 3):
        after += (length + 2) * (text.reads(after, "(") & text.reads(after + length + 1, ")"))
    symbol = text.per_word(lambda word: len(word) == 1 and word.isalpha() and word != "a") > 0

    def is_symbol(positions: Ints) -> Flags:
        return text.tagged(positions, "$") | symbol[text.word.take(positions, mode="clip")]

    after += is_symbol(after)
    after += 3 * (text.reads(after, ",") & is_symbol(after + 1) & text.reads(after + 2, ","))
    return before, after


def _advance(text: Text, slot: str, positions: Ints, step: int) -> tuple[Ints, Ints]:
    """The indexes of the positions at which a slot fits, and where the next slot then stands.

    An optional slot that fits gives its index twice, since the token may be the next slot's.
    """
    wanted, _, reach = slot.removeprefix("!").removesuffix("?").partition("~")

    def fit(at: Ints) -> Flags:
        return text.tagged(at, wanted[1:-1]) if wanted.startswith("<") else text.reads(at, wanted)

    fits, reached = fit(positions), positions
    for _distance in range(1, int(reach or 1)):
        reached = reached + step * ~(fits | text.tagged(reached, BREAK))
        fits = fit(reached)
    if slot.startswith("!"):
        return np.flatnonzero(~fits), positions[~fits]
    kept, following = np.flatnonzero(fits), reached[fits] + step
    if slot.endswith("?"):
        return np.append(np.arange(len(positions)), kept), np.append(positions, following)
    return kept, following
