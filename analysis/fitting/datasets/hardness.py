"""The sections whose hardness is model-labelled, read from a folder of books."""

import csv
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

from analysis.findings import Findings
from analysis.fitting.hardness import RatedBook, Ratings, rated_book
from analysis.pipeline import analyze
from analysis.text.prose import read_prose
from epub_tools.book import Book

HARDNESS_LABELS = Path(__file__).with_name("hardness_labels.tsv")


def hardness_ratings() -> dict[str, list[Ratings]]:
    """By the path of a book. Each batch was rated apart, from 1 to 5 within its book."""
    books: dict[str, dict[str, Ratings]] = defaultdict(lambda: defaultdict(dict))
    with HARDNESS_LABELS.open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            books[row["book"]][row["batch"]][row["section"]] = float(row["hardness"])
    return {path: list(batches.values()) for path, batches in books.items()}


def rated_books(
    corpus: Path, read_book: Callable[[Path], Book]
) -> Iterator[tuple[str, Book, Findings, RatedBook]]:
    for path, batches in hardness_ratings().items():
        book = read_book(corpus / "books" / path)
        findings = analyze(book)
        yield Path(path).stem, book, findings, rated_book(book, read_prose(book), findings, batches)
