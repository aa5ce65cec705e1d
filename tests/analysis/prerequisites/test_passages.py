from dataclasses import replace

import numpy as np
import pytest

from analysis.findings import Why
from analysis.fitting.merit import fit_merit
from analysis.fitting.passages import PassageExamples, fit_passages
from analysis.pipeline import analyze
from analysis.prerequisites.passages.bounds import standing_alone
from analysis.prerequisites.passages.cuts import cut_up
from epub_tools.book import BlockKind, Span
from epub_tools.read import read_book
from tests.analysis.written import book, section

FILLER = "Water flows down the long slope and gathers in a pool. " * 6


def texts(*paragraphs):
    written = section("streams", *paragraphs)
    blocks = written.blocks
    return [written.text[blocks[c.first].start : blocks[c.last - 1].end] for c in cut_up(written)]


def test_a_formula_stays_with_the_sentence_around_it():
    parts = FILLER + "Its speed is", (BlockKind.FORMULA, "v = d/t,"), "where t is the time."
    first, second = texts(*parts, FILLER)
    assert first.endswith("Its speed is\nv = d/t,\nwhere t is the time.")
    assert second == FILLER


def test_a_paragraph_that_points_back_stays_with_the_one_before():
    assert len(texts(FILLER, "This makes a lake. " + FILLER)) == 1
    assert len(texts(FILLER, "A lake is still. " + FILLER)) == 2


def test_a_figure_comes_along_only_if_the_words_point_to_it():
    caption = (BlockKind.CAPTION, "A pool below a weir.")
    assert texts(FILLER + "See Figure 2.", caption)[0].endswith("weir.")
    assert texts(FILLER, caption) == [FILLER]


def test_objectives_and_tasks_are_in_no_passage_even_if_the_book_does_not_mark_them():
    objectives = "By the end of this section, you will be able to:", "Define a pool"
    tasks = (BlockKind.HEADING, "Try It"), "Measure a stream. " + FILLER
    assert texts(*objectives, FILLER, *tasks, (BlockKind.EXERCISE, FILLER)) == [FILLER]


def test_every_reminder_is_whole_blocks_of_an_earlier_section_with_true_grounds(sample_epub):
    sample = read_book(sample_epub)
    findings, sections = analyze(sample), {each.id: each for each in sample.sections}
    order = list(sections)
    found = [(key, each) for key in order for each in findings.sections[key].reminders]
    assert len(found) > 10
    for key, reminder in found:
        passage, blocks = reminder.passage, sections[reminder.passage.section].blocks
        assert order.index(passage.section) < order.index(key)
        assert passage.start in [block.start for block in blocks]
        assert passage.end in [block.end for block in blocks]
        assert set(reminder.concepts) <= {use.concept for use in findings.sections[key].uses}
        assert reminder.concepts or reminder.words or reminder.why is Why.CITED
        assert reminder.leaning is None or reminder.leaning.section == key


def test_a_book_of_one_section_needs_nothing():
    findings = analyze(book(section("streams", *[FILLER] * 5), language="en"))
    assert findings.sections["streams"].reminders == ()


def test_the_fit_learns_what_sets_the_needed_passage_apart_within_its_section():
    pair, marked = np.repeat(np.arange(100), 3), np.tile([0.0, 1.0, 0.0], 100)
    examples = PassageExamples(pair, {"marked": marked, "section": pair / 100}, marked)
    weights = fit_passages([examples, examples]).weights
    assert weights["marked"] > 2
    assert abs(weights["section"]) < 0.01


def test_a_doubtful_section_gives_only_a_passage_that_stands_out(sample_epub):
    doubtful = [
        (section, required)
        for section in analyze(read_book(sample_epub)).sections.values()
        for required in section.long_shots
    ]
    given = [
        sum(reminder.passage.section == required.section for reminder in section.reminders)
        for section, required in doubtful
    ]
    assert 0 < sum(map(bool, given)) < len(given) / 2


def test_the_fit_of_merit_learns_what_the_assigned_passages_share():
    marked = np.tile([0.0, 1.0], 50)
    book_of_ratings = {"marked": marked, "noise": np.repeat([0.0, 1.0], 50)}, list(marked > 0)
    weights = fit_merit([book_of_ratings, book_of_ratings]).weights
    assert weights["marked"] > 2
    assert abs(weights["noise"]) < 0.01


def bounded(*paragraphs, items=(), cut=0):
    """The text of one cut, as it is offered. `items` are the paragraphs that are in a list."""
    written = section("streams", *paragraphs)
    blocks = [
        replace(block, depth=int(written.text[block.start : block.end] in items))
        for block in written.blocks
    ]
    written = replace(written, blocks=tuple(blocks))
    passage = standing_alone(written, cut_up(written)[cut])
    return passage and written.text[passage.start : passage.end]


@pytest.mark.parametrize("lead", ["Follow these steps.", "We restate them here.", "The steps:"])
def test_a_passage_takes_in_the_boxed_list_that_it_promises(lead):
    steps = "Find the source.", "Walk to the mouth."
    box = (BlockKind.HEADING, "Tracing a stream"), *steps
    assert bounded(FILLER, lead, *box, FILLER, items=steps).endswith("Walk to the mouth.")


@pytest.mark.parametrize("lead", ["The output is:", "Now we will try one.", "Is it a lake?"])
def test_a_lead_in_to_something_left_out_is_dropped(lead):
    assert bounded(FILLER, lead, (BlockKind.HEADING, "Lakes"), FILLER) == FILLER


def test_a_passage_goes_back_to_a_paragraph_that_needs_none_before_it():
    opening, long = "A weir holds water back. " + FILLER, "This deepens it. " + FILLER * 4
    middle = "So a pool forms. " + FILLER
    assert bounded(FILLER, opening, middle, long, cut=-1).startswith(opening)


def test_a_paragraph_that_only_announces_the_lesson_is_no_passage():
    assert (
        bounded("We will now learn how the water gathers in a pool. " * 5 + "It is easy.") is None
    )


@pytest.mark.parametrize(("name", "takes_listing"), [("depth", True), ("width", False)])
def test_a_paragraph_about_the_listing_above_takes_it_in(name, takes_listing):
    listing, remark = (BlockKind.CODE, "depth = rain * days"), f"A pool has a {name}. " + FILLER
    written = section("streams", FILLER, listing, remark)
    start = written.text.index(name, written.blocks[-1].start)
    written = replace(written, symbols=(Span(start, start + len(name)),))
    passage = standing_alone(written, cut_up(written)[-1])
    assert passage.start == written.blocks[-3 if takes_listing else -1].start
