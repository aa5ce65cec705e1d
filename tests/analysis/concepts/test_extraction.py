from dataclasses import replace
from itertools import pairwise

import pytest
from click.testing import CliRunner
from msgspec import json

from analysis.concepts.authors import split_term
from analysis.concepts.extraction import find_concepts, index_names
from analysis.concepts.ranking import Ranker
from analysis.text.english.normal_form import concept_id
from analysis.text.prose import read_prose
from epub_tools.book import BlockKind, GlossaryEntry, SectionKind
from epub_tools.read import read_book
from lti_app.cli.main import main
from tests.analysis.written import book, index_of, section

DEMAND = section(
    "markets",
    "The law of demand states that people buy less of a good when its price rises. A demand "
    "curve is a graph that shows the quantity demanded at each price. Demand curves slope down.",
    "The gross domestic product (GDP) is the value of all the goods that a country makes.",
)
GROWTH = section("growth", "When GDP grows, the demand curve shifts, as Alice Walker once noted.")


@pytest.fixture(scope="module")
def sample(sample_epub):
    marked = read_book(sample_epub)
    bare = tuple(replace(part, terms=(), emphasis=()) for part in marked.sections)
    return marked, replace(marked, sections=bare, glossary=()), read_prose(marked)


def marked_homes(marked):
    return {
        concept_id(part.text[term.start : term.end]): part.id
        for part in marked.sections
        for term in part.terms
        if part.kind is SectionKind.BODY
    }


def texts_of(index, written):
    return [
        (mention.concept, written.text[mention.start : mention.end])
        for mention in index.mentions[written.id]
    ]


def test_every_glossary_term_has_its_entry_and_the_home_where_it_is_marked(sample):
    marked, _, prose = sample
    concepts, homes = find_concepts(marked, prose).concepts, marked_homes(marked)
    assert len(marked.glossary) >= 40
    for entry in marked.glossary:
        concept = concepts[concept_id(split_term(entry.term)[0])]
        assert (concept.definition, concept.weight) == (entry.definition, 1)
        assert concept.home == homes[concept.id]


def test_most_terms_are_found_at_home_without_any_markup(sample):
    marked, plain, prose = sample
    concepts, homes = find_concepts(plain, prose).concepts, marked_homes(marked)
    right = [
        name for name, home in homes.items() if name in concepts and concepts[name].home == home
    ]
    assert len(right) >= 0.8 * len(homes)
    solid = [concept.id for concept in concepts.values() if concept.weight >= 0.5]
    assert sum(name in homes for name in solid) >= 0.8 * len(solid) > 10


def test_mentions_follow_the_text_and_never_overlap(sample):
    marked, _, prose = sample
    index = find_concepts(marked, prose)
    for name, mentions in index.mentions.items():
        assert all(mention.end <= other.start for mention, other in pairwise(mentions))
        for mention in mentions:
            sentence = prose[name][mention.sentence]
            assert sentence.start <= mention.start < mention.end <= sentence.end
            assert mention.concept in index.concepts


def test_linked_phrases_are_concepts_and_people_are_not():
    concepts = index_of(DEMAND, GROWTH).concepts
    assert concepts["law-of-demand"].home == concepts["demand-curve"].home == "markets"
    assert "alice-walker" not in concepts


def test_plurals_and_abbreviations_are_mentions_of_one_concept():
    index = index_of(DEMAND, GROWTH)
    product = index.concepts["gross-domestic-product"]
    assert (product.name, product.aliases) == ("gross domestic product", ("GDP",))
    assert (product.id, "GDP") in texts_of(index, GROWTH)
    assert ("demand-curve", "Demand curves") in texts_of(index, DEMAND)
    assert index.concepts["demand-curve"].name == "demand curve"


def test_a_section_that_only_uses_a_concept_does_not_teach_it():
    keys = index_of(DEMAND, GROWTH).key_concepts
    assert "demand-curve" in [key.concept for key in keys["markets"]]
    assert "demand-curve" not in [key.concept for key in keys["growth"]]


def test_a_preface_is_nobody_s_home():
    preface = replace(DEMAND, id="preface", kind=SectionKind.FRONT_MATTER)
    assert {concept.home for concept in index_of(preface, DEMAND).concepts.values()} == {"markets"}


def test_a_verb_is_not_a_mention_of_the_noun():
    written = section(
        "energy", "*Work* is the energy that a force transfers. The work is done. We work hard."
    )
    mentions = texts_of(index_of(written), written)
    assert [text for concept, text in mentions if concept == "work"] == ["Work", "work"]


def test_a_keyword_is_not_mentioned_by_every_use_of_the_word():
    written = section("logic", "The operator *and* joins two tests and gives one result.")
    assert "and" not in dict(texts_of(index_of(written), written))


def test_a_stressed_small_word_is_no_concept():
    written = section("sense", "_This_ is a matter which concerns us. We said _this_ before.")
    assert "this" not in index_of(written).concepts


def test_numbered_theorems_are_not_concepts():
    text = "_Theorem SVD_ states that a matrix has a decomposition. We use Theorem SVD often."
    assert not {"theorem-svd", "svd"} & index_of(section("matrices", text)).concepts.keys()


def test_emphasis_makes_a_term_likelier():
    text = "Programs often rely on {0}memoization{0} to avoid slow work. We use memoization too."
    weights = [
        getattr(
            index_of(section("speed", text.format(mark))).concepts.get("memoization"), "weight", 0
        )
        for mark in ("", "_")
    ]
    assert weights[1] > weights[0]


def test_a_chapter_s_glossary_points_into_its_own_chapter():
    defined = "A frame is a box that holds the variables of a function. Each frame has a name."
    index = index_of(
        section("one"),
        section("windows", defined, parent="one"),
        section("two"),
        section("stacks", "The diagram shows one frame for each call.", parent="two"),
        section("words", parent="two", kind=SectionKind.GLOSSARY),
        glossary=(GlossaryEntry("Frame", "a box in a stack diagram", "words", 0),),
    )
    frame = index.concepts["frame"]
    assert (frame.name, frame.home, frame.definition) == (
        "frame",
        "stacks",
        "a box in a stack diagram",
    )


def test_the_section_that_teaches_a_term_is_its_home_though_a_later_glossary_lists_it():
    text = "*Velocity* is the rate at which the position of a body changes."
    taught = section("velocity", text, number="2.3")
    again = section("rivers", "A boat’s velocity is the rate at which its position changes.")
    entry = GlossaryEntry("velocity", "the rate at which position changes", "rivers", 0)
    velocity = index_of(taught, again, glossary=(entry,)).concepts["velocity"]
    assert (velocity.home, velocity.passage.section) == ("velocity", "velocity")
    assert velocity.definition == entry.definition


def test_a_term_that_only_the_glossary_has_is_still_a_concept():
    written = section("waves", "Waves carry energy.", (BlockKind.GLOSSARY, "node"))
    index = index_of(written, glossary=(GlossaryEntry("node", "a still point", "waves", 26),))
    assert [key.concept for key in index.key_concepts["waves"]][0] == "node"
    assert index.concepts["node"].definition == "a still point"


CELLS = "The membrane, the cytoplasm and the chromosome belong to the cell. So does the nucleus."
ATOMS = "The proton, the neutron and the electron belong to the atom. So does the nucleus."


def two_nuclei(second_definition):
    texts = {"cells": CELLS, "atoms": ATOMS, "fission": ATOMS, "mitosis": CELLS}
    glossary = (
        GlossaryEntry("nucleus", "the organelle that holds the genes", "cells", 0),
        GlossaryEntry("nucleus", second_definition, "atoms", 0),
    )
    return index_of(*(section(*pair) for pair in texts.items()), glossary=glossary)


def test_two_senses_are_two_concepts_and_each_section_means_its_own():
    index = two_nuclei("the dense centre of an atom")
    assert (index.concepts["nucleus"].home, index.concepts["nucleus-2"].home) == ("cells", "atoms")
    assert index.mentions["fission"][-1].concept == "nucleus-2"
    assert index.mentions["mitosis"][-1].concept == "nucleus"


def test_a_term_defined_twice_alike_is_one_concept_taught_twice():
    index = two_nuclei("an organelle with genes in it")
    assert "nucleus-2" not in index.concepts
    assert index.key_concepts["atoms"][0].concept == "nucleus"


def test_given_names_are_indexed_with_their_synonyms():
    written = book(DEMAND, GROWTH)
    index = index_names(
        written, read_prose(written), {"Demand schedule": ["demand curve"], "Tax": []}
    )
    assert [(concept.id, concept.home) for concept in index.concepts.values()] == [
        ("demand-schedule", "markets")
    ]
    assert texts_of(index, GROWTH) == [("demand-schedule", "demand curve")]


def test_a_ranker_can_be_fitted_to_a_list_of_terms(sample, sample_epub, tmp_path):
    marked, plain, prose = sample
    rows = [
        f"{part.href.partition('#')[0]}\t{part.text[term.start : term.end]}\n"
        for part in marked.sections
        for term in part.terms
    ]
    (tmp_path / "sample.terms.tsv").write_text("href\tterm\n" + "".join(rows), encoding="utf-8")
    output = tmp_path / "ranker.json"
    arguments = ["fit", "concepts", str(sample_epub), "--terms", str(tmp_path), "-o", str(output)]
    assert CliRunner().invoke(main, arguments).exit_code == 0

    ranker = json.decode(output.read_bytes(), type=Ranker)
    concepts = find_concepts(plain, prose, ranker=ranker).concepts.values()
    surest = sorted(concepts, key=lambda concept: -concept.weight)[:20]
    assert sum(concept.id in marked_homes(marked) for concept in surest) >= 16
