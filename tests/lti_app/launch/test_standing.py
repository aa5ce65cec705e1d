"""Links that students cannot see yet, and staff who arrive with no role in the course."""

import pytest

from tests.platforms.base import ADMINISTRATOR, FORUM_HELPER, Person
from tests.platforms.visiting import page_of

BOOK, TITLE = "How Weather Works", "Surprise quiz"


def is_listed(room):
    return TITLE in room.launch(room.student).text("activities")


def test_an_unpublished_assignment_is_in_no_students_list(canvas):
    (link,) = canvas.pick("1.1", title=TITLE)
    for published in (False, True, False):
        link.published = published
        canvas.launch(canvas.teacher, link)
        assert is_listed(canvas) == published
        assert canvas.launch(canvas.student).get(page_of(link)).status_code == (
            200 if published else 404
        )
    link.published = True
    assert canvas.launch(canvas.student, link).landing.endswith(canvas.section("1.1"))


@pytest.mark.parametrize("published", [False, "$Canvas.assignment.published"])
def test_an_administrator_with_no_role_releases_nothing(canvas, published):
    (link,) = canvas.pick("1.1", title=TITLE)
    link.published = published
    canvas.attempt(Person("admin", "Administrator", [ADMINISTRATOR], permissions=()), link)
    assert not is_listed(canvas)


def test_where_the_lms_does_not_say_a_link_is_listed_once_a_student_has_opened_it(moodle):
    (link,) = moodle.pick("1.1", title=TITLE)
    moodle.launch(moodle.teacher, link)
    assert not is_listed(moodle)
    moodle.launch(moodle.student, link)
    moodle.launch(moodle.teacher, link)
    assert is_listed(moodle)


def test_a_concluded_courses_teacher_reads_its_grades_and_has_its_books_next_term(canvas):
    (link,) = canvas.pick("1.1")
    canvas.mark(canvas.launch(canvas.student, link), "1.1")
    canvas.work()
    canvas.course.concluded = True
    teacher = canvas.launch(canvas.teacher, link)
    grades = teacher.client.get(teacher.landing, follow_redirects=True)
    assert grades.status_code == 200 and grades.request.path.endswith("/grades")
    change = {f"grading-{link.custom['activity']}": "all"}
    assert teacher.post("schedule", data=change).status_code == 403
    assert canvas.launch(canvas.student, link).get("schedule").status_code == 403
    next_term = canvas.launch(canvas.teacher, course=canvas.lms.copy_course(canvas.course))
    assert BOOK in next_term.text(next_term.landing)


def test_a_teacher_who_was_removed_from_a_live_course_is_a_guest(canvas):
    canvas.work()
    del canvas.course.people[canvas.teacher.id]
    canvas.teacher.roles = []
    assert canvas.launch(canvas.teacher).get("schedule").status_code == 403


@pytest.mark.parametrize(
    ("permissions", "picks", "sees_class"),
    [
        (("manage_grades", "manage_course_content_edit"), True, True),
        (("manage_course_content_edit",), True, False),
        ((), False, False),  # of another account
    ],
)
def test_an_accounts_administrator_may_do_what_canvas_lets_them(
    canvas, permissions, picks, sees_class
):
    (link,) = canvas.pick("1.1")
    administrator = Person("admin", "Administrator", [ADMINISTRATOR], permissions=permissions)
    client, response = canvas.attempt(administrator, picker="link_selection")
    assert response.status_code == (303 if picks else 403)
    if picks:
        canvas.work()  # which reads a roster that does not have them
        assert BOOK in client.get(response.location).text
    grades = canvas.launch(administrator).get(page_of(link) + "/grades")
    assert grades.status_code == (200 if sees_class else 403)


def test_a_forum_helper_is_a_student(moodle):
    helper = moodle.enrol("Helper", *FORUM_HELPER)
    assert moodle.launch(helper).get("schedule").status_code == 403
