import numpy as np
import pytest
from scipy.special import expit

from analysis.learning.knowledge import (
    KNOWN,
    Evidence,
    Sign,
    domain_of,
    fit_rasch,
    forecast,
    make_domain,
    standing,
)
from tests.analysis.small_courses import MECHANICS


def believed(*signs, covered=(), guess=0.0, estimate=standing):
    domain = domain_of(MECHANICS, "general", covered)
    evidence = Evidence.of(((0, domain.index[key], sign, 0) for key, sign in signs), guess)
    probability = estimate(domain, domain.difficulty, evidence, 1)
    return dict(zip(domain.index, probability[0], strict=True))


def test_nothing_is_known_without_evidence():
    assert max(believed().values()) < 0.5


@pytest.mark.parametrize("sign", [Sign.READ, Sign.SAID_KNOWN, Sign.RIGHT])
def test_reading_saying_so_or_passing_a_check_makes_a_concept_known(sign):
    assert believed(("velocity", sign))["velocity"] >= KNOWN


@pytest.mark.parametrize("doubt", [Sign.WRONG, Sign.SAID_UNSURE])
@pytest.mark.parametrize("trust", [Sign.READ, Sign.SAID_KNOWN, Sign.RIGHT])
def test_the_latest_evidence_wins(doubt, trust):
    assert believed(("velocity", trust), ("velocity", doubt))["velocity"] < 0.5
    assert believed(("velocity", doubt), ("velocity", trust))["velocity"] >= KNOWN


def test_what_was_covered_is_known_until_the_student_says_otherwise():
    covered = {"velocity"}
    assert believed(("displacement", Sign.WRONG), covered=covered)["velocity"] >= KNOWN
    assert believed(("velocity", Sign.SAID_UNSURE), covered=covered)["velocity"] < 0.5


def test_knowing_a_concept_speaks_for_its_prerequisites_and_less_for_theirs():
    after, before = believed(("net-force", Sign.SAID_KNOWN)), believed()
    assert after["acceleration"] > after["velocity"] > before["velocity"]
    assert after["refraction"] == before["refraction"]


def test_lacking_a_prerequisite_speaks_against_what_builds_on_it():
    assert believed(("velocity", Sign.SAID_UNSURE))["acceleration"] < believed()["acceleration"]


def test_a_class_of_answers_reveals_abilities_and_difficulties():
    random = np.random.default_rng(1)
    ability, difficulty = random.normal(size=200), random.normal(size=40)
    right = random.random((200, 40)) < expit(ability[:, None] - difficulty)
    answers = Evidence.of((s, c, right[s, c], 0) for s, c in np.ndindex(right.shape))
    domain = make_domain(dict.fromkeys(map(str, range(40)), 0.0))
    rasch = fit_rasch(domain, answers, 200)
    assert np.corrcoef(rasch.ability, ability)[0, 1] > 0.9
    assert np.abs(rasch.difficulty - difficulty).mean() < 0.2

    newcomer = forecast(domain, rasch.difficulty, Evidence.of([]), 1)[0]
    assert np.corrcoef(newcomer, right.mean(axis=0))[0, 1] > 0.99


def test_guesses_do_not_make_a_concept_look_easy():
    random = np.random.default_rng(3)
    ability, guess = random.normal(size=400), np.tile([0.0, 0.25, 0.5], 8)
    knew = random.random((400, 24)) < expit(ability[:, None] - 0.5)
    right = knew | (random.random(knew.shape) < guess)
    rows = [(s, c, right[s, c], 0) for s, c in np.ndindex(right.shape)]
    domain = make_domain(dict.fromkeys(map(str, range(24)), 0.0))

    def gap(answers):
        return np.ptp(fit_rasch(domain, answers, 400).difficulty.reshape(8, 3).mean(axis=0))

    assert gap(Evidence.of(rows)) > 1
    assert gap(Evidence.of(rows, np.tile(guess, 400))) < 0.2


@pytest.mark.parametrize("estimate", [forecast, standing])
def test_a_right_answer_says_less_the_easier_it_is_to_guess(estimate):
    typed, choice, true_false, shown = (
        believed(("net-force", Sign.RIGHT), guess=guess, estimate=estimate)["acceleration"]
        for guess in (0, 0.25, 0.5, 1)
    )
    assert typed > choice > true_false > shown == pytest.approx(believed()["acceleration"])


def test_a_miss_raises_no_probability_and_a_right_answer_lowers_none():
    random = np.random.default_rng(4)
    domain = domain_of(MECHANICS, "general", covered={"kilogram"})
    for _ in range(10):
        rows = random.integers(0, [1, len(domain.index), len(Sign), 2], (30, 4))
        history = Evidence.of(rows, random.choice([0, 0.25, 0.5, 1], 30))
        states = [
            standing(domain, domain.difficulty, history.where(np.arange(count)), 1)
            for count in range(31)
        ]
        moves = np.diff(states, axis=0)
        assert moves[history.sign == Sign.WRONG].max(initial=0) < 1e-4
        assert moves[history.sign == Sign.RIGHT].min(initial=0) > -1e-4


@pytest.mark.parametrize("estimate", [forecast, standing])
def test_a_student_gets_the_same_estimate_alone_as_with_the_class(estimate):
    random = np.random.default_rng(2)
    domain = domain_of(MECHANICS, "general")
    evidence = Evidence.of(random.integers(0, [4, len(domain.index), len(Sign), 2], (60, 4)))
    together = estimate(domain, domain.difficulty, evidence, 4)
    own = evidence.where(evidence.student == 2)
    alone = Evidence(own.student * 0, own.concept, own.sign, own.fresh, own.guess)
    assert estimate(domain, domain.difficulty, alone, 1)[0] == pytest.approx(together[2])
