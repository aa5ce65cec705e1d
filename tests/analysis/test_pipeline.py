import gc
import json
import os
import subprocess
import sys
from dataclasses import replace

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.pipeline import analyze
from epub_tools.book import BlockKind, GlossaryEntry, SectionKind
from epub_tools.read import read_book
from lti_app.cli.main import main
from tests import needs
from tests.analysis.written import book, section
from tests.epub_tools.small_books import only_section
from tests.sample_book import analysed_sample

PORTUGUESE = "A pressão do ar é o peso da coluna de ar sobre uma área, e diminui com a altura. " * 5
GERMAN = "Der Luftdruck ist das Gewicht der Luft, also in der Höhe kleiner, so will man sagen. " * 5
JAPANESE = "気圧とは空気の重さによる圧力のことで、高いところほど低くなります。" * 30
ENGLISH = "Air pressure is the weight of the air that lies above a given area of ground. " * 5


def run(*arguments):
    return CliRunner().invoke(main, ["analyze", *map(str, arguments)], env={"COLUMNS": "160"})


@pytest.mark.parametrize("text", [PORTUGUESE, GERMAN, JAPANESE])
def test_a_book_in_another_language_gets_a_warning_and_no_analysis(text):
    findings = analyze(book(section("ar", text), language="en"))
    assert [notice.code for notice in findings.warnings] == ["not-english"]
    assert not findings.concepts
    assert findings.sections["ar"].enrichment is None
    assert findings.sections["ar"].words > 0


def test_an_english_book_is_analysed_whatever_it_declares():
    assert "air-pressure" in analyze(book(section("air", ENGLISH), language="de")).concepts


@pytest.mark.parametrize(
    "sections",
    [
        (),
        (replace(section("blank"), text="", blocks=()),),
        (section("title"),),
        (section("code", (BlockKind.CODE, "x = 1")),),
        (section("preface", ENGLISH, kind=SectionKind.FRONT_MATTER),),
    ],
)
def test_a_book_with_nothing_to_teach_says_so(sections):
    findings = analyze(book(*sections))
    assert list(findings.sections) == [written.id for written in sections]
    assert [notice.code for notice in findings.warnings] == ["no-concepts"]


PIECES = ["the ion", "*ion*", "_ion_", "*(*", "is called a", "refers to", "of", "’s", "(GDP)"]
PIECES += ["GDP", "$x$", ".", ",", "^", "-", "ß", "“"]


@settings(max_examples=40)
@given(
    st.lists(st.lists(st.sampled_from(PIECES)).map(" ".join), min_size=1, max_size=3),
    st.lists(st.text(max_size=6), max_size=2),
)
def test_odd_text_and_odd_glossaries_never_break_the_analysis(paragraphs, headwords):
    glossary = tuple(GlossaryEntry(word, "a thing", "s0", 0) for word in headwords)
    sections = [section(f"s{number}", text) for number, text in enumerate(paragraphs)]
    findings = analyze(book(*sections, glossary=glossary))
    for name, concept in findings.concepts.items():
        assert name and concept.name and concept.home in findings.sections


def test_a_sections_minutes_count_its_worked_examples_and_not_its_homework():
    problem = f'<div class="exercise"><p>{"Find the sum. " * 200}</p></div>'
    example = f'<div class="example">{problem}</div>'

    def minutes(rest):
        (page,) = analyze(book(only_section(f"<p>{ENGLISH * 5}</p>{rest}"))).sections.values()
        return page.minutes

    assert minutes(example) == minutes("") + 3
    assert minutes(problem) == minutes(f'<div class="homework">{example}</div>') == minutes("")
    assert minutes(f"<h2>Exercises</h2>{example}") == minutes("")


def test_progress_rises_to_one_and_the_collector_runs_again(sample_epub):
    shares = []
    analyze(read_book(sample_epub), progress=lambda step, share: shares.append(share))
    assert shares == sorted(shares) and shares[-1] == 1 and len(shares) > 10
    assert gc.isenabled()


def test_the_command_prints_the_same_findings_on_every_run(sample_epub):
    command = [
        sys.executable,
        "-c",
        "from lti_app.cli.main import main; main()",
        "analyze",
        "--json",
    ]
    environment = os.environ | {"PYTHONHASHSEED": "7"}
    other = subprocess.run([*command, sample_epub], env=environment, capture_output=True, text=True)
    assert other.stdout == run(sample_epub, "--json").stdout != ""


def test_the_json_has_the_keys_that_scripts_rely_on(sample_epub):
    data = json.loads(run(sample_epub, "--json").stdout)
    assert (data["title"], data["warnings"]) == ("How Weather Works", [])
    sections = {section["id"]: section for section in data["sections"]}
    [barometer] = [concept for concept in data["concepts"] if concept["name"] == "barometer"]
    home = sections[barometer["home"]]
    assert home["title"] == "1.1 Air Pressure" and "#" in home["href"] and home["words"] > 300
    assert 0 <= home["score"] <= 100 and home["label"] == "dont"
    hardest = max(sections.values(), key=lambda section: section["score"] or 0)
    assert hardest["score"] == analysed_sample()[1].sections[hardest["id"]].hardness.score
    assert 0 <= home["writing"]["score"] <= 100 and home["writing"]["score"] != home["score"]
    [hurdle] = home["hurdles"]
    assert hurdle["start"] < hurdle["end"] and len(home["reasons"]) == 1
    assert {"id": "barometer", "name": "barometer", "weight": 1} in home["key_concepts"]
    assert barometer["definition"] and 1 <= barometer["difficulty"] <= 5
    needs = [need for section in sections.values() for need in section["requires"]]
    assert needs and all(need["section"] in sections and need["weight"] > 0 for need in needs)


def test_the_table_says_what_each_section_teaches(sample_epub):
    [row] = [line for line in run(sample_epub).stdout.splitlines() if "1.1 Air Pressure" in line]
    assert "barometer" in row and "fine as it is" in row


def test_a_section_is_not_said_to_teach_the_words_of_its_example():
    story = section("start", "Some students took notes on a laptop, and the laptop was slow.")
    findings = analyze(book(story, section("air", ENGLISH)))
    assert findings.sections["start"].key_concepts
    assert findings.headline_concepts("start") == []
    assert "air pressure" in findings.headline_concepts("air")


def test_a_book_without_analysis_gets_the_reason_and_no_empty_table():
    result = run(needs.corpus("books/format/idpf-regime-anticancer-arabic.epub"))
    assert (result.exit_code, result.stdout) == (0, "") and "not in English" in result.stderr


def test_the_report_is_written_but_never_over_the_book(sample_epub, tmp_path):
    assert run(sample_epub, "--report", tmp_path / "report.html").exit_code == 0
    assert "How Weather Works" in (tmp_path / "report.html").read_text(encoding="utf-8")
    before = sample_epub.read_bytes()
    assert "the book itself" in run(sample_epub, "--report", sample_epub).stderr
    assert sample_epub.read_bytes() == before


def test_a_file_that_is_no_book_and_a_wrong_tagger_get_one_message(
    sample_epub, tmp_path, monkeypatch
):
    (tmp_path / "notes.epub").write_text("Only some notes.")
    result = run(tmp_path / "notes.epub")
    assert (result.exit_code, result.stdout) == (1, "") and "EPUB" in result.stderr
    monkeypatch.setenv("FOREREAD_TAGGER", "en_absent")
    assert "'en_absent' cannot be loaded" in run(sample_epub).stderr
