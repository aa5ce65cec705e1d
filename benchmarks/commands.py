"""Each command's seconds of CPU, start-up included: python -m benchmarks.commands [BOOK...]

`analyze` runs first, on an empty cache. Each other command then runs once, and then again.
"""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.campus import LARGEST_BOOK, SMALL_BOOK
from lti_app.cli.cache import FOLDER
from scoring.answers import book_path

REPEATS = 3


def _spent() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(home: str, *arguments: object) -> tuple[float, bytes]:
    """Its seconds, and what it printed."""
    command = [sys.executable, "-m", "lti_app", *map(str, arguments)]
    before, environment = _spent(), os.environ | {"FOREREAD_HOME": home}
    done = subprocess.run(command, env=environment, check=True, capture_output=True)
    return _spent() - before, done.stdout


def time_commands(home: str, book: str) -> None:
    for command, *options in (
        ["analyze", "--json"],
        ["analyze"],
        ["plan", "--goal", "10.3", "--json"],
        ["plan", "--goal", "10.3", "--sections"],
        ["questions", "--json"],
        ["order", "--json"],
        ["terms", "--json"],
        ["annotate", "-o", os.path.join(home, "copy.epub")],
    ):
        runs = [run(home, command, book_path(book), *options) for _ in range(1 + REPEATS)]
        (first, *later), printed = zip(*runs, strict=True)
        assert len(set(printed)) == 1, f"{command} printed something else from the cache"
        flags = (option for option in options if option.startswith("--"))
        name = " ".join([command, *flags])
        print(f"  {name}: {first:.2f} s, then {statistics.median(later):.2f} s", flush=True)
    size = sum(path.stat().st_size for path in Path(home, FOLDER).iterdir())
    print(f"  cache: {size / 2**20:.0f} MB")


def main(books: list[str]) -> None:
    with tempfile.TemporaryDirectory() as home:
        print(f"--help: {statistics.median(run(home, '--help')[0] for _ in range(9)):.2f} s")
    for book in books:
        print(book)
        with tempfile.TemporaryDirectory() as home:
            time_commands(home, book)


if __name__ == "__main__":
    main(sys.argv[1:] or [SMALL_BOOK, LARGEST_BOOK])
