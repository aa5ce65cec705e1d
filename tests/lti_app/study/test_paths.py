import gc
import weakref
from dataclasses import replace

import msgspec
import pytest

from analysis.text.english.phrasing import why_needed
from lti_app.course.books import load_findings
from lti_app.course.changes import (
    Aid,
    AidChange,
    AidKind,
    TermMarkChange,
)
from lti_app.study.learners import learner_of
from lti_app.tables import new_id
from lti_app.tables.books import Edition
from tests.lti_app.study.pages import link, press, words


def test_a_concept_page_leads_to_its_neighbours(student, guide):
    concepts, edges = guide.findings.concepts, guide.findings.prerequisites
    edge = max(edges, key=lambda edge: edge.probability)
    page = student.page(f"concepts/{edge.concept}")
    assert student.url(f"concepts/{edge.needs}") in page.xpath("//figure//a/@href")
    assert why_needed(edge, concepts) in words(page)


def test_a_concept_page_lists_what_is_taught_with_it(student):
    companions = student.page("concepts/dew-point").xpath("//*[@class='concept-links']//a")
    assert "relative humidity" in map(words, companions)
    assert "dew point" not in map(words, companions)


def test_a_student_sees_and_corrects_what_we_believe(student):
    assert "Not known yet" in student.text("concepts/dew-point")
    page = press(student, "concepts/dew-point", "I know this")
    assert "Known 97% likely: you said that you know it" in words(page)
    assert "1 of " in words(student.page("knowledge").xpath("//summary[contains(., 'Water')]")[0])


def test_what_to_read_next_moves_on_as_sections_are_read(student, at):
    def ready():
        return [
            words(a).split()[0]
            for a in student.page("knowledge").xpath("//*[@class='prospects']//a")
        ]

    assert ready()[0] == "1.1"
    press(student, at("1.1"), "Done")
    assert ready()[0] == "1.2"


def test_an_aid_from_staff_shows_as_text_even_on_an_easy_section(student, at, edit):
    section = at("1.1").split("/")[-1]
    edit(AidChange, "a1", Aid("a1", section, AidKind.NOTE, "<i>Tip</i>", "Go slow"))
    page = student.page(at("1.1"))
    assert words(page.find_class("badge")[0]) == "From your instructor: 1 aid"
    assert "<i>Tip</i> Go slow" in words(page.get_element_by_id("aids"))


def test_a_term_with_no_definition_opens_an_excerpt_that_says_what_it_is(student, at, db, guide):
    concepts = {
        key: replace(concept, definition="", excerpt=f"Here is <{concept.name}>.")
        for key, concept in guide.findings.concepts.items()
    }
    edition = db.get_one(Edition, guide.edition_id)
    edition.findings = msgspec.json.encode(replace(load_findings(edition), concepts=concepts))
    edition.revision = new_id()
    db.commit()
    page = student.page(at("2.4"))
    key = page.find_class("marked-term")[0].get("id").removeprefix("term-")
    quoted = f"From the text: “{concepts[key].excerpt}”"
    assert words(page.get_element_by_id(f"meaning-{key}")) == quoted
    address = link(page.get_element_by_id(f"definition-{key}"), "Show the passage")
    passage = words(student.page(address).find_class("book")[0])
    assert passage.startswith(words(student.page(f"concepts/{key}").find_class("book")[0]))
    assert concepts[key].name in passage.lower()


def test_marks_are_few_and_follow_the_rulings_of_staff(student, at, edit):
    def marked():
        return [mark.get("id") for mark in student.page(at("2.4")).find_class("marked-term")]

    first, *others = marked()
    assert len(set(others) - {first}) == len(others) < 8
    edit(TermMarkChange, first.removeprefix("term-"), False)
    assert first not in marked()


@pytest.mark.parametrize(
    "data",
    [
        {"claim": "known", "section": "no:such"},
        {"claim": "known", "concept": "no-such"},
        {"claim": "read", "concept": "dew-point"},
        {"claim": "known"},
    ],
)
def test_a_claim_on_nothing_in_the_course_is_refused(student, data):
    assert student.post("claims", data=data).status_code in (400, 404)


def test_a_remembered_estimate_does_not_keep_a_course_in_memory(db, syllabus, student):
    evicted = replace(syllabus)
    learner_of(db, evicted, student.user_id)
    remains = weakref.ref(evicted)
    del evicted
    gc.collect()
    assert remains() is None
