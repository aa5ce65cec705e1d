"""Spearman's correlation between suggested orders and the authors', beside the paper's method.

    python -m benchmarks.order [openstax] [courses] [arogd]

A book that the shipped model was fitted to is scored with a model fitted to the others.
"""

import random
import sys
from statistics import fmean

from analysis.fitting.order import fit_model, signals_of_chapters
from analysis.order.measures import distance
from analysis.order.suggestions import by_the_paper, suggest
from analysis.order.syllabus import Syllabus, own_order
from benchmarks.order_collections import analysed, arogd, courses, openstax
from epub_tools.read import read_book
from scoring.answers import book_path

GROUPS = {group.__name__: group for group in (openstax, courses, arogd)}
FITTED_TO = (  # the corpus's textbooks whose licences allow commercial use
    "computer-networking-sphinx-converted",
    "gutenberg-elementary-chemistry-converted",
    "gutenberg-history-of-the-united-states-converted",
    "introduction-anthropology",
    "linux-fundamentals-docbook-converted",
    "openstax-anatomy-physiology-cnx",
    "openstax-microeconomics-3e-converted",
    "openstax-python-converted",
    "problems-of-philosophy",
    "sicp",
)


def main() -> None:
    fitted = {name: signals_of_chapters(read_book(book_path(name))) for name in FITTED_TO}
    for group in sys.argv[1:] or GROUPS:
        print(f"\n{group:<45}{'default':>10}{'TF-IDF':>10}{'frequency':>10}")
        rows = []
        for name, documents in GROUPS[group]().items():
            collection, books = analysed(documents)
            given = own_order(collection).readings
            shuffled = tuple(random.Random(0).sample(given, len(given)))
            others = [signals for other, signals in fitted.items() if other != name]
            model = fit_model(others) if name in fitted else None
            orders = (
                suggest(collection, books, Syllabus(shuffled), model=model),
                by_the_paper(collection, books, shuffled, "tfidf")[0],
                by_the_paper(collection, books, shuffled, "frequency")[0],
            )
            rows.append([distance(order, given).spearman for order in orders])
            print(f"{name:<45}" + "".join(f"{score:>10.3f}" for score in rows[-1]), flush=True)
        means = map(fmean, zip(*rows, strict=True))
        print(f"{'mean':<45}" + "".join(f"{mean:>10.3f}" for mean in means))


if __name__ == "__main__":
    main()
