"""What open tabs can still do, once the LMS has demoted or removed their owner."""

from dataclasses import replace
from datetime import timedelta

import pytest
from sqlalchemy import select, update

from lti_app.tables import new_id, now
from lti_app.tables.activities import Done
from lti_app.tables.courses import Launch
from lti_app.tables.lti import CourseSync
from tests.platforms.base import DESIGNER, INSTRUCTOR, LEARNER, MENTOR
from tests.platforms.visiting import words_in


def read_roster(room):
    room.launch(room.teacher).post("roster")
    room.work()


def an_hour_passes(room):
    with room.site.session() as db, db.begin():
        for launch in db.scalars(select(Launch)):
            launch.expires_at -= timedelta(hours=1)
        db.execute(update(CourseSync).values(roster_read_at=now() - timedelta(hours=1)))


def erase_classmate(room, tab):
    """The answer, and whether the classmate's work is still there."""
    classmate = room.launch(room.student)
    room.mark(classmate, "1.1")
    stamp = {"stamp": f"0.{new_id()}.1"}  # as every staff form has in a browser
    response = tab.post(f"class/erased-students/{classmate.user_id}", data=stamp)
    with room.site.session() as db:
        return response.status_code, db.scalar(select(Done)) is not None


def preview_from(room, tab):
    landing = tab.post(f"teach/{room.guide.book_id}/preview").location
    preview = replace(tab, launch_id=landing.split("/")[2])
    assert preview.get().status_code == 200
    return preview


@pytest.fixture
def assistant(room):
    return room.enrol("Assistant", INSTRUCTOR)


@pytest.mark.parametrize("demoted_to", [LEARNER, DESIGNER])
def test_a_launch_in_a_lower_role_ends_the_higher_in_every_browser(room, assistant, demoted_to):
    tab, elsewhere = room.launch(assistant), room.launch(assistant, course=room.lms.add_course())
    assistant.roles = [demoted_to]
    assert room.launch(assistant).get().status_code == 200
    assert tab.get("class").status_code == 401
    assert elsewhere.get("class").status_code == 200


def test_a_roster_that_lowers_a_role_ends_it_and_one_that_raises_it_ends_nothing(room, assistant):
    promoted = room.enrol("Promoted", LEARNER)
    tabs = [room.launch(person) for person in (assistant, room.student, promoted)]
    read_roster(room)
    assistant.roles, room.student.roles, promoted.roles = [LEARNER], [MENTOR], [INSTRUCTOR]
    read_roster(room)
    assert [tab.get().status_code for tab in tabs] == [401, 401, 200]


def test_staff_who_stay_at_work_have_the_roster_read_again(room, assistant):
    tab = room.launch(assistant)
    room.work()
    assistant.roles = [LEARNER]
    an_hour_passes(room)
    tab.get()
    room.work()
    assert tab.get("class").status_code == 401


def test_a_preview_or_a_students_tab_alone_has_the_roster_read_too(canvas):
    owner = canvas.enrol("Assistant", INSTRUCTOR)
    tabs = {owner.id: preview_from(canvas, canvas.launch(owner))}
    tabs[canvas.student.id] = canvas.launch(canvas.student)
    canvas.work()
    for person, tab in tabs.items():
        del canvas.course.people[person]
        an_hour_passes(canvas)
        assert tab.get().status_code == 200
        canvas.work()
        assert tab.get().status_code == 401


def test_a_roster_that_fails_is_not_asked_for_at_every_page(canvas):
    tab = canvas.launch(canvas.teacher)
    canvas.work()
    an_hour_passes(canvas)
    canvas.lms.outage, canvas.lms.calls[:] = ("", 500), []
    for _ in range(3):
        assert tab.get().status_code == 200
        canvas.work()
    assert sum(path.endswith("names_and_roles") for _, path in canvas.lms.calls) == 1


@pytest.mark.parametrize("removed", [False, True])
def test_the_lms_is_asked_before_anyone_is_erased(room, assistant, removed):
    tab = room.launch(assistant)
    room.work()
    assistant.roles = [LEARNER]
    if removed:
        del room.course.people[assistant.id]
    assert erase_classmate(room, tab) == (401, True)
    assert tab.get("class").status_code == 401


def test_a_teacher_whom_the_roster_confirms_erases_from_an_old_tab(room):
    tab = room.launch(room.teacher)
    an_hour_passes(room)
    assert erase_classmate(room, tab) == (303, False)


def test_where_no_roster_answers_erasing_needs_a_recent_launch(canvas):
    canvas.lms.outage = ("", 500)
    tab = canvas.launch(canvas.teacher)
    an_hour_passes(canvas)
    assert erase_classmate(canvas, tab) == (401, True)
    assert erase_classmate(canvas, canvas.launch(canvas.teacher)) == (303, False)


def test_a_non_editing_teacher_stays_signed_in_but_erases_nobody(moodle):
    tab = moodle.launch(moodle.enrol("Assistant", INSTRUCTOR, roster_roles=[LEARNER]))
    read_roster(moodle)
    read_roster(moodle)
    assert erase_classmate(moodle, tab) == (403, True)
    assert "You have no students yet" in words_in(tab.get("class/students"))


@pytest.mark.parametrize("ending", ["newcomer", "expiry", "demotion", "removal"])
def test_a_preview_ends_with_its_owners_sign_in(canvas, db, ending):
    owner = canvas.enrol("Assistant", INSTRUCTOR)
    tab = canvas.launch(owner)
    read_roster(canvas)
    preview = preview_from(canvas, tab)
    match ending:
        case "newcomer":
            canvas.launch(canvas.student, client=tab.client)
        case "expiry":
            db.get(Launch, tab.launch_id).expires_at = now()
            db.commit()
        case "demotion":
            owner.roles = [LEARNER]
            canvas.launch(owner)
        case "removal":
            del canvas.course.people[owner.id]
            read_roster(canvas)
    assert preview.get().status_code == 401
