"""A real MediaWiki on loopback with all the Wikispeedia articles, built once and then kept.

`python -m benchmarks.wikispeedia` serves it until interrupted.
"""

import os
import signal
import tempfile
from contextlib import contextmanager
from pathlib import Path

from analysis.fitting.datasets.rated_sets import read_rows
from scoring import CORPUS
from tests.wikis.dumps import as_wikitext, dump, revision
from tests.wikis.mediawiki import LocalWiki

FOLDER = Path(os.environ.get("WIKISPEEDIA", Path(tempfile.gettempdir()) / "foreread-wikispeedia"))


def articles():
    return read_rows(CORPUS / "data/wikispeedia/articles.jsonl.xz")


@contextmanager
def serving():
    wiki = LocalWiki(FOLDER)
    if not FOLDER.exists():
        wiki.install()
        wiki.load(
            dump({article["title"]: [revision(as_wikitext(article))] for article in articles()})
        )
    with wiki.serving() as api:
        yield api


if __name__ == "__main__":
    with serving() as api:
        print(f"FOREREAD_WIKI_API={api}", flush=True)
        signal.pause()
