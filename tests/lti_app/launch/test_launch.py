import json
import logging
import time
from datetime import timedelta

import jwt
import pytest
from sqlalchemy import select, update

from lti_app.core.logs import JsonFormatter
from lti_app.course.members import class_of
from lti_app.lti import client as lti_client
from lti_app.lti import keys
from lti_app.lti.adapter import begin_login
from lti_app.lti.client import Client
from lti_app.lti.message import parse_message
from lti_app.lti.roles import role_in_course
from lti_app.tables import now
from lti_app.tables.counts import LaunchCount
from lti_app.tables.courses import Launch, Platform, Role, User
from lti_app.tables.lti import Deployment, Login
from tests import needs
from tests.platforms.base import (
    CLAIM,
    DESIGNER,
    DL,
    FORUM_HELPER,
    INSTRUCTOR,
    LEARNER,
    LIS,
    MENTOR,
    Person,
    Visit,
)
from tests.platforms.canvas import EVERYONE, TEST_USER
from tests.platforms.moodle import Moodle
from tests.platforms.standin import signed
from tests.platforms.visiting import Classroom, form_in, invitation, log_in, running, words_in


def prepared(room, client=None):
    client = client or room.app.test_client()
    return client, log_in(client, room.lms, Visit(room.student, room.course))


def tampered(room, change, sign=None, client=None):
    """Launch with claims that `change` has altered; None removes one."""
    client, fields = prepared(room, client)
    claims = jwt.decode(fields["id_token"], options={"verify_signature": False}) | change
    claims = {name: value for name, value in claims.items() if value is not None}
    return client.post("/lti/launch", data=fields | {"id_token": (sign or room.lms.sign)(claims)})


def assert_refused(response, cause):
    assert 400 <= response.status_code < 500
    assert cause in words_in(response)
    assert "give this reference" in words_in(response)


def test_a_course_navigation_launch_opens_the_books(room):
    student = room.launch(room.student)
    assert "How Weather Works" in student.text(student.landing)


def test_the_cookie_works_in_a_frame_and_scripts_cannot_read_it(moodle):
    fields = moodle.lms.login_fields(moodle.lms.hint(Visit(moodle.student, moodle.course)))
    cookie = moodle.app.test_client().post("/lti/login", data=fields).headers["Set-Cookie"]
    assert {"Partitioned", "SameSite=None", "Secure", "HttpOnly"} <= set(cookie.split("; "))


@pytest.mark.parametrize("method", ["GET", "POST"])
def test_without_cookies_a_new_tab_is_offered_before_the_login_hint_is_spent(moodle, method):
    hint = moodle.lms.hint(Visit(moodle.student, moodle.course))
    fields = {"data" if method == "POST" else "query_string": moodle.lms.login_fields(hint)}
    client = moodle.app.test_client(use_cookies=False)
    offer = client.open("/lti/login", method=method, **fields)
    response = client.open(offer.location, method=method, data=fields.get("data"))
    assert "Open in a new tab" in words_in(response)
    assert form_in(response)[1]["lti_message_hint"] == hint
    assert hint in moodle.lms.visits


def test_a_launch_works_once(room, db):
    client, fields = prepared(room)
    assert client.post("/lti/launch", data=fields).status_code == 303
    assert_refused(client.post("/lti/launch", data=fields), "already used")
    counts = {row.outcome: row.count for row in db.scalars(select(LaunchCount))}
    assert counts == {"ok": 2, "state": 1}  # the teacher had launched too


def test_a_token_does_not_work_with_a_later_login(moodle):
    client, first = prepared(moodle)
    second = log_in(client, moodle.lms, Visit(moodle.student, moodle.course))
    assert_refused(client.post("/lti/launch", data=first | {"state": second["state"]}), "Nonce")


def test_a_launch_works_only_in_the_browser_that_began_it(moodle):
    (client, fields), (other, _) = prepared(moodle), prepared(moodle)
    assert_refused(other.post("/lti/launch", data=fields), "another browser")
    assert_refused(moodle.app.test_client().post("/lti/launch", data=fields), "cookie")
    assert client.post("/lti/launch", data=fields).status_code == 303


def test_a_login_expires(moodle, db):
    client, fields = prepared(moodle)
    db.execute(update(Login).values(created_at=now() - timedelta(minutes=11)))
    db.commit()
    assert_refused(client.post("/lti/launch", data=fields), "too old")


def test_faulty_claims_are_refused_with_their_cause(moodle, db):
    ours, soon = moodle.lms.client_id, int(time.time())
    picker = {
        "accept_types": ["ltiResourceLink"],
        "accept_presentation_document_targets": ["iframe"],
        "deep_link_return_url": "javascript:alert(1)",
    }
    for change, cause in [
        ({"exp": soon - 90}, "out of date"),
        ({"iat": soon + 300, "exp": soon + 360}, "clock"),
        ({"exp": None}, "exp"),
        ({"nonce": None}, "nonce"),
        ({"aud": "another-tool"}, "another tool"),
        ({"azp": "another-tool"}, "another tool"),
        ({"aud": [ours, "another-tool"]}, "another tool"),
        ({"iss": "https://elsewhere.example"}, "another LMS"),
        ({CLAIM + "version": "1.1"}, "version"),
        ({CLAIM + "deployment_id": None}, "deployment_id"),
        ({CLAIM + "roles": None}, "Roles"),
        ({CLAIM + "roles": 7}, "roles"),
        ({CLAIM + "resource_link": "1"}, "not valid"),
        ({CLAIM + "message_type": "DataPrivacyLaunchRequest"}, "not valid"),
        ({CLAIM + "context": None}, "outside a course"),
        (
            {CLAIM + "message_type": "LtiDeepLinkingRequest", DL + "deep_linking_settings": picker},
            "deep_link_return_url",
        ),
    ]:
        assert_refused(tampered(moodle, change), cause)
    assert db.scalar(select(Launch).join(User).filter_by(name="Student")) is None


def test_only_the_platforms_own_rs256_signature_is_taken(moodle):
    header = {"kid": moodle.lms.kid}
    for sign in [
        lambda claims: signed(claims, "a stranger's", headers=header),
        lambda claims: signed(claims, "first", "RS512", headers=header),
        lambda claims: jwt.encode(claims, jwt.Key.load("s" * 32, "HS256"), headers=header),
        lambda claims: jwt.encode(claims, None, "none", headers=header),
        lambda claims: signed(claims, "first"),
    ]:
        assert_refused(tampered(moodle, {}, sign), "not signed with a key")
    assert_refused(tampered(moodle, {}, lambda claims: "no.token"), "incomplete")


def test_a_token_for_our_other_client_on_the_same_issuer_is_refused(canvas, db):
    first = db.scalars(select(Platform)).one()
    addresses = {name: getattr(first, name) for name in ("auth_url", "token_url", "keys_url")}
    db.add(Platform(issuer=first.issuer, client_id="second", **addresses))
    db.commit()
    assert_refused(tampered(canvas, {"aud": "second", "azp": "second"}), "another tool")
    assert tampered(canvas, {}).status_code == 303
    unnamed = {"iss": first.issuer, "login_hint": "1"}
    assert_refused(canvas.app.test_client().post("/lti/login", data=unnamed), "one registration")


def test_what_the_standard_allows_is_taken(moodle):
    ours, soon = moodle.lms.client_id, int(time.time())
    for change in [
        {"iat": soon + 20},
        {"exp": soon - 20},
        {"aud": ["another-tool", ours], "azp": ours},
        {"aud": [ours]},
        {"name": None, CLAIM + "custom": None, CLAIM + "tool_platform": None},
    ]:
        assert tampered(moodle, change).status_code == 303, change


def test_keys_are_cached_and_a_new_one_is_fetched(room):
    def fetches():
        return room.lms.calls.count(("GET", room.lms.paths["keys"]))

    before = fetches()
    room.launch(room.student)
    assert fetches() == before
    room.lms.kid, room.lms.published_kids = "a stranger's", ["a stranger's"]
    room.launch(room.student)
    assert fetches() == before + 1
    room.lms.kid = "past"
    for _ in range(3):
        assert_refused(room.attempt(room.student)[1], "not signed")
    assert fetches() == before + 2


def test_a_platform_that_hangs_gets_a_page_not_a_blank_frame(moodle, monkeypatch):
    monkeypatch.setattr(keys, "KEEP_SECONDS", 0)
    monkeypatch.setattr(lti_client, "TIMEOUT", (1, 0.05))
    monkeypatch.setattr(moodle.lms, "published_kids", (time.sleep(0.3) or kid for kid in ["first"]))
    assert "did not answer in time" in words_in(moodle.attempt(moodle.student)[1])


def test_an_error_posted_in_place_of_a_token_is_shown_as_text(canvas):
    client, fields = prepared(canvas)
    error = {"state": fields["state"], "error": "launch_no_longer_valid<script>"}
    response = client.post("/lti/launch", data=error)
    assert_refused(response, "launch_no_longer_valid<script>")


def test_no_token_reaches_the_log_or_a_url(moodle, caplog):
    caplog.set_level(logging.INFO, "lti_app")
    client, fields = prepared(moodle)
    landing = client.post("/lti/launch", data=fields)
    replay = client.post("/lti/launch", data=fields)
    log = "".join(map(JsonFormatter().format, caplog.records))
    assert words_in(replay).split()[-1] in log  # the reference
    assert landing.headers["Referrer-Policy"] == "same-origin"
    for secret in fields.values():
        assert secret not in log + landing.location + replay.text


def test_moodles_plain_get_of_the_launch_url_is_answered(app):
    assert app.test_client().get("/lti/launch").status_code == 200


def test_an_unknown_or_suspended_platform_cannot_launch(moodle, db):
    unknown = {"iss": "https://elsewhere.example", "client_id": "1", "login_hint": "1"}
    assert_refused(moodle.app.test_client().post("/lti/login", data=unknown), "elsewhere.example")
    client, fields = prepared(moodle)
    db.execute(update(Platform).values(enabled=False))
    db.commit()
    assert_refused(client.post("/lti/launch", data=fields), "switched off")


def test_a_login_or_launch_with_odd_characters_is_refused(moodle):
    client, fields = prepared(moodle)
    for odd in ("", "\0", "é" * 5000):
        login = {"iss": odd, "client_id": odd, "login_hint": "1"}
        assert client.post("/lti/login", data=login).status_code in (400, 403)
        assert client.post("/lti/launch", data=fields | {"state": odd}).status_code == 400


def test_the_pickers_return_address_stays_text(moodle):
    address = f'{moodle.lms.url}/picked?a="><b>&amp;b'
    picker = {
        "accept_types": ["ltiResourceLink"],
        "accept_presentation_document_targets": ["iframe"],
        "deep_link_return_url": address,
    }
    client = moodle.app.test_client()
    change = {
        CLAIM + "message_type": "LtiDeepLinkingRequest",
        CLAIM + "roles": [INSTRUCTOR],
        DL + "deep_linking_settings": picker,
    }
    landing = tampered(moodle, change, client=client).location
    form = {"ticked": f"{moodle.guide.book_id}:{moodle.section('1.1')}", "points": "1"}
    assert form_in(client.post(landing, data=form))[0] == address


def test_an_auth_url_keeps_its_own_query():
    client = Client("https://a.example", "1", "https://a.example/auth?site=2", "", "")
    url, handshake = begin_login(client, {"iss": "a", "login_hint": "1"}, "https://localhost/l")
    assert url.startswith("https://a.example/auth?site=2&scope=openid&")
    assert f"nonce={handshake.nonce}" in url


def test_a_copied_url_signs_nobody_in(moodle):
    teacher, student = moodle.launch(moodle.teacher), moodle.launch(moodle.student)
    assert student.get(teacher.landing).status_code == 401
    assert moodle.app.test_client().get(teacher.landing).status_code == 401


def test_two_courses_stay_open_in_one_browser_until_another_person_launches(moodle):
    first = moodle.launch(moodle.teacher)
    second = moodle.launch(moodle.teacher, course=moodle.lms.add_course("B"), client=first.client)
    assert "How Weather Works" in first.text()
    assert "How Weather Works" not in second.text()
    moodle.launch(moodle.student, client=first.client)
    assert first.get().status_code == 401


def test_the_same_ids_on_another_platform_are_other_people_and_courses(moodle, app, site, guide):
    with running(Moodle, app) as lms:
        app.test_client().get(lms.registration_url(invitation(site)))
        other = Classroom(app, lms, guide)
        assert (other.course.id, other.student.id) == (moodle.course.id, moodle.student.id)
        assert other.course_id != moodle.course_id
        assert other.launch(other.student).user_id != moodle.launch(moodle.student).user_id


def test_each_install_of_a_canvas_client_is_learnt_from_its_launch(canvas, db):
    canvas.launch(canvas.teacher, course=canvas.lms.add_course())
    assert len(db.scalars(select(Deployment)).all()) == 2


def test_visitors_and_test_students_read_but_are_not_in_the_class(canvas, db):
    (link,) = canvas.pick("1.1")
    visitors = [canvas.launch(Person(None, None, [INSTRUCTOR]), link) for _ in range(2)]
    trial = canvas.launch(canvas.enrol("Test Student", LEARNER, TEST_USER), link)
    nameless = canvas.launch(canvas.enrol(None, LEARNER), link)
    for person in (*visitors, trial, nameless):
        assert "Air Pressure" in person.text(person.landing)
    assert db.get(Launch, visitors[0].launch_id).role is Role.GUEST
    assert visitors[0].user_id != visitors[1].user_id
    assert db.scalars(class_of(canvas.course_id)).all() == [nameless.user_id]


@pytest.mark.parametrize(
    ("roles", "expected"),
    [
        ([LEARNER], "student"),
        (["Learner"], "student"),
        ([INSTRUCTOR, LIS + "membership/Instructor#TeachingAssistant"], "assistant"),
        ([LIS + "membership/Instructor#TeachingAssistant"], "assistant"),
        (FORUM_HELPER, "student"),
        ([LEARNER, INSTRUCTOR], "instructor"),
        ([DESIGNER, EVERYONE], "designer"),
        ([MENTOR, EVERYONE], "guest"),
        ([LEARNER, LIS + "institution/person#Instructor"], "student"),
        ([LEARNER, LIS + "institution/person#Administrator"], "student"),
        ([LIS + "system/person#Administrator"], "guest"),
        ([LIS + "membership/Learner#Instructor"], "student"),
        (["https://example.com/membership#Instructor"], "guest"),
        ([], "guest"),
    ],
)
def test_rights_come_from_course_roles_alone(roles, expected):
    assert role_in_course(roles) == expected


@pytest.mark.parametrize(
    ("capture", "role", "graded", "history"),
    [
        ("student", "student", True, []),
        ("student-ungraded", "student", False, []),
        ("student-copied-course", "student", True, ["2"]),
        ("teacher", "instructor", True, []),
        ("teacher-deep-linking", "instructor", False, []),
        ("teacher-switched-to-student", "student", True, []),
        ("assistant", "instructor", True, []),
        ("admin", "instructor", True, []),
        ("admin-logged-in-as-student", "student", True, []),
    ],
)
def test_launches_captured_from_moodle_are_understood(capture, role, graded, history):
    path = needs.corpus(f"lms/captures/moodle43-id-token-{capture}.json")
    message = parse_message(json.loads(path.read_text()))
    assert (message.role, bool(message.line_item), message.copied_from) == (role, graded, history)
    assert message.product == "moodle"
    assert message.roster_url.endswith("/memberships")
    assert message.custom("link_history") == ""  # Moodle sent the variable's own name
    assert (message.deep_linking is not None) == (message.link is None) == ("deep" in capture)
