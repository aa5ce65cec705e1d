"""How far apart a section's concepts lie, after Agrawal et al. (2011)."""

from collections.abc import Callable, Collection, Iterable
from itertools import permutations

ConceptPair = tuple[str, str]


def edges_among(concepts: Iterable[str], links_to: Callable[[str, str], bool]) -> list[ConceptPair]:
    return [edge for edge in permutations(concepts, 2) if links_to(*edge)]


def unrelated_share(concepts: int, edges: int) -> float:
    """The share of ordered pairs without an edge. With no edges, nothing holds together: 1."""
    return 1 - edges / (concepts * (concepts - 1)) if edges else 1.0


def dispersion(edges: Collection[ConceptPair]) -> float:
    """The paper's measure, which leaves out the concepts that have no edge.

    >>> dispersion([("mass", "force"), ("force", "mass"), ("force", "work")])
    0.5
    """
    return unrelated_share(len({concept for edge in edges for concept in edge}), len(edges))
