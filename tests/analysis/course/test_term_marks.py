from dataclasses import replace

from analysis.course.term_marks import terms_to_mark
from analysis.findings import Use
from tests.analysis.small_courses import MECHANICS


def marked(*uses, ruled=None, findings=MECHANICS):
    section = replace(findings.sections["forces"], uses=uses)
    findings = replace(findings, sections=findings.sections | {"forces": section})
    return [use.concept for use in terms_to_mark(findings, "forces", "general", ruled or {})]


def use(concept, start):
    return Use(concept, 1, start, start + 10, significance=0.8)


def test_a_term_is_not_marked_in_the_passage_that_explains_it():
    assert marked(use("net-force", 10), use("acceleration", 200)) == ["acceleration"]


def test_of_two_neighbouring_terms_the_prerequisite_is_marked():
    assert marked(use("refraction", 100), use("acceleration", 115)) == ["acceleration"]


def test_an_everyday_word_is_marked_only_if_staff_ask():
    plain = replace(MECHANICS.concepts["kilogram"], difficulty={"general": 1.5})
    findings = replace(MECHANICS, concepts=MECHANICS.concepts | {"kilogram": plain})
    assert marked(use("kilogram", 0), findings=findings) == []
    assert marked(use("kilogram", 0), findings=findings, ruled={"kilogram": True}) == ["kilogram"]


def test_a_term_is_marked_only_if_it_has_a_definition_or_an_excerpt_to_open():
    def marked_with(**words):
        concept = replace(MECHANICS.concepts["acceleration"], definition="", **words)
        findings = replace(MECHANICS, concepts=MECHANICS.concepts | {concept.id: concept})
        return marked(use("acceleration", 200), findings=findings)

    assert (marked_with(), marked_with(excerpt="It speeds up.")) == ([], ["acceleration"])
