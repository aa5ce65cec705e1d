"""What people do in the LMS's own gradebook, and how our grades stand beside it."""

import sqlite3
from contextlib import closing
from dataclasses import replace
from zipfile import ZipFile

import pytest
from sqlalchemy import select

from lti_app.core.settings import Settings
from lti_app.core.site import open_site
from lti_app.server.app import create_app
from lti_app.tables.activities import Activity, Grade
from lti_app.tables.edits import Edit
from tests.lti_app.assignments.assigning import TOMORROW, YESTERDAY, assign, grade, teachers_page
from tests.needs import ROOT
from tests.people import sign_in_as
from tests.platforms.base import LEARNER
from tests.platforms.standin import LINE_ITEM
from tests.platforms.visiting import page_of


def earn(room, link, student, *numbers):
    room.mark(student, *numbers)
    return grade(room, link)


def replace_it(room, link, student):
    room.launch(room.teacher, link).post(
        page_of(link) + "/replaced", data={"student": student.user_id}
    )


def restored(moodle, *numbers):
    link, student = assign(moodle)
    earn(moodle, link, student, *numbers)
    (link,) = moodle.lms.restore_course(moodle.course).links
    return link, moodle.launch(moodle.student, link)


def test_a_restored_grade_is_never_lowered_and_gives_way_to_a_higher_one(moodle):
    link, student = restored(moodle, "1.1", "1.2")
    assert earn(moodle, link, student, "1.1") == 5
    assert "already has 5 of 10" in teachers_page(moodle, link)
    assert "an earlier grade" in student.text(page_of(link))
    assert earn(moodle, link, student, "1.2") == 5
    moodle.mark(student, "1.2", done="no")
    assert grade(moodle, link) == 5
    assert earn(moodle, link, student, "1.2", "1.3") == 7.5


def test_a_higher_figure_that_we_have_no_record_of_sending_is_not_lowered(moodle, db):
    link, student = assign(moodle)
    earn(moodle, link, student, "1.1", "1.2", "1.3")
    moodle.mark(student, "1.2", "1.3", done="no")
    stored = db.scalars(select(Grade)).one()  # as our own database would be, from an older backup
    stored.sent_share = stored.offered_share = 0.25
    db.commit()
    assert earn(moodle, link, student, "1.2") == 7.5
    assert earn(moodle, link, student, "1.3", "2.1") == 10


def test_the_instructor_can_replace_a_restored_grade(moodle):
    link, student = restored(moodle, "1.1", "1.2")
    earn(moodle, link, student, "1.1")
    replace_it(moodle, link, student)
    assert grade(moodle, link) == 2.5


def test_after_an_erasure_our_old_grade_is_no_teachers(room):
    link, student = assign(room)
    assert earn(room, link, student, "1.1", "1.2") == 5
    erased = room.launch(room.teacher).post(f"class/erased-students/{student.user_id}")
    assert erased.status_code == 303
    student = room.launch(room.student, link)
    assert earn(room, link, student, "1.1") == 5
    assert "an earlier grade" in student.text(page_of(link))
    assert earn(room, link, student, "1.2", "1.3") == 7.5


@pytest.mark.parametrize("absence_seen", [True, False])
def test_a_student_who_is_enrolled_again_has_their_grade_without_a_launch(room, absence_seen):
    link, student = assign(room)
    earn(room, link, student, "1.1")
    room.lms.unenrol(room.course, room.student)
    if absence_seen:
        room.launch(room.teacher).post("roster")
        room.work()
    room.compare()
    room.lms.enrol_again(room.course, room.student)
    room.compare()
    assert link.grades == {room.student.id: 2.5}


def test_sent_is_not_said_of_a_figure_that_has_yet_to_go(room, db):
    link, student = assign(room, "1.1", due=YESTERDAY)
    room.mark(student, "1.1")
    teacher = room.launch(room.teacher, link)
    extension = {"student": student.user_id, "until": TOMORROW}
    teacher.post(page_of(link) + "/extensions", data=extension)
    assert grade(room, link) == 10
    db.scalars(select(Edit).filter_by(user_id=student.user_id)).one().undone = True
    db.commit()
    assert "0 of 10 Waiting to be sent" in teacher.text(page_of(link) + "/grades")
    assert "on its way" in student.text(page_of(link))


def test_sent_is_not_said_once_a_teacher_has_entered_another_figure(room):
    link, student = assign(room)
    earn(room, link, student, "1.1")
    room.lms.grade_by_hand(link, room.student, 7)
    teacher = room.launch(room.teacher, link)
    room.work()
    page = teacher.text(page_of(link) + "/grades")
    assert "entered in the LMS stands: 7 of 10" in page and "Sent" not in page
    room.lms.grade_by_hand(link, room.student, 8)
    teacher.post(page_of(link) + "/compared")
    room.work()
    assert "stands: 8 of 10" in teacher.text(page_of(link) + "/grades")
    own_page = student.text(page_of(link))
    assert "that one stands" in own_page and "8 of 10" not in own_page  # the LMS may be hiding it


def test_our_latest_grade_shows_once_moodles_override_is_cleared(moodle):
    link, student = assign(moodle)
    moodle.lms.grade_by_hand(link, moodle.student, 1)
    assert earn(moodle, link, student, "1.1") == 1
    assert "Clear its override" in teachers_page(moodle, link)
    moodle.lms.clear_override(link, moodle.student)
    moodle.compare()
    assert link.grades == {moodle.student.id: 2.5}
    assert "2.5 of 10 Sent" in teachers_page(moodle, link)


def test_comparing_sends_nothing_where_nothing_moved(room):
    link, student = assign(room)
    earn(room, link, student, "1.1")
    room.lms.grade_by_hand(link, room.student, 1)
    room.mark(room.launch(room.enrol("Classmate", LEARNER), link), "1.1")
    room.compare()
    room.lms.calls.clear()
    room.compare()
    asked = [(method, path.rpartition("/")[2]) for method, path in room.lms.calls]
    assert ("POST", "scores") not in asked and asked.count(("GET", "results")) == 1


@pytest.mark.parametrize("points", [(20,), (5,), (20, 10), (20, 40)])
def test_finished_students_keep_full_marks_when_the_points_change(room, points):
    link, student = assign(room, "1.1")
    earn(room, link, student, "1.1")
    for worth in points:
        room.lms.change_points(link, worth)
        room.compare()
        assert link.grades == {room.student.id: worth}
        assert f"{worth} of {worth} Sent" in teachers_page(room, link)


def test_work_after_a_change_of_points_counts_and_a_teachers_grade_still_stands(canvas):
    link, student = assign(canvas)
    classmate = canvas.enrol("Classmate", LEARNER)
    canvas.mark(canvas.launch(classmate, link), "1.1")
    earn(canvas, link, student, "1.1")
    canvas.lms.grade_by_hand(link, classmate, 7)
    canvas.lms.change_points(link, 20)
    assert earn(canvas, link, student, "1.2") == 10
    assert link.grades[classmate.id] == 7
    canvas.lms.grade_by_hand(link, canvas.student, 5)  # the raw score that we once sent
    assert earn(canvas, link, student, "1.3") == 5


def test_grades_follow_changed_points_once_canvas_lets_us_read_them(canvas):
    canvas.lms.allowed_scopes.remove(LINE_ITEM)
    link, student = assign(canvas, "1.1")
    assert earn(canvas, link, student, "1.1") == 10
    canvas.lms.change_points(link, 20)
    canvas.compare()
    assert "Sent" not in teachers_page(canvas, link)
    canvas.lms.allowed_scopes.add(LINE_ITEM)
    canvas.compare()
    assert link.grades == {canvas.student.id: 20}


@pytest.mark.parametrize("read_before", [(), ("1.1",)], ids=["never graded", "graded"])
def test_an_excusal_stands_until_the_instructor_replaces_it(canvas, read_before):
    link, student = assign(canvas)
    canvas.launch(canvas.teacher, link)
    for number in read_before:
        earn(canvas, link, student, number)
    canvas.lms.excuse(link, canvas.student)
    for number in ("1.1", "1.2", "1.3", "2.1"):
        assert earn(canvas, link, student, number) is None
    canvas.compare()
    submission = canvas.lms.submission(link, canvas.student.id)
    assert submission.excused and not submission.submitted_at
    assert "excused or cleared" in teachers_page(canvas, link)
    assert "excused you" in student.text(page_of(link))
    replace_it(canvas, link, student)
    assert grade(canvas, link) == 10


def test_a_grade_entered_after_an_excusal_stands_too(canvas):
    link, student = assign(canvas)
    canvas.lms.excuse(link, canvas.student)
    earn(canvas, link, student, "1.1")
    canvas.lms.grade_by_hand(link, canvas.student, 3)
    assert earn(canvas, link, student, "1.2") == 3
    assert "stands: 3 of 10" in teachers_page(canvas, link)


def test_leave_to_replace_one_figure_is_no_leave_to_replace_the_next(canvas):
    link, student = assign(canvas)
    canvas.lms.grade_by_hand(link, canvas.student, 0)
    earn(canvas, link, student, "1.1")
    replace_it(canvas, link, student)
    canvas.lms.grade_by_hand(link, canvas.student, 9)
    assert grade(canvas, link) == 9


def test_a_merged_account_goes_on_being_graded(canvas):
    canvas.lms.merge_account(canvas.student)
    link, student = assign(canvas)
    assert [earn(canvas, link, student, number) for number in ("1.1", "1.2")] == [2.5, 5]
    canvas.compare()
    assert len(canvas.lms.scores) == 2 and "5 of 10 Sent" in teachers_page(canvas, link)
    canvas.lms.grade_by_hand(link, canvas.student, 6)
    assert earn(canvas, link, student, "1.3") == 6


def test_canvas_deducts_nothing_from_work_that_is_in_time_by_our_date(canvas):
    canvas.lms.late_penalty = 0.5
    link, student = assign(canvas, "1.1", due=TOMORROW)
    assert link.due_at is None
    canvas.lms.move_due_date(link, YESTERDAY)
    assert earn(canvas, link, student, "1.1") == 10


def test_without_a_date_of_ours_canvass_late_policy_applies_by_any_link(canvas):
    canvas.lms.late_penalty = 0.5
    link, student = assign(canvas, "1.1")
    canvas.lms.move_due_date(link, YESTERDAY)
    classmate = canvas.enrol("Classmate", LEARNER)
    canvas.mark(canvas.launch(classmate), "1.1")
    assert earn(canvas, link, student, "1.1") == link.grades[classmate.id] == 5
    canvas.lms.move_due_date(link, TOMORROW)
    canvas.compare()
    assert link.grades == {canvas.student.id: 10, classmate.id: 10}


def test_an_instructor_who_sets_a_date_late_is_told_to_remove_canvass(canvas):
    canvas.lms.late_penalty = 0.5
    link, student = assign(canvas, "1.1")
    canvas.lms.move_due_date(link, YESTERDAY)
    assert earn(canvas, link, student, "1.1") == 5
    assert "Remove any date in Canvas" not in teachers_page(canvas, link)
    teacher, key = canvas.launch(canvas.teacher), link.custom["activity"]
    shown = dict(teacher.page("schedule").get_element_by_id("schedule").form_values())
    teacher.post("schedule", data=shown | {f"due-{key}": TOMORROW})
    assert "Remove any date in Canvas" in teachers_page(canvas, link)
    canvas.lms.move_due_date(link, None)
    canvas.compare()
    assert link.grades == {canvas.student.id: 10}


@pytest.mark.parametrize(("lms_due_at", "points"), [("2027-01-05", 5), ("2027-01-03", 0)])
def test_a_later_date_that_the_first_release_took_from_the_lms_still_counts(
    tmp_path, lms_due_at, points
):
    ZipFile(ROOT / "tests/releases/0.1.0.zip").extractall(tmp_path)  # its work is of 4 January
    with closing(sqlite3.connect(tmp_path / "foreread.db")) as old, old:
        old.execute("UPDATE edits SET changes = replace(changes, '2040-01-01', '2027-01-01')")
        old.execute("UPDATE grades SET lms_due_at = ?", [f"{lms_due_at} 00:00:00.000000"])
        old.execute("UPDATE courses SET revision = ?", [lms_due_at])  # caches go by it
    site = open_site(Settings(home=tmp_path))
    with site.session() as db:
        stored = db.scalars(select(Grade)).one()
        student = sign_in_as(create_app(site), stored.user_id, stored.course_id, "student")
        assert f"Your grade: {points} of 10" in student.text(f"activities/{stored.activity_key}")


def test_our_date_holds_by_any_link_and_the_instructor_is_told_of_canvass(canvas):
    (link,) = canvas.pick("1.1", due=YESTERDAY)
    canvas.lms.move_due_date(link, TOMORROW)
    through_link = canvas.launch(canvas.student, link)
    for student in (through_link, canvas.launch(canvas.enrol("Classmate", LEARNER))):
        canvas.mark(student, "1.1")
    canvas.work()
    assert link.grades == {}
    assert "showed 1 student another due date" in teachers_page(canvas, link)
    assert "The date that the course shows does not count" in through_link.text(page_of(link))


def test_items_that_share_a_link_id_and_a_column_do_not_take_each_others_grade(moodle, db):
    first, second = moodle.pick("1.1", "2.1", split="sections")
    assert earn(moodle, first, moodle.launch(moodle.student, first), "1.1") == 10
    second = replace(second, id=first.id)
    for link, number in [(second, "2.1"), (first, "1.1"), (second, "2.1")]:
        assert moodle.section(number) in moodle.launch(moodle.student, link).get(page_of(link)).text
        assert grade(moodle, first) == 10
    assert len(db.scalars(select(Activity)).all()) == 2
    assert "no gradebook column for this activity" in teachers_page(moodle, second)
