"""The model-labelled passages that sections need, read with a folder of books."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

from analysis.concepts.extraction import find_concepts
from analysis.findings import Passage
from analysis.fitting.datasets.rated_sets import read_rows
from analysis.fitting.merit import RatedOffers, Ratings, rated_offers
from analysis.fitting.passages import PassageExamples, PassageLabels, passage_examples
from analysis.models.logistic import shipped
from analysis.prerequisites.edges import find_prerequisites
from analysis.prerequisites.graph import build_graph
from analysis.prerequisites.passages.choice import PASSAGE_MODEL, weigh_offers
from analysis.prerequisites.sections import find_requirements
from analysis.prerequisites.significance import weigh_uses
from analysis.text.prose import read_prose
from epub_tools.book import Book

PASSAGE_LABELS = Path(__file__).with_name("passage_labels.tsv")
PASSAGE_RATINGS = Path(__file__).with_name("passage_ratings.tsv")


def passage_labels() -> dict[str, PassageLabels]:
    """By a book's path."""
    books: dict[str, dict[tuple[str, str], list[int]]] = defaultdict(dict)
    for row in read_rows(PASSAGE_LABELS):
        books[row["book"]][row["section"], row["needs"]] = [*map(int, row["offsets"].split())]
    return dict(books)


def labelled_passages(corpus: Path, read_book: Callable[[Path], Book]) -> Iterator[PassageExamples]:
    for path, labels in passage_labels().items():
        book = read_book(corpus / "books" / path)
        prose = read_prose(book)
        index = find_concepts(book, prose)
        uses = weigh_uses(book, prose, index, build_graph(prose, index))
        yield passage_examples(book, index, uses, labels)


def passage_ratings() -> dict[str, Ratings]:
    """By a book's path."""
    books: dict[str, dict[tuple[str, Passage], bool]] = defaultdict(dict)
    for row in read_rows(PASSAGE_RATINGS):
        passage = Passage(row["needs"], int(row["start"]), int(row["end"]))
        books[row["book"]][row["section"], passage] = row["assigned"] == row["alone"] == "1"
    return dict(books)


def rated_passages(corpus: Path, read_book: Callable[[Path], Book]) -> Iterator[RatedOffers]:
    for path, ratings in passage_ratings().items():
        book = read_book(corpus / "books" / path)
        prose = read_prose(book)
        index = find_concepts(book, prose)
        graph = build_graph(prose, index)
        uses = weigh_uses(book, prose, index, graph)
        prerequisites = find_prerequisites(prose, index, graph, uses)
        likeliest = find_requirements(book, prose, index, uses, prerequisites)
        if weighed := weigh_offers(book, index, uses, likeliest, shipped(PASSAGE_MODEL)):
            yield rated_offers(weighed, ratings)
