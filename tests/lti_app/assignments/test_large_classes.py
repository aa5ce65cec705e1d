"""What a class's size changes in how its grades are compared."""

from lti_app.assignments.views import consequences
from lti_app.core import write_lock
from tests.lti_app.assignments.teaching import agree, answer, set_key
from tests.lti_app.assignments.test_course_changes import Week


def test_a_large_class_is_compared_while_others_can_write(moodle, monkeypatch):
    week = Week(moodle)
    compared, falls_from = [], consequences.falls_from

    def beside_a_writer(site, proposal, students):
        compared.append(moodle.mark(week.student, "1.1").status_code)
        return falls_from(site, proposal, students)

    week.approve(week.check)
    answer(moodle, week.student, week.check, "red")
    monkeypatch.setattr(write_lock, "LONGEST_WAIT_SECONDS", 0.1)
    monkeypatch.setattr(consequences, "FEW_GRADES", 0)
    monkeypatch.setattr(consequences, "falls_from", beside_a_writer)
    warning = set_key(moodle, week.teacher, week.check, "green", "red", "blue")
    assert week.grades() == [6.67]
    assert agree(week.teacher, warning).status_code == 303
    assert (week.grades(), compared) == ([3.33], [303, 303])
