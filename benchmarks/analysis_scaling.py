"""The analysis of one book, and of several bound together to over ten times its size."""

import time
from dataclasses import replace

from analysis.pipeline import analyze
from epub_tools.book import Book, Section
from epub_tools.read import read_book
from scoring.answers import book_path

WARM_UP = "problems-of-philosophy"
SMALL = "openstax-python-converted"
OTHERS = (
    "openstax-microeconomics-3e-converted",
    "openstax-sociology-3e-converted",
    "introduction-anthropology",
)


def bind(books: list[Book]) -> Book:
    """Different books, since copies of one would bring no new words or concepts."""

    def renamed(section: Section, prefix: str) -> Section:
        return replace(
            section,
            id=prefix + section.id,
            parent=section.parent and prefix + section.parent,
            links=tuple(replace(link, target=prefix + link.target) for link in section.links),
        )

    parts = {f"book{number}-": book for number, book in enumerate(books)}
    return Book(
        "Bound together",
        tuple(
            renamed(section, prefix) for prefix, book in parts.items() for section in book.sections
        ),
        glossary=tuple(
            replace(entry, section=prefix + entry.section)
            for prefix, book in parts.items()
            for entry in book.glossary
        ),
    )


def measure(book: Book) -> tuple[int, float]:
    words = sum(len(section.text.split()) for section in book.sections)
    started = time.process_time()
    analyze(book)
    seconds = time.process_time() - started
    print(f"{book.title}: {words:,} words, {seconds:.1f} CPU s", flush=True)
    return words, seconds


def main() -> None:
    analyze(read_book(book_path(WARM_UP)))
    books = [read_book(book_path(name)) for name in (SMALL, *OTHERS)]
    (few, short), (many, long) = measure(books[0]), measure(bind(books))
    print(f"{many / few:.1f} times the words take {long / short:.1f} times as long")


if __name__ == "__main__":
    main()
