"""Files on disk as one collection, for the command line."""

from collections.abc import Callable, Sequence
from pathlib import Path

from analysis.order.collection import Collection, collect
from analysis.pipeline import analyze
from epub_tools.book import Book
from epub_tools.convert.files import read_source
from epub_tools.convert.suffixes import SUFFIXES
from lti_app.core.errors import Refusal
from lti_app.course.quotations import with_quotations
from lti_app.studio.csv_json import names_of, plain

MOST_FILES = 2000


def source_files(paths: Sequence[Path], but: Path | None) -> list[Path]:
    """The files, and those in the folders, each once. Hidden and lock files are passed by."""
    found: dict[Path, Path] = {}
    for path in paths:
        files = [path]
        if path.is_dir():
            files = [
                file
                for file in sorted(path.rglob("*"))
                if file.suffix.lower() in SUFFIXES
                and file.suffix.lower() != ".zip"  # as likely to hold data or code
                and file.is_file()
                and not any(name.startswith((".", "~$")) for name in file.relative_to(path).parts)
                and not (but and file.samefile(but))
            ]
        if not files:
            raise Refusal(f"{path} has no EPUB, Markdown, HTML, Word, text or PDF file in it.")
        for file in files:
            found.setdefault(file.resolve(), file)
    if len(found) > MOST_FILES:
        raise Refusal(f"That is {len(found):,} files. Order at most {MOST_FILES:,} at a time.")
    return list(found.values())


def collect_files(
    files: Sequence[Path], report: Callable[[str, float], None], tagger: str | None
) -> tuple[Collection, dict[str, Book]]:
    """Each source's id is its path."""
    books, findings = {}, {}
    for done, file in enumerate(files):
        report("Reading", 0.2 * done / len(files))
        books[str(file)] = read_source(file)
    for done, (path, book) in enumerate(books.items()):
        report("Analysing", 0.2 + 0.7 * done / len(files))
        findings[path] = with_quotations(book, analyze(book, tagger=tagger))
    report("Ordering", 0.9)
    return collect(books, findings), books


def find_item(collection: Collection, name: str) -> str:
    """The key of the chapter or document that a person means."""
    parts = [collection.part(key) for key in collection.chapters]
    ending = Path(name).parts
    found = [part for part in parts if Path(part.source).parts[-len(ending) :] == ending] or [
        part for part in parts if plain(name) in names_of(part)
    ]
    if len(found) != 1:
        raise Refusal(
            f"“{name}” names {len(found) or 'none'} of the items. "
            "Give one file's path, or one chapter's title or number."
        )
    return found[0].key
