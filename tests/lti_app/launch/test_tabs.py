"""A full tab has no cookie of the frame's, so the sign-in is handed over to it."""

from datetime import timedelta

import pytest
from sqlalchemy import update

from lti_app.tables import now
from lti_app.tables.courses import Launch
from lti_app.tables.tabs import Tab
from tests.platforms.base import LEARNER
from tests.platforms.moodle import Moodle
from tests.platforms.visiting import Classroom, invitation, running


def secret_for(person):
    return person.post("tabs").json["secret"]


def enter(tab, secret, page="", **options):
    return tab.post("/tab", data={"secret": secret, "page": page}, **options)


@pytest.fixture
def tab(app):
    return app.test_client()


def test_the_secret_signs_one_tab_in_and_its_address_signs_nobody_in(app, guide, student, tab):
    page, secret = student.url(f"books/{guide.book_id}/"), secret_for(student)
    late = app.test_client()
    assert late.get(page).status_code == 401
    assert enter(tab, secret, f"{page}#at=9").location == f"{page}#at=9"
    assert (tab.get(page).status_code, student.get(page).status_code) == (200, 200)
    assert enter(late, secret, page).status_code == 401
    assert late.get(page).status_code == 401


def test_a_tab_has_no_other_sign_in(student, instructor, tab):
    enter(tab, secret_for(student))
    assert tab.get(instructor.url()).status_code == 401


def test_a_secret_lasts_a_minute_and_is_not_taken_from_another_site(db, student, tab):
    secret = secret_for(student)
    assert enter(tab, secret, headers={"Sec-Fetch-Site": "cross-site"}).status_code == 403
    db.execute(update(Tab).values(created_at=now() - timedelta(seconds=61)))
    db.commit()
    assert "press “Full tab” again" in enter(tab, secret).text
    assert tab.get(student.url()).status_code == 401


@pytest.mark.parametrize("page", ["https://example.org/", "//example.org/", "{home}\nbooks"])
def test_a_tab_opens_only_a_page_of_the_course(student, tab, page):
    assert (
        enter(tab, secret_for(student), page.format(home=student.url())).location == student.url()
    )


def test_a_tab_ends_when_its_sign_in_expires(db, student, tab):
    enter(tab, secret_for(student))
    db.get(Launch, student.launch_id).expires_at = now() - timedelta(seconds=1)
    db.commit()
    assert tab.get(student.url()).status_code == 401


@pytest.mark.parametrize("where", ["frame", "tab", "another tab"])
def test_a_tab_ends_when_the_next_person_signs_in_at_that_computer(app, site, guide, tab, where):
    with running(Moodle, app) as lms:
        app.test_client().get(lms.registration_url(invitation(site)))
        room = Classroom(app, lms, guide)
        first, following = room.launch(room.student), room.enrol("Next", LEARNER)
        enter(tab, secret_for(first))
        assert tab.get(first.url()).status_code == 200
        if where == "another tab":
            enter(tab, secret_for(room.launch(following)))
        else:
            room.launch(following, client=first.client if where == "frame" else tab)
        assert tab.get(first.url()).status_code == 401
