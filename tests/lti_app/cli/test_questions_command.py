import json

from click.testing import CliRunner

from lti_app.bank.imports import read_questions
from lti_app.cli.main import main


def test_the_samples_own_and_made_questions_are_listed(sample_epub):
    printed = CliRunner().invoke(main, ["questions", str(sample_epub), "--json"]).stdout
    questions = json.loads(printed)["questions"]
    own = [question for question in questions if question["source"] == "book"]
    assert [question["kind"] for question in own] == ["choice", "open", "number", "true-false"]
    assert own[0]["answer"] == own[0]["options"][1] == "It rises, because its density is lower."
    assert (own[2]["number"], own[2]["unit"], own[2]["concepts"][0]) == (1250, "m", "cloud-base")
    assert len({question["id"] for question in questions}) == len(questions) > len(own)

    table = CliRunner().invoke(main, ["questions", str(sample_epub)]).stdout
    assert f"From the book: 4. Made: {len(questions) - 4}." in table


def test_the_questions_are_exported_for_both_lmss(sample_epub, tmp_path):
    moodle, qti = tmp_path / "bank.xml", tmp_path / "bank.zip"
    options = ["--json", "--moodle", str(moodle), "--qti", str(qti)]
    printed = CliRunner().invoke(main, ["questions", str(sample_epub), *options]).stdout
    ids = {question["id"] for question in json.loads(printed)["questions"]}
    for file in (moodle, qti):
        exported = read_questions(file.name, file.read_bytes()).questions
        assert {incoming.origin[1] for incoming in exported if incoming.question} == ids
