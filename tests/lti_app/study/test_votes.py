import csv
import io

import pytest

from tests.lti_app.study.pages import link, passages, press, refresher, steps, words
from tests.people import sign_in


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
