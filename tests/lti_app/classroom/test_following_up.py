"""The grid, each student's page and the lists of whom to remind."""

import csv
import io
from dataclasses import replace
from datetime import timedelta

import pytest
from sqlalchemy import update

from lti_app.classroom import jobs, records
from lti_app.classroom.recipients import recipients_of
from lti_app.tables import now
from lti_app.tables.activities import Delivery, Done, Grade
from lti_app.tables.courses import User
from tests.browsing import accessibility_faults, scrolls_sideways
from tests.lti_app.assignments import grading
from tests.lti_app.assignments.teaching import in_minutes, schedule
from tests.lti_app.notes import noting
from tests.lti_app.practice.answering import respond, stored_questions
from tests.platforms.base import INSTRUCTOR, LEARNER

DAY = 24 * 60
NAMES = ("Zoe Adams", "Vic Brown", "Eve Chen", "Tim Diaz", "Ada Evans", "Lou Fox")


class Term:
    """Two weeks are past. Zoe kept up, Vic vanished after the first, Eve is excused from the
    second, Tim has longer for it, Ada only said what she knows, and Lou was late."""

    def __init__(self, room):
        self.room = room
        weeks = [("1.1", -8 * DAY), ("1.2", -DAY), ("1.3", 6 * DAY)]
        self.links = [
            room.pick(section, title=f"Week {number}", due=in_minutes(due))[0]
            for number, (section, due) in enumerate(weeks, 1)
        ]
        self.keys = [link.custom["activity"] for link in self.links]
        room.pick("2.1", title="Never saved")
        enrolled = [room.student, *(room.enrol(name, LEARNER) for name in NAMES[1:])]
        for person, name, group in zip(enrolled, NAMES, (5, 5, 6, 5, 6, 6), strict=True):
            person.name, person.groups = name, (group,)
        for link in self.links:
            room.launch(enrolled[0], link)
        self.people = [room.launch(person, self.links[0]) for person in enrolled]
        self.teacher = room.launch(room.teacher, self.links[0])
        zoe, vic, eve, tim, ada, lou = self.people
        room.mark(zoe, "1.1", "1.2", "2.1", "2.2")
        for person in (vic, eve, tim, lou):
            room.mark(person, "1.1")
        with room.site.session() as db, db.begin():
            db.execute(update(Done).values(done_at=now() - timedelta(days=9)))
        room.mark(lou, "1.2")
        claim = {"claim": "known", "section": f"{room.guide.book_id}:{room.section('1.1')}"}
        assert ada.post("claims", data=claim).status_code == 303
        grading.excuse(self.teacher, self.links[1], eve.user_id)
        grading.extend(self.teacher, self.links[1], tim.user_id, in_minutes(DAY))

    def listed(self, query):
        return self.teacher.page(f"class/reminders?{query}").xpath("//*[@id='listed']//bdi/text()")


@pytest.fixture
def term(moodle):
    return Term(moodle)


def table_of(person, query=""):
    text = person.get(f"class/students.csv{query}").data.decode("utf-8-sig")
    return {row["Name"]: row for row in csv.DictReader(io.StringIO(text))}


def grid_of(person, query=""):
    rows = person.page(f"class/students{query}").xpath("//tbody/tr")
    return {row.xpath("string(th/a)"): row.xpath("td/span/@aria-label") for row in rows}


def test_the_grid_the_table_and_the_lists_agree_on_who_stands_where(term, db):
    expected = {
        "Zoe Adams": ["done", "done", "not started"],
        "Vic Brown": ["done", "behind", "not started"],
        "Eve Chen": ["done", "excused", "not started"],
        "Tim Diaz": ["done", "not started", "not started"],
        "Ada Evans": ["behind", "behind", "not started"],
        "Lou Fox": ["done", "late", "not started"],
    }
    assert list(grid_of(term.teacher).items()) == list(expected.items())
    table = table_of(term.teacher)
    assert {name: [row[f"Week {n}"] for n in "123"] for name, row in table.items()} == expected
    assert [row["Week 2: points out of 10"] for row in table.values()] == [
        *("10.0", "0.0", "", "", "0.0", "0.0")
    ]
    assert table["Zoe Adams"]["Assigned sections done"] == "2"
    assert "Never saved" not in term.teacher.text("class") + str(table)

    assert term.listed(f"activity={term.keys[1]}") == ["Vic Brown", "Ada Evans"]
    assert term.listed(f"activity={term.keys[1]}&show=unfinished") == ["Tim Diaz"]
    assert term.listed(f"activity={term.keys[2]}") == list(NAMES)
    assert term.listed("show=not-started") == ["Ada Evans"]
    assert list(grid_of(term.teacher, "?show=behind&group=Moodle group 5")) == ["Vic Brown"]
    assert "Remind 2 studentsThey are behind on “Week 2”" in term.teacher.text("class")

    in_lms = {"activity_key": term.keys[0], "user_id": term.people[4].user_id}
    db.merge(Grade(course_id=term.room.course_id, **in_lms, delivery=Delivery.EXCUSED))
    db.commit()
    assert term.listed(f"activity={term.keys[0]}") == []

    room = term.room
    assistant = room.launch(room.enrol("Helper", INSTRUCTOR, roster_roles=[LEARNER], groups=(5,)))
    assert list(grid_of(assistant)) == list(table_of(assistant)) == [*NAMES[:2], "Tim Diaz"]
    assert "Ada Evans" not in assistant.text("class/reminders")
    assert assistant.get(f"class/students/{term.people[4].user_id}").status_code == 404
    buttons = assistant.page(f"class/students/{term.people[1].user_id}").xpath("//main//button")
    assert {button.text for button in buttons} == {"Extend"}


def test_stored_records_are_used_but_never_stale(term, site, monkeypatch):
    made, make_records = [], records.make_records

    def counting(db, course, students, reusable):
        made.extend(students)
        return make_records(db, course, students, reusable)

    def worked_out_after(change):
        jobs.sweep(site)
        change()
        made.clear()
        return grid_of(term.teacher), made

    monkeypatch.setattr(jobs, "LARGE_CLASS", 0)
    monkeypatch.setattr(records, "make_records", counting)
    room, vic, fresh = term.room, term.people[1], grid_of(term.teacher)
    assert worked_out_after(lambda: None) == (fresh, [])

    grid, students = worked_out_after(lambda: room.mark(vic, "1.2"))
    assert (grid["Vic Brown"][1], students) == ("late", [vic.user_id])
    grid, students = worked_out_after(lambda: grading.accommodate(term.teacher, vic.user_id, 3))
    assert (grid["Vic Brown"][1], students) == ("done", [vic.user_id])
    grid, _ = worked_out_after(lambda: room.launch(room.teacher, room.pick("2.1")[0]))
    assert grid["Zoe Adams"][3] == "done"

    later = in_minutes(DAY)
    grid, _ = worked_out_after(lambda: schedule(term.teacher, term.links[0], due=later))
    assert grid["Ada Evans"][:2] == ["behind", "not started"]  # the columns go by date

    next_week = now() + timedelta(days=7)
    grid, students = worked_out_after(
        lambda: monkeypatch.setattr("lti_app.classroom.roll.now", lambda: next_week)
    )
    assert (grid["Tim Diaz"][:3], students) == (["behind", "done", "behind"], [])


def test_answers_right_at_the_second_try_are_right(
    site, db, course, guide, student, instructor, monkeypatch
):
    monkeypatch.setattr("lti_app.course.attempts.Progress.rests_until", lambda *_: None)
    *mended, missed = [q for q in stored_questions(db, course, guide) if q.question.options][:7]
    for question in (*mended, missed):
        respond(student, question, right=False)
    for question in mended:
        respond(student, question, right=True, attempt=2)

    (row,) = table_of(instructor).values()
    counts = [row[name] for name in ("Questions tried", "Right in the end")]
    assert (*counts, row["Right at the first try"]) == ("7", "6", "0")
    page = instructor.text(f"class/students/{student.user_id}")
    assert "Got 6 of 7 questions right, 0 at the first try." in page

    monkeypatch.setattr(jobs, "LARGE_CLASS", 0)
    jobs.sweep(site)
    instructor.post(f"review/{guide.book_id}/questions/{missed.id}", data={"status": "hidden"})
    assert table_of(instructor)["Student 1"]["Questions tried"] == "6"


def test_moodles_filter_is_given_no_comma_and_its_strays_are_named():
    names = ["Ann Lee", "Samuel Okafor, Jr.", "", "Joann Leeds", "Ann Lee", "Jr. Ito"]
    users = [User(id=number, name=name) for number, name in enumerate(names)]
    recipients = recipients_of(users[:3], users)
    assert recipients.keywords == "Ann Lee, Samuel Okafor"
    assert (recipients.also_found, recipients.unnamed) == (users[3:5], 1)


def test_an_instructor_follows_a_student_up(term, open_page):
    room, vic = term.room, term.people[1]
    noting.send(vic, room.guide, grading.note_on(room, "1.1", grading.THOUGHTS[0]))
    noting.send(vic, room.guide, grading.note_on(room, "1.1", "For my eyes", "private"))
    (cookie,) = term.teacher.client._cookies.values()
    signed = {"name": cookie.key, "value": cookie.value, "domain": "localhost", "path": "/"}
    page = open_page(replace(term.teacher, cookie=signed | {"secure": True}), "class")

    page.get_by_role("link", name="Remind 2 students").click()
    page.evaluate("addEventListener('copy', () => { window.copied = `${getSelection()}` })")
    page.get_by_role("button", name="Copy the names").click()
    assert page.evaluate("window.copied").strip() == "Vic Brown, Ada Evans"
    assert accessibility_faults(page) == []

    page.get_by_role("link", name="Vic Brown").click()
    assert "column of it" in page.inner_text("#discussion")
    assert "For my eyes" not in page.content()
    week = page.locator(f"#activity-{term.keys[1]}")
    for button, state in [
        ("Excuse", "Excused"),
        ("End the excusal", "Behind"),
        ("Extend", "Not started"),
        ("End the extension", "Behind"),
    ]:
        week.locator("summary").click()
        if button == "Extend":
            week.get_by_label("Until").fill("2099-01-01T12:00")
            assert accessibility_faults(page) == []
        with page.expect_navigation():
            week.get_by_role("button", name=button, exact=True).click()
        assert state in week.locator("summary").inner_text()
    page.get_by_label("Extra days").fill("2")
    page.get_by_role("button", name="Save").click()
    page.get_by_text("Not behind on any activity").wait_for()
    page.set_viewport_size({"width": 360, "height": 700})
    assert not scrolls_sideways(page)
