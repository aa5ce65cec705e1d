"""What some tests need beyond Python. Without it they skip, which tests/skips.py judges."""

import shutil
from pathlib import Path

import pytest

from scoring import CORPUS

ROOT = Path(__file__).parent.parent
NO_CORPUS = "no corpus of real books and data: set FOREREAD_CORPUS"
NOT_QUICK = "left out of a quick run"

quick_run = False


def corpus(relative=""):
    """A file or folder among the real books and public data sets."""
    if quick_run:
        pytest.skip(NOT_QUICK)
    if not CORPUS.exists():
        pytest.skip(NO_CORPUS)
    if not (CORPUS / relative).exists():
        pytest.skip(f"the corpus has no {relative}: see docs/data.md")
    return CORPUS / relative


def program(name):
    if quick_run:
        pytest.skip(NOT_QUICK)
    path = shutil.which(name)
    if path is None:
        pytest.skip(f"{name} is not on the PATH")
    return path


def mediawiki():
    program("php")
    if not Path("/usr/share/mediawiki/api.php").exists():
        pytest.skip("MediaWiki is not installed: apt-get install mediawiki php-gd php-sqlite3")
