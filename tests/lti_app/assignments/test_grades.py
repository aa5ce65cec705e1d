import json
from dataclasses import replace
from datetime import datetime, timedelta

import pytest
from flask import request
from sqlalchemy import select, update

from lti_app.assignments.jobs import delivery
from lti_app.course.changes import CheckChange, CheckRuling, CheckStatus
from lti_app.course.checks import check_question_id
from lti_app.course.edits import record_edit, summary_of
from lti_app.course.summaries import Wording
from lti_app.lti.client import PlatformError
from lti_app.lti.platforms import overviews
from lti_app.lti.scores import Outlook, diagnose
from lti_app.tables import now
from lti_app.tables.activities import Done, Grade
from lti_app.tables.books import CourseBook
from lti_app.tables.courses import Launch
from lti_app.tables.edits import Edit
from lti_app.tables.lti import Sender
from tests import needs
from tests.lti_app.assignments.teaching import agree
from tests.people import run_jobs
from tests.platforms.base import LEARNER
from tests.platforms.canvas import SUBMISSION, TEST_USER, Canvas
from tests.platforms.standin import RESULTS
from tests.platforms.visiting import Classroom, invitation, page_of, running, words_in

YESTERDAY = (now() - timedelta(days=1)).isoformat(timespec="minutes")
TOMORROW = (now() + timedelta(days=1)).isoformat(timespec="minutes")


def assign(room, *numbers, **choices):
    (link,) = room.pick(*(numbers or ("1.1", "1.2", "1.3", "2.1")), **choices)
    return link, room.launch(room.student, link)


def grade(room, link):
    room.work()
    return link.grades.get(room.student.id)


def teachers_page(room, link):
    return room.launch(room.teacher, link).text(page_of(link) + "/grades")


def test_the_grade_is_the_share_of_assigned_sections_marked_done(room):
    link, student = assign(room)
    assert grade(room, link) is None
    assert room.mark(student, "1.1").location.endswith(room.section("1.2"))
    assert grade(room, link) == 2.5
    room.mark(student, "3.1")
    assert grade(room, link) == 2.5
    assert room.launch(room.student, link).landing.endswith(room.section("1.2"))
    assert room.mark(student, "1.2", "1.3", "2.1").location.endswith(page_of(link))
    assert grade(room, link) == 10
    assert [score["activityProgress"] for score in room.lms.scores] == ["InProgress", "Completed"]
    assert "Your grade: 10 of 10 It was sent" in student.text(page_of(link))
    assert "self-reported" in teachers_page(room, link)
    assert "Student 4 of 4 10 of 10 Sent" in teachers_page(room, link)


def test_a_mark_taken_back_lowers_the_grade_but_never_erases_it(room):
    link, student = assign(room)
    room.mark(student, "1.1")
    assert grade(room, link) == 2.5
    room.mark(student, "1.1", done="no")
    assert grade(room, link) == 0


def test_knowing_a_section_or_reading_its_prerequisite_earns_nothing(moodle):
    link, student = assign(moodle, "2.3")
    book = moodle.guide.book_id
    claim = {"claim": "known", "section": f"{book}:{moodle.section('2.3')}"}
    assert student.post("claims", data=claim).status_code == 303
    moodle.mark(student, "2.2")
    assert grade(moodle, link) is None


def test_work_done_before_anyone_opened_the_activity_is_sent_when_someone_does(moodle):
    (link,) = moodle.pick("1.1")
    moodle.mark(moodle.launch(moodle.student), "1.1")
    assert grade(moodle, link) is None
    with moodle.site.session() as db:  # a pick that was never saved must not look like a backlog
        assert overviews(db)[0].grades_waiting == 0
    moodle.launch(moodle.teacher, link)
    assert grade(moodle, link) == 10


def test_only_students_are_graded(canvas):
    link, _ = assign(canvas, "1.1")
    for person in (canvas.teacher, canvas.enrol("Test Student", LEARNER, TEST_USER)):
        canvas.mark(canvas.launch(person, link), "1.1")
    canvas.work()
    assert not [path for _, path in canvas.lms.calls if path.endswith("scores")]


def test_a_teachers_grade_stands(room):
    link, student = assign(room)
    room.mark(student, "1.1")
    room.work()
    room.lms.grade_by_hand(link, room.student, 7)
    for number in ("1.2", "1.3"):
        room.mark(student, number)
        assert grade(room, link) == 7


def test_a_teachers_grade_is_found_on_a_later_page_of_results(canvas, monkeypatch):
    link, student = assign(canvas)
    view = canvas.lms.app.view_functions["results"]

    def paged(**ids):
        if "Page" in request.args:
            return view(**ids)
        return [], {"Link": f'<{request.url}&Page=2>; rel="next"'}

    monkeypatch.setitem(canvas.lms.app.view_functions, "results", paged)
    canvas.lms.grade_by_hand(link, canvas.student, 7)
    canvas.mark(student, "1.1")
    assert grade(canvas, link) == 7
    assert "entered in the LMS stands" in teachers_page(canvas, link)


def test_points_that_are_changed_in_the_lms_rescale_the_grade(room):
    link, student = assign(room)
    room.mark(student, "1.1")
    room.work()
    link.maximum = 200
    room.mark(student, "1.2")
    assert grade(room, link) == 100


def test_canvass_refusal_of_an_older_timestamp_only_delays_the_grade(canvas):
    link, student = assign(canvas)
    canvas.mark(student, "1.1")
    canvas.work()
    record = link.records[canvas.student.id]
    record["updated_at"] += 3600
    canvas.mark(student, "1.2")
    assert grade(canvas, link) == 2.5
    assert "Delayed. The LMS has a newer entry" in teachers_page(canvas, link)
    record["updated_at"] = 0
    assert grade(canvas, link) == 5


def test_a_grade_refused_in_an_unpublished_course_goes_at_the_students_next_launch(canvas):
    link, student = assign(canvas)
    canvas.course.published = False
    canvas.mark(student, "1.1")
    assert grade(canvas, link) is None
    assert "The course must also be published" in teachers_page(canvas, link)
    canvas.course.published = True
    canvas.launch(canvas.student, link)
    assert grade(canvas, link) == 2.5


def test_the_instructor_can_let_our_grade_replace_one_entered_in_canvas(canvas):
    link, student = assign(canvas)
    canvas.lms.grade_by_hand(link, canvas.student, 0)
    canvas.mark(student, "1.1")
    assert grade(canvas, link) == 0
    assert "that one stands" in student.text(page_of(link))
    teacher = canvas.launch(canvas.teacher, link)
    teacher.post(page_of(link) + "/replaced", data={"student": student.user_id})
    assert grade(canvas, link) == 2.5


def test_canvas_counts_one_attempt_however_many_scores_arrive(canvas):
    link, student = assign(canvas, "1.1", "1.2")
    link.attempts_allowed = 1
    for number, done in [("1.1", "yes"), ("1.2", "yes"), ("1.2", "no"), ("1.2", "yes")]:
        canvas.mark(student, number, done=done)
        canvas.work()
    handed_in = [score[SUBMISSION]["new_submission"] for score in canvas.lms.scores]
    assert handed_in == [False, True, False, False]
    assert grade(canvas, link) == 10


def test_a_student_with_no_attempts_left_still_gets_the_grade(canvas):
    link, student = assign(canvas, "1.1")
    link.attempts_allowed = 0
    canvas.mark(student, "1.1")
    assert grade(canvas, link) == 10


def test_all_or_nothing_does_not_pass_a_half_read_assignment(canvas):
    link, student = assign(canvas, "1.1", "1.2", grading="all")
    link.pass_fail = True
    canvas.mark(student, "1.1")
    assert grade(canvas, link) is None
    canvas.mark(student, "1.2")
    assert grade(canvas, link) == 10


def test_approved_checks_count_in_full_at_the_first_try_and_half_at_the_second(moodle, db):
    book, concepts = moodle.guide.book_id, moodle.guide.findings.concepts.values()
    checks = [concept.id for concept in concepts if concept.home == moodle.section("1.1")][:3]
    ruling = CheckRuling("Which?", "right", ("wrong",), CheckStatus.APPROVED)
    launch = db.get(Launch, moodle.launch(moodle.teacher).launch_id)
    record_edit(
        db,
        launch,
        Wording.SENTENCE(sentence="Approved"),
        [CheckChange(ruling, check, book) for check in checks],
    )
    db.commit()
    link, student = assign(moodle, "1.1", grading="checks")
    assert moodle.mark(student, "1.1").location.endswith("#done")  # where the checks are
    tries = (["right"], ["wrong", "right"], ["wrong", "wrong", "right"])
    for check, answers in zip(checks, tries, strict=True):
        for attempt, chosen in enumerate(answers, 1):
            form = {"attempt": attempt, "response": chosen}
            student.post(f"questions/{book}/{check_question_id(check)}", data=form)
    assert moodle.launch(moodle.student, link).landing.endswith(page_of(link))
    assert grade(moodle, link) == 10 * (1 + 1 + 0.5 + 0) / 4
    assert "Checks: 1.5 of 3" in student.text(page_of(link))


def test_late_work_counts_only_with_an_extension_which_can_be_undone(moodle, db):
    link, student = assign(moodle, "1.1", due=YESTERDAY)
    classmate = moodle.launch(moodle.enrol("Classmate", LEARNER), link)
    for person in (student, classmate):
        moodle.mark(person, "1.1")
    assert grade(moodle, link) is None
    assert "after the due date, so not counted" in student.text(page_of(link))
    teacher = moodle.launch(moodle.teacher, link)
    extension = {"student": student.user_id, "until": TOMORROW}
    teacher.post(page_of(link) + "/extensions", data=extension)
    moodle.work()
    assert link.grades == {moodle.student.id: 10}
    assert "with your extension" in student.text(page_of(link))
    edit = db.scalars(select(Edit).filter_by(user_id=student.user_id)).one()
    agree(teacher, teacher.post(f"changes/{edit.id}"))
    assert grade(moodle, link) == 0


def test_what_counted_cannot_be_lost_after_the_due_date(moodle, db):
    link, student = assign(moodle, "1.1", due=YESTERDAY)
    moodle.mark(student, "1.1")
    last_second = datetime.fromisoformat(YESTERDAY) + timedelta(seconds=59)
    db.execute(update(Done).values(done_at=last_second))
    db.commit()
    assert "stays done" in words_in(moodle.mark(student, "1.1", done="no"))
    moodle.mark(student, "1.1")
    assert grade(moodle, link) == 10


def test_many_activities_change_at_once_and_the_change_can_be_undone(moodle, db):
    links = moodle.pick("1", "2", "3", split="chapters")
    student = [moodle.launch(moodle.student, link) for link in links][0]
    moodle.mark(student, "1.1", "2.1", "3.1")
    teacher = moodle.launch(moodle.teacher)

    def grades():
        return [round(grade(moodle, link), 1) for link in links]

    assert grades() == [3.3, 2.5, 3.3]
    shown = dict(teacher.page("schedule").get_element_by_id("schedule").form_values())
    first, second, third = (link.custom["activity"] for link in links)
    earlier = {f"due-{key}": YESTERDAY for key in (first, second)}
    agree(teacher, teacher.post("schedule", data=shown | earlier))
    # A colleague's page, opened before that, changes only what they changed on it.
    agree(teacher, teacher.post("schedule", data=shown | {f"grading-{third}": "all"}))
    assert grades() == [0, 0, 0]
    edits = {str(summary_of(edit)): edit for edit in db.scalars(select(Edit))}
    dates = edits["Changed the due date of 2 activities"]
    teacher.post(f"changes/{dates.id}")
    assert grades() == [3.3, 2.5, 0]


def test_withdrawing_an_activity_or_its_book_leaves_the_gradebook_alone(moodle, db):
    link, student = assign(moodle)
    moodle.mark(student, "1.1")
    assert grade(moodle, link) == 2.5
    teacher, key = moodle.launch(moodle.teacher), link.custom["activity"]
    teacher.post("schedule", data={f"withdrawn-{key}": "on"})
    moodle.mark(student, "1.2")
    assert grade(moodle, link) == 2.5
    assert link.title not in student.text("activities")
    db.delete(db.get(CourseBook, (moodle.course_id, moodle.guide.book_id)))
    db.commit()
    teacher.post("schedule", data={f"was-withdrawn-{key}": ""})
    assert grade(moodle, link) == 5  # the work that was done while the book was there
    assert "4 assigned sections are no longer" in student.text(page_of(link))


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
