from dataclasses import replace

import pytest

from analysis.aids.illustrations import best_example, best_figure
from analysis.aids.selection import Remedy, best_remedies
from analysis.aids.summaries import objectives_of, summary_of
from analysis.aids.symbols import legend_of
from analysis.aids.trouble import Trouble, words_in
from analysis.findings import Cause, Passage
from epub_tools.book import BlockKind, Figure
from tests.analysis.written import section

SCREENFUL = "Sailors have long told tales about the sea. " * 20
HARD = "The tide rises twice because the moon pulls the near ocean more than the far ocean."
WAVES = section("waves", "Wind drags on the water, and a ripple grows into a swell.")


def trouble_in(written, *others, hard=HARD, before=()):
    start = written.text.index(hard)
    passage = Passage(written.id, start, start + len(hard))
    return Trouble(written, (passage,), ("tide",), (*before, written, *others))


def lines(trouble, passages):
    sections = {part.id: part for part in trouble.chapter}
    return [words_in(sections[passage.section], passage) for passage in passages]


def summary(*points):
    return [(BlockKind.HEADING, "Summary"), *((BlockKind.SUMMARY, point) for point in points)]


def test_a_section_gets_its_own_points_from_the_summary_of_its_chapter():
    points = summary(
        "In this chapter you learnt:",
        "Wind turns a ripple into a swell.",
        "The moon raises the tide in every ocean. See Figure 2.1.",
        "Sand is mostly made of quartz.",
    )
    trouble = trouble_in(section("tides", HARD), WAVES, section("review", *points))
    assert lines(trouble, summary_of(trouble)) == ["The moon raises the tide in every ocean."]


def test_a_heading_in_the_summary_says_whose_points_they_are():
    review = section(
        "review",
        (BlockKind.HEADING, "2.1 Tides"),
        (BlockKind.SUMMARY, "There are two bulges of water."),
        (BlockKind.HEADING, "2.2 Waves"),
        (BlockKind.SUMMARY, "Neither the moon nor the tide makes them."),
    )
    trouble = trouble_in(section("tides", HARD), WAVES, review)
    assert lines(trouble, summary_of(trouble)) == ["There are two bulges of water."]


def test_a_point_keeps_its_formula_and_what_leans_on_it():
    points = [
        *summary("The pull of the moon is"),
        (BlockKind.FORMULA, "F = GMm/r²"),
        (BlockKind.SUMMARY, "This weakens with distance."),
    ]
    trouble = trouble_in(section("tides", HARD, SCREENFUL, *points))
    assert lines(trouble, summary_of(trouble)) == [
        "The pull of the moon is F = GMm/r² This weakens with distance."
    ]


def test_steps_are_never_parted_from_their_list():
    steps = ["Find the next tide.", "Note the time of day.", "Look for the moon above the ocean."]
    written = section("tides", HARD, SCREENFUL, *summary(*steps, "Sand is made of quartz."))
    listed = (
        replace(b, depth=depth) for b, depth in zip(written.blocks[-4:], (1, 2, 2, 1), strict=True)
    )
    trouble = trouble_in(replace(written, blocks=(*written.blocks[:-4], *listed)))
    assert lines(trouble, summary_of(trouble)) == [" ".join(steps)]


def test_a_paragraph_that_sums_up_stands_in_for_a_summary():
    closing = "In short, the moon makes two bulges."
    trouble = trouble_in(section("tides", HARD, SCREENFUL, closing))
    assert lines(trouble, summary_of(trouble)) == [closing]


def test_an_example_without_a_title_is_known_by_its_solution():
    task = "When does the moon raise the next tide?"
    written = section(
        "tides", HARD, SCREENFUL, task, (BlockKind.HEADING, "Solution"), "The ocean rises at six."
    )
    worked = (replace(block, worked=True) for block in written.blocks[-3:])
    trouble = trouble_in(replace(written, blocks=(*written.blocks[:-3], *worked)))
    assert lines(trouble, [best_example(trouble).title]) == [task]


def test_what_is_on_the_screen_is_no_aid():
    aim = (BlockKind.OBJECTIVES, "Explain how the moon makes the tide.")
    assert objectives_of(trouble_in(section("tides", aim, HARD))) == ()
    assert summary_of(trouble_in(section("tides", HARD), section("end", *summary(HARD)))) == ()
    trouble = trouble_in(section("tides", HARD), WAVES, before=[section("opening", aim)])
    assert lines(trouble, objectives_of(trouble)) == [aim[1]]


def test_a_point_that_nearly_repeats_a_hard_passage_is_no_aid():
    reworded = HARD.replace("far ocean", "far one")
    assert summary_of(trouble_in(section("tides", HARD, SCREENFUL, *summary(reworded)))) == ()


def test_only_topics_that_the_section_uses_are_named_and_the_hard_passages_first():
    trouble = trouble_in(section("tides", HARD, SCREENFUL))
    assert trouble.most_used(["Sailor", "Quartz", "Oceans"]) == ["Oceans", "Sailor"]


def test_the_example_is_the_one_on_the_same_idea_unless_it_is_in_view():
    sand = ("Example 1", "Weighing sand", "A bucket holds two litres of quartz.")
    moon = ("Example 2", "Timing a tide", "The moon passes over the ocean at noon.")
    trouble = trouble_in(section("tides", HARD, SCREENFUL, *sand, *moon))
    assert lines(trouble, [best_example(trouble).title]) == ["Example 2 Timing a tide"]
    assert best_example(trouble_in(section("tides", HARD, *moon, SCREENFUL, *sand))) is None


def test_a_figure_is_a_diagram_of_the_idea_that_is_out_of_view():
    written = section("tides", HARD, SCREENFUL, "The end.")
    caption, end = "The moon pulls the ocean into a tide.", len(written.text) - 1
    diagram = Figure("a.svg", caption, end, "a")
    useless = (
        Figure("b.svg", caption, 0, "b"),
        Figure("c.jpg", f"{caption} (credit: a sailor)", end, "c"),
        Figure("d.svg", "A grain of sand.", end, "d"),
    )
    for figures, best in ((useless, None), ((*useless, diagram), diagram)):
        drawn = replace(written, figures=figures)
        assert best_figure(trouble_in(drawn), [drawn]) == (best and (drawn, best))


@pytest.mark.parametrize(("formula", "found"), [("g = GM/r²", True), ("y = ax + r", False)])
def test_a_legend_is_offered_only_for_the_same_symbols(formula, found):
    legend = "where G is a constant, M is the mass, and r is the distance."
    gravity = section("gravity", (BlockKind.FORMULA, "F = GMm/r²"), f"{legend} It is weak.")
    tides = section("tides", (BlockKind.FORMULA, formula))
    trouble = trouble_in(tides, hard=formula, before=[gravity])
    assert lines(trouble, filter(None, [legend_of(trouble)])) == [f"F = GMm/r² {legend}"] * found


def test_each_cause_has_its_best_aid_first_and_there_are_few():
    ranked = best_remedies([Cause.DERIVATION, Cause.CONFUSABLE], set(Remedy))
    assert ranked == [Remedy.SYMBOLS, Remedy.CONTRAST, Remedy.EXAMPLE]
    assert all(best_remedies([cause], {Remedy.SUMMARY}) == [Remedy.SUMMARY] for cause in Cause)
