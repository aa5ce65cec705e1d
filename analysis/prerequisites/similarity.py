"""Which earlier sections a section echoes, by TF-IDF over words, word pairs and names in code."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from analysis.models.logistic import Floats
from analysis.text.tf_idf import count_terms, rarity_of, spread_of, unit_rows, weighted
from analysis.text.token_arrays import Ints, Text, changes
from epub_tools.book import BlockKind, Section, SectionKind, Span

# A term in more sections than this points to none of them. Dropping it keeps the work linear.
WIDEST_SPREAD = 150
MOST_ECHOES = 30
SECTIONS_AT_ONCE = 100
NAME_IN_CODE = re.compile(r"[A-Za-z_][\w-]{2,}")


@dataclass(frozen=True, slots=True)
class Echoes:
    """Sections are numbered by their place in the book."""

    section: int
    earlier: Ints  # the most similar first
    # The section's likeness to a part of each:
    headings: Floats  # with the objectives
    title: Floats
    code: Floats  # by the names in the code of both


def find_echoes(sections: Sequence[Section], text: Text) -> Iterator[Echoes]:
    """Compare each section with the body sections before it."""
    count = len(sections)
    eligible = np.array([section.kind is SectionKind.BODY for section in sections], bool)
    terms = _terms_by_sentence(text)
    totals = _pooled(terms, text.section, count)
    telling, rarity = _telling(totals)
    wholes = _vectors(totals[:, telling], rarity)
    headings = text.within(text.first, BlockKind.HEADING, BlockKind.OBJECTIVES)
    by_heading, by_title = (
        _vectors(_pooled(terms[rows], text.section[rows], count)[:, telling], rarity).T.tocsr()
        for rows in (headings, headings & changes(text.section))
    )
    code = _code_vectors(sections)

    by_term, by_name = wholes.T.tocsr(), code.T.tocsr()
    for first in range(0, count, SECTIONS_AT_ONCE):
        rows = slice(first, first + SECTIONS_AT_ONCE)
        batch = wholes[rows]
        likeness = (batch @ by_term).toarray() * eligible
        parts = [
            it.toarray() for it in (batch @ by_heading, batch @ by_title, code[rows] @ by_name)
        ]
        for row, alike in enumerate(likeness):
            here = first + row
            earlier = np.flatnonzero(alike[:here])
            earlier = earlier[np.argsort(-alike[earlier], kind="stable")[:MOST_ECHOES]]
            if len(earlier):
                yield Echoes(here, earlier, *(part[row, earlier] for part in parts))


def _telling(counts: csr_array) -> tuple[Ints, Floats]:
    """The columns that can tie one section to another, and the rarity of each."""
    spread = spread_of(counts)
    telling = np.flatnonzero((spread > 1) & (spread <= WIDEST_SPREAD))
    return telling, rarity_of(spread[telling], counts.shape[0])


def _code_vectors(sections: Sequence[Section]) -> csr_array:
    counts = count_terms(map(_names_in_code, sections))
    telling, rarity = _telling(counts)
    return _vectors(counts[:, telling], rarity)


def _names_in_code(section: Section) -> Iterator[str]:
    """Where a section has no listing, the symbols in its sentences are more often formulas."""
    if listings := [Span(it.start, it.end) for it in section.blocks if it.kind is BlockKind.CODE]:
        for span in (*listings, *section.symbols):
            yield from NAME_IN_CODE.findall(section.text, span.start, span.end)


def _terms_by_sentence(text: Text) -> csr_array:
    is_word = text.where(lambda token: token[0].isalpha())
    words, pairs = np.flatnonzero(is_word), np.flatnonzero(is_word[:-1] & is_word[1:])
    of_pairs = text.extended(text.key[text.word[pairs]], pairs + 1)
    terms, columns = np.unique(np.concatenate([text.key, of_pairs]), return_inverse=True)
    columns = np.concatenate([columns[text.word[words]], columns[len(text.key) :]])
    rows = text.sentence[np.concatenate([words, pairs])]
    return csr_array((np.ones(len(rows)), (rows, columns)), shape=(len(text.first), len(terms)))


def _pooled(rows: csr_array, group: Ints, groups: int) -> csr_array:
    members = np.arange(len(group))
    membership = csr_array((np.ones(len(group)), (group, members)), shape=(groups, len(group)))
    return csr_array(membership @ rows)


def _vectors(counts: csr_array, rarity: Floats) -> csr_array:
    return unit_rows(weighted(counts, rarity))
