"""The corpus's textbooks, and its scorer's view of them."""

import importlib.util
import io
import re
import tempfile
import zipfile
from functools import cache
from pathlib import Path
from types import ModuleType
from unittest.mock import patch

from lxml import etree

from analysis.findings import Findings
from benchmarks import CORPUS
from epub_tools.book import Book
from epub_tools.read import read_book
from lti_app.cli.commands.analyze import as_data

# The OpenStax books that have a glossary and numbered chapters.
SCORED = (
    "openstax-chemistry-2e-converted",
    "openstax-college-physics-2e-converted",
    "openstax-microeconomics-3e-converted",
    "openstax-sociology-3e-converted",
    "openstax-statistics-2e-converted",
    "american-government-4e",
    "college-algebra-2e",
    "introduction-anthropology",
    "organic-chemistry",
    "principles-finance-2e",
    "principles-financial-accounting",
)


def book_path(name: str) -> Path:
    return next((CORPUS / "books").glob(f"text*/{name}.epub"))


@cache
def scorer() -> ModuleType:
    """The corpus's tools/score.py."""
    spec = importlib.util.spec_from_file_location("score", CORPUS / "tools" / "score.py")
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def plain_book(name: str) -> Book:
    """A book without its glossary, index, term markup, emphasis and cross-references."""
    copy = io.BytesIO()
    with zipfile.ZipFile(book_path(name)) as source, zipfile.ZipFile(copy, "w") as target:
        for member in source.namelist():
            data = source.read(member)
            if member.endswith("html") and not re.search(r"(nav|toc)[^/]*$", member):
                data = etree.tostring(scorer().plain(data), encoding="utf-8")
            target.writestr(member, data)
    return read_book(copy)


def gold_terms(name: str) -> list[tuple[str, str]]:
    """The authors' terms, each after the file that defines it."""
    return [(row["href"], row["term"]) for row in scorer().gold_rows(book_path(name), "terms")]


def score_findings(name: str, book: Book, findings: Findings) -> dict[str, float]:
    """What score.py would say had `foreread analyze` printed these findings."""
    with (
        patch.object(scorer(), "ask", return_value=as_data(book, findings)),
        tempfile.TemporaryDirectory() as scratch,
    ):
        return scorer().score_analysis([], book_path(name), Path(scratch))
