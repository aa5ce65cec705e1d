"""The versions of the parser and the analysis, which are stored beside what they make.

Each is a digest of the code and models themselves, so there is no number to forget to raise.
A change that alters no result costs one needless renewal, in the background.
"""

from functools import cache
from pathlib import Path

from lti_app.core.digests import digest_of

ROOT = Path(__file__).parents[2]
PARSER = ("epub_tools/**/*",)
# All that has a hand in the stored findings, the questions or the search index.
ANALYSIS = (
    *PARSER,
    "analysis/**/*",
    "lti_app/course/quotations.py",
    "lti_app/course/question_*.py",
    "lti_app/search/index.py",
)


def version_of(root: Path, patterns: tuple[str, ...]) -> str:
    paths = sorted(path for pattern in patterns for path in root.glob(pattern))
    files = (path for path in paths if path.is_file() and path.parent.name != "__pycache__")
    return digest_of([digest_of(path.read_bytes()) for path in files])


@cache
def parser_version() -> str:
    return version_of(ROOT, PARSER)


@cache
def analysis_version() -> str:
    return version_of(ROOT, ANALYSIS)
