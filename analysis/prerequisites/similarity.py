"""The signs, in words, formulas and code, that a section draws on an earlier one.

Two sections may be alike because both draw on a third. So besides likeness, the signs named
"first" ask whether the earlier one is where the book first dwells on what the two share.
"""

import numpy as np
from scipy.sparse import csr_array, diags_array

from analysis.models.logistic import Features, Floats
from analysis.prerequisites.candidates import Candidates, against_best, find_candidates, rank
from analysis.prerequisites.notation import Notation
from analysis.prerequisites.significance import STUDIED
from analysis.prerequisites.wording import read_wording, runs_of
from analysis.text.outline import frames
from analysis.text.tf_idf import rarity_of, spread_of, unit_rows, weighted
from analysis.text.token_arrays import Flags, Text, changes
from epub_tools.book import BlockKind, Book, SectionKind

DWELT_ON = 3  # uses in a section
# A term is a working part of the book if it recurs beyond one topic and yet is not everywhere.
FEWEST_SECTIONS = 4
RECURRING, EVERYWHERE = 0.06, 0.3  # shares of the sections
STRAY_DENSITY = 6  # squared uses in a section of usual size, below which a term is just passing


def compare_wording(book: Book, text: Text) -> tuple[Candidates, Features]:
    """The candidates, which are the sections most alike in wording, and a grid for each sign."""
    count, framing = len(book.sections), frames(book)
    wording = read_wording(text, count)
    counts = wording.counts(text.section, count)
    wholes = unit_rows(weighted(counts, wording.rarity))
    candidates = find_candidates(
        wholes,
        asking=np.array([section.kind in STUDIED for section in book.sections]),
        eligible=np.array([section.kind is SectionKind.BODY for section in book.sections]),
    )
    in_headings = text.within(text.first, BlockKind.HEADING, BlockKind.OBJECTIVES)
    in_title = in_headings & changes(text.section)
    headings, titles = (wording.vectors(text.section, count, at) for at in (in_headings, in_title))
    runs = runs_of(text)

    words, pairs = np.flatnonzero(~wording.is_pair), np.flatnonzero(wording.is_pair)
    stress = weighted(counts[:, words], np.sqrt(wording.rarity[words]))
    lessons = candidates.eligible & [section.id not in framing for section in book.sections]
    first_titled = _share_so_far(wording.counts(text.section, count, in_title)[:, words], lessons)
    return candidates, {
        "rank": rank(candidates.match(wholes, wholes)),
        "title": np.sqrt(candidates.match(wholes, titles)),
        "headings": rank(candidates.match(wholes, headings)),
        "passage": rank(
            candidates.match(wholes, wording.vectors(runs), text.section[changes(runs)])
        ),
        "first in a title": np.sqrt(candidates.match(_of_greatest(stress).power(2), first_titled)),
        "first word pairs": _first_dwelt_on(counts[:, pairs], candidates),
    }


def compare_notation(notation: Notation, candidates: Candidates) -> Features:
    return {
        "first symbols": against_best(_first_dense(notation.symbols, candidates)),
        "first code": against_best(_first_dense(notation.code, candidates)),
        "first shapes": against_best(_first_dwelt_on(notation.shapes, candidates)),
    }


def _first_dwelt_on(counts: csr_array, candidates: Candidates) -> Floats:
    """Likeness in the recurring terms that the candidate dwells on, if they are new there."""
    sections, spread = counts.shape[0], spread_of(counts)
    recurring = spread > max(RECURRING * sections, FEWEST_SECTIONS)
    working = recurring & (spread < EVERYWHERE * sections)
    vectors = unit_rows(weighted(counts, np.sqrt(rarity_of(spread, sections))))
    new = _share_so_far(counts, candidates.eligible, doubt=1)
    return np.sqrt(candidates.match(vectors * working, vectors * (counts >= DWELT_ON) * new))


def _first_dense(counts: csr_array, candidates: Candidates) -> Floats:
    """The share of a section's terms that are far denser in the candidate than anywhere before."""
    sizes = counts.sum(axis=1)
    sizes = np.sqrt(sizes + (np.median(sizes[sizes > 0]) if sizes.any() else 1))
    density = csr_array(diags_array(sizes.mean() / sizes) @ counts)
    new = _share_so_far(density.power(2), candidates.eligible, doubt=STRAY_DENSITY)
    stress = weighted(counts, rarity_of(spread_of(counts), len(sizes)))
    stress.data **= 1.5
    shares = csr_array(diags_array(1 / stress.sum(axis=1).clip(min=1e-9)) @ stress)
    return np.sqrt(candidates.match(shares, new.power(2)))


def _share_so_far(amounts: csr_array, counted: Flags, doubt: float = 0) -> csr_array:
    """A section's share of each term's amount up to there. `doubt` is added to every total."""
    by_term = (diags_array(counted.astype(float)) @ amounts).tocsc()
    by_term.eliminate_zeros()
    by_term.sort_indices()
    running = np.cumsum(by_term.data)
    before = np.repeat(np.append(0, running)[by_term.indptr[:-1]], np.diff(by_term.indptr))
    by_term.data /= running - before + doubt
    return csr_array(by_term)


def _of_greatest(weights: csr_array) -> csr_array:
    rows = np.repeat(np.arange(weights.shape[0]), np.diff(weights.indptr))
    greatest = np.zeros(weights.shape[0])
    np.maximum.at(greatest, rows, weights.data)
    return csr_array(
        (weights.data / greatest[rows], weights.indices, weights.indptr), weights.shape
    )
