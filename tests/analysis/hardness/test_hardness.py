from dataclasses import replace

import msgspec
import pytest
from scipy.stats import spearmanr

from analysis.course.corrections import with_concepts
from analysis.findings import Cause, Label, SectionFindings
from analysis.fitting.datasets.hardness import hardness_ratings
from analysis.fitting.hardness import fit_hardness, rated_book
from analysis.hardness.model import shipped_model
from analysis.hardness.paragraphs import read_runs
from analysis.hardness.scores import label_by_rank
from analysis.pipeline import analyze
from analysis.text.english.phrasing import why_hurdle
from analysis.text.prose import read_prose
from epub_tools.book import BlockKind, Link, SectionKind
from tests.analysis.written import book, section
from tests.sample_book import analysed_sample

STORY = (
    "In 1887 the senator and his obstreperous allies gerrymandered many districts, and they also "
    "bankrolled various newspapers. Other philanthropists often endowed conservatories, "
    "observatories and libraries for their constituents."
)
ARGUMENT = (
    "Suppose that the price rises. Because each firm then gains, more firms enter. This means "
    "that the price must fall, so each firm gains less. Therefore the price returns to where it "
    "was, and hence no firm gains."
)
PLAIN = (
    "The cart rolls along the track, and a timer at the far end records when it gets there. " * 2
)


def formula(text):
    return BlockKind.FORMULA, text


DERIVATION = (
    "The work done on the cart is",
    formula("W = F d"),
    "Substituting the second law gives",
    formula("W = m a d"),
    "Solving the equation of motion for the distance, we get",
    formula("W = m a (v² / 2a)"),
    "which simplifies to",
    formula("W = m v² / 2"),
)


def judged(*sections):
    findings = analyze(book(*sections))
    return {name: found.hardness for name, found in findings.sections.items()}


def hurdles_in(*paragraphs):
    """The reason and the text of each."""
    written = section("one", *paragraphs)
    findings = analyze(book(written))
    return [
        (
            why_hurdle(hurdle, findings.concepts),
            written.text[hurdle.passage.start : hurdle.passage.end],
        )
        for hurdle in findings.sections["one"].hardness.hurdles
    ]


def test_an_argument_in_short_words_is_harder_than_a_story_in_rare_ones():
    found = judged(section("argument", ARGUMENT), section("story", STORY))
    assert found["argument"].score > 50 > found["story"].score


def test_a_short_section_is_scored_but_not_a_line_or_a_preface():
    found = judged(
        section("preface", ARGUMENT, kind=SectionKind.FRONT_MATTER),
        section("line", "This part is about carts."),
        section("short", ARGUMENT),
    )
    assert [name for name, hardness in found.items() if hardness] == ["short"]


def test_a_book_of_formulas_throughout_has_few_badges_and_on_its_hardest():
    usual = [section(f"usual {number}", PLAIN, *DERIVATION) for number in range(4)]
    found = judged(*usual[:2], section("proof", ARGUMENT, *DERIVATION * 3), *usual[2:])
    assert [name for name in found if found[name].label is Label.ENRICH] == ["proof"]


def test_the_hardest_fifth_needs_help_and_a_tie_adds_no_badge():
    labels = label_by_rank([10, 20, 30, 40, 50, 55, 60, 70, 80, 90])
    assert labels == [Label.DONT] * 5 + [Label.EXAMINE] * 3 + [Label.ENRICH] * 2
    assert Label.ENRICH not in label_by_rank([10, 10, 70, 70, 70])


def test_a_section_with_no_hard_passage_gets_no_badge():
    found = judged(*(section(f"story {length}", *[STORY] * length) for length in range(1, 6)))
    assert max(hardness.score for hardness in found.values()) > 50
    assert all(hardness.label is not Label.ENRICH for hardness in found.values())


def test_a_derivation_is_pointed_to_with_its_true_number_of_steps():
    reason, text = hurdles_in(PLAIN, *DERIVATION, PLAIN)[0]
    assert reason == "A derivation in four steps."
    assert text.startswith("The work done") and text.endswith("W = m v² / 2")


def test_steps_are_not_counted_where_one_display_holds_many():
    reason, _ = hurdles_in(PLAIN, *DERIVATION[:-1], formula("W = a = b = c = d = e"))[0]
    assert reason == "A derivation to follow step by step."


def test_given_values_are_not_counted_as_steps():
    given = [formula("v = a + b"), "where", formula("a = 1.2"), "and", formula("b = 0.7")]
    reason, _ = hurdles_in(PLAIN, *given, "Thus,", formula("v = 1.9"))[0]
    assert reason == "A calculation to follow step by step."


@pytest.mark.parametrize(
    "paragraphs",
    [
        [formula("F = m a"), formula("p = m v"), formula("W = F d")],
        [(BlockKind.EXERCISE, "Check these."), *DERIVATION[1::2]],
        [formula("F = m a"), PLAIN, formula("p = m v"), PLAIN, formula("W = F d")],
    ],
)
def test_unconnected_formulas_are_no_derivation(paragraphs):
    assert not any("derivation" in reason for reason, _ in hurdles_in(PLAIN, *paragraphs))


def test_a_passage_leaves_out_the_label_before_it():
    [(reason, text)] = hurdles_in("Example 3", ARGUMENT)
    assert reason.startswith("A chain of reasoning") and text == ARGUMENT


def test_the_parts_of_a_problem_are_no_chain_of_reasoning():
    parts = [f"{mark} It is even, because two divides it." for mark in "ⓐⓑⓒⓓ"]
    assert hurdles_in(PLAIN, *parts) == []


def test_the_title_of_a_cited_section_is_no_part_of_a_passage():
    title = "Supply Curves on the Vertical Axis"
    cited = section("one", f"Recall {title}, where a curve shifts left. {PLAIN}")
    start = cited.text.index(title)
    linked = replace(cited, links=(Link(start, start + len(title), "two"),))
    ((paragraph,),) = read_runs(linked, read_prose(book(linked))["one"])
    assert paragraph.titles == (title.lower(),)


def test_letters_are_notation_but_bare_numbers_are_not():
    assert hurdles_in(PLAIN + "Take $2·3$ and $2.24$. " * 8) == []
    [(reason, _)] = hurdles_in(PLAIN + "Take $2x$ and $f(y)$. " * 8)
    assert reason == "Many symbols meet here: keep track of what each stands for."


def test_a_program_is_to_be_traced_but_its_output_is_not():
    program = "def walk(rows):" + "\n    if rows:\n        walk(rows[1:])" * 3
    [(reason, text)] = hurdles_in(PLAIN, (BlockKind.CODE, program))
    assert reason == "Code to trace line by line." and text.endswith(program)
    assert hurdles_in(PLAIN, (BlockKind.CODE, "Totals for the year" + "\n    north 12" * 9)) == []


def test_two_kinds_of_one_thing_are_confusable():
    costs = section(
        "costs",
        "A *fixed cost* is an expense that stays the same at every level of output.",
        "A *variable cost* is an expense that grows with the level of output.",
        "A *supplier* is a firm that sells inputs to another firm.",
        "Rent is a fixed cost, whereas flour from a supplier is a variable cost.",
        "Every baker has a fixed cost to meet, a variable cost to watch and a supplier to pay.",
    )
    [pair] = judged(costs)["costs"].confusable
    assert set(pair) == {"fixed-cost", "variable-cost"}


def test_every_idea_that_a_reason_names_is_in_its_passage_and_new_or_earlier_as_it_says():
    sample, findings = analysed_sample()
    order, causes = list(findings.sections), set()
    for written in sample.sections:
        hardness = findings.sections[written.id].hardness
        for hurdle in hardness.hurdles if hardness else ():
            text = " ".join(written.text[hurdle.passage.start : hurdle.passage.end].lower().split())
            for concept in map(findings.concepts.get, hurdle.concepts):
                causes.add(hurdle.cause)
                assert concept.name.lower() in text
                if hurdle.cause is Cause.NEW_IDEAS:
                    assert concept.home == written.id
                if hurdle.cause is Cause.EARLIER_IDEAS:
                    assert order.index(concept.home) < order.index(written.id)
    assert causes >= {Cause.NEW_IDEAS, Cause.EARLIER_IDEAS}


def test_a_term_that_staff_remove_takes_its_hurdle_with_it():
    _, findings = analysed_sample()
    name, hurdle = next(
        (found.id, hurdle)
        for found in findings.sections.values()
        if found.hardness
        for hurdle in found.hardness.hurdles
        if hurdle.concepts
    )
    revised = with_concepts(findings, [], hurdle.concepts[:1])
    assert hurdle not in revised.sections[name].hardness.hurdles


def test_findings_stored_without_hardness_still_decode():
    stored = {"id": "one", "title": "One", "words": 10, "minutes": 0.1}
    assert msgspec.convert(stored, SectionFindings).hardness is None


def test_a_fit_learns_its_ratings_whatever_the_scale_of_each_batch():
    sample, findings = analysed_sample()
    scored = [found for found in findings.sections.values() if found.hardness]
    # The reverse of the shipped model's view, so that only fitting can get it right.
    ratings = {found.id: -found.hardness.score for found in scored}
    shifted = {name: 1000 + rating / 10 for name, rating in ratings.items()}
    rated = rated_book(sample, read_prose(sample), findings, [ratings, shifted])
    model = fit_hardness([rated] * 20)
    assert spearmanr(model.predict(rated.signs), list(ratings.values())).statistic > 0.9
    assert model.weights.keys() == shipped_model().weights.keys()


def test_the_labels_are_ratings_that_vary_within_each_batch():
    for batches in hardness_ratings().values():
        for batch in batches:
            assert 1 <= min(batch.values()) < max(batch.values()) <= 5
