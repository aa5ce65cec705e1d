"""Figures that Foreread sent for work which it no longer counts, or no longer knows of."""

import pytest

from lti_app.core.settings import Settings
from lti_app.core.site import open_site
from lti_app.server.app import create_app
from lti_app.server.backups import back_up, restore
from tests.lti_app.assignments.assigning import assign, grade, teachers_page
from tests.lti_app.assignments.teaching import select_again
from tests.lti_app.assignments.test_gradebooks import earn
from tests.platforms.base import LEARNER
from tests.platforms.visiting import page_of


def press(room, link, button, *unticked):
    teacher = room.launch(room.teacher, link)
    (form,) = teacher.page(page_of(link) + "/grades").xpath(f"//form[button[.='{button}']]")
    (pressed,) = form.xpath(f"button[.='{button}']")
    students = {int(value) for name, value in form.form_values() if name == "student"}
    fields = {"student": list(students - set(unticked)), pressed.get("name", "button"): ""}
    assert teacher.post(form.action, data=fields).status_code == 303


def test_another_reading_lowers_no_grade_until_the_instructor_agrees(room):
    link, student = assign(room, "1.1")
    assert earn(room, link, student, "1.1") == 10
    select_again(room, link, "2.1", grading="all")
    assert grade(room, link) == 10
    assert "They would lose 10 of 10 points" in teachers_page(room, link)
    press(room, link, "Lower 1 grade")
    assert grade(room, link) == 0
    assert earn(room, link, student, "2.1") == 10


def test_a_grade_that_the_new_reading_has_earned_follows_the_work_again(moodle):
    link, student = assign(moodle, "1.1")
    earn(moodle, link, student, "1.1")
    select_again(moodle, link, "1.1", "1.2")
    assert earn(moodle, link, student, "1.2") == 10
    moodle.mark(student, "1.2", done="no")
    assert grade(moodle, link) == 5


def test_a_replaced_reading_is_not_listed_but_its_credit_is_explained(moodle):
    link, student = assign(moodle, "1.1")
    earn(moodle, link, student, "1.1")
    first_choice = link.custom
    select_again(moodle, link, "2.1")
    teacher = moodle.launch(moodle.teacher)
    assert len(teacher.page("schedule").xpath("//tbody/tr")) == 1
    assert len(teacher.page("class").xpath("//*[@id='activities']/tbody/tr")) == 1
    sections = teacher.get("class/sections.csv").text
    assert "2.1" in sections and "1.1" not in sections
    assert "and 1 set earlier 5 of 10" in teachers_page(moodle, link)
    assert "1 section or question that is no longer assigned" in student.text(page_of(link))

    (duplicate,) = moodle.pick("3.1")
    duplicate.custom = first_choice
    moodle.launch(moodle.student, duplicate)
    assert grade(moodle, duplicate) == 10


@pytest.fixture
def go_back(tmp_path):
    """Serve the classroom from a backup."""

    def serve(room, backup):
        room.site = open_site(Settings(home=tmp_path / "again", public_url="https://localhost"))
        restore(room.site, backup)
        room.app = create_app(room.site)
        opened.append(room.site)

    opened = []
    yield serve
    for site in opened:
        site.disconnect()


@pytest.mark.parametrize("work_before", [(), ("1.1",)], ids=["no grade yet", "a lower grade"])
def test_after_a_restore_the_instructor_says_once_which_figures_are_ours(
    canvas, go_back, tmp_path, work_before
):
    link, student = assign(canvas)
    classmate = canvas.enrol("Classmate", LEARNER)
    classmates_tab = canvas.launch(classmate, link)
    canvas.mark(classmates_tab, "1.1")
    for number in work_before:
        canvas.mark(student, number)
    canvas.work()
    back_up(canvas.site, tmp_path / "backup.zip")
    assert earn(canvas, link, student, "1.1", "1.2", "1.3") == 7.5
    canvas.lms.grade_by_hand(link, classmate, 1)
    go_back(canvas, tmp_path / "backup.zip")
    student = canvas.launch(canvas.student, link)
    assert earn(canvas, link, student, "1.1", "1.2") == 7.5
    canvas.compare()
    press(canvas, link, "Foreread sent the ticked ones", classmates_tab.user_id)
    assert grade(canvas, link) == 7.5
    press(canvas, link, "A person entered them all")
    assert earn(canvas, link, student, "1.3", "2.1") == 10
    assert link.grades[classmate.id] == 1
    assert "restored from a backup" not in teachers_page(canvas, link)


def test_an_erased_students_figure_is_no_leave_to_overwrite_a_classmates(canvas):
    link, student = assign(canvas)
    assert earn(canvas, link, student, "1.1", "1.2") == 5
    canvas.launch(canvas.teacher).post(f"class/erased-students/{student.user_id}")
    classmate = canvas.enrol("Classmate", LEARNER)
    canvas.lms.grade_by_hand(link, classmate, 5)
    earn(canvas, link, canvas.launch(classmate, link), "1.1", "1.2", "1.3")
    assert link.grades[classmate.id] == 5


def test_a_blank_override_in_moodle_is_not_posted_to_again(moodle):
    link, student = assign(moodle)
    earn(moodle, link, student, "1.1")
    moodle.lms.grade_by_hand(link, moodle.student, None)
    for _ in range(2):
        moodle.compare()
    assert len(moodle.lms.scores) == 1 and "Clear its override" in teachers_page(moodle, link)
    earn(moodle, link, student, "1.2")
    moodle.lms.clear_override(link, moodle.student)
    assert grade(moodle, link) == 5
