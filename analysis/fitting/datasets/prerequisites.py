"""The examples of what needs what, read from a folder of books and data sets."""

import csv
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

from analysis.fitting.datasets.rated_sets import read_rows
from analysis.fitting.prerequisites import (
    Examples,
    concept_examples,
    describe_sections,
    section_examples,
)
from analysis.models.logistic import Logistic
from epub_tools.book import Block, BlockKind, Book, Section

OWN_TEXTBOOKS = ("geometry", "physics")
# AL-CPL's pairs also label the concepts that the analysis itself finds in these books.
OTHER_TEXTBOOKS = {
    "precalculus": "text-only/college-algebra-2e.epub",
    "physics": "textbooks/openstax-college-physics-2e-converted.epub",
}
SECTION_LABELS = Path(__file__).with_name("section_labels.tsv")


def labelled_concepts(
    corpus: Path, read_book: Callable[[Path], Book]
) -> Iterator[tuple[str, bool, Examples]]:
    """For each book: its AL-CPL domain, whether it is the domain's own textbook, and its pairs."""
    folder = corpus / "data/al-cpl"
    for domain in OWN_TEXTBOOKS:
        labels = _labels(folder, domain)
        synonyms: dict[str, list[str]] = {name: [] for pair in labels for name in pair}
        for row in _table(folder / "aliases.tsv"):
            if row["domain"] == domain and concept_name(row["concept"]) in synonyms:
                synonyms[concept_name(row["concept"])] += row["aliases"].split("|")
        yield domain, True, concept_examples(_textbook(folder, domain), labels, synonyms)
    for domain, path in OTHER_TEXTBOOKS.items():
        book = read_book(corpus / "books" / path)
        yield domain, False, concept_examples(book, _labels(folder, domain))


def labelled_sections(
    corpus: Path, read_book: Callable[[Path], Book], concept_model: Logistic | None = None
) -> Iterator[tuple[str, Examples]]:
    """The name and the pairs of each book that has model-labelled sections."""
    for path, labels in section_labels().items():
        book = read_book(corpus / "books" / path)
        yield Path(path).stem, section_examples(describe_sections(book, concept_model), labels)


def section_labels() -> dict[str, dict[str, set[str]]]:
    """By a book's path and a section's id, all that the section needs, which may be nothing."""
    books: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for row in _table(SECTION_LABELS):
        books[row["book"]][row["section"]] |= {row["needs"]} - {""}
    return {path: dict(labels) for path, labels in books.items()}


def _labels(folder: Path, domain: str) -> dict[tuple[str, str], bool]:
    return {
        (concept_name(row["concept"]), concept_name(row["candidate"])): row["label"] == "1"
        for row in _table(folder / "pairs.tsv")
        if row["domain"] == domain
    }


def concept_name(wikipedia_title: str) -> str:
    return re.sub(r" \(.*\)", "", wikipedia_title).lower()


def _textbook(folder: Path, domain: str) -> Book:
    sections = []
    for row in read_rows(folder / "textbooks.jsonl.xz"):
        if row["domain"] == domain:
            title, text = row["title"], f"{row['title']}\n{row['text']}"
            blocks = (
                Block(BlockKind.HEADING, 0, len(title)),
                Block(BlockKind.PROSE, len(title) + 1, len(text)),
            )
            sections.append(Section(f"section-{row['order']}", "", title, text, blocks=blocks))
    return Book(domain, tuple(sections))


def _table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
