import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from lti_app.cli.main import main
from tests.lessons import LESSONS, TITLES, as_text, save_lessons


@pytest.fixture
def lessons(tmp_path):
    return save_lessons(tmp_path / "lessons")


def run(*arguments):
    return CliRunner().invoke(main, ["order", *map(str, arguments)], catch_exceptions=False)


def ordered(*arguments):
    result = run(*arguments, "--json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def titles(*arguments):
    return [item["title"] for item in ordered(*arguments)["order"]]


def test_a_folder_of_mixed_files_is_put_in_teaching_order_with_reasons(lessons):
    order = ordered(lessons[0].parent)["order"]
    assert [Path(item["path"]) for item in order] == lessons
    assert "stream discharge" in order[1]["reason"]
    assert f"from “{TITLES[0]}”" in order[1]["reason"]


@pytest.mark.parametrize("method", ["default", "paper"])
def test_neither_names_nor_the_order_of_input_make_a_difference(tmp_path, method):
    folder = save_lessons(tmp_path / "one", ["1.md", "2.md", "3.md", "4.md"])
    two = save_lessons(tmp_path / "two", ["z.md", "a.md", "q.md", "b.md"])
    assert titles(*folder, "--method", method) == titles(*two[::-1], "--method", method)


def test_pins_rules_and_goals_are_kept(lessons):
    assert titles(*lessons, "--pin", "a.html", 1)[0] == TITLES[3]
    found = titles(*lessons, "--before", TITLES[2], "c.md")
    assert found.index(TITLES[2]) < found.index(TITLES[1])
    assert titles(*lessons, "--goal", "c.md") == TITLES[:2]


def test_leaving_a_lesson_out_names_its_concepts_and_the_mend(lessons):
    output = run(*lessons, "--leave-out", "c.md", "--method", "given").stdout
    never = next(line for line in output.splitlines() if line.startswith("Never taught"))
    assert "sediment load" in never
    assert output.splitlines()[-1].strip() == TITLES[1]


def test_an_order_is_measured_against_a_list_in_the_same_folder(lessons):
    listing = lessons[0].with_name("order.txt")
    listing.write_text("a.html\r\nb.pdf\r\n\r\nc.md\r\nd.docx\r\n", encoding="utf-8-sig")
    apart = ordered(listing.parent, "--against", listing)["distance"]
    assert apart == {"euclidean": 20**0.5, "manhattan": 8, "spearman": -1}


def test_a_copy_in_another_format_is_pointed_out(lessons):
    lessons[0].with_name("copy.txt").write_bytes(as_text(TITLES[0], LESSONS[TITLES[0]]))
    cautions = [c for item in ordered(lessons[0].parent)["order"] for c in item["cautions"]]
    assert len(cautions) == 1
    assert f"“{TITLES[0]}”: they share" in cautions[0]


def test_a_books_chapters_are_ordered_and_split_into_weeks(sample_epub):
    result = ordered(sample_epub, "--weeks", 2)
    assert [item["title"].split()[-1] for item in result["order"]][0] == "Heat"
    assert [item["week"] for item in result["order"]] == [1, 1, 2, 2]
    assert result["gaps"] == []


@pytest.mark.parametrize("method", ["default", "paper"])
def test_one_file_of_one_word_is_an_order(tmp_path, method):
    (tmp_path / "a.txt").write_text("Rivers")
    assert titles(tmp_path / "a.txt", "--method", method) == ["Rivers"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--goal", "tides.md"], "“tides.md” names none of the items"),
        (["--pin", "c.md", "9"], "places run from 1 to 4"),
        (["--before", "c.md", "b.pdf", "--before", "b.pdf", "c.md"], "round in a circle"),
        (["--leave-out", "c.md", "--goal", "c.md"], "is left out"),
        (["--method", "paper", "--goal", "c.md"], "need the default method"),
    ],
)
def test_options_that_cannot_be_kept_are_refused_with_the_cause(lessons, options, words):
    result = run(*lessons, *options)
    assert result.exit_code == 1
    assert words in result.stderr


@pytest.mark.parametrize("listed", ["", "\n", "c.md\n"])
def test_a_list_too_short_to_compare_is_refused(lessons, tmp_path, listed):
    (tmp_path / "order.txt").write_text(listed)
    result = run(*lessons[0].parent.glob("[ac].*"), "--against", tmp_path / "order.txt")
    assert (result.exit_code, "nothing to compare" in result.stderr) == (1, True)


@pytest.mark.parametrize("command", ["order", "analyze", "terms", "questions"])
def test_a_command_reads_a_document_and_prints_its_warnings(tmp_path, command):
    notes = tmp_path / "notes.md"
    notes.write_text("\n\n".join(["# Rivers", *LESSONS[TITLES[0]], "![A map](map.png)"]))
    result = CliRunner().invoke(main, [command, str(notes)], catch_exceptions=False)
    assert (result.exit_code, "map.png under “Rivers”" in result.stderr) == (0, True)
