"""What answers to questions do to a reader's paths."""

from dataclasses import replace

import pytest

from lti_app.course.questions import find_question
from lti_app.study.learners import learner_of
from tests.lti_app.practice.answering import address_of, respond, stored_questions
from tests.lti_app.study.pages import (
    last_part,
    link,
    open_link,
    passages,
    refresher,
    steps,
    words,
)
from tests.people import sign_in


@pytest.fixture
def offered(db, course, guide, student, at):
    """The question that would shorten the refresher for 2.3, and the query of its address."""
    address = link(student.page(refresher(student, at("2.3"))), "by answering a question")
    return find_question(db, course, guide, last_part(address)), "?" + address.partition("?")[2]


def test_a_right_answer_shortens_the_refresher_and_says_so(student, at, offered):
    posed, query = offered
    page = open_link(student, respond(student, posed, right=True, query=query).location)
    assert "is no longer in your refresher. Your refresher now: 1 passage" in words(page)
    assert len(passages(student, at("2.3"))) == 1
    assert "last question on it right" in student.text(f"concepts/{posed.question.concepts[0]}")


def test_no_miss_shortens_a_path(db, course, guide, student, at):
    def paths():
        goals = map(at, ("2.2", "2.3", "2.4"))
        return [
            {*passages(student, goal), *(f"all {n}" for n in steps(student, goal))}
            for goal in goals
        ]

    before = paths()
    for number, posed in enumerate(stored_questions(db, course, guide, is_practice=True)[:12]):
        student.post(address_of(posed), data={"attempt": 1, "pass": ""})
        if number % 4 == 0:
            assert all(map(set.issubset, before, paths()))


def test_a_miss_opens_the_refreshers_passage_only_while_the_reader_needs_it(
    db, course, guide, student, at
):
    def earlier(posed):
        return student.page(address_of(posed)).xpath("//details[@class='explaining']")

    asked = stored_questions(db, course, guide, section_id=last_part(at("2.3")))
    for posed in asked:
        student.post(address_of(posed), data={"attempt": 1, "pass": ""})
    leaning = next(filter(earlier, asked))
    assert "It builds on an earlier passage" in words(earlier(leaning)[0])
    for form in student.page(refresher(student, at("2.3"))).find_class("passage-claim"):
        student.post(form.action, data={"claim": "known"})
    assert not earlier(leaning)


def test_classmates_answers_set_a_newcomers_prior_but_guests_do_not(app, db, syllabus, offered):
    posed, _ = offered

    def prior(role):
        for number in range(8):
            respond(sign_in(app, f"{role} {number}", role), posed, right=True)
        refitted = replace(syllabus, stamp=(*syllabus.stamp, role))
        return learner_of(db, refitted, 0).knowledge.concepts[posed.question.concepts[0]]

    untouched = learner_of(db, syllabus, 0).knowledge.concepts[posed.question.concepts[0]]
    assert prior("guest") == untouched
    assert prior("student") > untouched + 0.2
