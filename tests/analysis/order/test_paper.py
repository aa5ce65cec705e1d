import numpy as np
import pytest

from analysis.findings import AnalysisError
from analysis.order.measures import distance
from analysis.order.paper import Tables, tables_of, vote


def symmetric(diagonal, upper):
    table = np.zeros((7, 7))
    table[np.triu_indices(7, 1)] = [float(value) for value in upper.split()]
    return table + table.T + diagonal * np.eye(7)


# Tables 3 to 6 of Murshed, Simske and Villanueva, above the diagonal.
WORKED_EXAMPLE = Tables(
    entropy=np.array([0.827, 0.825, 0.819, 0.818, 0.827, 0.822, 0.823]),
    jaccard=symmetric(
        1,
        """.485 .426 .478 .48 .461 .415  .47 .483 .468 .469 .401  .411 .447 .428 .405
        .456 .461 .409  .466 .429  .401""",
    ),
    cosine=symmetric(
        1,
        """.463 .334 .432 .545 .418 .519  .285 .314 .433 .364 .325  .246 .462 .331 .346
        .395 .309 .469  .449 .564  .358""",
    ),
    euclidean=symmetric(
        0,
        """1.036 1.154 1.066 .954 1.079 .98  1.196 1.171 1.065 1.128 1.162  1.228 1.038 1.157 1.144
        1.1 1.175 1.031  1.05 .933  1.133""",
    ),
)


def test_the_vote_reproduces_the_papers_worked_example():
    order = [number + 1 for number, _ in vote(WORKED_EXAMPLE)]
    assert order == [1, 5, 7, 4, 2, 6, 3]
    apart = distance(order, range(1, 8))
    assert (round(apart.euclidean, 3), apart.manhattan) == (7.071, 14)
    assert round(apart.spearman, 3) == 0.107


@pytest.mark.parametrize(
    ("order", "figures"), [([2, 3, 1, 4, 5], (2.45, 4, 0.7)), ([5, 4, 3, 2, 1], (6.32, 12, -1))]
)
def test_the_measures_give_the_papers_small_examples(order, figures):
    apart = distance(order, [1, 2, 3, 4, 5])
    assert (apart.euclidean, apart.manhattan, apart.spearman) == pytest.approx(figures, abs=0.005)


def test_orders_of_different_things_have_no_distance():
    with pytest.raises(AnalysisError, match="differ in their items"):
        distance("abc", "abb")


def test_a_three_way_split_falls_to_the_largest_difference_in_entropy():
    def favouring(best):
        return np.tile(np.eye(5)[best], (5, 1))

    tables = Tables(np.array([0.9, 0.8, 0.7, 0.6, 0.1]), favouring(1), favouring(2), -favouring(3))
    number, reason = vote(tables)[1]
    assert number == 4
    assert "disagree" in reason


TEXTS = ["the cats purr", "cat cat cat cat dogs", "a cat, a dog, a bird and a purring cat"]


def test_the_frequency_form_counts_stems_without_stop_words():
    tables = tables_of(TEXTS, "frequency")
    # The first two are (cat 1, purr 1) and (cat 4, dog 1).
    assert tables.euclidean[0, 1] == pytest.approx(11**0.5)
    assert tables.cosine[0, 1] == pytest.approx(4 / 34**0.5)
    assert tables.jaccard[0, 1] == pytest.approx(4 / (2 + 17 - 4))


def test_the_tfidf_form_starts_from_the_text_with_most_topics():
    tables = tables_of(TEXTS, "tfidf")
    assert tables.euclidean**2 == pytest.approx(2 - 2 * tables.cosine)
    assert vote(tables)[0][0] == 2
