"""Is each annotated copy as valid as its original, with the same text and marks in the right place?

    python -m benchmarks.annotated_copies [PART-OF-A-NAME ...]

Every section gets a box of links, and pop-ups and overlapping highlights at random offsets.
Needs epubcheck, which takes a quarter of an hour over all the books.
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.book_text import valid_books
from epub_tools.read import read_book
from epub_tools.write.annotated_copy import annotate
from tests.epub_tools.write.copy_checks import errors, faults_in_text, random_additions


def main() -> None:
    paths = [
        path for path in valid_books() if any(part in path.stem for part in sys.argv[1:] or [""])
    ]
    sound = wanted = missed = 0
    for path in paths:
        book = read_book(path)
        additions = random_additions(book)
        with tempfile.TemporaryDirectory() as scratch:
            copy = Path(scratch, path.name)
            with copy.open("wb") as out:
                unplaced = annotate(path, book, additions, out)
            found = errors(copy)
            new = found - errors(path) if found else found
            faults = faults_in_text(path, copy) + [f"{code} {text[:150]}" for code, text in new]
        count = sum(len(a.boxes) + len(a.popups) + len(a.highlights) for a in additions.values())
        sound, wanted, missed = sound + (not faults), wanted + count, missed + len(unplaced)
        print(f"{path.stem:50} {count - len(unplaced)} of {count} placed", *faults[:3], flush=True)
    print(
        f"{sound} of {len(paths)} copies are sound; {wanted - missed} of {wanted} additions placed"
    )
    sys.exit(sound < len(paths))


if __name__ == "__main__":
    main()
