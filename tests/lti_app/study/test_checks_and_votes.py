import csv
import io
from dataclasses import replace

import pytest
from sqlalchemy import select
from werkzeug.datastructures import MultiDict

from lti_app.course.checks import approved_checks, check_token, concept_behind, question_on
from lti_app.study.learners import learner_of
from lti_app.tables.practice import Attempt
from tests.lti_app.study.pages import last_part, link, passages, press, refresher, steps, words
from tests.people import sign_in


@pytest.fixture
def check(db, course, guide):
    """The first check on section 2.1."""
    home = guide.findings.concepts["evaporation"].home
    concepts = [concept for concept in guide.findings.concepts.values() if concept.home == home]
    return next(filter(None, (question_on(db, course, guide, c.id) for c in concepts))).check


@pytest.fixture
def ask(guide, check):
    return f"checks/{guide.book_id}/{check_token(check.concept)}"


@pytest.fixture
def review(guide, check):
    chapter = guide.sections[guide.findings.concepts[check.concept].home].parent
    return f"review/{guide.book_id}/checks/{chapter}"


def test_a_right_answer_makes_the_concept_known(student, ask, check):
    assert "Right:" in words(press(student, ask, "Answer", chosen=check.answer))
    assert "you passed its quick check" in student.text(f"concepts/{check.concept}")


def test_no_address_gives_the_answer_away(student, at):
    address = link(student.page(refresher(student, at("2.2"))), "Try a quick check")
    page = student.page(address)
    options = page.xpath("//input[@name='chosen']/@value")
    places = [last_part(place) for place in (address, *page.xpath("//form/@action"))]
    assert len(options) == 4
    assert not any(option.split()[0].lower() in place for option in options for place in places)


def test_a_practice_check_shows_its_answer_and_takes_no_second(db, student, ask, check):
    assert f"The answer is {check.answer}" in words(press(student, ask, "I don’t know"))
    student.post(ask, data={"attempt": 2, "chosen": check.answer})
    assert db.scalars(select(Attempt.correct)).all() == [False]


def test_classmates_answers_set_a_newcomers_prior_but_guests_do_not(app, db, syllabus, ask, check):
    def prior(role):
        for number in range(8):
            person = sign_in(app, f"{role} {number}", role)
            person.post(ask, data={"attempt": 1, "chosen": check.answer})
        return learner_of(db, replace(syllabus), 0).knowledge.concepts[check.concept]

    untouched = learner_of(db, syllabus, 0).knowledge.concepts[check.concept]
    assert prior("guest") == untouched
    assert prior("student") > untouched + 0.2


def test_an_approved_check_gives_two_tries_and_hides_the_answer_between_them(
    db, course, guide, instructor, student, at, ask, review, check
):
    press(student, ask, "I don’t know")  # practice, which must not use up a try
    press(instructor, review, f"Approved: {check.answer}")
    db.refresh(course)
    assert list(approved_checks(db, course, guide).values()) == [[check.concept]]

    page = press(student, at("2.1"), "Answer", chosen=check.wrong[0])
    assert "one more try" in words(page)
    assert "The answer is" not in words(page)
    student.post(ask, data={"attempt": 1, "chosen": check.wrong[0]})  # the form sent twice
    assert "Right at the second try" in words(press(student, ask, "Answer", chosen=check.answer))
    tries = select(Attempt.correct).filter_by(check_id=check.concept).order_by(Attempt.number)
    assert db.scalars(tries).all() == [False, True]


@pytest.mark.parametrize("status", ["hidden", "approved"])
def test_a_hidden_or_graded_check_is_not_offered_on_a_path(instructor, student, guide, at, status):
    def offered():
        addresses = student.page(refresher(student, at("2.2"))).xpath(
            "//*[@id='check-yourself']/@href"
        )
        return [concept_behind(guide, last_part(address)) for address in addresses]

    first = offered()
    instructor.post(f"review/{guide.book_id}/checks", data={"check": first, "status": status})
    assert first and offered() != first


def test_a_hidden_check_cannot_be_answered(instructor, student, ask, review, check):
    press(instructor, review, f"Hidden: {check.answer}")
    assert student.post(ask, data={"attempt": 1, "chosen": check.answer}).status_code == 404


def test_approving_all_passes_over_a_check_hidden_meanwhile(
    instructor, student, ask, review, check
):
    stale = instructor.page(review).xpath("//form[input[@name='only']]")[0]
    press(instructor, review, f"Hidden: {check.answer}")
    fields = MultiDict([*stale.form_values(), ("status", "approved")])
    assert instructor.post(stale.action, data=fields).status_code == 303
    assert student.get(ask).status_code == 404


def test_students_get_the_instructors_wording(instructor, student, guide, ask, check):
    address = f"review/{guide.book_id}/checks/{check.concept}/words"
    form = {"question": "Is 1 < 2 & <b>why</b>?", "answer": "Yes", "wrong answer 1": "No"}
    assert instructor.post(address, data=form | {"wrong answer 2": " yes "}).status_code == 400
    instructor.post(address, data=form)
    assert "Is 1 < 2 & <b>why</b>?" in student.text(ask)
    assert student.post(ask, data={"attempt": 1, "chosen": check.answer}).status_code == 400
    assert "Right: Yes" in words(press(student, ask, "Answer", chosen="Yes"))


def test_only_the_instructor_sees_how_the_class_answered(
    app, instructor, student, ask, review, check
):
    designer = sign_in(app, "Designer", "designer")
    press(student, ask, "Answer", chosen=check.answer)
    assert "Right at the first try: 1 of 1" in instructor.text(review)
    assert "first try" not in designer.text(review)
    assert student.get(review).status_code == designer.get("suggestions").status_code == 403


def ballot(student, path):
    return link(student.page(refresher(student, path)), "Is something missing")


def test_an_accepted_vote_takes_a_section_off_everyones_path_by_every_route(
    instructor, student, at
):
    press(student, ballot(student, at("2.4")), "Not needed: 1.2")  # 2.3 needs it too
    assert "1.2" in steps(student, at("2.4"))
    assert "1 suggestion waits for you" in instructor.text("class")
    assert "does not need 1.2" in instructor.text("suggestions")
    decided = words(press(instructor, "suggestions", "Accept"))
    assert "Nothing waits for you" in decided
    assert "No, as you decided" in decided
    assert "waits for you" not in instructor.text("class")
    assert "1.2" not in steps(student, at("2.4")) + passages(student, at("2.4"))


@pytest.mark.parametrize(("decision", "label"), [("Accept", "1"), ("Dismiss", "0")])
def test_a_missing_step_is_decided_and_exported(instructor, student, at, key, decision, label):
    press(student, ballot(student, at("3.1")), "Suggest it", candidate=key("1.3"))
    press(instructor, "suggestions", decision)
    assert ("1.3" in passages(student, at("3.1"))) == (decision == "Accept")
    text = instructor.get("suggestions/pairs.csv").data.decode("utf-8-sig")
    (row,) = csv.DictReader(io.StringIO(text))
    assert (row["concept"][:3], row["candidate"][:3], row["label"]) == ("3.1", "1.3", label)
    assert (row["votes_needed"], row["decided_by"]) == ("1", "instructor")


def test_a_vote_on_a_shared_refresher_is_for_every_section_that_leans_on_it(
    instructor, student, key
):
    goals = f"goal={key('2.3')}&goal={key('2.4')}"
    press(student, f"votes?{goals}", "Not needed: 1.2")
    assert "2 suggestions wait" in instructor.text("class")
    for _ in range(2):
        press(instructor, "suggestions", "Accept")
    assert "1.2 " not in student.text(f"path?{goals}") + student.text(f"path/sections?{goals}")


def test_only_an_earlier_section_can_be_missing(student, at, key):
    offered = student.page(ballot(student, at("2.2"))).xpath("//option/text()")
    assert offered[-1].startswith(("1.", "2 "))
    assert not any(title.startswith(("2.2", "2.3", "3.")) for title in offered)
    vote = {"section": key("2.2"), "candidate": key("2.3"), "needed": "yes"}
    assert student.post("votes", data=vote).status_code == 400


def test_a_dismissed_suggestion_returns_when_enough_others_vote(app, instructor, student, key):
    vote = {"section": key("2.2"), "candidate": key("2.1"), "needed": "no"}
    student.post("votes", data=vote)
    press(instructor, "suggestions", "Dismiss")
    for person in (student, sign_in(app, "B", "student"), sign_in(app, "C", "student")):
        person.post("votes", data=vote)
    assert "Nothing waits for you" in instructor.text("suggestions")
    sign_in(app, "D", "student").post("votes", data=vote)
    assert "Many have voted since" in instructor.text("suggestions")
    assert "Nothing waits for you" in words(press(instructor, "suggestions", "Dismiss"))


def test_a_student_has_one_vote_and_a_tie_is_no_suggestion(app, instructor, student, key):
    pair = {"section": key("2.2"), "candidate": key("2.1")}
    for person, needed in [(student, "no"), (student, "no"), (sign_in(app, "B", "student"), "yes")]:
        person.post("votes", data=pair | {"needed": needed})
    assert "Nothing waits for you" in instructor.text("suggestions")
    assert b'"2.1 Water Vapour","",1,1' in instructor.get("suggestions/pairs.csv").data


def test_a_passage_from_a_doubtful_section_can_be_voted_out(instructor, student, at):
    assert (steps(student, at("3.1")), passages(student, at("3.1"))) == (["1.1"], ["1.1", "2.1"])
    press(student, ballot(student, at("3.1")), "Not needed: 2.1")
    assert "does not need 2.1" in instructor.text("suggestions")
    press(instructor, "suggestions", "Accept")
    assert passages(student, at("3.1")) == ["1.1"]
