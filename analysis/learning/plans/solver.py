"""The choice of readings as an integer programme: least effort plus risk, both in minutes."""

from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress

from analysis.findings import Passage
from analysis.text.pace import PASSAGE_INTERRUPTION

SECTION_INTERRUPTION = 2.0  # minutes beyond its length; no interruption is part of a budget


@dataclass(frozen=True, slots=True)
class Material:
    """A whole section, one of its passages, or what staff wrote for it."""

    section: str
    passage: Passage | None = None
    written: str = ""

    @property
    def interruption(self) -> float:
        return PASSAGE_INTERRUPTION if self.passage else SECTION_INTERRUPTION


@dataclass(frozen=True, slots=True)
class Risk:
    """The minutes that we expect to be lost if `reader` is read without `remedy`."""

    reader: str
    remedy: Material
    minutes: float

    @property
    def remedies(self) -> set[Material]:
        """A whole section will do for a passage of it."""
        return (
            {self.remedy} if self.remedy.written else {self.remedy, Material(self.remedy.section)}
        )


@lru_cache(maxsize=256)
def choose(
    options: tuple[tuple[Material, float], ...], risks: tuple[Risk, ...], budget: float | None
) -> frozenset[Material]:
    """The best of the (reading, minutes) options. A risk's reader that is no option is a goal."""
    effort = dict(options)
    if not effort:
        return frozenset()
    if all(reading.passage for reading in effort):
        return _packed(effort, risks, budget)
    # Importing these takes longer than all the rest of `foreread plan`.
    import numpy as np
    from scipy import sparse
    from scipy.optimize import Bounds, LinearConstraint, milp

    # The variables: 1 for each reading that is chosen, then 1 for each risk that is run.
    column = {reading: number for number, reading in enumerate(effort)}
    minutes = np.array([*effort.values(), *(risk.minutes for risk in risks)])
    interruptions = np.array([reading.interruption for reading in effort] + [0.0] * len(risks))
    is_reading = np.arange(len(minutes)) < len(column)

    # run + remedies >= reader
    readers = [column.get(Material(risk.reader)) for risk in risks]
    entries = []
    for row, (risk, reader) in enumerate(zip(risks, readers, strict=True)):
        entries.append((1, row, len(column) + row))
        entries += [(1, row, column[remedy]) for remedy in risk.remedies if remedy in column]
        if reader is not None:
            entries.append((-1, row, reader))
    values, *places = np.array(entries, dtype=np.int32).T
    rows = sparse.csc_array((values, tuple(places)), shape=(len(risks), len(minutes)))
    constraints = [LinearConstraint(rows, lb=[reader is None for reader in readers])]
    if budget is not None:
        constraints.append(LinearConstraint(minutes * is_reading, ub=budget))

    # Allowing fractions is several times quicker, and where none is used the answer is the same.
    for integrality in (np.zeros(len(minutes), dtype=int), is_reading.astype(int)):
        result = milp(
            minutes + interruptions,
            integrality=integrality,
            bounds=Bounds(0, 1),
            constraints=constraints,
            options={"mip_rel_gap": 0, "presolve": False},
        )
        assert result.x is not None, "reading nothing is always feasible"
        shares = result.x[is_reading]
        if np.abs(shares - shares.round()).max() < 1e-9:
            break
    return frozenset(compress(effort, shares > 0.5))


def _packed(
    effort: dict[Material, float], risks: tuple[Risk, ...], budget: float | None
) -> frozenset[Material]:
    """With passages alone it is a knapsack, which a table solves far sooner than `milp` does."""
    removed: dict[Material, float] = defaultdict(float)
    for risk in risks:
        removed[risk.remedy] += risk.minutes
    gains = {
        reading: removed[reading] - minutes - reading.interruption
        for reading, minutes in effort.items()
    }
    if budget is None:
        return frozenset(reading for reading, gain in gains.items() if gain > 0)
    # By the tenths of a minute that they take, the best readings and what they gain.
    best: dict[int, tuple[float, tuple[Material, ...]]] = {0: (0.0, ())}
    for reading, minutes in effort.items():
        gain = gains[reading]
        for tenths, (gained, readings) in list(best.items()):
            taken = tenths + round(10 * minutes)
            if taken <= round(10 * budget, 6) and gained + gain > best.get(taken, best[0])[0]:
                best[taken] = gained + gain, (*readings, reading)
    return frozenset(max(best.values(), key=lambda entry: entry[0])[1])
