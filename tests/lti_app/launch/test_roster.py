from sqlalchemy import select

from lti_app.course.members import students_of
from lti_app.tables.courses import Launch, Role, User
from lti_app.tables.lti import CourseSync
from tests.platforms.base import INSTRUCTOR, LEARNER, MENTOR, Person
from tests.platforms.canvas import TEST_USER
from tests.platforms.standin import ROSTER
from tests.platforms.visiting import page_of, words_in


def class_list(room):
    room.launch(room.teacher).post("roster")
    room.work()
    with room.site.session() as db:
        instructor = Launch(course_id=room.course_id, role=Role.INSTRUCTOR)
        return [user.name for user in students_of(db, instructor)]


def test_every_page_of_the_roster_is_read(room):
    names = [f"Tést {number:03}" for number in range(120)]
    for name in names:
        room.enrol(name, LEARNER)
    room.enrol("Parent", MENTOR)
    room.lms.calls.clear()
    room.enrol("Suspended", LEARNER).status = "Inactive"
    assert class_list(room) == ["Student", *names]
    pages = [path for _, path in room.lms.calls if "memberships" in path or "roles" in path]
    assert len(pages) == {"moodle": 2, "canvas": 3}[room.lms.product]


def test_an_instructors_launch_shows_those_who_have_not_started(canvas):
    canvas.enrol("Test Student", LEARNER, TEST_USER)
    canvas.enrol(None, LEARNER)
    (link,) = canvas.pick("1.1")
    canvas.work()
    rows = (
        canvas.launch(canvas.teacher, link).page(page_of(link) + "/grades").xpath("//tbody/tr/th")
    )
    assert [row.text_content().split()[0] for row in rows] == ["Student", "Unnamed"]


def test_a_non_editing_teacher_leaves_the_class_at_their_first_launch(moodle):
    assistant = moodle.enrol("Assistant", INSTRUCTOR, roster_roles=[LEARNER])
    assert class_list(moodle) == ["Assistant", "Student"]
    moodle.launch(assistant)
    assert class_list(moodle) == ["Student"]


def test_a_teacher_who_switches_role_has_a_students_rights_but_no_grade(moodle):
    (link,) = moodle.pick("1.1")
    switched = moodle.launch(Person(moodle.teacher.id, "Teacher", [LEARNER]), link)
    assert switched.get("schedule").status_code == 403
    moodle.mark(switched, "1.1")
    moodle.work()
    assert not [path for _, path in moodle.lms.calls if path.endswith("scores")]


def test_an_assistant_who_becomes_a_student_is_graded(room):
    (link,) = room.pick("1.1")
    person = room.enrol("Former assistant", INSTRUCTOR)
    room.launch(person)
    person.roles = [LEARNER]
    room.mark(room.launch(person, link), "1.1")
    room.work()
    room.work()
    assert link.grades == {person.id: 10}


def test_those_who_leave_drop_out_and_find_their_work_if_they_return(moodle, db):
    (link,) = moodle.pick("1.1")
    moodle.mark(moodle.launch(moodle.student, link), "1.1")
    moodle.enrol("Never came", LEARNER)
    assert class_list(moodle) == ["Never came", "Student"]
    moodle.course.people = {moodle.teacher.id: moodle.teacher}
    assert class_list(moodle) == []
    assert db.scalar(select(User).filter_by(name="Never came")) is None
    moodle.course.people[moodle.student.id] = moodle.student
    assert class_list(moodle) == ["Student"]
    assert "1 of 1 section done" in moodle.launch(moodle.student, link).text(page_of(link))


def test_a_roster_that_fails_or_strays_changes_nothing_and_says_why(moodle, db):
    assert class_list(moodle) == ["Student"]
    roster = db.get(CourseSync, moodle.course_id).roster_url
    for outage, cause in [
        (("", 500), "answered 500"),
        ({"members": []}, "nobody on it"),
        ("<html>Log in</html>", "did not answer as an LTI platform"),
        (({"members": []}, {"Link": f'<{roster}?again>; rel="next"'}), "in a circle"),
        (
            (
                {"members": []},
                {"Link": f'<{roster.replace("127.0.0.1", "localhost")}>; rel="next"'},
            ),
            "another site",
        ),
    ]:
        moodle.lms.outage = outage
        assert class_list(moodle) == ["Student"]
        assert cause in db.scalar(select(CourseSync.roster_problem))


def test_without_the_roster_service_the_page_says_so(canvas):
    canvas.lms.allowed_scopes.remove(ROSTER)
    assert "does not share" in words_in(canvas.launch(canvas.teacher).post("roster"))


def test_whoever_the_roster_drops_is_signed_out_but_one_never_on_it_is_not(room):
    assistant, visitor = room.enrol("Assistant", INSTRUCTOR), room.enrol("Admin", INSTRUCTOR)
    del room.course.people[visitor.id]
    dropped = [room.launch(room.student), room.launch(assistant)]
    administrator = room.launch(visitor)
    class_list(room)
    dropped.append(room.launch(room.enrol("Added by mistake", LEARNER)))
    room.course.people = {room.teacher.id: room.teacher}
    assert {person.get("").status_code for person in dropped} == {200}
    class_list(room)
    assert {person.get("").status_code for person in dropped} == {401}
    assert administrator.get("").status_code == 200
