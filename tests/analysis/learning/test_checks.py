import pytest

from analysis.learning.checks import BLANK, index_definitions, worth_checking
from analysis.learning.plans.course_map import Knowledge, map_course
from analysis.learning.plans.planner import make_plan
from tests.analysis.small_courses import MECHANICS, findings

OTHERS = {
    "monopoly": "a market with a single seller",
    "tariff": "a tax on goods that are imported",
    "subsidy": "a payment by the state to producers",
    "quota": "a limit on the amount that is imported",
}


def check_on(name, definition, others=OTHERS):
    course = findings(("trade", 5, {name: definition, **others}, {}))
    return index_definitions(course).check(name.replace(" ", "-"))


def test_the_stem_hides_the_term_in_any_form_and_its_article():
    check = check_on("externality", "An externality harms bystanders, so Externalities are taxed.")
    assert check.stem == f"A(n) {BLANK} harms bystanders, so {BLANK} are taxed."


def test_the_stem_hides_the_abbreviation():
    check = check_on("gross product", "The gross product (GP) is all that a country makes.")
    assert check.stem == f"The {BLANK} is all that a country makes."


def test_a_term_that_the_stem_names_is_not_offered_as_an_answer():
    check = check_on("duty", "A duty is a tariff under its older name.")
    assert sorted(check.options) == ["duty", "monopoly", "quota", "subsidy"]


def test_a_synonym_is_never_a_wrong_answer():
    check = check_on("duty", "a charge at the border on goods", OTHERS | {"levy": "see duty"})
    assert "levy" not in check.wrong


def test_two_wrong_answers_are_never_one_term():
    others = {"monopoly": OTHERS["monopoly"], "quota": OTHERS["quota"], "import quota": "a cap"}
    assert check_on("duty", "a charge at the border on goods", others) is None


def test_the_outcome_shows_the_books_own_sentence():
    sentence = "An externality harms bystanders, so externalities are taxed."
    course = findings(("trade", 5, {"externality": sentence, **OTHERS}, {}))
    check = index_definitions(course).check("externality")
    assert check.filled_in(course.concepts["externality"]) == sentence


def test_a_book_without_definitions_has_no_checks():
    assert index_definitions(findings(("trade", 5, {"duty": ""}, {}))).check("duty") is None


def test_a_word_shared_with_the_stem_must_be_in_every_option():
    definition = "a legal upper limit on the price of a good"
    assert check_on("price ceiling", definition) is None
    rivals = {
        "price floor": "the least that may be charged",
        "price taker": "a firm that cannot set what it charges",
        "price index": "the cost of a basket over time",
    }
    assert set(check_on("price ceiling", definition, OTHERS | rivals).wrong) == set(rivals)


@pytest.mark.parametrize(
    "definition",
    [
        "This is what is called elasticity in the trade.",
        "Elasticity is the slope shown in Figure 3 above.",
        "how elastic the demand for something is",
        "a ratio",
    ],
)
def test_no_check_is_made_from_a_definition_that_cannot_stand_alone_or_gives_it_away(definition):
    assert check_on("elasticity", definition) is None


def test_the_answer_has_no_usual_place_among_the_options():
    checks = [check_on("duty", f"a charge of {n} coins at the border") for n in range(20)]
    assert {check.options.index("duty") for check in checks} == {0, 1, 2, 3}


def test_the_first_check_is_the_one_that_would_remove_most_reading():
    plan = make_plan(map_course(MECHANICS), Knowledge(), sections=["forces"], thorough=True)
    assert worth_checking(plan, Knowledge()) == ["kilogram", "acceleration", "velocity"]
