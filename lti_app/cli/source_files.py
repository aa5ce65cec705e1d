"""The files that a command's paths stand for."""

from collections.abc import Sequence
from pathlib import Path

from epub_tools.convert.suffixes import SUFFIXES
from lti_app.core.errors import Refusal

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
