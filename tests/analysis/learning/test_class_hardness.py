from analysis.findings import Hardness, Label
from analysis.learning.class_hardness import Signal, corrected_label, corrected_score, observe


def responses(troubled, readers, signal=Signal.CHECK):
    return {signal: {student: float(student < troubled) for student in range(readers)}}


def score_of(predicted, given, **elsewhere):
    seen = observe({"here": given, **elsewhere}).get("here")
    return corrected_score(predicted, seen) if seen else predicted


def test_the_score_moves_further_as_evidence_builds_up():
    scores = [score_of(40, responses(4 * size, 5 * size)) for size in (1, 4, 40)]
    assert 40 < scores[0] < scores[1] < scores[2] < 100


def test_a_section_that_goes_well_falls():
    assert score_of(75, responses(1, 40)) < 45


def test_nothing_is_observed_of_fewer_than_five_and_two_cannot_raise_a_score():
    assert observe({"here": responses(4, 4)}) == {}
    assert score_of(40, responses(2, 6, Signal.FLAG)) == 40
    assert score_of(40, responses(3, 6, Signal.FLAG)) > 50


def test_a_class_that_misses_as_much_everywhere_finds_the_section_ordinary():
    weak = {name: responses(24, 40) for name in "abcdefgh"}
    assert abs(score_of(50, responses(24, 40), **weak) - 50) < 3
    assert score_of(50, responses(24, 40)) > 60


def test_no_flags_lower_a_score_only_in_a_class_that_flags():
    silent = responses(0, 300, Signal.FLAG)
    assert score_of(75, silent) == 75
    assert score_of(75, silent, other=responses(30, 300, Signal.FLAG)) < 40


def test_a_label_follows_the_books_own_bounds_but_not_a_slight_move():
    book = [Hardness(30, Label.DONT), Hardness(50, Label.EXAMINE), Hardness(60, Label.ENRICH)]
    labels = [corrected_label(book[2], score, book) for score in (57, 54, 29)]
    assert labels == [Label.ENRICH, Label.EXAMINE, Label.DONT]
    assert corrected_label(book[0], 61, book) is Label.ENRICH
    assert corrected_label(Hardness(80, Label.EXAMINE), 70, book) is Label.EXAMINE
