"""The two `fit` commands and the paper's dispersion, on a real MediaWiki."""

import json
import re
from dataclasses import replace
from itertools import permutations

import pytest
from click.testing import CliRunner

from analysis.enrichment.paper import PUBLISHED
from analysis.enrichment.scores import score
from lti_app.cli.labelled_pairs import read_pairs
from lti_app.cli.main import main
from lti_app.course.books import course_books, load_findings
from lti_app.library import jobs as library_jobs
from lti_app.library.enrichment_models import load_model
from lti_app.wiki import jobs as wiki_jobs
from tests.needs import corpus
from tests.sample_book import analysed_sample
from tests.wikis.stock import sample_titles

THRESHOLDS = ("--low", "0.5", "--high", "0.6")


def run(*arguments, fails=False):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert bool(result.exit_code) == fails, result.output
    return result.output


def scores_of(output):
    return {
        section["id"]: section["writing"]["score"]
        for section in json.loads(output)["sections"]
        if section["writing"]
    }


def stored_findings(db, course):
    db.expire_all()
    return load_findings(course_books(db, course)[0].edition)


def test_the_papers_model_takes_dispersion_from_the_wikis_links(
    site, wiki, db, course, sample_epub
):
    site = replace(site, settings=replace(site.settings, enrichment_model="paper"))
    wiki_jobs.sweep(site)
    findings = stored_findings(db, course)
    for name in sample_titles():
        section = findings.sections[name]
        concepts = [findings.concepts[use.concept] for use in section.uses]
        found = wiki.articles(
            [concept.name for concept in concepts if concept.weight >= 0.3]
        ).values()
        articles = {article.title: article for article in found if not article.lists_senses}
        edges = [(a, b) for a, b in permutations(articles, 2) if b in articles[a].links]
        nodes = len({end for edge in edges for end in edge})
        spread = 1 - len(edges) / (nodes * (nodes - 1)) if edges else 1
        enrichment = section.enrichment
        parts = PUBLISHED.parts(
            enrichment.words_per_sentence, enrichment.syllables_per_word, spread
        )
        assert enrichment.dispersion == round(spread, 2)
        assert enrichment.score == pytest.approx(
            score(PUBLISHED.intercept, parts.values()), abs=0.2
        )
    scores = {name: findings.sections[name].enrichment.score for name in sample_titles()}
    assert scores_of(run("analyze", sample_epub, "--json", "--model", "paper")) == scores

    revision = course_books(db, course)[0].edition.revision
    wiki_jobs.sweep(site)
    assert stored_findings(db, course) == findings
    assert course_books(db, course)[0].edition.revision == revision


def test_a_model_is_fitted_from_history_and_can_be_selected(site, sample_epub, db, course):
    """In this wiki, long sentences go with rewriting, and short ones with vandalism."""
    output = run("fit", "enrichment", sample_epub, "--name", "ours", *THRESHOLDS)
    assert re.search(r"Words a sentence +\d\.\d+ +\d\.\d+ +\d+\.\d+\n", output), output
    assert "small tune set" in output
    model = load_model(site.files, "ours")
    assert model.words_per_sentence.weight > 1

    _, usual = analysed_sample()
    shown = scores_of(run("analyze", sample_epub, "--json", "--model", "ours"))
    by_length = sorted(shown, key=lambda name: usual.sections[name].enrichment.words_per_sentence)
    assert shown[by_length[0]] < 50 < shown[by_length[-1]]

    site = replace(site, settings=replace(site.settings, enrichment_model="ours"))
    edition = course_books(db, course)[0].edition
    library_jobs.owe_analysis(edition)
    db.commit()
    library_jobs.analyse_now(site, edition.id, lambda step, share: None)
    wiki_jobs.sweep(site)
    sections = stored_findings(db, course).sections
    assert {name: sections[name].enrichment.score for name in shown} == shown


def test_counting_vandalism_leaves_no_article_settled(site, sample_epub):
    output = run("fit", "enrichment", sample_epub, "--keep-vandalism", *THRESHOLDS, fails=True)
    assert re.search(r"and [0-4] below --low, and a fit needs 5 of each", output)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--name", "paper"], "cannot be called"),
        (["--name", "../x"], "cannot be called"),
        (["--low", "0.5"], "at most --high"),
        (["--since", "2012-01-01"], "up to --until"),
    ],
)
def test_wrong_options_are_refused_at_once(site, standin, sample_epub, options, cause):
    assert cause in run("fit", "enrichment", sample_epub, *options, fails=True)
    assert standin.calls == []


def test_an_unknown_model_is_refused_with_the_choices(site, sample_epub):
    assert "default, paper." in run("analyze", sample_epub, "--model", "best", fails=True)


def table_in(output):
    rows = re.findall(r"^(\w[\w ]+?)  +([\d.]+)% / ([\d.]+)", output, re.MULTILINE)
    return {name: (float(accuracy), float(auc)) for name, accuracy, auc in rows}


def test_prerequisites_are_fitted_to_real_pairs_and_articles(site, tmp_path):
    output = run("fit", "prerequisites", corpus("data/al-cpl/pairs.tsv"), "-o", tmp_path / "w.json")
    table = table_in(output)
    assert len(table) == 7 and "The wiki lacks" in output
    assert table["All"][1] > 0.65
    assert table["Editors alone"] == (50, 0.5), "these articles all have the same editor"
    weights = json.loads((tmp_path / "w.json").read_text())["weights"]
    assert {"walk over links", "walk over editors", "in the first sentence"} <= weights.keys()


def test_a_books_own_signs_stand_beside_the_wikis(site, sample_epub, tmp_path):
    titles, rows = list(sample_titles().values()), ["domain\tconcept\tcandidate\tlabel"]
    for (a, concept), (b, candidate) in permutations(enumerate(titles), 2):
        rows.append(f"{'odd' if (a + b) % 2 else 'even'}\t{concept}\t{candidate}\t{int(b < a)}")
    (path := tmp_path / "pairs.tsv").write_text("\n".join(rows))
    books = ("--book", "odd", sample_epub, "--book", "Even", sample_epub)
    table = table_in(run("fit", "prerequisites", path, *books))
    assert len(table) == 9
    assert table["Book alone"][1] > 0.9
    assert "two domains" in run("fit", "prerequisites", path, *books[:3], fails=True)
    assert "It has: " in run("fit", "prerequisites", path, "--book", "x", sample_epub, fails=True)


def test_pairs_as_a_spreadsheet_saves_them():
    saved = "My pairs\r\nSubject;Article;Prerequisite;Label\r\nPhysics;Ohm’s_law;Volt;TRUE\r\n"
    assert read_pairs(saved.encode("utf-8-sig")) == {"physics": {("Ohm's law", "Volt"): True}}


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("", "no pairs"),
        ("a\tB\tC\tmaybe", "Line 2 has the label “maybe”"),
        ("a\tB\t\t1", "Line 2 has no candidate"),
        ("a\tB\tC\t1\nA\tB\tC\t0", "Line 3 labels “B” and “C” again"),
    ],
)
def test_a_faulty_table_of_pairs_is_refused(tmp_path, rows, cause):
    (path := tmp_path / "pairs.tsv").write_text(f"domain\tconcept\tcandidate\tlabel\n{rows}")
    assert cause in run("fit", "prerequisites", path, fails=True)
