"""A floor under the analysis of real books, a little below what it reaches.

Raise a floor when the analysis gets better. Never lower one to let a change through.
"""

import pytest

from scoring.trials import TRIALS
from tests import needs


@pytest.mark.parametrize(
    ("trial", "book", "floors"),
    [
        ("analysis", "openstax-python-converted", {"concepts": 0.45, "found": 0.68, "home": 0.89}),
        # Its glossaries have files of their own, so `concepts` and `home` say nothing.
        ("analysis", "think-python-2e", {"found": 0.69, "requires": 0.37}),
    ],
)
def test_a_real_book_is_analysed_no_worse_than_it_was(trial, book, floors):
    needs.corpus(f"books/textbooks/{book}.epub")
    scores = TRIALS[trial](book)
    assert {name: scores[name] for name, floor in floors.items() if scores[name] < floor} == {}


def test_refreshers_meet_most_of_a_real_books_needs_in_a_few_minutes():
    needs.corpus("books/textbooks/think-python-2e.epub")
    scores = TRIALS["passages"]("think-python-2e")
    assert scores["met"] >= 0.6 and scores["minutes"] <= 7
