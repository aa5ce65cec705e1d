from dataclasses import replace
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.course.corrections import correct
from analysis.course.reminders import chosen_passage, with_passages, written_passage
from analysis.findings import Passage, Reminder, Why
from analysis.learning.plans.course_map import Knowledge, map_course
from analysis.learning.plans.next_steps import needed_for, read_next, readers_of
from analysis.learning.plans.planner import StepKind, make_plan
from analysis.learning.plans.solver import Material
from analysis.learning.plans.wants import Goal, passage_wants, section_wants
from epub_tools.book import Block, BlockKind, Section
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


def reminder(section, start, end, weight=0.9, concepts=()):
    minutes = (end - start) / 1000
    return Reminder(Passage(section, start, end), "", minutes, weight, Why.CITED, concepts)


def with_reminders(**reminders):
    sections = {
        key: replace(section, reminders=tuple(reminders.get(key, ())))
        for key, section in MECHANICS.sections.items()
    }
    return replace(MECHANICS, sections=sections)


def readings(found, goals=("forces",), knowledge=None, **options):
    plan = make_plan(map_course(found), knowledge or Knowledge(), sections=goals, **options)
    return [
        (step.section, step.passage.start, step.passage.end)
        if step.kind is StepKind.PASSAGE
        else step.written or step.section
        for step in plan.preparation
    ]


@seeded
@given(situations(), st.booleans())
def test_a_plan_keeps_its_order_and_budget_and_leaves_out_what_is_known(situation, thorough):
    course, knowledge, goals, budget = situation
    plan = make_plan(course, knowledge, sections=goals, budget=budget, thorough=thorough)
    order = sections_of(plan)
    assert len(set(order)) == len(order)
    assert plan.steps[-1].kind is StepKind.GOAL
    assert {step.section for step in plan.steps if step.kind is StepKind.GOAL} == set(goals)
    for place, step in enumerate(plan.steps):
        required = {r.section for r in course.findings.sections[step.section].requires}
        assert step.kind is StepKind.PASSAGE or required.isdisjoint(order[place:])
    assert {step.section for step in plan.extras}.isdisjoint(order)
    for step in (*plan.preparation, *plan.extras):
        assert step.section not in knowledge.sections
        assert all(map(knowledge.lack_of, step.concepts))
    assert budget is None or plan.minutes <= budget


@seeded
@given(situations(most=6), st.booleans())
def test_a_plan_costs_no_more_than_the_best_found_by_brute_force(situation, thorough):
    course, knowledge, goals, budget = situation
    budget = budget if thorough or budget is None else budget / 10
    wants = (section_wants if thorough else passage_wants)(course, knowledge, [*map(Goal, goals)])
    # Every reading that any risk names, including those that the planner ruled out early.
    minutes = {
        remedy: want.need.minutes
        if remedy.passage
        else course.findings.sections[remedy.section].minutes
        for want in wants
        for remedy in [want.risk.remedy]
    }

    def cost(chosen):
        total = sum(minutes[reading] + reading.interruption for reading in chosen)
        for risk in (want.risk for want in wants):
            is_read = risk.reader in goals or Material(risk.reader) in chosen
            total += risk.minutes * (is_read and risk.remedies.isdisjoint(chosen))
        return total

    best = min(
        cost(chosen)
        for size in range(len(minutes) + 1)
        for chosen in combinations(minutes, size)
        if budget is None or sum(minutes[reading] for reading in chosen) <= budget
    )
    plan = make_plan(course, knowledge, sections=goals, budget=budget, thorough=thorough)
    planned = [
        Material(step.section, step.passage if step.kind is StepKind.PASSAGE else None)
        for step in plan.preparation
    ]
    assert cost(planned) == pytest.approx(best, abs=1e-5)


def test_findings_without_reminders_give_the_passages_that_explain_the_required_concepts():
    assert readings(MECHANICS) == [("units", 0, 600), ("speeding", 0, 600)]


def test_a_section_that_needs_nothing_gets_nothing():
    assert readings(with_reminders()) == []


def test_a_long_passage_needs_more_weight_than_a_short_one():
    found = with_reminders(
        forces=[reminder("units", 0, 500, 0.1), reminder("motion", 0, 4000, 0.1)]
    )
    assert readings(found) == [("units", 0, 500)]


def test_a_whole_section_is_read_only_where_most_of_it_is_needed():
    many = [reminder("motion", start, start + 700) for start in range(0, 9600, 800)]
    assert readings(with_reminders(forces=many)) == ["motion"]
    assert len(readings(with_reminders(forces=many[:6]))) == 6


def test_several_goals_share_their_passages_and_have_none_from_each_other():
    found = with_reminders(
        forces=[reminder("motion", 0, 600), reminder("speeding", 0, 500)],
        speeding=[reminder("motion", 400, 1000), reminder("motion", 1010, 1510)],
    )
    plan = make_plan(map_course(found), Knowledge(), sections=["speeding", "forces"])
    [step] = plan.preparation
    assert (step.passage, step.minutes) == (Passage("motion", 0, 1510), 1.5)
    assert set(step.serves) == {"speeding", "forces"}


def test_a_budget_keeps_the_surest_passages_and_owns_up_to_less_coverage():
    found = with_reminders(forces=[reminder("units", 0, 900, 0.3), reminder("motion", 0, 900)])
    assert readings(found, budget=1) == [("motion", 0, 900)]
    plan = make_plan(map_course(found), Knowledge(), sections=["forces"], budget=1)
    assert plan.coverage == pytest.approx(0.75)


def test_a_passage_is_spared_once_it_or_its_section_is_read_or_its_concepts_are_known():
    passage = reminder("motion", 0, 600, concepts=("velocity",))
    course = map_course(with_reminders(forces=[passage]))
    for knowledge in (
        Knowledge(passages=frozenset({passage.key})),
        course.knowing(["motion"]),
        course.knowing(concepts=["velocity"]),
    ):
        plan = make_plan(course, knowledge, sections=["forces"])
        assert (plan.preparation, [step.passage for step in plan.known]) == ((), [passage.passage])
    forgotten = Knowledge({"velocity": 0.15}, frozenset({"motion"}))
    assert make_plan(course, forgotten, sections=["forces"]).preparation


@seeded
@given(situations())
def test_finishing_a_refresher_brings_up_no_more(situation):
    course, knowledge, goals, budget = situation
    plan = make_plan(course, knowledge, sections=goals, budget=budget and budget / 10)
    passages = [step for step in plan.preparation if step.kind is StepKind.PASSAGE]
    read = frozenset(each.key for step in passages for each in step.reminders)
    after = make_plan(
        course, replace(knowledge, passages=read), sections=goals, budget=budget and budget / 10
    )
    assert set(after.preparation) <= set(plan.preparation) - set(passages)


def test_staff_add_remove_and_write_passages():
    blocks = Block(BlockKind.PROSE, 0, 9), Block(BlockKind.PROSE, 10, 19)
    light = Section("light", "", "Light", "Rays bend Rays meet", blocks=blocks)
    found = with_passages(
        with_reminders(forces=[reminder("units", 0, 500), reminder("motion", 0, 900)]),
        added={
            "forces": [chosen_passage(light, 12, 14), written_passage("forces", "Tip", "Draw.")]
        },
        removed={"forces": [Passage("motion", 100, 950)]},
    )
    assert readings(found) == [("units", 0, 500), "Draw.", ("light", 10, 19)]
    assert readings(found, thorough=True) == ["units", "motion", "speeding"]


@pytest.mark.parametrize("thorough", [False, True])
def test_a_section_ruled_not_needed_does_not_return_by_way_of_another_step(thorough):
    found = with_reminders(forces=[reminder("motion", 0, 600), reminder("speeding", 0, 600)])
    ruled = correct(
        found, definitions={}, prerequisites={}, requirements={("forces", "motion"): False}
    )
    before, after = (
        sections_of(
            make_plan(map_course(each), Knowledge(), sections=["forces"], thorough=thorough)
        )
        for each in (found, ruled)
    )
    assert "motion" in before
    assert after == [section for section in before if section != "motion"]


def test_a_section_that_staff_require_gives_its_passages_or_else_all_of_itself():
    course = findings(("a", 5, {"pitch": ""}, {}), ("b", 5, {}, {}), ("goal", 5, {}, {}))
    required = {("goal", "a"): True, ("goal", "b"): True}
    ruled = correct(course, definitions={}, prerequisites={}, requirements=required)
    assert readings(ruled, ["goal"]) == [("a", 0, 600), "b"]


def test_a_thorough_step_says_why_it_is_there_and_where_to_open_it():
    plan = make_plan(COURSE, Knowledge(), sections=["forces"], thorough=True)
    *_, motion, speeding, _ = plan.steps
    assert motion.reason == "Explains velocity, which “Speeding” uses."
    assert speeding.reason == "Explains acceleration, which your reading uses."
    assert (speeding.minutes, speeding.passage) == (10, MECHANICS.concepts["acceleration"].passage)


def test_a_reason_does_not_repeat_part_of_a_name_that_it_has_given():
    used = dict.fromkeys(("universal law of gravitation", "law of gravitation", "ion"), 20)
    course = map_course(
        findings(
            ("gravity", 5, dict.fromkeys(used, ""), {}), ("orbits", 5, {}, {"gravity": (0.9, used)})
        )
    )
    [step] = make_plan(course, Knowledge(), sections=["orbits"], thorough=True).preparation
    assert step.reason == "Explains universal law of gravitation and ion, which your reading uses."


def test_knowing_a_step_also_drops_the_steps_that_served_it():
    plan = make_plan(
        COURSE, COURSE.knowing(concepts=["acceleration"]), sections=["forces"], thorough=True
    )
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
    plan = make_plan(map_course(course), Knowledge(), sections=["goal"], thorough=True)
    assert sections_of(plan) == ["a"] * planned + ["b", "goal"]


def test_a_doubtful_need_is_an_extra_however_short_until_it_is_known():
    course = map_course(findings(("a", 1, {}, {}), ("b", 5, {}, {"a": (0.45, {})})))
    plan = make_plan(course, Knowledge(), sections=["b"])
    assert (plan.minutes, [step.section for step in plan.extras]) == (0, ["a"])
    assert make_plan(course, course.knowing(["a"]), sections=["b"]).extras == ()


def test_a_concept_as_goal_is_its_own_passage_after_those_that_it_rests_on():
    plan = make_plan(map_course(with_reminders()), Knowledge(), concepts=["net-force"])
    assert [(step.heading, step.minutes) for step in plan.steps] == [
        ("Acceleration", 0.5),
        ("Net force", 0.5),
    ]
    assert plan.steps[0].reason == "Explains acceleration, on which net force rests."
    assert plan.steps[1].passage == MECHANICS.concepts["net-force"].passage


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
