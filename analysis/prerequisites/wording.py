"""A book's words and word pairs, counted so that any two stretches of it can be compared.

A stretch is any set of sentences: a section, its headings, a paragraph. To match a section against
the paragraphs of others, multiply `vectors(text.section)` by `vectors(text.paragraph).T`.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from analysis.models.logistic import Floats
from analysis.text.tf_idf import rarity_of, spread_of, unit_rows, weighted
from analysis.text.token_arrays import Flags, Ints, Text, changes

SENTENCES_IN_A_RUN = 12


@dataclass(frozen=True, slots=True)
class Wording:
    """Only terms that two sections share are kept, since no other can tie one to another."""

    by_sentence: csr_array  # a row for each sentence of the `Text`, a column for each term
    rarity: Floats  # of each term, among the sections
    is_pair: Flags

    def counts(self, stretch: Ints, stretches: int = 0, only: Flags | None = None) -> csr_array:
        """A row for each stretch. `stretch` numbers the one that each sentence belongs to."""
        members = np.arange(len(stretch)) if only is None else np.flatnonzero(only)
        shape = max(stretches, stretch.max(initial=-1) + 1), len(stretch)
        membership = csr_array((np.ones(len(members)), (stretch[members], members)), shape=shape)
        return csr_array(membership @ self.by_sentence)

    def vectors(self, stretch: Ints, stretches: int = 0, only: Flags | None = None) -> csr_array:
        """The counts as TF-IDF vectors, whose products are cosines."""
        return unit_rows(weighted(self.counts(stretch, stretches, only), self.rarity))


def read_wording(text: Text, sections: int) -> Wording:
    is_word = text.where(lambda token: token[0].isalpha())
    words, pairs = np.flatnonzero(is_word), np.flatnonzero(is_word[:-1] & is_word[1:])
    of_pairs = text.extended(text.key[text.word[pairs]], pairs + 1)
    terms, columns = np.unique(np.concatenate([text.key, of_pairs]), return_inverse=True)
    # "Long-run" is the pair "long run" written as one token, and counts as a word.
    is_pair = ~np.isin(np.arange(len(terms)), columns[: len(text.key)])
    columns = np.concatenate([columns[text.word[words]], columns[len(text.key) :]])
    rows = text.sentence[np.concatenate([words, pairs])]

    ones = np.ones(len(rows))
    spread = spread_of(csr_array((ones, (text.section[rows], columns)), (sections, len(terms))))
    shared = np.flatnonzero(spread > 1)
    counts = csr_array((ones, (rows, columns)), shape=(len(text.first), len(terms)))
    return Wording(counts[:, shared], rarity_of(spread[shared], sections), is_pair[shared])


def runs_of(text: Text) -> Ints:
    """For each sentence, its run: about a long paragraph, however the book breaks its lines."""
    place = np.arange(len(text.section)) - np.searchsorted(text.section, text.section)
    return np.cumsum(changes(text.section) | changes(place // SENTENCES_IN_A_RUN)) - 1
