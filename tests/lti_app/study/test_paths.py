import gc
import random
import weakref
from dataclasses import replace

import msgspec
import pytest
from sqlalchemy import select

from analysis.learning.knowledge import KNOWN
from analysis.text.english.phrasing import why_needed
from lti_app.course.changes import (
    Aid,
    AidChange,
    AidKind,
    Standing,
    StandingChange,
    TermMarkChange,
)
from lti_app.study.learners import class_knowledge, learner_of
from lti_app.tables import new_id
from lti_app.tables.activities import Done
from lti_app.tables.books import Edition
from lti_app.tables.study import Answer
from tests.lti_app.study.pages import last_part, link, open_link, press, steps, words
from tests.people import sign_in


def whole_path(key, number):
    return f"path?goal={key(number)}&all=1"


def test_a_section_shows_what_to_read_first_and_why(student, at):
    before = student.page(at("2.3")).get_element_by_id("before")
    assert words(before.find("summary")).startswith("Before you read: ")
    step = next(step for step in before.find_class("step") if words(step).startswith("2.2"))
    assert "dew point" in words(step)
    assert " min" in words(step)


def test_the_first_section_has_no_line_above_it(student, at):
    assert "Before you read" not in student.text(at("1.1"))


def test_knowing_a_step_shortens_the_path_for_good_and_for_that_student_alone(app, student, at):
    before = steps(student, at("2.2"))
    press(student, at("2.2"), "I know this: 2.1")
    after = steps(sign_in(app, "Student 1", "student"), at("2.2"))
    assert "2.1" not in after
    assert set(after) < set(before)
    assert steps(sign_in(app, "Student 2", "student"), at("2.2")) == before


def test_not_sure_puts_a_step_back(student, at):
    press(student, at("2.2"), "I know this: 2.1")
    press(student, at("2.2"), "Not sure: 2.1")
    assert "2.1" in steps(student, at("2.2"))


def test_a_section_marked_done_leaves_the_path(student, at):
    press(student, at("2.1"), "Done")
    assert "2.1" not in steps(student, at("2.2"))


def test_a_covered_chapter_is_left_out_until_the_student_doubts_it(student, guide, at, edit):
    edit(StandingChange, guide.sections[at("2.1").split("/")[-1]].parent, Standing.COVERED)
    assert "2.1" not in steps(student, at("2.2"))
    press(student, at("2.2"), "Not sure: 2.1")
    assert "2.1" in steps(student, at("2.2"))


def test_a_step_opens_at_its_passage_with_a_way_back(student, at):
    address = link(student.page(at("2.2")), "2.1 Water Vapour")
    step = open_link(student, address)
    assert words(step.get_element_by_id(address.partition("#")[2]))
    assert link(step, "Back to 2.2 Humidity") == student.url(at("2.2"))


def test_finishing_each_step_leads_to_the_next_and_then_to_the_goal(db, student, at, key):
    address = student.page(whole_path(key, "2.3")).xpath("//li[@class='step'][not(dl)]//a/@href")[0]
    for _ in range(10):
        action = open_link(student, address).xpath("//form[contains(@action, '/read')]/@action")
        if not action:
            break
        address = student.post(action[0]).location
    assert address == student.url(at("2.3"))
    assert at("2.2").split("/")[-1] in db.scalars(select(Done.section_id)).all()


def test_reading_a_doubted_section_again_settles_it(student, at):
    press(student, at("2.1"), "Done")
    press(student, at("2.2"), "Not sure: 2.1")
    press(student, link(student.page(at("2.2")), "2.1 Water Vapour"), "Done, go on")
    assert "2.1" not in steps(student, at("2.2"))


def test_a_time_budget_is_kept(student, key):
    summary = words(student.page(f"path?goal={key('2.3')}&minutes=1").xpath("//summary")[0])
    assert summary.endswith(", 1 minute")


@pytest.mark.parametrize("minutes", ["-1", "soon", "1e9", "601", "9" * 5000])
def test_a_budget_that_is_no_number_of_minutes_is_refused(student, key, minutes):
    response = student.get(f"path?goal={key('2.3')}&minutes={minutes}")
    assert response.status_code == 400
    assert "whole number of minutes" in response.text


def test_a_path_to_several_sections_does_not_list_them_as_preparation(student, key):
    assert {"2.2", "2.3"}.isdisjoint(steps(student, f"{whole_path(key, '2.3')}&goal={key('2.2')}"))


def test_a_concept_page_leads_to_its_neighbours_and_to_a_path(student, guide):
    concepts, edges = guide.findings.concepts, guide.findings.prerequisites
    edge = max(edges, key=lambda edge: edge.probability)
    page = student.page(f"concepts/{edge.concept}")
    assert student.url(f"concepts/{edge.needs}") in page.xpath("//figure//a/@href")
    assert why_needed(edge, concepts) in words(page)
    home = guide.sections[concepts[edge.concept].home].title
    assert f"Then read {home}" in words(open_link(student, link(page, "Plan my path")))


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


def test_readers_share_a_drawn_path_only_if_all_of_it_is_the_same(app, db, course, guide, at, key):
    draw = random.Random(0)
    numbers = [section.number for section in guide.book.sections if "." in section.number]
    readers = [sign_in(app, f"Reader {number}", "student") for number in range(16)]
    for reader in readers:
        known = [key(number) for number in draw.sample(numbers, draw.randint(1, 6))]
        assert reader.post("claims", data={"section": known, "claim": "known"}).status_code == 303
        row = {"user_id": reader.user_id, "course_id": course.id, "book_id": guide.book_id}
        row |= {"check_id": "", "attempt": 1, "chosen": "", "correct": False}
        asked = draw.sample(list(guide.findings.concepts), 9)
        db.add_all(Answer(**row, concept_id=concept) for concept in asked)
        db.commit()

    def drawn(reader, path):
        panel = reader.page(path).xpath("//*[@id='before']")
        links = [last_part(address) for element in panel for address in element.xpath(".//a/@href")]
        return ("".join(map(words, panel)), *links)

    shared = {(n, reader.user_id): drawn(reader, at(n)) for n in numbers for reader in readers}
    alone = {
        (n, reader.user_id): drawn(reader, f"path?goal={key(n)}")
        for n in numbers
        for reader in readers
    }
    assert shared == {
        case: ("",) if "nothing is needed" in panel[0] else panel for case, panel in alone.items()
    }
    assert len(numbers) < len(set(shared.values())) < len(shared)


def test_a_term_with_no_definition_opens_an_excerpt_that_says_what_it_is(student, at, db, guide):
    concepts = {
        key: replace(concept, definition="", excerpt=f"Here is <{concept.name}>.")
        for key, concept in guide.findings.concepts.items()
    }
    edition = db.get_one(Edition, guide.edition_id)
    edition.findings = msgspec.json.encode(replace(guide.findings, concepts=concepts))
    edition.revision = new_id()
    db.commit()
    page = student.page(at("2.4"))
    key = page.find_class("marked-term")[0].get("id").removeprefix("term-")
    quoted = f"From the text: “{concepts[key].excerpt}”"
    assert words(page.get_element_by_id(f"meaning-{key}")) == quoted
    assert quoted in student.text(f"concepts/{key}")
    assert "quick check" not in words(page.get_element_by_id("before"))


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


def test_the_class_table_holds_each_students_own_estimate_and_no_staff(
    app, db, syllabus, student, instructor, at
):
    other = sign_in(app, "Student 2", "student")
    press(student, at("2.1"), "Done")
    press(other, "concepts/dew-point", "I know this")
    press(instructor, "concepts/fog", "I know this")
    table = class_knowledge(db, syllabus)
    assert table.students == [student.user_id, other.user_id]
    for user_id, row in zip(table.students, table.probability, strict=True):
        own = learner_of(db, syllabus, user_id).knowledge.concepts
        assert row.tolist() == pytest.approx(list(own.values()))
    assert (table.probability[:, syllabus.domain.index["dew-point"]] >= KNOWN).tolist() == [0, 1]


def test_a_remembered_estimate_does_not_keep_a_course_in_memory(db, syllabus, student):
    evicted = replace(syllabus)
    learner_of(db, evicted, student.user_id)
    remains = weakref.ref(evicted)
    del evicted
    gc.collect()
    assert remains() is None


def test_taking_back_done_puts_the_step_back_at_once(student, at):
    press(student, at("2.1"), "Done")
    assert "2.1" not in steps(student, at("2.2"))
    press(student, at("2.1"), "Undo")
    assert "2.1" in steps(student, at("2.2"))
