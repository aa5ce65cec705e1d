"""Who gets a zero and what takes it back, and where students see a due date."""

import re
from datetime import timedelta

from icalendar import Calendar
from sqlalchemy import update

from lti_app.tables import now
from lti_app.tables.activities import Activity
from tests.lti_app.assignments.grading import accommodate, excuse, extend, scheme_form
from tests.lti_app.assignments.teaching import agree, in_minutes, last_edit, schedule
from tests.platforms.base import DESIGNER, INSTRUCTOR, LEARNER, Link
from tests.platforms.visiting import page_of, words_in


def due_soon(room, number="1.1", *, opened=True, **choices):
    """An activity that is due in five minutes."""
    (link,) = room.pick(number, **{"due": in_minutes(5)} | choices)
    teacher = room.launch(room.teacher, link)
    student = room.launch(room.student, link) if opened else None
    room.work()
    return link, teacher, student


def pass_the_date(room, clock):
    clock.shift(timedelta(minutes=7))
    room.work()


def test_a_zero_goes_only_to_those_who_could_have_done_the_work(clock, moodle):
    room = moodle
    graded, blanked, barred = (room.enrol(name, LEARNER) for name in ("Ann", "Ben", "Cas"))
    room.enrol("Tutor", INSTRUCTOR, roster_roles=[LEARNER])
    hidden, *_ = due_soon(room, "1.2", opened=False)
    older, *_ = due_soon(room, "1.3")
    with room.site.session() as db, db.begin():
        db.execute(update(Activity).filter_by(link_id=older.id).values(follows_course=False))
    link, teacher, _ = due_soon(room)
    link.kept_from.add(barred.id)
    room.lms.grade_by_hand(link, graded, 8)
    room.lms.grade_by_hand(link, blanked, None)
    unseen = room.enrol("Dee", LEARNER)  # since the roster was read
    pass_the_date(room, clock)
    late = room.enrol("Eve", LEARNER)
    late_id = room.launch(late, link).user_id
    room.launch(room.student, hidden)
    room.work()

    assert link.grades == {room.student.id: 0, unseen.id: 0, graded.id: 8, blanked.id: None}
    assert {score["userId"] for score in room.lms.scores} == {room.student.id, unseen.id}
    assert hidden.grades == older.grades == {}
    page = teacher.text(page_of(link) + "/grades")
    assert "earned nothing but got no zero" in page
    assert "not reached the gradebook" not in page
    assert "Ben 0 of 1 0 of 10 Not sent: excused" in page  # and so not behind, as in the grid

    teacher.post(page_of(link) + "/zeros", data={"student": late_id})
    room.work()
    assert link.grades[late.id] == 0


def test_more_time_an_excusal_or_a_withdrawal_takes_a_zero_back(clock, moodle):
    room = moodle
    link, teacher, student = due_soon(room)
    pass_the_date(room, clock)
    for relent in (
        lambda: extend(teacher, link, student.user_id, in_minutes(60)),
        lambda: excuse(teacher, link, student.user_id),
        lambda: accommodate(teacher, student.user_id, 2),
        lambda: schedule(teacher, link, due=in_minutes(60)),
        lambda: schedule(teacher, link, withdrawn="on"),
    ):
        assert link.grades == {room.student.id: 0}
        assert relent().status_code == 303
        room.work()
        assert link.grades == {}
        warning = teacher.post(f"changes/{last_edit(room)}")
        assert "1 student with no grade would get a zero" in words_in(warning)
        agree(teacher, warning)
        room.work()

    extend(teacher, link, student.user_id, in_minutes(5))
    room.work()
    assert link.grades == {}
    pass_the_date(room, clock)
    assert link.grades == {room.student.id: 0}


def test_canvas_gets_no_zero_and_an_excusal_there_outlasts_ours(clock, canvas):
    room = canvas
    room.enrol("Absentee", LEARNER)
    link, teacher, student = due_soon(room)
    room.mark(student, "1.1")
    pass_the_date(room, clock)
    assert link.grades == {room.student.id: 10}

    for in_canvas_too, afterwards in ((False, {room.student.id: 10}), (True, {})):
        excuse(teacher, link, student.user_id)
        room.work()
        assert link.grades == {}
        if in_canvas_too:
            room.lms.excuse(link, room.student)
        excuse(teacher, link, student.user_id, excused=False)
        room.work()
        assert link.grades == afterwards


def test_late_credit_is_for_what_is_not_yet_due_unless_staff_ask(clock, moodle):
    room = moodle
    past, teacher, student = due_soon(room)
    coming, *_ = due_soon(room, "1.2", due=in_minutes(10))
    pass_the_date(room, clock)
    teacher.post("grading", data=scheme_form(late=40))
    clock.shift(timedelta(minutes=7))
    too_late, late = (
        words_in(student.get(f"{page_of(link)}/start", follow_redirects=True))
        for link in (past, coming)
    )
    assert re.search(r"0 of 1 done Was due [^.]+ UTC Work now earns nothing", too_late)
    assert re.search(r"0 of 1 done Was due [^.]+ UTC Work earns 40% until", late)
    room.mark(student, "1.1", "1.2")
    room.work()
    assert (past.grades, coming.grades) == ({room.student.id: 0}, {room.student.id: 4})
    assert "Done after the due date, for 40%" in student.text(page_of(coming))
    assert "Late 4 of 10 Sent" in teacher.text(page_of(coming) + "/grades")

    teacher.post("grading", data=scheme_form(late=40) | {"past": "on"})
    room.work()
    assert past.grades == {room.student.id: 4}
    assert "add up to 110%" in words_in(teacher.post("grading", data=scheme_form(discussion=10)))


def test_students_see_dates_in_the_title_the_calendar_and_every_launch(moodle):
    room, year = moodle, now().year + 1
    due = f"{year}-01-16T04:59+00:00"
    choices = {"title": "Week 2", "title-zone": "America/New_York", "instructions": "Mind <units>."}
    link, teacher, student = due_soon(room, "1.2", due=due, **choices)
    first, *_ = due_soon(room, title="Week 1")
    room.pick("1.3", due=due, title="Never saved")
    assert link.title.startswith("Week 2 (due ") and link.title.endswith(" 15 Jan, 23:59)")
    landing = words_in(student.client.get(student.landing))
    assert "Due next: Week 1," in landing and "Instructions Mind <units>." in landing
    room.mark(student, "1.1")
    assert "Due next: Week 2, 16 Jan" in words_in(
        student.client.get(room.launch(room.student, client=student.client).landing)
    )

    teacher.post("calendar")
    address = teacher.page("schedule").xpath("//input[@readonly]/@value")[0]
    assert "Rename it" not in teacher.text("schedule")
    schedule(teacher, link, due=f"{year}-01-18T04:59+00:00")
    assert " 17 Jan, 23:59)”, then open it once" in teacher.text("schedule")
    events = Calendar.from_ical(room.app.test_client().get(address).text).events
    assert [event["summary"] for event in events] == ["Week 2 is due", "Week 1 is due"]
    assert events[0].start.isoformat() == f"{year}-01-18T04:59:00+00:00"
    teacher.post("calendar")
    assert room.app.test_client().get(address).status_code == 404


def test_a_duplicate_keeps_its_date_and_a_designer_can_undo_one(moodle):
    room = moodle
    link, teacher, student = due_soon(room, instructions="Skip the boxes.")
    twin = Link("twin", room.course, "Copy", link.custom, link.maximum)
    room.course.links.append(twin)
    other = room.launch(room.student, twin)
    landing = words_in(other.client.get(other.landing))
    assert "0 of 1 done Due " in landing and "Skip the boxes." in landing

    schedule(teacher, link, due="")
    cleared = last_edit(room)
    accommodate(teacher, student.user_id, 2)
    designer = room.launch(room.enrol("Designer", DESIGNER))
    assert "extra days" not in designer.text("changes")
    assert designer.post(f"changes/{cleared}").status_code == 303
    assert "with your extra days" in student.text(page_of(link))


def test_a_duplicate_that_is_first_opened_after_its_date_gives_no_zeros(clock, moodle):
    room = moodle
    link, *_ = due_soon(room)
    pass_the_date(room, clock)
    twin = Link("twin", room.course, "Copy", link.custom, link.maximum)
    room.course.links.append(twin)
    room.launch(room.student, twin)
    room.work()
    assert (link.grades, twin.grades) == ({room.student.id: 0}, {})
