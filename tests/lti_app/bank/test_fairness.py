import pytest

from lti_app.bank.fairness import unfair_questions


def class_tries(students, right, others_right=10):
    """Each has tried ten other questions. The first `right` of them got "q" right."""
    others = {(who, f"other-{n}"): n < others_right for who in range(students) for n in range(10)}
    return others | {(who, "q"): who < right for who in range(students)}


@pytest.mark.parametrize(
    ("students", "right", "is_unfair"),
    [(7, 0, False), (8, 1, True), (8, 2, False), (30, 10, True), (30, 11, False)],
)
def test_strong_students_must_miss_it_beyond_doubt(students, right, is_unfair):
    assert ("q" in unfair_questions(class_tries(students, right), [])) == is_unfair


def test_misses_by_weak_students_do_not_count():
    assert "q" not in unfair_questions(class_tries(30, 0, others_right=6), [])


@pytest.mark.parametrize(
    ("students", "reporters", "is_unfair"),
    [(4, 4, False), (20, 5, True), (21, 5, False), (200, 50, True)],
)
def test_reports_must_be_many_and_a_fair_share(students, reporters, is_unfair):
    reports = [(who, "q") for who in range(reporters)]
    assert ("q" in unfair_questions(class_tries(students, students), reports)) == is_unfair


def test_friends_who_report_everything_or_what_they_never_tried_remove_nothing():
    tries = class_tries(10, 10)
    assert not unfair_questions(tries, [(who, key) for who, key in tries if who < 6])
    assert not unfair_questions(tries, [(who, "untried") for who in range(10)])
