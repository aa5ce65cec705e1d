import pytest

from analysis.text.english.normal_form import concept_id
from tests.analysis.written import index_of, section

BEFORE = "We watch the warm air near the ground as it rises through the cooler air."
ASIDE = "Farmers have known about the weather for thousands of years."


def concept_in(*paragraphs):
    marked = concept_id("".join(paragraphs).split("*")[1])
    return index_of(section("air", *paragraphs)).concepts[marked]


@pytest.mark.parametrize(
    "excerpt",
    [
        f"{BEFORE} This is called *convection*.",
        "Gliders climb in a *thermal*, where warm air carries them up for nothing.",
        "Gliders look for a *thermal*. It carries them upward on rising warm air.",
        "Gliders look for a *thermal*. Inside a thermal the warm air lifts them.",
    ],
)
def test_a_term_with_no_definition_has_the_sentences_that_bring_it_in(excerpt):
    concept = concept_in(f"{ASIDE} {excerpt} {ASIDE}")
    assert (concept.definition, concept.excerpt) == ("", excerpt.replace("*", ""))


@pytest.mark.parametrize(
    "paragraphs",
    [
        [BEFORE, "On most warm afternoons in summer this leads to strong *convection*."],
        ["In the next chapter we will see how *convection* builds the clouds of summer."],
        ["Long ago, in a small town in England, *Luke Howard* gave the clouds their names."],
        ["An *isobar* is a line that joins places of equal pressure on a weather map."],
    ],
    ids=["leans on another paragraph", "announces", "person", "defined"],
)
def test_there_is_no_excerpt_that_would_mislead_or_add_nothing(paragraphs):
    assert concept_in(*paragraphs).excerpt == ""


def test_a_term_is_explained_where_the_authors_set_it_off():
    brought_in = "Gliders climb in a *thermal*, where warm air carries them up for nothing."
    concept = concept_in("The thermal is hard to see on a clear day.", brought_in)
    assert concept.excerpt == brought_in.replace("*", "")
    assert concept.introduced_at > len("The thermal is hard to see on a clear day.")
