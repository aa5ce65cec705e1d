import networkx as nx
import pytest

from analysis.pipeline import analyze
from analysis.text.english.phrasing import why_needed
from tests.analysis.written import book, section
from tests.sample_book import analysed_sample


def sample_edges():
    return {(edge.concept, edge.needs): edge for edge in analysed_sample()[1].prerequisites}


def test_a_concept_needs_what_defines_it():
    edges = sample_edges()
    assert ("relative-humidity", "water-vapor") in edges
    assert ("geostrophic-wind", "coriolis-effect") in edges
    assert why_needed(edges["isobar", "air-pressure"], analysed_sample()[1].concepts) == (
        "The book defines “isobar” using “air pressure”."
    )


def test_edges_are_likely_and_have_no_cycles():
    edges = sample_edges()
    assert all(0.5 <= edge.probability <= 1 for edge in edges.values())
    assert nx.is_directed_acyclic_graph(nx.DiGraph(list(edges)))


def test_each_edge_shows_a_sentence_that_names_both_concepts():
    sample, findings = analysed_sample()
    texts = {section.id: section.text for section in sample.sections}
    for edge in findings.prerequisites:
        shown = texts[edge.passage.section][edge.passage.start : edge.passage.end].lower()
        for concept in (findings.concepts[edge.concept], findings.concepts[edge.needs]):
            assert any(name.lower() in shown for name in (concept.name, *concept.aliases))


def edges_of(second, others=()):
    first = "An *electrolyte* is a liquid that conducts. We stir the electrolyte. " * 2
    written = book(
        section("liquids", first), section("plates", second + " Keep the electrolyte."), *others
    )
    return {(edge.concept, edge.needs) for edge in analyze(written).prerequisites}


def test_an_example_of_a_concept_is_not_its_prerequisite():
    assert edges_of("A *conductor* is a plate that stands in an electrolyte.") == {
        ("conductor", "electrolyte")
    }
    assert not edges_of("An electrolyte is an example of what is called a *conductor*.")


@pytest.mark.parametrize(
    "aside",
    [
        ", such as brine, acid, or an electrolyte",
        ", unlike an electrolyte",
        " (not to be confused with an electrolyte)",
    ],
)
def test_an_aside_in_a_definition_names_no_prerequisite(aside):
    assert edges_of("A *conductor* is a thing that carries charge through an electrolyte.")
    assert not edges_of(f"A *conductor* is a thing that carries charge{aside}.")


def test_concepts_that_are_only_listed_together_are_peers():
    definition = "A *conductor* is a thing that carries charge. "
    assert edges_of(definition + "We dip the conductor in the electrolyte. " * 5)
    assert not edges_of(definition + "We buy the conductor and the electrolyte. " * 5)


def test_what_the_whole_book_uses_counts_only_at_the_head_of_a_definition():
    pages = [section(f"page {number}", "We pour the electrolyte.") for number in range(20)]
    late = "A *conductor* is a thing that carries a great deal of charge through an electrolyte."
    assert edges_of(late) and not edges_of(late, pages)
    assert edges_of("A *conductor* is a plate that stands in an electrolyte.", pages)


def test_concepts_that_define_each_other_make_no_cycle():
    written = book(
        section("first", "An *anion* is an atom that is drawn to a cation. Each cation moves."),
        section("second", "A *cation* is an atom that is drawn to an anion. Each anion moves."),
    )
    assert ("anion", "cation") not in {(e.concept, e.needs) for e in analyze(written).prerequisites}
