from dataclasses import replace
from datetime import timedelta

import pytest
from sqlalchemy import select, update

from analysis.findings import Passage, Reminder, Why
from lti_app.course.changes import ShowingChange, Standing, StandingChange
from lti_app.course.edits import record_edit
from lti_app.course.summaries import Wording
from lti_app.study.refreshers import Goals, class_steps, effort_of
from lti_app.tables import now
from lti_app.tables.activities import Activity, Done, Grading
from lti_app.tables.courses import Launch
from tests.lti_app.study.pages import (
    line,
    link,
    open_link,
    passages,
    press,
    refresher,
    steps,
    words,
)
from tests.people import sign_in


def test_the_line_opens_the_books_own_paragraphs_in_teaching_order(student, at):
    assert line(student, at("2.3")).startswith("Before you read: 2 passages, ")
    page = student.page(refresher(student, at("2.3")))
    earlier, later = page.find_class("recalled")
    assert "From 1.2" in words(earlier)
    assert words(later.find(".//h2")) == "Dew point"
    assert words(later).startswith("2 of 2 Dew point I know this")  # before the passage, to skip it
    assert "Explains dew point, which your reading uses." in words(later)
    (paragraph,) = later.find_class("book")[0].iter("p")
    assert words(paragraph) in student.text(at("2.2"))
    assert page.xpath("//article//*[@class='primary']/text()") == ["Start reading"]


def test_a_section_that_needs_nothing_has_no_line(student, at):
    assert line(student, at("1.1")) is None


def test_knowing_a_passage_folds_it_for_that_student_until_they_doubt_it(app, student, at):
    page = refresher(student, at("2.3"))
    press(student, page, "I know this: Dew point")
    assert passages(student, at("2.3")) == ["1.2"]
    assert passages(sign_in(app, "Student 2", "student"), at("2.3")) == ["1.2", "2.2"]
    press(student, page, "Not sure: Dew point")
    assert passages(student, at("2.3")) == ["1.2", "2.2"]


def test_finishing_is_evidence_on_the_concepts_and_marks_nothing_done(db, student, at):
    reading = press(student, refresher(student, at("2.3")), "Start reading")
    assert words(reading.get_element_by_id("before")) == "Before you read: you are ready"
    assert "Known" in words(student.page("concepts/dew-point").get_element_by_id("belief"))
    assert db.scalars(select(Done)).all() == []
    assert "2.2" in steps(student, at("2.3"))


def test_a_passage_with_no_concept_is_finished_and_doubted_too(student, at):
    page = refresher(student, at("3.1"))
    press(student, page, "Start reading")
    assert passages(student, at("3.1")) == []
    press(student, at("2.1"), "Done")
    heading = student.page(page).xpath("//summary/bdi/text()")[-1]
    press(student, page, f"Not sure: {heading}")
    assert passages(student, at("3.1")) == ["2.1"]


def test_done_takes_a_sections_passages_away_and_undo_brings_them_back(student, at):
    press(student, at("2.2"), "Done")
    assert passages(student, at("2.3")) == ["1.2"]
    press(student, at("2.2"), "Undo")
    assert passages(student, at("2.3")) == ["1.2", "2.2"]


def test_a_covered_chapter_is_left_out_until_the_student_doubts_it(
    db, instructor, student, guide, at
):
    chapter = guide.sections[at("2.2").split("/")[-1]].parent
    change = StandingChange(Standing.COVERED, chapter, guide.book_id)
    record_edit(db, db.get(Launch, instructor.launch_id), Wording.SENTENCE(sentence="."), [change])
    db.commit()
    assert passages(student, at("2.3")) == ["1.2"]
    press(student, refresher(student, at("2.3")), "Not sure: Dew point")
    assert passages(student, at("2.3")) == ["1.2", "2.2"]


def test_one_who_read_it_weeks_ago_is_offered_a_reminder(app, db, student, at):
    for number in ("1.2", "2.2"):
        press(student, at(number), "Done")
    assert line(student, at("2.3")) == "Before you read: you are ready"
    db.execute(update(Done).values(done_at=now() - timedelta(weeks=3)))
    db.commit()
    student = sign_in(app, "Student 1", "student")
    assert line(student, at("2.3")).startswith("If you would like a reminder: 2 passages")
    assert passages(student, at("2.3")) == ["1.2", "2.2"]
    press(student, refresher(student, at("2.3")), "Start reading")
    assert line(student, at("2.3")) == "Before you read: you are ready"


def test_an_assignment_has_one_refresher_without_repeats(db, course, guide, student, key, at):
    readings = [key(number).split(":") for number in ("2.3", "2.4")]
    fields = {"title": "Clouds", "grading": Grading.SECTIONS, "points": 10, "link_id": "link"}
    db.add(Activity(course_id=course.id, key="week", readings=readings, **fields))
    db.commit()
    # Both need the air parcel, and 2.4 needs 2.3.
    for page in ("activities/week", at("2.3"), at("2.4")):
        assert passages(student, page) == ["1.2", "2.2"]
    reading = press(student, refresher(student, at("2.4")), "Start reading")
    assert words(reading.find(".//h1")).startswith("2.4")
    assert line(student, at("2.3")) == "Before you read: you are ready"
    assert "Marking an assigned section Done does" in student.text("activities/week")
    detour = student.page(f"{at('2.3')}?goal={key('3.1')}")
    assert "which counts for “Clouds”" in words(detour.find_class("step-end")[0])


def test_the_refresher_of_many_sections_is_kept_short(syllabus):
    late = tuple(key for key, reminders in syllabus.map.reminders.items() if reminders)[-2:]
    source = next(iter(syllabus.findings.sections))
    reminders = dict(syllabus.map.reminders)
    for number, key in enumerate(late):
        starts = range(5000 * number, 5000 * (number + 1), 1000)
        places = (Passage(source, start, start + 500) for start in starts)
        reminders[key] = tuple(Reminder(place, "", 1.5, 0.9, Why.CITED) for place in places)
    found = syllabus.findings
    sections = found.sections | {source: replace(found.sections[source], minutes=60)}
    longer = replace(syllabus.map, findings=replace(found, sections=sections), reminders=reminders)
    syllabus = replace(syllabus, stamp=("longer",), joined=replace(syllabus.joined, map=longer))
    assert effort_of(class_steps(syllabus, Goals(late))) == "5 passages, 8 minutes"


def test_a_leaning_sentence_opens_its_passage_and_leaves_the_text_whole(db, student, guide, at):
    page = student.page(at("2.3"))
    (mark,) = page.xpath("//a[@aria-label='Recall: Air parcel']")
    assert mark.text == "."
    assert mark.getparent().text_content().startswith("Follow an air parcel")
    passage = open_link(student, mark.get("href"))
    assert "From 1.2" in words(passage)
    assert link(passage, "Back to 2.3") == f"{student.url(at('2.3'))}#{mark.get('id')}"


def test_the_way_back_outlasts_next_and_done(student, at):
    address = refresher(student, at("2.3"))
    section = open_link(student, link(student.page(address), "Read the whole section"))
    back = link(section, "Back to your refresher")
    assert back.startswith(f"{address}#passage-")
    following = link(section, "Next")
    assert link(open_link(student, following), "Back to your refresher") == back
    assert "Start reading" in words(press(student, following, "Done, go back"))


def test_every_concept_has_a_path_and_its_section_keeps_its_own(student, guide):
    for concept in guide.findings.concepts.values():
        if concept.definition:
            assert student.page(f"path?concept={concept.id}").find_class("book"), concept.id
    reading = press(student, link(student.page("concepts/lapse-rate"), "Plan my"), "Start reading")
    assert "lapse rate" in " ".join(map(words, reading.find_class("sought")))
    assert reading.xpath("//a[@id='before']")


def test_a_withheld_book_is_in_no_refresher(db, instructor, student, guide, at):
    address = refresher(student, at("2.3"))
    passage = student.page(at("2.3")).find_class("leaning")[0].get("href")
    change = ShowingChange(False, book=guide.book_id)
    record_edit(db, db.get(Launch, instructor.launch_id), Wording.SENTENCE(sentence="."), [change])
    db.commit()
    assert student.get(address).status_code == student.get(passage).status_code == 404


def test_whole_sections_are_followed_as_they_were_listed(db, student, at, key):
    path = f"path/sections?goal={key('2.4')}"
    listed, opened = steps(student, at("2.4")), []
    address = link(student.page(path), "Start the path")
    while action := open_link(student, address).xpath("//form[@class='step-end']/@action"):
        opened.append(words(open_link(student, address).find(".//h1")).split()[0])
        assert len(opened) <= len(listed)
        address = student.post(action[0]).location
    assert opened == listed
    assert len(db.scalars(select(Done)).all()) == len(listed) > 1
    assert address == student.url(at("2.4"))


def test_the_time_that_one_has_is_remembered_and_a_finished_path_stays_finished(
    app, student, at, key
):
    path, unlimited = f"path/sections?goal={key('2.4')}", steps(student, at("2.4"))
    press(student, path, "Fit the path", minutes="3")
    student = sign_in(app, "Student 1", "student")
    assert refresher(student, at("2.4")) == student.url(path)
    assert student.page(path).get_element_by_id("minutes").value == "3"
    fitted = steps(student, at("2.4"))
    assert 0 < len(fitted) < len(unlimited)
    for _ in fitted:
        press(student, student.page(path).find_class("primary")[0].get("href"), "Done, go on")
    assert "You have finished it" in student.text(path)
    assert "section" not in line(student, at("2.4"))


def test_a_chosen_path_can_be_left_for_the_refresher(student, at, key):
    path = f"path/sections?goal={key('2.3')}"
    press(student, path, "Fit the path")
    assert "sections" in line(student, at("2.3"))
    press(student, path, "Take the short refresher instead")
    assert "2 passages" in line(student, at("2.3"))


def test_reading_a_doubted_section_again_settles_it(student, at, key):
    press(student, at("2.1"), "Done")
    press(student, "concepts/evaporation", "Not sure")
    path = student.page(f"path/sections?goal={key('2.2')}")
    press(student, link(path, "2.1 Water Vapour"), "Done, go on")
    assert "2.1" not in steps(student, at("2.2"))


@pytest.mark.parametrize("minutes", ["-1", "soon", "1e9", "601", "9" * 5000])
def test_a_time_that_is_no_number_of_minutes_is_refused(student, key, minutes):
    response = student.post(f"path/sections?goal={key('2.3')}", data={"minutes": minutes})
    assert response.status_code == 400
    assert "whole number of minutes" in response.text


def test_every_step_gives_a_reason_of_substance(student, guide):
    reasons = [
        words(reason)
        for section in guide.findings.sections
        for page in ("path", "path/sections")
        for reason in student.page(f"{page}?goal={guide.book_id}:{section}").xpath(
            "//*[@class='why-here'] | //*[@class='step-foot']/p"
        )
    ]
    assert len(reasons) > 20
    assert all(reason.startswith(("Explains ", "Gives background on ")) for reason in reasons)
