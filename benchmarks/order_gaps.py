"""What the check says when each chapter of a real book is dropped in turn, and what the mend adds.

    python -m benchmarks.order_gaps

Each book is measured as published, and without its glossary, term markup and links. A named
concept is right if the glossary has it in the dropped chapter, and wrong if only in another.
"""

from statistics import median

from analysis.order.collection import collect
from analysis.order.gap_fillers import mend_with_sections
from analysis.order.review import check
from analysis.order.syllabus import Reading, lay_out
from analysis.pipeline import analyze
from epub_tools.book import Book
from epub_tools.read import read_book
from scoring.answers import authors_terms, book_path, term_key
from scoring.plain_books import plain_book

# Each book, and a chapter on which later ones are known to depend.
BOOKS = {
    "openstax-college-physics-2e-converted": "Two-Dimensional Kinematics",
    "openstax-microeconomics-3e-converted": "Elasticity",
    "openstax-chemistry-2e-converted": "Stoichiometry of Chemical Reactions",
    "openstax-statistics-2e-converted": "The Normal Distribution",
}


def measure(name: str, book: Book, example: str) -> None:
    collection = collect({name: book}, {name: analyze(book)})
    glossary = [(href, term_key(term)) for href, term in authors_terms(name)]
    every_term = {term for _, term in glossary}
    right = judged = unmended = 0
    shares = []
    for key in collection.chapters:
        chapter = collection.part(key)
        rest = [Reading(other) for other in collection.chapters if other != key]
        named = [collection.concepts[gap.concept] for gap in check(collection, rest).gaps]
        if not named:
            continue
        files = {book.sections[part].href.partition("#")[0] for part in chapter.beneath}
        terms = set(map(term_key, named))
        right += len(terms & {term for href, term in glossary if href in files})
        judged += len(terms & every_term)
        mended, whole = (
            mend_with_sections(collection, rest),
            lay_out(collection, [Reading(key)]).minutes[0],
        )
        unmended += len(check(collection, mended.readings).gaps)
        shares.append(mended.minutes / whole)
        if chapter.title.endswith(example):
            print(f"  without {chapter.title}: {', '.join(named[:12])}")
            print(f"  the mend adds {mended.minutes:.0f} of its {whole:.0f} minutes")
    print(
        f"  {len(shares)} of {len(collection.chapters)} chapters are missed; {right} of {judged} "
        f"glossary terms named are right; the mend is a median {median(shares):.0%} of the "
        f"chapter, at most {max(shares):.0%}; {unmended} gaps outlast it",
        flush=True,
    )


if __name__ == "__main__":
    for book_name, known_chapter in BOOKS.items():
        print(f"{book_name}, as published")
        measure(book_name, read_book(book_path(book_name)), known_chapter)
        print(f"{book_name}, plain")
        measure(book_name, plain_book(book_name), known_chapter)
