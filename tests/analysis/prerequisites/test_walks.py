from collections import Counter

import networkx as nx
import pytest

from analysis.prerequisites.walks import EXITS, pagerank, transitions, walk_with_restart


def steps_of(links):
    rows = {name: row for row, name in enumerate(links)}
    return transitions({name: Counter(targets) for name, targets in links.items()}, rows)


def test_pagerank_agrees_with_networkx_where_a_concept_has_no_links():
    links = {"a": {"b": 3, "c": 1}, "b": {"c": 1}, "c": {}, "d": {"a": 2, "c": 2}}
    graph = nx.DiGraph()
    graph.add_weighted_edges_from(
        (a, b, n) for a, targets in links.items() for b, n in targets.items()
    )
    expected = nx.pagerank(graph, tol=1e-10)
    assert pagerank(steps_of(links)) == pytest.approx([4 * expected[name] for name in links])


def test_a_walk_follows_links_one_way_and_fades_with_each_step():
    visits = walk_with_restart(steps_of({"a": {"b": 1}, "b": {"c": 5}, "c": {}})).toarray()
    assert visits[0] == pytest.approx([0, 0.15 * 0.85, 0.15 * 0.85**2])
    assert not visits[2].any()


def test_a_walker_leaves_only_by_the_strongest_links():
    spokes = {f"spoke {n}": {} for n in range(1, 40)}
    steps = steps_of({"hub": {name: n for n, name in enumerate(spokes, 1)}} | spokes)
    assert sorted(steps.indices) == list(range(40 - EXITS, 40))
    assert steps.sum() == pytest.approx(1)
