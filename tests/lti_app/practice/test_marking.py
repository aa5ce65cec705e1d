from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from analysis.question import Question, QuestionKind, QuestionSource, Words
from lti_app.core.errors import Refusal
from lti_app.course.attempts import Given, Progress
from lti_app.course.question_markup import draw
from lti_app.course.questions import CourseQuestion
from lti_app.course.responses import is_right, option_names

NOON = datetime(2030, 1, 1, 12, tzinfo=UTC)


def question(kind, options="", **key):
    parts = {"options": tuple(map(Words, options))} | key
    return Question("q", QuestionSource.STAFF, QuestionKind(kind), "s", Words("Which?"), **parts)


@pytest.mark.parametrize(
    ("key", "unit", "ways"),
    [
        (
            1500,
            "",
            "1500|1,500|1.500|1 500|1\u202f500|1'500|1.5e3|1,5E+3|1.5 x 10^3|1.5×10³",
        ),
        (1500, "", "$1,500.00|= 1500.|１５００|١٥٠٠|1.5*10**3|+1500|1.500,00 €"),
        (-0.25, "m/s²", "-.25|−0,25|- 1/4|-¼|-0.25 m/s^2|–0.25m/s²|-2.5·10⁻¹|-2.5e-1"),
        (2.5, "", "2 1/2|2½|5/2|2,50"),
        (150000, "", "1,50,000|150.000"),
        (45, "%", "45|45%|45 %"),
        (0.45, "", "45%|,45"),
        (1e-19, "C", "10^-19|1e-19 C"),
    ],
)
def test_a_number_is_read_as_people_type_it(key, unit, ways):
    asked = question("number", number=key, unit=unit)
    assert [typed for typed in ways.split("|") if not is_right(asked, [typed])] == []


@pytest.mark.parametrize(
    ("typed", "right"),
    [("9.8", True), ("9.7", True), ("9.9", True), ("9.91", False), ("-9.8", False), ("98", False)],
)
def test_a_number_is_right_within_its_tolerance(typed, right):
    assert is_right(question("number", number=9.8, tolerance=0.1), [typed]) is right


@pytest.mark.parametrize("typed", ["five", "5 km", "1/0", "5 or 6", "1.2.3", " ", "nan", "9e999"])
def test_what_is_no_number_is_refused_rather_than_marked_wrong(typed):
    with pytest.raises(Refusal):
        is_right(question("number", number=5, unit="m"), [typed])


@pytest.mark.parametrize(
    ("asked", "right", "wrong"),
    [
        (question("choice", "abc", key=(1,)), [["b"]], [["a"], []]),
        (question("choices", "abc", key=(0, 2)), [["c", "a"]], [["a"], ["a", "b", "c"]]),
        (question("match", "abc", key=(2, 0)), [["c", "a"]], [["a", "c"], ["c", "c"]]),
        (question("order", "abc", key=(2, 0, 1)), [["c", "a", "b"]], [["a", "b", "c"]]),
        (question("open"), [["right"]], [["wrong"]]),
        (
            question("short", accepted=("Déjà-vu", "vitamin A")),
            [["deja vu"], [" The DÉJÀ  VU."], ["Vitamin a"]],
            [["deja"], ["vitamin"]],
        ),
    ],
)
def test_every_kind_is_marked(asked, right, wrong):
    assert all(is_right(asked, response) for response in right)
    assert not any(is_right(asked, response) for response in wrong)


@pytest.mark.parametrize("response", [["a", "b"], ["z"], [""]])
def test_a_choice_takes_just_one_of_its_own_options(response):
    with pytest.raises(Refusal):
        is_right(question("choice", "abc", key=(0,)), response)


def test_options_that_are_pictures_are_told_apart():
    assert option_names(question("choice", ["[picture]"] * 2)) == ["1", "2"]


def after(*outcomes, check=""):
    posed = CourseQuestion("b", draw(question("choice", "ab", key=(0,)), {}), True, check=check)
    return Progress(posed, tuple(Given(("a",), right, NOON, check) for right in outcomes))


def minutes(count):
    return NOON + timedelta(minutes=count)


def test_a_second_miss_shows_the_key_and_rests_longer():
    once, twice = after(False), after(False, False)
    assert (once.may_see_key, once.rests_until()) == (False, minutes(2))
    assert (twice.may_see_key, twice.rests_until()) == (True, minutes(10))
    assert after(False, True).rests_until() is None


@pytest.mark.parametrize(("deadline", "end"), [(60, 10), (20, 5), (3, 0.25), (-1, 10)])
def test_a_rest_ends_in_time_for_a_deadline(deadline, end):
    assert after(False, False).rests_until([minutes(deadline)]) == minutes(end)


def test_an_approved_check_starts_afresh_and_has_its_second_try_at_once():
    assert after(False, check="fog").rests_until() is None
    practised = after(True)
    assert not replace(practised, posed=after(check="fog").posed).is_right


def test_a_review_asks_anew_what_was_right_some_time_ago():
    assert after(False, True).for_review(minutes(1)).is_right
    assert after(False, True).for_review(minutes(60)).tries == ()
