"""The corpus's books, and the tables of answers that go with them."""

import csv
import re
from pathlib import Path

from scoring import CORPUS

ENDINGS = ("ies", "es", "e", "s", "y")


def book_path(name: str) -> Path:
    """A book of the corpus, by its file's name without `.epub`."""
    for path in (CORPUS / "books").glob(f"*/{name}.epub"):
        return path
    raise SystemExit(f"{CORPUS} has no book {name}. See docs/data.md, and set FOREREAD_CORPUS.")


def answers(name: str, kind: str) -> list[dict[str, str]]:
    """The rows of a book's `terms`, `xrefs`, `needs`, `passages` or `hardness`, if it has them."""
    table = CORPUS / "books/gold" / f"{name}.{kind}.tsv"
    lines = table.read_text(encoding="utf-8").split("\n") if table.exists() else []
    return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))


def authors_terms(name: str) -> list[tuple[str, str]]:
    """The authors' terms, each after the file that defines it."""
    return [(row["href"], row["term"]) for row in answers(name, "terms")]


def term_key(term: str) -> str:
    """What two spellings of a term share. It owes nothing to the analysis's own stemming.

    >>> term_key("Gross Domestic Products (GDP)") == term_key("gross-domestic product")
    True
    >>> term_key("economies"), term_key("economy")
    ('econom', 'econom')
    """
    unbracketed = re.sub(r"\([^)]*\)", "", term).lower()
    return " ".join(map(_without_ending, re.sub(r"[\W_]", " ", unbracketed).split()))


def _without_ending(word: str) -> str:
    return word.removesuffix(next(filter(word.endswith, ENDINGS), ""))
