import pytest

from analysis.text.english.normal_form import concept_id
from tests.analysis.written import index_of, section

CONTEXT = "Warm air near the ground rises through the cooler air that lies above it."


def definition_in(paragraph):
    marked = concept_id(paragraph.split("*")[1])
    return index_of(section("air", paragraph)).concepts[marked].definition


@pytest.mark.parametrize(
    "sentence",
    [
        "An *isobar* is a line that joins places of equal pressure.",
        "*Albedo* refers to the share of sunlight that a surface reflects.",
        "The *lapse rate* $L$ is defined as the fall of temperature with height.",
        "The *law of demand* states that people buy less at a higher price.",
        "Recall that *slope* is defined as the rise of a line divided by its run.",
        "The *base* of a cloud is the level at which its air becomes saturated.",
        "*Saturation* occurs when air holds all the vapour that it can.",
        "A column of air that rises from warm ground is called a *thermal*.",
        "The sand and mud that a river carries are called its *sediment load*.",
        "A *cyclone*, also called a low, is a region where the air spirals inward.",
        "Vapour turns to liquid on small particles, a process known as *condensation*.",
        "Forecasters watch the *dew point*, the temperature at which air becomes saturated.",
    ],
)
def test_a_defining_sentence_is_the_definition(sentence):
    assert definition_in(f"{CONTEXT} {sentence}") == sentence.replace("*", "").replace("$", "")


@pytest.mark.parametrize(
    "sentence",
    [
        "Pilots watch for *convection* on warm afternoons in the summer.",
        "*Convection* is an important part of the weather in many countries.",
        "What is the process that is called *convection* in the lower air?",
        "In the next chapter we will study the process that is called *convection*.",
        "The strength of *convection* refers to the speed at which the air rises.",
        "During *convection*, the air in the lowest layer mixes with the air above it.",
        "Just as with *convection*, the speed of the wind is set by the heating of the ground.",
        "Picking a height and a *slope*—that is, the two numbers of a line—will fix the line.",
        "*Convection* is a process that solves this problem for the lower air.",
        "*Convection* is a widely used idea in the forecasting of summer storms.",
        "A *chart* is drawn assuming that the pressure at the ground stays the same.",
        "*Clouds* are called low when their base lies under two kilometres.",
        "The analogous process in the water of the oceans is called *convection*.",
        "A popular way of finding the height of a cloud is called *ranging*.",
        "It is often called *convection* because the warm air carries its heat along.",
        "The *lapse rate* of change is a measure of how fast the cooling grows.",
        "The first kind of motion in the air is called *convection*.",
        "*Convection* is defined as the following quantity in all of the lower air:",
        "As shown in [link], *convection* is the motion that lifts the left half of the cloud.",
        "The *thermals* are the currents that, with most of the small clouds, are found here.",
        "A *front* is the boundary that the heavy line marks in Figure 2.4 and in Table 3.",
    ],
)
def test_a_sentence_that_only_mentions_the_term_is_no_definition(sentence):
    assert definition_in(sentence) == ""


def test_a_sentence_that_points_back_brings_the_one_before():
    both = f"{CONTEXT} This process is called *convection*."
    assert definition_in(f"The sun shines. {both} It is quick.") == both.replace("*", "")


@pytest.mark.parametrize(
    "before",
    [
        "Of course, it has to rise through the cooler air that lies above it.",
        "The air can therefore rise through the cooler air that lies above it.",
        "The air in this diagram rises through the cooler air that lies above it.",
        "On the third of May the air over the airport rose 1200 metres in an hour.",
    ],
)
def test_the_sentence_before_must_stand_alone(before):
    assert definition_in(f"{before} This process is called *convection*.") == ""


def test_a_sentence_that_points_at_nothing_is_no_definition():
    assert definition_in("This process is called *convection*.") == ""


def test_a_footnote_mark_is_no_part_of_a_definition():
    sentence = "An *isobar* is a line that joins places of equal pressure."
    assert definition_in(f"{sentence}$12$ Maps show many.") == sentence.replace("*", "")


@pytest.mark.parametrize(
    "reference", [" (Figure 2.1)", " (see Table 3)", " ([link]a)", ", as shown in Figure 9.31"]
)
def test_a_reference_to_a_figure_is_no_part_of_a_definition(reference):
    sentence = f"An *isobar* is a line that joins places of equal pressure{reference}."
    assert definition_in(sentence).endswith("equal pressure.")


def test_a_soft_hyphen_is_no_part_of_a_definition():
    sentence = "An *isobar* is a line that joins places of equal pres\xadsure."
    assert definition_in(sentence).endswith("equal pressure.")


def test_the_passage_is_where_the_definition_stands():
    written = section("air", CONTEXT, "An *isobar* is a line that joins places of equal pressure.")
    concept = index_of(written).concepts["isobar"]
    assert written.text[concept.passage.start : concept.passage.end] == concept.definition


def test_a_definition_may_hold_a_formula():
    sentence = "*Convection* is defined as $ρv2/2$ divided by the depth of the layer."
    assert (
        definition_in(sentence)
        == "Convection is defined as ρv2/2 divided by the depth of the layer."
    )
