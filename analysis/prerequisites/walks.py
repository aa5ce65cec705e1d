"""Random walks over the links between concepts, in time proportional to their number."""

from collections.abc import Mapping

import numpy as np
from scipy.sparse import csr_array

from analysis.models.logistic import Floats
from analysis.prerequisites.graph import Weights

RESTART = 0.15
EXITS = 10  # a walker leaves a concept only by its strongest links
STEPS = 3  # so that a walk reaches a bounded number of concepts
ROUNDS = 40


def transitions(links: Weights, row_of: Mapping[str, int]) -> csr_array:
    """The chance of a step from each concept (a row) to each other."""
    starts, targets, chances = [0], [], []
    for concept in row_of:
        exits = links[concept].most_common(EXITS)
        total = sum(count for _, count in exits)
        targets += [row_of[other] for other, _ in exits]
        chances += [count / total for _, count in exits]
        starts.append(len(targets))
    return csr_array((chances, targets, starts), shape=(len(row_of), len(row_of)), dtype=float)


def pagerank(steps: csr_array) -> Floats:
    """Each concept's PageRank, as a multiple of the mean."""
    rank: Floats = np.ones(steps.shape[0])
    arrivals = steps.T
    for _ in range(ROUNDS):
        rank = (1 - RESTART) * (arrivals @ rank)
        rank += 1 - rank.mean()  # restarts, and walkers with nowhere to go
    return rank


def walk_with_restart(steps: csr_array) -> csr_array:
    """The share of its time that a walker who restarts at a row's concept spends at each other."""
    onward = (1 - RESTART) * steps
    visits = reached = RESTART * onward
    for _ in range(STEPS - 1):
        reached = reached @ onward
        visits = visits + reached
    return csr_array(visits)
