"""Each command's seconds, start-up included: python -m benchmarks.commands"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.campus import LARGEST_BOOK, SMALL_BOOK
from scoring.answers import book_path


def seconds(home: str, *arguments: object) -> float:
    command = [sys.executable, "-m", "lti_app", *map(str, arguments)]
    start = time.perf_counter()
    subprocess.run(
        command, env=os.environ | {"FOREREAD_HOME": home}, check=True, capture_output=True
    )
    return time.perf_counter() - start


def main(home: str) -> None:
    print(f"--help: {1000 * statistics.median(seconds(home, '--help') for _ in range(9)):.0f} ms")
    for command, *options in (
        ["analyze", "--json"],
        ["plan", "--goal", "10.3"],
        ["order"],
        ["terms"],
        ["annotate", "-o", Path(home, "copy.epub")],
    ):
        small, large = (
            seconds(home, command, book_path(name), *options) for name in (SMALL_BOOK, LARGEST_BOOK)
        )
        print(f"{command}: {small:.1f} s on {SMALL_BOOK}, {large:.1f} s on {LARGEST_BOOK}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch)
