from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.learning.knowledge import KNOWN
from analysis.learning.plans.course_map import Knowledge, map_course
from analysis.learning.plans.next_steps import needed_for, read_next, readers_of
from analysis.learning.plans.planner import StepKind, make_plan, weigh
from analysis.learning.plans.solver import INTERRUPTION, Material
from tests.analysis.small_courses import MECHANICS, findings

COURSE = map_course(MECHANICS)
seeded = settings(max_examples=80)


def sections_of(plan):
    return [step.section for step in plan.steps]


@st.composite
def situations(draw, most=9):
    """A course in any reading order, a reader, goals and a budget."""
    count = draw(st.integers(3, most))
    sections = []
    for number in range(count):
        taught = {f"c{number}": draw(st.sampled_from(["", "a definition"]))}
        earlier = st.sets(st.integers(0, number - 1), min_size=1, max_size=3)
        requires = {
            f"s{other}": (
                draw(st.floats(0.6, 1)),
                draw(st.sampled_from([{}, {f"c{other}": 1}, {f"c{other}": 9}])),
            )
            for other in (draw(earlier) if number else ())
        }
        sections.append((f"s{number}", draw(st.integers(1, 25)), taught, requires))
    edges = [(f"c{n}", f"c{other}") for n in range(count) for other in range(n)]
    edges = [edge for edge in edges if draw(st.integers(0, 3))]
    course = map_course(findings(*draw(st.permutations(sections)), edges=edges))
    read = course.knowing(f"s{n}" for n in draw(st.sets(st.integers(0, count - 1), max_size=2)))
    beliefs = {f"c{n}": draw(st.sampled_from([0, 0, 0.3, 0.6, 0.9])) for n in range(count)}
    goals = {f"s{count - 1}", f"s{draw(st.integers(1, count - 1))}"}
    budget = draw(st.none() | st.integers(0, 30))
    return course, Knowledge(beliefs | read.concepts, read.sections), sorted(goals), budget


@seeded
@given(situations())
def test_a_plan_keeps_its_order_and_budget_and_leaves_out_what_is_known(situation):
    course, knowledge, goals, budget = situation
    plan = make_plan(course, knowledge, sections=goals, budget=budget)
    order = sections_of(plan)
    assert len(set(order)) == len(order)
    assert plan.steps[-1].kind is StepKind.GOAL
    assert {step.section for step in plan.steps if step.kind is StepKind.GOAL} == set(goals)
    for place, section in enumerate(order):
        required = {r.section for r in course.findings.sections[section].requires}
        assert required.isdisjoint(order[place:])
    assert {step.section for step in plan.extras}.isdisjoint(order)
    for step in (*plan.preparation, *plan.extras):
        assert step.section not in knowledge.sections
        assert all(knowledge.concepts[concept] < KNOWN for concept in step.concepts)
    assert budget is None or plan.minutes <= budget


@seeded
@given(situations(most=6))
def test_a_plan_costs_no_more_than_the_best_found_by_brute_force(situation):
    course, knowledge, goals, budget = situation
    _, risks = weigh(course, knowledge, {goal: course.needs[goal] for goal in goals})
    # Every reading that any risk names, including those that the planner ruled out early.
    minutes = {
        Material(risk.need.section): course.findings.sections[risk.need.section].minutes
        for risk in risks
    } | {Material(r.need.section, r.need.concept): 0.5 for r in risks if r.need.by_definition}

    def cost(chosen):
        total = sum(minutes[reading] + INTERRUPTION for reading in chosen)
        for risk in risks:
            need = risk.need
            is_read = risk.reader in goals or Material(risk.reader) in chosen
            if is_read and Material(need.section) not in chosen:
                defined = Material(need.section, need.concept) in chosen
                total += risk.minutes * (1 - defined * need.by_definition)
        return total

    best = min(
        cost(chosen)
        for size in range(len(minutes) + 1)
        for chosen in combinations(minutes, size)
        if budget is None or sum(minutes[reading] for reading in chosen) <= budget
    )
    planned = [
        Material(step.section, concept)
        for step in make_plan(course, knowledge, sections=goals, budget=budget).preparation
        for concept in (step.concepts if step.kind is StepKind.DEFINITIONS else [None])
    ]
    assert cost(planned) == pytest.approx(best, abs=1e-5)


def test_a_definition_stands_in_for_a_section_that_is_needed_in_passing():
    plan = make_plan(COURSE, Knowledge(), sections=["forces"])
    assert [(step.section, step.kind, step.minutes) for step in plan.steps] == [
        ("units", StepKind.DEFINITIONS, 0.5),
        ("motion", StepKind.SECTION, 8),
        ("speeding", StepKind.SECTION, 10),
        ("forces", StepKind.GOAL, 12),
    ]
    assert 0.9 < plan.coverage < 1, "a definition meets most of a need, never all"


def test_each_step_says_why_it_is_there_and_where_to_open_it():
    _, motion, speeding, _ = make_plan(COURSE, Knowledge(), sections=["forces"]).steps
    assert motion.reason == "Explains velocity, which “Speeding” uses."
    assert speeding.reason == "Explains acceleration, which your reading uses."
    assert speeding.passage == MECHANICS.concepts["acceleration"].passage


def test_a_reason_does_not_repeat_part_of_a_name_that_it_has_given():
    used = dict.fromkeys(("universal law of gravitation", "law of gravitation", "ion"), 20)
    course = map_course(
        findings(
            ("gravity", 5, dict.fromkeys(used, ""), {}), ("orbits", 5, {}, {"gravity": (0.9, used)})
        )
    )
    [step] = make_plan(course, Knowledge(), sections=["orbits"]).preparation
    assert step.reason == "Explains universal law of gravitation and ion, which your reading uses."


def test_knowing_a_step_also_drops_the_steps_that_served_it():
    plan = make_plan(COURSE, COURSE.knowing(concepts=["acceleration"]), sections=["forces"])
    assert sections_of(plan) == ["units", "forces"]


@pytest.mark.parametrize(
    ("weight", "used", "planned"),
    [(0.9, {}, False), (0.9, {"a": (0.1, {"pitch": 5})}, True), (1, {}, True)],
    ids=["an aside", "the goal uses it", "staff set it"],
)
def test_a_steps_own_need_is_planned_only_where_it_bears_on_the_goal(weight, used, planned):
    course = findings(
        ("a", 5, {"pitch": ""}, {}),
        ("b", 5, {"wave": ""}, {"a": (weight, {"pitch": 9})}),
        ("goal", 5, {}, {"b": (0.9, {"wave": 9}), **used}),
    )
    plan = make_plan(map_course(course), Knowledge(), sections=["goal"])
    assert sections_of(plan) == ["a"] * planned + ["b", "goal"]


def test_a_doubtful_need_is_an_extra_however_short_until_it_is_known():
    course = map_course(findings(("a", 1, {}, {}), ("b", 5, {}, {"a": (0.45, {})})))
    plan = make_plan(course, Knowledge(), sections=["b"])
    assert (plan.minutes, [step.section for step in plan.extras]) == (0, ["a"])
    assert make_plan(course, course.knowing(["a"]), sections=["b"]).extras == ()


def test_a_short_budget_buys_definitions_and_owns_up_to_less_coverage():
    plan = make_plan(COURSE, Knowledge(), sections=["forces"], budget=2)
    assert {step.kind for step in plan.preparation} == {StepKind.DEFINITIONS}
    assert 0.25 < plan.coverage < 0.7


def test_a_concept_as_goal_needs_only_its_own_prerequisites():
    plan = make_plan(COURSE, Knowledge(), concepts=["net-force"])
    assert sections_of(plan) == ["motion", "speeding", "forces"]
    assert plan.steps[-1].passage == MECHANICS.concepts["net-force"].passage


def test_the_foremost_steps_are_those_that_remove_most_risk():
    plan = make_plan(COURSE, Knowledge(), sections=["forces"])
    assert [step.section for step in plan.foremost(1)] == ["speeding"]


def test_sections_that_need_each_other_are_planned_in_reading_order():
    course = map_course(findings(("a", 5, {}, {"b": (1, {})}), ("b", 5, {}, {"a": (1, {})})))
    assert sections_of(make_plan(course, Knowledge(), sections=["b"])) == ["a", "b"]


def test_what_to_read_next_is_unread_and_has_its_prerequisites_known():
    ready = read_next(COURSE, COURSE.knowing(["units", "motion"]))
    assert [prospect.section for prospect in ready] == ["speeding", "light"]


def test_a_doubtful_need_keeps_a_section_from_being_called_ready():
    course = findings(("a", 5, {"pitch": ""}, {}), ("b", 5, {"wave": ""}, {"a": (0.5, {})}))
    assert [prospect.section for prospect in read_next(map_course(course), Knowledge())] == ["a"]


def test_a_section_or_a_concept_tells_what_it_is_needed_for():
    assert [p.section for p in needed_for(COURSE, section="motion")] == ["speeding"]
    assert [p.section for p in readers_of(COURSE, concept="kilogram")] == ["forces"]
    assert readers_of(COURSE, concept="refraction") == []
