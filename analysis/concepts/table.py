"""Each phrase in each section, with its occurrences there."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from analysis.concepts.candidates import Candidates, begins_phrase, ends_phrase
from analysis.concepts.patterns import Surroundings
from analysis.concepts.phrases import Occurrences
from analysis.text.english.cues import CUES
from analysis.text.english.definition_patterns import NAMING, STATING, SYNONYMS
from analysis.text.token_arrays import Flags, Floats, Ints, Text, changes
from epub_tools.book import BlockKind

Values = Flags | Ints | Floats
Value = TypeVar("Value", bound=np.generic)


@dataclass(frozen=True, slots=True)
class Runs:
    """Stretches of equal values in sorted columns."""

    first: Ints  # where each run starts
    of: Ints  # the run of each value

    def sum(self, values: Values) -> Floats:
        return np.bincount(self.of, values, len(self.first)).astype(float)

    def max(self, values: Values) -> Floats:
        return np.maximum.reduceat(values, self.first).astype(float)

    def mean(self, values: Values, among: Flags) -> Floats:
        """0 for a run with none `among` those that count."""
        return np.asarray(self.sum(values * among) / self.sum(among).clip(min=1))

    def any(self, flags: Flags) -> Flags:
        result = np.zeros(len(self.first), bool)
        result[self.of[flags]] = True
        return result

    def sum_before(self, values: Values) -> Floats:
        """For each value, the sum of those before it in its run."""
        running = np.cumsum(values, dtype=float) - values
        before: Floats = running - running[self.first][self.of]
        return before


def runs(*columns: Ints) -> Runs:
    begins = np.logical_or.reduce([changes(column) for column in columns])
    return Runs(np.flatnonzero(begins), np.cumsum(begins) - 1)


@dataclass(frozen=True, slots=True)
class PhraseTable:
    """A row for each phrase in each section where it occurs, in order of phrase, then section."""

    found: Occurrences
    rows: Runs  # of occurrences
    # For each row:
    phrase: Ints
    section: Ints
    # For each occurrence:
    whole: Flags  # it is a noun phrase, and not a part of one
    prose: Flags
    opening: Flags  # it is the first in its section's prose
    cues: dict[str, Flags]
    stating: Floats  # how surely it is worded as a term whose meaning follows
    naming: Floats  # how surely it is worded as the name of what came before


def tabulate(text: Text, candidates: Candidates, teaching: Flags) -> PhraseTable:
    """`teaching` tells the sections that can be a concept's home."""
    found = candidates.found
    in_glossary = text.within(found.start, BlockKind.GLOSSARY)
    found = found[teaching[text.section[text.sentence[found.start]]] & ~in_glossary]
    section = text.section[text.sentence[found.start]]
    rows = runs(found.phrase, section)
    prose = text.within(found.start, BlockKind.PROSE)
    whole = begins_phrase(text, found) & ends_phrase(text, found)
    around = Surroundings(text, found[whole])
    stating, naming = _weigh_wordings(around)
    return PhraseTable(
        found=found,
        rows=rows,
        phrase=found.phrase[rows.first],
        section=section[rows.first],
        whole=whole,
        prose=prose,
        opening=prose & (rows.sum_before(prose) == 0),
        cues={name: _scatter(around.match_any(patterns), whole) for name, patterns in CUES.items()},
        stating=_scatter(stating, whole),
        naming=_scatter(naming, whole),
    )


def _scatter(values: NDArray[Value], among: Flags) -> NDArray[Value]:
    """The values at the flagged places, and zero at the others."""
    column = np.zeros(len(among), values.dtype)
    column[among] = values
    return column


def _weigh_wordings(around: Surroundings) -> tuple[Floats, Floats]:
    """For each occurrence, how surely its meaning follows it, and how surely that comes first."""
    naming = _surest(around, NAMING) * ~around.match_any(SYNONYMS)
    return _surest(around, STATING), naming


def _surest(around: Surroundings, patterns: dict[str, float]) -> Floats:
    sureness = np.zeros(len(around.before))
    for pattern in sorted(patterns, key=patterns.__getitem__):
        sureness[around.matching(pattern)] = patterns[pattern]
    return sureness
