import numpy as np
import pytest

from analysis.findings import AnalysisError
from analysis.fitting.logistic import fit_logistic
from analysis.fitting.prerequisites import (
    concept_examples,
    describe_sections,
    fit_concept_pairs,
    section_examples,
)
from analysis.models.logistic import shipped
from analysis.prerequisites import edges, sections
from tests.analysis.written import book, section
from tests.sample_book import analysed_sample


def test_a_fitted_model_takes_its_features_unscaled():
    random = np.random.default_rng(1)
    large = random.normal(500, 100, 20_000)
    labels = random.random(len(large)) < 1 / (1 + np.exp(10 - 0.02 * large))
    model = fit_logistic({"large": large}, labels, looseness=10)
    assert model.weights["large"] == pytest.approx(0.02, rel=0.1)
    assert model.probabilities({"large": np.array([500.0])}) == pytest.approx(0.5, abs=0.03)


def test_concept_pairs_refit_to_the_features_that_ship():
    true = [("isobars", "air pressure"), ("dew point", "water vapour"), ("cold front", "front")]
    labels = dict.fromkeys(true, True) | {(b, a): False for a, b in true} | {("quark", "fog"): True}
    examples = concept_examples(analysed_sample()[0], labels)
    model = fit_concept_pairs([examples])
    assert list(model.probabilities(examples.features) > 0.5) == [True] * 3 + [False] * 3
    assert model.weights.keys() == shipped(edges.PREREQUISITE_MODEL).weights.keys()


def test_section_pairs_keep_their_labels_and_have_the_features_that_ship():
    text = "An electrolyte is a liquid that conducts a current."
    written = book(*(section(name, text) for name in "abcd"), section("e", "Rain falls."))
    examples = section_examples(describe_sections(written), {"b": set(), "c": {"a"}, "e": {"a"}})
    labels = dict(zip(examples.pairs, examples.labels, strict=True))
    assert labels == {("b", "a"): False, ("c", "a"): True, ("c", "b"): False}
    assert examples.features.keys() == shipped(sections.REQUIREMENT_MODEL).weights.keys()


def test_labels_for_another_book_are_refused():
    with pytest.raises(AnalysisError, match="No labelled pair occurs in 'A Test'"):
        concept_examples(book(section("a", "Rain falls.")), {("quark", "gluon"): True})
    with pytest.raises(AnalysisError, match="No book has the section 'b'"):
        section_examples(describe_sections(book(section("a", "Rain falls."))), {"b": {"a"}})
