"""Does every book's text reach our pages, unchanged and in order, under random marks?"""

import sys
from pathlib import Path

from scoring import CORPUS
from tests.epub_tools.source_letters import difference


def valid_books() -> list[Path]:
    return [
        path
        for folder in ("textbooks", "format")
        for path in sorted((CORPUS / "books" / folder).glob("*.epub"))
    ]


def main() -> None:
    differences = {path.stem: difference(path) for path in valid_books()}
    for name, found in differences.items():
        print(f"{name:50} {found or 'same'}")
    same = sum(not found for found in differences.values())
    print(f"{same} of {len(differences)} books have the source's text")
    sys.exit(same < len(differences))


if __name__ == "__main__":
    main()
