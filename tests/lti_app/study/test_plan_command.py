import json

import pytest
from click.testing import CliRunner

from lti_app.cli.main import main


@pytest.fixture
def plan(sample_epub):
    return lambda *arguments: CliRunner().invoke(main, ["plan", str(sample_epub), *arguments])


def titles(result):
    assert result.exit_code == 0, result.output
    return [step["title"].split()[0] for step in json.loads(result.stdout)["steps"]]


def test_steps_have_the_promised_keys_and_end_with_the_goal(plan, guide):
    steps = json.loads(plan("--goal", "2.3", "--json").stdout)["steps"]
    assert len(steps) > 2
    assert all(step["minutes"] > 0 and step["reason"] for step in steps)
    assert guide.sections[steps[-1]["section"]].number == "2.3"


def test_an_option_takes_several_ids_and_a_chapter_stands_for_its_sections(plan):
    assert titles(plan("--goal", "2.3", "--known", "1", "2.1", "2.2", "--json")) == ["2.3"]


def test_a_chapter_as_goal_is_one_step_as_long_as_its_sections(plan):
    result = plan("--goal", "2", "--json")
    *preparation, goal = titles(result)
    assert goal == "2"
    assert preparation and all(number.startswith("1") for number in preparation)
    assert json.loads(result.stdout)["steps"][-1]["minutes"] > 6


def test_the_book_may_come_after_a_list(sample_epub):
    result = CliRunner().invoke(main, ["plan", "--json", "--goal", "1.1", str(sample_epub)])
    assert titles(result) == ["1.1"]


def test_a_goal_is_found_however_it_is_typed(plan):
    goals = " Dew–Points", "Section 1.1,", "how clouds form", "§1.2"
    found = titles(plan("--goal", *goals, "--minutes", "0", "--json"))
    assert found == ["1.1", "1.2", "2.2", "2.3"]


def test_an_unknown_goal_is_refused_with_the_nearest_names(plan):
    result = plan("--goal", "dew piont")
    assert result.exit_code == 1
    assert "Did you mean 'dew point'" in result.stderr


def test_a_step_is_the_books_own_words_and_shorter_than_its_section(plan):
    *passages, goal = json.loads(plan("--goal", "2.3", "--json").stdout)["steps"]
    *sections, _ = json.loads(plan("--goal", "2.3", "--sections", "--json").stdout)["steps"]
    assert "text" not in goal
    assert {step["kind"] for step in sections} == {"section"}
    whole = {step["section"]: step["text"] for step in sections}
    parts = [step for step in passages if step["kind"] == "passage" and step["section"] in whole]
    assert parts
    for step in parts:
        assert step["text"] in whole[step["section"]] != step["text"]
    assert f"| {passages[0]['text'][:40]}" in plan("--goal", "2.3").stdout


def test_a_concept_as_goal_prints_its_own_passage(plan):
    goal = json.loads(plan("--goal", "dew point", "--json").stdout)["steps"][-1]
    assert (goal["kind"], goal["heading"]) == ("goal", "Dew point")
    assert "dew point" in goal["text"]
