"""The choice of readings as an integer programme: least effort plus risk, both in minutes."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import compress

import numpy as np
from scipy import sparse

from analysis.learning.plans.course_map import Dependence

INTERRUPTION = 2.0  # minutes that any reading costs beyond its length; not part of a budget


@dataclass(frozen=True, slots=True)
class Material:
    """A whole section, or the definition of one of its concepts."""

    section: str
    concept: str | None = None


@dataclass(frozen=True, slots=True)
class Risk:
    """The minutes that we expect to be lost if `reader` is read with `need` unmet."""

    reader: str
    need: Dependence
    minutes: float


@lru_cache(maxsize=256)
def choose(
    options: tuple[tuple[Material, float], ...], risks: tuple[Risk, ...], budget: float | None
) -> frozenset[Material]:
    """The best of the (reading, minutes) options. A risk's reader that is no option is a goal."""
    effort = dict(options)
    if not effort:
        return frozenset()
    from scipy.optimize import Bounds, LinearConstraint, milp

    # Each risk has a part that only the section removes, and one that a definition removes too.
    parts: list[tuple[Material, list[Material], float]] = []
    for risk in risks:
        reader, need = Material(risk.reader), risk.need
        section, definition = Material(need.section), Material(need.section, need.concept)
        parts.append((reader, [section], risk.minutes * (1 - need.by_definition)))
        if need.by_definition:
            parts.append((reader, [section, definition], risk.minutes * need.by_definition))

    # The variables: 1 for each reading that is chosen, then 1 for each part that is run.
    column = {reading: number for number, reading in enumerate(effort)}
    minutes = np.array([*effort.values(), *(lost for _, _, lost in parts)])
    is_reading = np.arange(len(minutes)) < len(column)

    # run + remedies >= reader
    entries = []
    for row, (reader, remedies, _) in enumerate(parts):
        entries.append((1, row, len(column) + row))
        entries += [(1, row, column[remedy]) for remedy in remedies if remedy in column]
        if reader in column:
            entries.append((-1, row, column[reader]))
    values, *places = np.array(entries, dtype=np.int32).T
    rows = sparse.csc_array((values, tuple(places)), shape=(len(parts), len(minutes)))
    constraints = [LinearConstraint(rows, lb=[reader not in column for reader, _, _ in parts])]
    if budget is not None:
        constraints.append(LinearConstraint(minutes * is_reading, ub=budget))

    # Allowing fractions is several times quicker, and where none is used the answer is the same.
    for integrality in (np.zeros(len(minutes), dtype=int), is_reading.astype(int)):
        result = milp(
            minutes + INTERRUPTION * is_reading,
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
