import msgspec
import pytest

from analysis.course.corrections import with_concepts
from analysis.findings import Concept, Passage, Prerequisite, Reason
from analysis.text.english.phrasing import why_hard, why_needed
from tests.sample_book import analysed_sample

CONCEPTS = {key: Concept(key, key, "s", Passage("s", 0, 1)) for key in ("dew", "fog")}


@pytest.mark.parametrize(
    ("stored", "sentence"),
    [
        ({"code": "sentences"}, "Long sentences."),
        ({"code": "long-words"}, "Long words."),
        ({"code": "vocabulary", "concepts": ["dew"]}, "Hard terms, such as “dew”."),
        ({"code": "burden", "concepts": ["fog"]}, "It uses “fog”, which the book explains later."),
    ],
)
def test_a_reason_stored_without_its_arguments_is_still_worded(stored, sentence):
    reason = msgspec.convert(stored | {"words": "Old words.", "points": 5}, Reason)
    assert why_hard(reason, CONCEPTS) == sentence


def test_a_prerequisite_stored_without_its_basis_is_still_worded():
    stored = {"concept": "fog", "needs": "dew", "probability": 0.7, "evidence": "Old words."}
    edge = msgspec.convert(stored, Prerequisite)
    assert why_needed(edge, CONCEPTS) == "The book explains “fog” using “dew”."


def test_a_term_that_staff_remove_leaves_the_reasons_too():
    _, findings = analysed_sample()
    section, reason = next(
        (section.id, reason)
        for section in findings.sections.values()
        if section.enrichment
        for reason in section.enrichment.reasons
        if reason.concepts
    )
    name = f"“{findings.concepts[reason.concepts[0]].name}”"
    assert name in why_hard(reason, findings.concepts)
    revised = with_concepts(findings, [], reason.concepts)
    for kept in revised.sections[section].enrichment.reasons:
        assert name not in why_hard(kept, revised.concepts)
