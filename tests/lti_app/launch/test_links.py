from concurrent.futures import ThreadPoolExecutor

from sqlalchemy import select

from lti_app.tables.activities import Activity
from lti_app.tables.edits import Edit
from tests.platforms.base import INSTRUCTOR, LEARNER, Visit
from tests.platforms.moodle import Moodle
from tests.platforms.visiting import Classroom, invitation, log_in, page_of, running, words_in


def enrolled(room, course, role=LEARNER):
    return room.lms.enrol(course, "Next term's", role)


def test_after_a_course_copy_every_link_opens_its_reading_and_has_its_own_grades(room):
    numbers = ("1.1", "2.1", "3.1")
    links = room.pick(*numbers, split="sections", due="2020-01-01T00:00")
    room.mark(room.launch(room.student, links[0]), "1.1")
    copy = room.lms.copy_course(room.course)
    copy.people[room.student.id] = room.student  # repeating the course, and the first to come
    for link, number in zip(copy.links, numbers, strict=True):
        student = room.launch(room.student, link)
        assert student.landing.endswith(room.section(number))
        assert "Due" not in student.text(page_of(link))
        room.mark(student, number)
    room.work()
    assert [link.grades for link in copy.links] == [{room.student.id: 10}] * 3
    assert [link.grades for link in links] == [{}] * 3


def test_a_class_that_opens_a_copy_at_the_same_moment_copies_it_once(moodle):
    (link,) = moodle.pick("1.1")
    change = {f"grading-{link.custom['activity']}": "all"}
    moodle.launch(moodle.teacher).post("schedule", data=change)
    copy = moodle.lms.copy_course(moodle.course)
    moodle.launch(enrolled(moodle, copy), course=copy)  # which is no proof, so it copies nothing
    clients = [moodle.app.test_client() for _ in range(6)]
    visits = [Visit(enrolled(moodle, copy), copy, copy.links[0]) for _ in clients]
    forms = [
        log_in(client, moodle.lms, visit) for client, visit in zip(clients, visits, strict=True)
    ]
    with ThreadPoolExecutor(len(clients)) as pool:
        landed = pool.map(
            lambda client, form: client.post("/lti/launch", data=form), clients, forms
        )
    assert {response.location.rpartition("/")[2] for response in landed} == {moodle.section("1.1")}
    with moodle.site.session() as db:
        for table in (Activity, Edit):
            courses = db.scalars(select(table.course_id)).all()
            assert len(courses) == len(set(courses)) == 2


def test_a_copy_of_a_copy_that_nobody_opened_keeps_the_settings(moodle):
    (link,) = moodle.pick("1")
    moodle.launch(moodle.teacher).post(
        "schedule", data={f"grading-{link.custom['activity']}": "all"}
    )
    copy = moodle.lms.copy_course(moodle.lms.copy_course(moodle.course))
    student = moodle.launch(enrolled(moodle, copy), copy.links[0])
    assert "in full once every section" in student.text(page_of(link))


def test_a_copy_takes_after_its_nearest_source(canvas):
    (link,) = canvas.pick("1")
    second = canvas.lms.copy_course(canvas.course)
    change = {f"grading-{link.custom['activity']}": "all"}
    canvas.launch(canvas.teacher, second.links[0]).post("schedule", data=change)
    third = canvas.lms.copy_course(second)
    student = canvas.launch(enrolled(canvas, third), third.links[0])
    assert "in full once every section" in student.text(page_of(link))


def test_the_teacher_finds_the_books_and_activities_in_the_copys_navigation(canvas):
    (link,) = canvas.pick("1")
    teacher = canvas.launch(canvas.teacher, course=canvas.lms.copy_course(canvas.course))
    teacher.post("source", data={"source": canvas.course_id})
    assert "How Weather Works" in teacher.text()
    assert link.title in teacher.text("schedule")


def test_a_made_up_history_brings_nothing(canvas):
    course = canvas.lms.add_course()
    course.history = [canvas.course.id]
    stranger = canvas.launch(enrolled(canvas, course, INSTRUCTOR), course=course)
    assert "How Weather Works" not in stranger.text()


def test_a_link_from_another_course_needs_someone_who_teaches_both(moodle):
    course = moodle.lms.add_course()
    link = moodle.lms.copy_link(moodle.pick("1.1")[0], course)
    student = enrolled(moodle, course)
    for person in (student, enrolled(moodle, course, INSTRUCTOR)):
        assert "made for another course" in words_in(moodle.attempt(person, link)[1])
    moodle.launch(moodle.teacher, link)
    assert moodle.launch(student, link).landing.endswith(moodle.section("1.1"))


def test_after_an_import_one_opened_link_is_enough_for_all_of_its_book(moodle):
    course = moodle.lms.add_course()
    links = moodle.pick("1.1", "2.1", split="sections")
    first, second = (moodle.lms.copy_link(link, course) for link in links)
    moodle.launch(moodle.teacher, first)
    assert moodle.launch(enrolled(moodle, course), second).landing.endswith(moodle.section("2.1"))


def test_a_link_never_crosses_platforms(moodle, app, site, guide):
    (link,) = moodle.pick("1.1")
    with running(Moodle, app) as lms:
        app.test_client().get(lms.registration_url(invitation(site)))
        other = Classroom(app, lms, guide)
        copy = lms.copy_course(other.course)
        assert copy.history == [moodle.course.id]
        assert other.attempt(other.teacher, lms.copy_link(link, copy))[1].status_code == 403


def test_a_duplicated_link_gets_a_column_of_its_own(moodle):
    (link,) = moodle.pick("1.1")
    twin = moodle.lms.copy_link(link, moodle.course)
    for each in (link, twin, link, twin):
        student = moodle.launch(moodle.student, each)
    moodle.mark(student, "1.1")
    moodle.work()
    assert link.grades == twin.grades == {moodle.student.id: 10}
    assert len(student.page("activities").xpath("//tbody/tr")) == 2


def test_selecting_the_reading_again_keeps_the_column(room):
    (link,) = room.pick("1.1", "1.2")
    room.mark(room.launch(room.student, link), "1.1")
    room.work()
    link.custom = room.pick("1.1")[0].custom
    room.course.links.pop()
    room.launch(room.teacher, link)
    room.work()
    assert link.grades == {room.student.id: 10}
