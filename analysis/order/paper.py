"""The method of Murshed, Simske and Villanueva, "Automatic Reading Order Sequencing"."""

import re
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy.stats import entropy
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer, TfidfTransformer
from sklearn.preprocessing import normalize

from analysis.findings import AnalysisError
from analysis.text.english.stemming import stem

Form = Literal["tfidf", "frequency"]
MOST_TOPICS = 50  # the paper allows any number up to that of the documents


@dataclass(frozen=True, slots=True)
class Tables:
    """The paper's tables 3 to 6: an entropy for each document, and three scores for each pair."""

    entropy: NDArray[np.float64]
    jaccard: NDArray[np.float64]
    cosine: NDArray[np.float64]
    euclidean: NDArray[np.float64]


def _term_matrix(texts: Sequence[str], form: Form) -> NDArray[np.float64]:
    def stems(text: str) -> list[str]:
        words = re.findall(r"[^\W\d_]{2,}", text.lower())
        return [stem(word) for word in words if word not in ENGLISH_STOP_WORDS]

    try:
        counts = CountVectorizer(analyzer=stems).fit_transform(texts)
    except ValueError as error:
        raise AnalysisError("These files have no words to order by. Check them.") from error
    weighted = TfidfTransformer().fit_transform(counts) if form == "tfidf" else counts
    return np.asarray(weighted.toarray(), dtype=np.float64)


def _topic_matrix(terms: NDArray[np.float64]) -> NDArray[np.float64]:
    """How much of each document falls in each k-means cluster of terms."""
    topics = min(*terms.shape, MOST_TOPICS)
    with warnings.catch_warnings():
        # Short documents can have fewer distinct terms than topics, which leaves some empty.
        warnings.simplefilter("ignore", ConvergenceWarning)
        labels = KMeans(topics, n_init=1, random_state=0).fit_predict(normalize(terms.T))
    return np.asarray(terms @ np.eye(topics)[labels])


def tables_of(texts: Sequence[str], form: Form) -> Tables:
    terms = _term_matrix(texts, form)
    products = terms @ terms.T
    squares = np.diag(products)
    both = squares[:, None] + squares
    tiny = np.finfo(np.float64).tiny
    return Tables(
        entropy=np.nan_to_num(np.asarray(entropy(_topic_matrix(terms), base=10, axis=1))),
        jaccard=products / (both - products + tiny),
        cosine=products / (np.sqrt(np.outer(squares, squares)) + tiny),
        euclidean=np.sqrt(np.maximum(both - 2 * products, 0)),
    )


def vote(tables: Tables) -> list[tuple[int, str]]:
    """Each document's number and its reason, from the one of highest entropy onwards."""
    current = int(np.argmax(tables.entropy))
    steps = [(current, "Covers the most topics: it has the highest entropy.")]
    left = np.delete(np.arange(len(tables.entropy)), current)
    while left.size:
        votes = {
            "overlap": int(left[np.argmax(tables.jaccard[current, left])]),
            "similarity": int(left[np.argmax(tables.cosine[current, left])]),
            "distance": int(left[np.argmin(tables.euclidean[current, left])]),
        }
        winner, count = Counter(votes.values()).most_common(1)[0]
        if count > 1:
            *others, last = (name for name, choice in votes.items() if choice == winner)
            reason = f"Closest to the one before, by {', '.join(others)} and {last}."
        else:
            winner = int(left[np.argmax(abs(tables.entropy[left] - tables.entropy[current]))])
            reason = (
                "The three measures disagree, and its entropy differs most from the one before."
            )
        current, left = winner, left[left != winner]
        steps.append((winner, reason))
    return steps
