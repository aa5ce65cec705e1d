"""Talukdar and Cohen's three families of signs that one article is needed for another."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.feature_extraction import DictVectorizer
from sklearn.preprocessing import normalize

from analysis.models.logistic import Features, Floats
from analysis.prerequisites.pairs import Pair
from analysis.prerequisites.walks import pagerank, walk_with_restart
from analysis.wiki.source import Article

RARE_WIKI_VISIT = 0.001  # a share of a walk's time, below which differences mean little
FIRST_SENTENCE = re.compile(r".{0,400}?[a-z)]{2}[.?!](?= |$)|.{0,400}")


def link_signs(pairs: Sequence[Pair], articles: Mapping[str, Article]) -> Features:
    """From walks over the links among `articles`, which are by title."""
    row_of = {
        name: row
        for row, article in enumerate(articles.values())
        for name in (article.title, *article.aliases)
    }
    links = np.zeros((len(articles), len(articles)))
    for row, article in enumerate(articles.values()):
        links[row, [row_of[name] for name in article.links if name in row_of]] = 1
    ends = np.array([(row_of[title], row_of[needed]) for title, needed in pairs]).T
    steps = _steps(links)
    rank, needed_rank = np.log(pagerank(steps))[ends]
    return _walks("links", steps, ends) | {
        "pagerank of the article": rank,
        "pagerank of the needed article": needed_rank,
    }


def editor_signs(pairs: Sequence[Pair], editors: Mapping[str, Mapping[str, int]]) -> Features:
    """From walks that go from an article to one of its editors, and on to another of theirs."""
    row_of = {title: row for row, title in enumerate(editors)}
    # The nameless editor gives the matrix a column even where the wiki hides every name.
    edits = DictVectorizer().fit_transform([{"": 0, **counts} for counts in editors.values()])
    shared = (normalize(edits, "l1") @ normalize(edits.T, "l1")).toarray()
    ends = np.array([(row_of[title], row_of[needed]) for title, needed in pairs]).T
    return _walks("editors", _steps(shared), ends)


def content_signs(pairs: Sequence[Pair], articles: Mapping[str, Article]) -> Features:
    rows = [
        _content(articles[title], articles[needed], "")
        | _content(articles[needed], articles[title], " back")
        | {"shared category": _share_a_category(articles[title], articles[needed])}
        for title, needed in pairs
    ]
    return {name: np.array([row[name] for row in rows], float) for name in rows[0]}


def _content(article: Article, other: Article, way: str) -> dict[str, float]:
    link, opening = article.link_to(other), FIRST_SENTENCE.findall(article.text)[0]
    name = re.compile(rf"\b{re.escape(other.title.partition(' (')[0])}", re.IGNORECASE)
    return {
        f"in the first sentence{way}": bool(name.search(opening)),
        f"mentions{way}": np.log1p(len(name.findall(article.text))),
        f"times linked{way}": np.log1p(link.count if link else 0),
        # The paper has the heading's name and the categories', which say little in a new domain.
        f"linked early{way}": 1 / (1 + link.heading) if link else 0,
    }


def _share_a_category(article: Article, other: Article) -> float:
    return not set(article.categories).isdisjoint(other.categories)


def _steps(ties: Floats) -> csr_array:
    return csr_array(normalize(ties - np.diag(ties.diagonal()), "l1"))


def _walks(over: str, steps: csr_array, ends: NDArray[np.intp]) -> Features:
    # Rounded, or the last digits would rank pairs that are in truth alike.
    visits = np.log1p(walk_with_restart(steps).toarray() / RARE_WIKI_VISIT).round(6)
    start, end = ends
    return {f"walk over {over}": visits[start, end], f"walk back over {over}": visits[end, start]}
