from analysis.concepts.extraction import index_names
from analysis.prerequisites.graph import build_graph
from analysis.text.prose import read_prose
from epub_tools.book import BlockKind
from tests.analysis.written import book, section


def graph_of(*later):
    written = book(
        section("ions", "An ion is an atom that has a charge."),
        section("cells", "The anode is the plate that attracts an ion.", "A buffer is a solution."),
        section("more", *later),
    )
    prose = read_prose(written)
    return build_graph(prose, index_names(written, prose, {"ion": [], "anode": [], "buffer": []}))


def test_a_concept_links_to_what_explains_it_and_not_the_other_way():
    graph = graph_of()
    assert graph.links_to("anode", "ion") and not graph.links_to("ion", "anode")
    assert not graph.links_to("anode", "anode")
    assert not graph.links_to("buffer", "anode")


def test_two_shared_sentences_relate_concepts_but_one_does_not():
    sentence = "They poured the buffer over the anode."
    assert not graph_of(sentence).links_to("buffer", "anode")
    assert graph_of(sentence, sentence).links_to("buffer", "anode")


def test_exercises_relate_nothing():
    exercise = (BlockKind.EXERCISE, "Pour the buffer over the anode.")
    assert not graph_of(exercise, exercise).links_to("buffer", "anode")
