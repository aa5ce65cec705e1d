from itertools import permutations

import pytest

from analysis.enrichment.dispersion import dispersion, edges_among


@pytest.mark.parametrize(("nodes", "count", "printed"), [(6, 19, 0.37), (8, 29, 0.48)])
def test_the_papers_close_knit_sections(nodes, count, printed):
    edges = list(permutations("abcdefgh"[:nodes], 2))[:count]
    assert round(dispersion(edges), 2) == printed


def test_the_papers_scattered_section_leaves_out_isolated_concepts():
    links = {"ab", "ba", "cd", "dc", "ef", "gh", "ij", "kl", "lm"}
    edges = edges_among("abcdefghijklmxyz", lambda first, second: first + second in links)
    assert round(dispersion(edges), 2) == 0.94


def test_a_section_without_edges_does_not_look_well_connected():
    assert dispersion([]) == 1
