from datetime import timedelta

import pytest

from lti_app.tables import now
from lti_app.tables.courses import Launch
from tests.people import sign_in


def test_a_copied_url_signs_nobody_in(app, student, instructor):
    assert student.get().status_code == 200
    assert app.test_client().get(student.url()).status_code == 401
    assert instructor.get(student.url()).status_code == 401


def test_a_sign_in_expires(db, student):
    db.get_one(Launch, student.launch_id).expires_at = now() - timedelta(seconds=1)
    db.commit()
    assert "Open the reading again" in student.get().text


@pytest.mark.parametrize(
    "headers",
    [{"Sec-Fetch-Site": "cross-site"}, {"Sec-Fetch-Site": "same-site"}, {"Origin": "null"}],
)
def test_a_form_on_another_site_changes_nothing(instructor, guide, headers):
    assert instructor.post(f"removed-books/{guide.book_id}", headers=headers).status_code == 403
    assert guide.book.title in instructor.text()


def test_the_demo_sign_ins_do_not_exist_in_the_real_app(app):
    assert app.test_client().get("/demo/instructor").status_code == 404


def test_a_course_title_stays_text(app):
    title = "<script>alert(1)</script>"
    assert title in sign_in(app, "Student 1", "student", course=title).text()
