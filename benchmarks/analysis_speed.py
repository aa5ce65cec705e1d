"""College Physics from file to findings, beside spaCy's small English model parsing its prose.

    python -m benchmarks.analysis_speed [PIPELINE]

PIPELINE is the name or folder of en_core_web_sm, which conda-forge has.
"""

import os
import subprocess
import sys
import time
from pathlib import Path

from analysis.pipeline import analyze, collector_paused
from epub_tools.book import BlockKind
from epub_tools.read import read_book
from scoring.answers import book_path

BOOK = "openstax-college-physics-2e-converted"
WARM_UP = "problems-of-philosophy"


def time_command() -> float:
    """The CPU seconds of the whole command, start-up and printing included."""
    program = Path(sys.executable).with_name("foreread")
    command = [str(program), "analyze", str(book_path(BOOK)), "--json"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"foreread analyze failed on {BOOK}")
    seconds = usage.ru_utime + usage.ru_stime
    print(f"the whole command: {seconds:.1f} CPU s, {usage.ru_maxrss / 1024:.0f} MB", flush=True)
    return seconds


def time_analysis() -> float:
    """The CPU seconds from file to findings, with the models already loaded, as the peer's is."""
    analyze(read_book(book_path(WARM_UP)))
    started = time.process_time()
    with collector_paused():
        analyze(read_book(book_path(BOOK)))
    seconds = time.process_time() - started
    print(f"file to findings: {seconds:.1f} CPU s", flush=True)
    return seconds


def time_peer(pipeline: str) -> float:
    """The CPU seconds of parsing alone: the book is already read and the model loaded."""
    import spacy

    paragraphs = [
        section.text[block.start : block.end]
        for section in read_book(book_path(BOOK)).sections
        for block in section.blocks
        if block.kind is BlockKind.PROSE
    ]
    parser = spacy.load(pipeline)
    started = time.process_time()
    tokens = sum(len(document) for document in parser.pipe(paragraphs))
    seconds = time.process_time() - started
    print(f"the peer, on {tokens:,} tokens: {seconds:.1f} CPU s")
    return seconds


def main() -> None:
    command, analysis = time_command(), time_analysis()
    peer = time_peer(sys.argv[1] if sys.argv[1:] else "en_core_web_sm")
    print(f"{peer / analysis:.1f} times as fast, or {peer / command:.1f} with start-up")


if __name__ == "__main__":
    main()
