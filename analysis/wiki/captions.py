"""How well a caption suits each section of a book."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array, hstack
from sklearn.feature_extraction.text import HashingVectorizer

from analysis.models.logistic import Floats
from analysis.text.english.turns_of_phrase import FIGURE_CREDIT, FIGURE_LABEL
from analysis.text.tf_idf import rarity_of, row_lengths, spread_of, unit_rows, weighted
from analysis.text.vectors import content_stems, paragraphs
from epub_tools.book import Section

HASH_SLOTS = 2**21  # half for words, and half for pairs of them
PARAGRAPH_SHARE = 1 / 3  # of a fit; the rest is the section's as a whole
PAIR_WEIGHT = 0.7  # of two words in a row, against one
LEAST_RARITY = 1.5  # that of a word which every section has
# A plain cosine divides by all of a section's length, but long sections have more figures.
LENGTH_POWER = 0.7
CAPTIONS_AT_ONCE = 200


# Hashed, so that a caption's words which the book lacks count against it.
_HASHER = HashingVectorizer(
    analyzer=list, n_features=HASH_SLOTS // 2, norm=None, alternate_sign=False
)


def subject_of(caption: str) -> str:
    """
    >>> subject_of("Figure 3.1 A glacier. (credit: A club)"), subject_of("Fig. 2")
    ('A glacier.', '')
    """
    return FIGURE_CREDIT.sub("", FIGURE_LABEL.sub("", caption)).strip()


def caption_fits(captions: Sequence[str], sections: Sequence[Section]) -> Floats:
    """A row for each caption and a column for each section, from 0 to about 1.

    A figure mostly illustrates one paragraph, so the best paragraph counts beside the whole.
    """
    if not captions or not sections:
        return np.zeros((len(captions), len(sections)))
    texts = [list(paragraphs(section)) or [""] for section in sections]
    bounds = np.cumsum([0, *map(len, texts)])
    parts = _count([paragraph for text in texts for paragraph in text])
    wholes = csr_array((np.ones(bounds[-1]), np.arange(bounds[-1]), bounds)) @ parts
    rarity = rarity_of(spread_of(wholes) + 1, len(sections)) + LEAST_RARITY
    rarity[HASH_SLOTS // 2 :] *= PAIR_WEIGHT

    asked = unit_rows(weighted(_count(list(map(subject_of, captions))), rarity))
    wholes = weighted(wholes, rarity)
    lengths = row_lengths(wholes).clip(1)
    lengths = lengths**LENGTH_POWER * lengths.mean() ** (1 - LENGTH_POWER)
    fits: Floats = (1 - PARAGRAPH_SHARE) * (asked @ wholes.T).toarray() / lengths
    parts = weighted(parts, rarity)
    # Padded to the usual length, or a heading that shares one word would be the best paragraph.
    squares = parts.power(2).sum(axis=1)
    lengths = np.sqrt(squares + max(squares.mean(), 1))
    by_term = parts.T.tocsr()
    for start in range(0, len(captions), CAPTIONS_AT_ONCE):
        rows = slice(start, start + CAPTIONS_AT_ONCE)
        each = (asked[rows] @ by_term).toarray() / lengths
        fits[rows] += PARAGRAPH_SHARE * np.maximum.reduceat(each, bounds[:-1], axis=1)
    return fits


def _count(texts: Sequence[str]) -> csr_array:
    words = list(map(content_stems, texts))
    pairs = (map(" ".join, pairwise(run)) for run in words)
    return csr_array(hstack([_HASHER.transform(words), _HASHER.transform(pairs)]))
