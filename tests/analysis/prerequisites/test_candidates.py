import numpy as np
import pytest
from scipy.sparse import csr_array

from analysis.prerequisites.candidates import SECTIONS_AT_ONCE, find_candidates
from analysis.prerequisites.wording import read_wording
from analysis.text.prose import read_prose
from analysis.text.token_arrays import flatten
from tests.analysis.written import book, section


def test_matching_in_batches_gives_each_candidate_its_best_part():
    random = np.random.default_rng(1)
    count = SECTIONS_AT_ONCE + 30
    wholes, parts = random.random((count, 6)), random.random((300, 6))
    owner = np.sort(random.integers(count, size=len(parts)))
    asking, eligible = random.random((2, count)) < 0.8
    candidates = find_candidates(csr_array(wholes), asking, eligible)
    grid = candidates.match(csr_array(wholes), csr_array(parts), owner)
    assert np.flatnonzero(candidates.real.any(axis=1)).max() >= SECTIONS_AT_ONCE
    assert not grid[~candidates.real].any()
    for here, place in zip(*np.nonzero(candidates.real), strict=True):
        there = candidates.earlier[here, place]
        assert asking[here] and eligible[there] and there < here
        best = max(parts[owner == there] @ wholes[here], default=0)
        assert grid[here, place] == pytest.approx(best)


def test_a_section_can_be_matched_against_the_paragraphs_of_another():
    written = book(
        section("shores", "Gulls nest on cliffs.", "The tide spreads mud along the shore."),
        section("deltas", "A delta grows where tides spread mud."),
    )
    text = flatten(read_prose(written))
    wording = read_wording(text, 2)
    likeness = (wording.vectors(text.section) @ wording.vectors(text.paragraph).T).toarray()[1]
    earlier = np.flatnonzero(text.section == 0)
    best = earlier[np.argmax(likeness[text.paragraph[earlier]])]
    assert "tide" in text.sentences[best].tokens
