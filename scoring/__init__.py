"""Foreread's results against the answers in the corpus, which docs/data.md describes."""

import os
from pathlib import Path

CORPUS = (Path(__file__).parent.parent / os.environ.get("FOREREAD_CORPUS", "../shared")).resolve()
