"""Immaturity, min-hash, and the signs that come from who edited what."""

import math
from datetime import UTC, date, datetime, timedelta
from functools import cache

import numpy as np
import pytest

from analysis.fitting.datasets.rated_sets import read_rows
from analysis.fitting.wiki.immaturity import daily_versions, without_vandalism
from analysis.fitting.wiki.minhash import likeness, sketch
from analysis.fitting.wiki.pair_signs import editor_signs
from analysis.wiki.source import Revision
from tests.needs import corpus


@cache
def anarchism():
    rows = read_rows(corpus("data/wiki-dumps/anarchism-sizes.tsv.xz"))
    edits = (
        Revision(int(row["rev_id"]), datetime.fromisoformat(row["timestamp"]), int(row["bytes"]))
        for row in rows
    )
    return sorted(edits, key=lambda edit: edit.time)


def by_the_paper(history, k=30):
    """Equations 4 to 6 as they are printed, with days numbered from 1."""
    first = history[0].time.date()
    at_end = {(edit.time.date() - first).days + 1: edit.size for edit in history}
    total, size = max(at_end), {}
    for day in range(1, total + 1):
        size[day] = at_end.get(day, size.get(day - 1))
    delta = {i: abs(size[i] - size.get(i - 1, size[i])) / max(size[i], 1) for i in size}
    return [
        sum(
            0.5 * (1 + math.cos(2 * math.pi * j / k)) * delta[d + j]
            for j in range(max(-k // 2, 1 - d), min(k // 2, total - d) + 1)
        )
        for d in sorted(at_end)
    ]


def immaturities(history):
    return [version.immaturity for version in daily_versions(history, history[-1].time.date())]


def edits(*texts):
    start = datetime(2009, 1, 1, tzinfo=UTC)
    return [Revision(n, start + timedelta(n), len(text), text) for n, text in enumerate(texts)]


def test_a_real_history_agrees_with_the_papers_equations():
    assert len(anarchism()) == 15_180
    assert immaturities(anarchism()) == pytest.approx(by_the_paper(anarchism()))


def test_a_history_shorter_than_the_filter_agrees_too():
    history = edits("a" * 100, "b" * 200, "c" * 150)
    assert immaturities(history) == pytest.approx(by_the_paper(history))
    assert daily_versions([], date(2009, 1, 1)) == []


def test_real_blankings_do_not_distort_it():
    cleaned = without_vandalism(anarchism())
    assert not [edit for edit in cleaned if edit.size < 200]
    assert len(cleaned) > len(anarchism()) / 2
    assert max(immaturities(anarchism())) > 100_000
    # The greatest change that is left is real: on that day the article was split.
    versions = daily_versions(cleaned, cleaned[-1].time.date())
    assert max(versions, key=lambda version: version.immaturity).day == date(2003, 4, 28)


def test_reverted_edits_go_and_work_between_blankings_stays():
    a, b, c, spam = "a" * 900, "b" * 1000, "c" * 1100, "x" * 50_000
    history = edits(a, spam, a, "", b, "", c, a[:500], spam, c, "")
    assert [edit.digest for edit in without_vandalism(history)] == [a, b, c]


def test_a_stub_that_grows_and_an_article_cut_down_for_good_both_count():
    history = edits("a" * 20, "b" * 30, "c" * 5000, "d" * 5100, "e" * 100, "f" * 110, "g" * 120)
    assert without_vandalism(history) == history


@pytest.mark.parametrize("shared", [0, 100, 250, 400])
def test_min_hash_estimates_the_weighted_jaccard_index(shared):
    random = np.random.default_rng(shared)
    first = {f"w{n}": random.random() for n in range(400)}
    other = {f"w{n}": random.random() for n in range(400 - shared, 800 - shared)}
    both = np.array([(first.get(word, 0), other.get(word, 0)) for word in first | other])
    exact = both.min(axis=1).sum() / both.max(axis=1).sum()
    assert likeness(sketch(first), sketch(other)) == pytest.approx(exact, abs=0.06)
    assert likeness(sketch({}), sketch({})) == 0


def test_articles_are_near_when_the_same_people_edit_them():
    editors = {"A": {"one": 9, "bot": 1}, "B": {"one": 9, "bot": 1}, "C": {"two": 9, "bot": 1}}
    pairs = [("A", "B"), ("A", "C"), ("A", "D")]
    walk = editor_signs(pairs, editors | {"D": {}})["walk over editors"]
    assert walk[0] > walk[1] > walk[2] == 0
