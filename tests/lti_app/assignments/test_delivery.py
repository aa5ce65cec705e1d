"""Grades reach the LMS through outages and refusals, or the instructor is told why not."""

import json
from dataclasses import replace
from datetime import datetime, timedelta

import pytest
from sqlalchemy import select, update

from lti_app.assignments.jobs import delivery
from lti_app.lti.client import PlatformError
from lti_app.lti.scores import Outlook, diagnose
from lti_app.tables import now
from lti_app.tables.activities import Grade
from lti_app.tables.courses import Launch
from lti_app.tables.lti import Sender
from tests import needs
from tests.lti_app.assignments.assigning import assign, grade, teachers_page
from tests.people import run_jobs
from tests.platforms.base import LEARNER
from tests.platforms.canvas import Canvas
from tests.platforms.standin import RESULTS
from tests.platforms.visiting import Classroom, invitation, page_of, running


def test_moodles_refusal_of_two_scores_in_one_second_only_delays_the_second(moodle, db):
    link, student = assign(moodle)
    moodle.lms.clock_ahead = 5  # so that the second post surely falls within the first's second
    for number in ("1.1", "1.2"):
        moodle.mark(student, number)
        run_jobs(moodle.site)
    assert link.grades[moodle.student.id] == 2.5
    assert db.scalars(select(Grade)).one().next_try_at < now() + timedelta(seconds=2)
    assert moodle.site.queue.scheduled_count()
    assert grade(moodle, link) == 5


@pytest.mark.parametrize("outage", [("", 503), ("", 429), ("Rate Limit Exceeded", 403)])
def test_an_outage_costs_one_call_and_then_only_the_latest_grades_go(canvas, outage):
    link, student = assign(canvas)
    classmate = canvas.launch(canvas.enrol("Classmate", LEARNER), link)
    canvas.work()
    canvas.lms.outage = outage
    for person in (student, classmate):
        canvas.mark(person, "1.1", "1.2")
    canvas.work()
    assert len([path for _, path in canvas.lms.calls if "line_items" in path]) == 1
    assert "Delayed." in teachers_page(canvas, link)
    assert "on its way" in student.text(page_of(link))
    canvas.lms.outage = None
    canvas.work()
    assert [score["scoreGiven"] for score in canvas.lms.scores] == [5, 5]


def pass_a_minute(room):
    """Unlike `room.work`, it makes nothing due before its time."""
    with room.site.session() as db, db.begin():
        for row in db.scalars(select(Grade)):
            row.next_try_at -= timedelta(minutes=1)
        for sender in db.scalars(select(Sender)):
            sender.busy_until -= timedelta(minutes=1)
    room.site.queue.flush()  # as if the worker had been restarted too
    delivery.sweep(room.site)
    run_jobs(room.site)


def test_no_grade_is_lost_while_the_lms_is_down_for_an_hour(room):
    link, student = assign(room)
    classmates = [room.enrol(f"Classmate {number}", LEARNER) for number in range(2)]
    early, late = (room.launch(person, link) for person in classmates)
    room.mark(student, "1.1")
    assert grade(room, link) == 2.5
    faces = [
        ("<!doctype html><p>Back soon", 200),
        ("404 page not found", 404),
        ("", 302, {"Location": "/maintenance"}),
        ("", 503),
        ("", 502),
        ("", 500),
    ]
    reading = {0: (student, "1.2"), 1: (early, "1.1"), 30: (student, "1.3"), 59: (late, "2.1")}
    room.lms.calls.clear()
    for minute in range(60):
        room.lms.down = faces[minute % len(faces)]
        if minute in reading:
            assert room.mark(*reading[minute]).status_code == 303
        pass_a_minute(room)
    assert link.grades == {room.student.id: 2.5}
    assert len(room.lms.calls) <= 60

    room.lms.down = None
    room.lms.tokens.clear()  # they last an hour
    link.records[room.student.id]["stored_at"] = 0
    for _ in range(5):
        pass_a_minute(room)
    assert link.grades == {room.student.id: 7.5} | {person.id: 2.5 for person in classmates}
    assert len(room.lms.scores) == 4


@pytest.mark.parametrize("face", [("<html>Back soon", 200), ("", 404), ("", 302)])
def test_what_answers_in_the_place_of_the_lms_neither_takes_nor_refuses_a_grade(moodle, face):
    link, student = assign(moodle)
    moodle.mark(student, "1.1")
    moodle.work()
    moodle.lms.down = face
    moodle.mark(student, "1.2")
    moodle.work()
    moodle.lms.down = None
    assert grade(moodle, link) == 5


def test_a_grade_that_always_fails_holds_up_no_other(moodle, monkeypatch):
    link, student = assign(moodle)
    store, classmate = moodle.lms.store, moodle.enrol("Classmate", LEARNER)

    def broken(link, score):
        return ("", 500) if score["userId"] == moodle.student.id else store(link, score)

    monkeypatch.setattr(moodle.lms, "store", broken)
    moodle.mark(student, "1.1")
    pass_a_minute(moodle)
    moodle.mark(moodle.launch(classmate, link), "1.1")
    with moodle.site.session() as db, db.begin():
        overdue = update(Grade).values(next_try_at=now() - timedelta(hours=1))
        db.execute(overdue.filter_by(user_id=student.user_id))
    pass_a_minute(moodle)
    assert link.grades == {classmate.id: 2.5}


def test_the_sender_pauses_when_canvas_says_that_its_quota_is_low(canvas):
    link, student = assign(canvas)
    for person in (student, canvas.launch(canvas.enrol("Classmate", LEARNER), link)):
        canvas.mark(person, "1.1")
    canvas.lms.quota = 20
    for sent in (1, 2):
        canvas.work()
        assert len(link.grades) == sent


def test_grades_outlive_a_lost_queue_and_a_dead_worker(moodle, db):
    link, student = assign(moodle)
    moodle.mark(student, "1.1")
    moodle.site.queue.flush()
    platform_id = db.get(Launch, student.launch_id).course.platform_id
    db.merge(Sender(platform_id=platform_id, busy_until=delivery.LEASE.end()))
    db.commit()
    delivery.deliver(moodle.site, platform_id)
    assert link.grades == {}
    assert grade(moodle, link) == 2.5


def test_a_score_whose_answer_was_lost_is_not_taken_for_a_teachers(canvas, monkeypatch):
    link, student = assign(canvas)
    view = canvas.lms.app.view_functions["score"]
    with monkeypatch.context() as patch:
        patch.setitem(canvas.lms.app.view_functions, "score", lambda **ids: (view(**ids)[0], 504))
        canvas.mark(student, "1.1")
        canvas.work()
    canvas.mark(student, "1.2")
    assert grade(canvas, link) == 5


def test_work_done_while_a_score_is_under_way_is_sent_too(canvas, monkeypatch):
    link, student = assign(canvas)
    view = canvas.lms.app.view_functions["score"]

    def interrupted(**ids):
        canvas.mark(student, "1.2")
        return view(**ids)

    monkeypatch.setitem(canvas.lms.app.view_functions, "score", interrupted)
    canvas.mark(student, "1.1")
    assert grade(canvas, link) == 5


def test_the_instructor_sees_why_a_grade_is_missing_and_can_send_it_again(canvas):
    link, student = assign(canvas)
    link.published = False
    canvas.mark(student, "1.1")
    assert grade(canvas, link) is None
    assert "Delayed. The assignment is unpublished" in teachers_page(canvas, link)
    link.published, canvas.course.concluded = True, True
    assert grade(canvas, link) is None
    canvas.course.concluded = False
    assert grade(canvas, link) is None
    assert "Failed. The course has concluded" in teachers_page(canvas, link)
    assert "the gradebook refused" in student.text(page_of(link))
    teacher = canvas.launch(canvas.teacher)
    assert "1 grade not sent" in teacher.text("schedule")
    teacher.post(page_of(link) + "/resent")
    assert grade(canvas, link) == 2.5


def test_a_large_class_is_shown_in_pages_with_unsent_grades_first(canvas):
    for number in range(110):
        canvas.enrol(f"Classmate {number:03}", LEARNER)
    link, student = assign(canvas)
    link.published = False
    canvas.mark(student, "1.1")
    canvas.work()
    teacher, path = canvas.launch(canvas.teacher), page_of(link) + "/grades"

    def names(path):
        return teacher.page(path).xpath("//tbody/tr/th//bdi/text()")

    assert names(path) == ["Student", *(f"Classmate {number:03}" for number in range(99))]
    (more,) = teacher.page(path).xpath("//a[.='More students']/@href")
    assert names(more) == [f"Classmate {number:03}" for number in range(99, 110)]
    assert "1 grade has not reached" in teacher.text(more) and "1 of 111 done" in teacher.text(more)
    assert names(path + "?name=MATE 105") == ["Classmate 105"]


def test_a_student_who_left_and_a_deleted_activity_are_explained(room):
    link, student = assign(room)
    teacher = room.launch(room.teacher, link)
    room.work()
    del room.course.people[room.student.id]
    room.mark(student, "1.1")
    room.work()
    assert "does not count this person as a student" in teacher.text(page_of(link) + "/grades")
    room.course.links.clear()
    room.mark(student, "1.2")
    room.work()
    assert "no such column" in teacher.text(page_of(link) + "/grades")


def test_moodle_takes_a_grade_earned_just_before_its_student_was_suspended(moodle):
    link, student = assign(moodle)
    moodle.work()
    moodle.mark(student, "1.1")
    moodle.student.status = "Inactive"
    assert grade(moodle, link) == 2.5
    moodle.launch(moodle.teacher).post("roster")
    assert grade(moodle, link) == 2.5


def test_no_grade_is_sent_blind_when_canvas_withholds_its_results(canvas):
    link, student = assign(canvas)
    canvas.lms.allowed_scopes.remove(RESULTS)
    canvas.mark(student, "1.1")
    assert grade(canvas, link) is None
    assert "no permission for result.readonly" in teachers_page(canvas, link)


def test_a_token_serves_until_it_expires_or_is_dropped(moodle):
    link, student = assign(moodle)
    moodle.work()

    def tokens_for(number):
        moodle.lms.calls.clear()
        moodle.mark(student, number)
        moodle.work()
        return moodle.lms.calls.count(("POST", moodle.lms.paths["token"]))

    # One each for the points, the results and the score. Results are read before and after it.
    assert [tokens_for("1.1"), tokens_for("1.2")] == [3, 0]
    moodle.lms.tokens.clear()
    moodle.lms.token_seconds = 1
    assert [tokens_for("1.3"), tokens_for("2.1")] == [4, 4]
    assert grade(moodle, link) == 10


def test_two_schools_on_hosted_canvas_never_see_each_others_tokens(canvas, app, site, guide):
    with running(Canvas, app) as lms:
        app.test_client().get(lms.registration_url(invitation(site)))
        for room in (canvas, Classroom(app, lms, guide)):
            link, student = assign(room, "1.1")
            room.mark(student, "1.1")
            assert grade(room, link) == 10
            # None was refused: the points, the probe between two readings, and the score.
            assert len([path for _, path in room.lms.calls if "line_items" in path]) == 5


def test_the_stand_in_answers_as_the_real_moodle_did(moodle, monkeypatch):
    cases = json.loads(needs.corpus("lms/captures/moodle43-ags-scores.json").read_text())
    (link,) = moodle.pick("1.1")
    link.course.people = {"5": replace(moodle.student, id="5"), "3": moodle.teacher}
    outlooks = {409: Outlook.LATER, 400: Outlook.NEVER}
    clock = [0.0]
    monkeypatch.setattr(moodle.lms, "now", lambda: clock[0])
    for case in (case for case in cases if case["request"]["userId"] in "358"):
        after = {user: (points, at) for user, points, at in case["gradebook_after"]}
        points, stored_at = after.get("5", (None, None))
        if stored_at:
            clock[0] = datetime.fromisoformat(stored_at).timestamp()
        _, status = moodle.lms.store(link, case["request"])
        assert (int(status[:3]), link.grades.get("5")) == (case["status"], points), case["case"]
        if case["status"] != 200:
            error = PlatformError(
                "", answer=case["status"], reason=case["reason"].partition("{")[0]
            )
            assert diagnose(error).outlook is outlooks[case["status"]]
