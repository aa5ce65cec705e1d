"""Where given phrases occur, under any of their forms."""

from dataclasses import dataclass

import numpy as np

from analysis.text.token_arrays import BREAK, Flags, Ints, Keys, Text

LONGEST_LOCATED = 9  # tokens
_SIEVE_BITS = 22


@dataclass(frozen=True, slots=True)
class Occurrences:
    """Spans of positions, in order of phrase and then of place. They may overlap."""

    phrase: Ints
    start: Ints
    end: Ints

    def __len__(self) -> int:
        return len(self.phrase)

    def __getitem__(self, which: Flags | Ints | slice) -> "Occurrences":
        return Occurrences(self.phrase[which], self.start[which], self.end[which])

    def in_order(self) -> "Occurrences":
        return self[np.argsort(self.phrase << 32 | self.start, kind="stable")]


def locate(text: Text, keys: Keys) -> Occurrences:
    """Every occurrence of the phrases with these sorted keys, numbered as the keys are."""
    # Most spans are no phrase, and a table says so far sooner than a search.
    coarse = np.uint64(64 - _SIEVE_BITS)
    sieve = np.zeros(2**_SIEVE_BITS, bool)
    sieve[keys >> coarse] = True
    has_stems = (text.shift != 1)[text.word]
    starts = np.flatnonzero(has_stems & (text.tag != ord(BREAK)))
    growing = np.zeros(len(starts), np.uint64)
    found = []
    for length in range(1, LONGEST_LOCATED + 1):
        alive = text.tag[starts + length - 1] != ord(BREAK)
        starts = starts[alive]
        growing = text.extended(growing[alive], starts + length - 1)
        likely = np.flatnonzero(sieve[growing >> coarse] & has_stems[starts + length - 1])
        phrase = np.searchsorted(keys, growing[likely]).clip(max=len(keys) - 1)
        hit = keys[phrase] == growing[likely]
        found.append([phrase[hit], starts[likely[hit]], starts[likely[hit]] + length])
    return Occurrences(*np.concatenate(found, axis=1)).in_order()
