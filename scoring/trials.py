"""Each way to score a book of the corpus, from its name to its scores."""

import json
import random
from pathlib import Path
from tempfile import TemporaryDirectory

from click.testing import CliRunner
from scipy.stats import spearmanr

from analysis.findings import Findings
from analysis.pipeline import analyze
from epub_tools.book import Book
from epub_tools.read import read_book
from lti_app.cli.main import main
from lti_app.course.quotations import with_quotations
from scoring import measures
from scoring.answers import answers, book_path
from scoring.measures import Scores
from scoring.passages import passage_scores
from scoring.plain_books import chapter_pages, plain_book


def analysis(name: str) -> Scores:
    _require_answers(name, "terms")
    book, findings = _analysed(plain_book(name))
    scores = measures.concept_scores(name, book, findings)
    if measures.has_references(name):
        scores["requires"] = measures.reference_score(name, measures.required_files(book, findings))
    return scores


def needs(name: str) -> Scores:
    _require_answers(name, "needs")
    return measures.need_scores(name, measures.required_files(*_analysed(plain_book(name))))


def passages(name: str) -> Scores:
    _require_answers(name, "passages")
    return passage_scores(name, *_analysed(read_book(book_path(name))))


def hardness(name: str) -> Scores:
    _require_answers(name, "hardness")
    return {"hardness": measures.hardness_score(name, *_analysed(read_book(book_path(name))))}


def order(name: str) -> Scores:
    """Spearman's correlation of the authors' order with ours for their shuffled chapters."""
    pages = chapter_pages(name)
    if len(pages) < 2:
        raise SystemExit(f"The contents of {name} number no chapters. Name another book.")
    random.Random(name).shuffle(shuffled := list(range(len(pages))))
    chapter_in = {f"{place:03}.html": chapter for place, chapter in enumerate(shuffled)}
    with TemporaryDirectory() as folder:
        for file, chapter in chapter_in.items():
            Path(folder, file).write_text(pages[chapter], encoding="utf-8")
        result = CliRunner().invoke(
            main, ["order", folder, "--json"], catch_exceptions=False, standalone_mode=False
        )
    ours = [chapter_in[Path(item["path"]).name] for item in json.loads(result.stdout)["order"]]
    return {"order": float(spearmanr(ours, range(len(pages))).statistic)}


TRIALS = {trial.__name__: trial for trial in (analysis, needs, passages, hardness, order)}


def _analysed(book: Book) -> tuple[Book, Findings]:
    return book, with_quotations(book, analyze(book))


def _require_answers(name: str, kind: str) -> None:
    if not answers(name, kind):
        raise SystemExit(f"The corpus has no books/gold/{name}.{kind}.tsv. Name another book.")
