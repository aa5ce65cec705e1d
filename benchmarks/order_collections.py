"""Collections of documents in their authors' order, without the numbering that gives it away."""

import json
import lzma
import random
import re
from collections import defaultdict
from io import BytesIO

from analysis.order.collection import Collection, collect
from analysis.pipeline import analyze
from benchmarks.textbooks import SCORED
from epub_tools.book import Book
from epub_tools.convert.files import as_epub
from epub_tools.read import read_book
from scoring import CORPUS
from scoring.plain_books import chapter_pages

Documents = list[tuple[str, str]]  # each file's ending and its text

NUMBERING = re.compile(
    r"\b(chapter|lecture|letter|unit|part|section|episode|exercise|week)s?\s+(\d+(\.\d+)*|[IVXL]+)\b"
    r"|\b\d+(\.\d+)+\b|^\W*\d+\W*$|(?<=^# )\d+\.",
    re.IGNORECASE | re.MULTILINE,
)
# A course's links to its other pages, such as "[Next (1.2 A First Program)](02_Hello.md)".
NAVIGATION = re.compile(r"\[[^\]]*\]\((?!http)[^)]*\)")


def openstax() -> dict[str, Documents]:
    return {name: [(".html", page) for page in chapter_pages(name)] for name in SCORED}


def courses() -> dict[str, Documents]:
    return {
        listing.parent.name: [
            (".md", NUMBERING.sub("", NAVIGATION.sub("", (listing.parent / name).read_text())))
            for name in listing.read_text().split()
        ]
        for listing in sorted(CORPUS.glob("books/courses/*/ORDER.txt"))
    }


def arogd() -> dict[str, Documents]:
    with lzma.open(CORPUS / "data/arogd/documents.jsonl.xz") as file:
        rows = sorted(map(json.loads, file), key=lambda row: row["position"])
    found = defaultdict(list)
    for row in rows:
        found[row["collection"]].append((".txt", NUMBERING.sub("", row["text"])))
    return dict(sorted(found.items()))


def analysed(documents: Documents) -> tuple[Collection, dict[str, Book]]:
    """The collection lists them in the authors' order, but their names say nothing of it."""
    names = map(str, random.Random(0).sample(range(999), len(documents)))
    books = {
        name: read_book(BytesIO(as_epub(f"x{end}", text.encode())))
        for name, (end, text) in zip(names, documents, strict=True)
    }
    return collect(books, {name: analyze(book) for name, book in books.items()}), books
