import json
from dataclasses import replace
from datetime import timedelta

import pytest
from click.testing import CliRunner
from flask import Flask
from lxml import html
from sqlalchemy import select, update

from lti_app.cli.main import main
from lti_app.lti import services
from lti_app.lti.keyring import signing_key
from lti_app.lti.registration import PORTALS
from lti_app.server import expiry
from lti_app.server.app import create_app
from lti_app.tables import now
from lti_app.tables.courses import Platform
from lti_app.tables.lti import Deployment, Ticket, ToolKey
from tests import needs
from tests.browsing import serving
from tests.platforms.canvas import Canvas
from tests.platforms.moodle import Moodle
from tests.platforms.others import Blackboard, Brightspace
from tests.platforms.standin import ROSTER, SCORE, TOOL
from tests.platforms.visiting import Classroom, invitation, running, words_in


@pytest.fixture
def foreread(site):
    def run(*arguments, url="https://localhost"):
        return CliRunner().invoke(main, arguments, env={"FOREREAD_PUBLIC_URL": url})

    return run


def test_an_invitation_registers_one_platform_once(app, db, foreread):
    url, client = foreread("platform", "invite").stdout.strip(), app.test_client()
    assert "Paste this address" in words_in(client.get(url))
    with running(Moodle, app) as lms:
        assert client.get(lms.registration_url("/lti/register?invitation=x")).status_code == 403
        assert lms.calls == []
        response = client.get(lms.registration_url(url))
        assert "Activate" in words_in(response) and "activity chooser" in words_in(response)
        assert response.headers["Referrer-Policy"] == "no-referrer"
        assert "already used" in words_in(client.get(lms.registration_url(url)))
    assert db.scalars(select(Platform.client_id)).all() == [lms.client_id]
    assert db.scalars(select(Deployment.lms_id)).all() == ["1"]


def test_an_invitation_expires(app, site, db):
    url = invitation(site)
    db.execute(update(Ticket).values(expires_at=now()))
    db.commit()
    assert app.test_client().get(url).status_code == 403


def test_a_platform_cannot_claim_anothers_issuer_and_may_try_again(app, site, monkeypatch):
    url = invitation(site)
    with running(Moodle, app) as lms:
        with monkeypatch.context() as patch:
            patch.setattr(Moodle, "issuer", "https://moodle.elsewhere.example")
            assert "claims to be" in words_in(app.test_client().get(lms.registration_url(url)))
        assert app.test_client().get(lms.registration_url(url)).status_code == 200


def earns_a_grade(room):
    (link,) = room.pick("1.1")
    room.mark(room.launch(room.student, link), "1.1")
    room.work()
    return link.grades == {room.student.id: 10}


def test_blackboard_registers_from_its_portal_and_nowhere_else(app, site, guide, monkeypatch):
    with running(Blackboard, app) as lms:
        url = lms.registration_url(invitation(site))
        monkeypatch.setitem(PORTALS, lms.issuer, (lms.url[:-1],))  # a host that only begins alike
        assert "claims to be" in words_in(app.test_client().get(url))
        assert [method for method, _ in lms.calls] == ["GET"]
        monkeypatch.setitem(PORTALS, lms.issuer, (lms.url,))
        assert app.test_client().get(url).status_code == 200
        assert earns_a_grade(Classroom(app, lms, guide))


def test_brightspace_names_its_token_audience_or_the_operator_does(app, site, guide, foreread):
    with running(Brightspace, app) as lms:
        assert app.test_client().get(lms.registration_url(invitation(site))).status_code == 200
        assert earns_a_grade(Classroom(app, lms, guide))
    with running(Brightspace, app) as lms:
        added = foreread(
            *("platform", "add", "--moodle", lms.url, "--client-id", lms.client_id),
            *("--token-audience", lms.token_audience),
        )
        assert added.exit_code == 0, added.output
        assert earns_a_grade(Classroom(app, lms, guide))


def test_no_platform_gets_a_proof_of_identity_that_another_would_take(moodle, app, site):
    with running(Brightspace, app) as lms, moodle.site.session() as db:
        lms.client_id, lms.token_audience = db.execute(
            select(Platform.client_id, Platform.token_url)
        ).one()
        assert app.test_client().get(lms.registration_url(invitation(site))).status_code == 409


def test_a_second_registration_cannot_replace_a_clients_keys(canvas, app, site):
    with running(Canvas, app) as impostor:
        impostor.client_id = canvas.lms.client_id
        assert app.test_client().get(impostor.registration_url(invitation(site))).status_code == 409
    canvas.launch(canvas.student)


def test_a_public_installation_calls_no_address_on_its_own_machine(site):
    public = replace(site.settings, public_url="https://foreread.example.edu")
    app = create_app(replace(site, settings=public))
    with running(Moodle, app) as lms:
        assert "own machine" in words_in(
            app.test_client().get(lms.registration_url(invitation(site)))
        )
        assert lms.calls == []


def test_canvas_is_asked_for_names_and_placements_and_a_withheld_scope_is_named(app, site):
    with running(Canvas, app) as lms:
        lms.allowed_scopes.remove(ROSTER)
        page = words_in(app.test_client().get(lms.registration_url(invitation(site))))
    assert "did not grant contextmembership.readonly" in page and lms.client_id in page
    tool = lms.registration[TOOL]
    assert tool["https://canvas.instructure.com/lti/privacy_level"] == "name_only"
    manual = app.test_client().get("/lti/canvas.json").json
    (extension,) = manual["extensions"]
    assert manual["custom_fields"] == tool["custom_parameters"]
    assert manual.keys() >= {"title", "description", "oidc_initiation_url", "target_link_uri"}
    assert manual["public_jwk_url"] == "https://localhost/lti/jwks" and SCORE in manual["scopes"]
    assert (extension["domain"], extension["privacy_level"]) == ("localhost", "name_only")
    placed = {
        entry["placement"]: entry["message_type"] for entry in extension["settings"]["placements"]
    }
    assert placed == {
        place: message["type"] for message in tool["messages"] for place in message["placements"]
    }
    assert placed["course_navigation"] == "LtiResourceLinkRequest"
    assert placed["assignment_selection"] == "LtiDeepLinkingRequest"


def test_the_replies_captured_from_moodle_register_it(app, site, db):
    lms = Flask("captured")
    with serving(lms, "127.0.0.1") as url:
        for name, capture in [
            ("configuration", "openid-configuration"),
            ("registration", "registration-reply"),
        ]:
            text = needs.corpus(f"lms/captures/moodle43-{capture}.json").read_text()
            reply = json.loads(text.replace("https://127.0.0.1:8611", url))
            lms.add_url_rule(
                f"/mod/lti/openid-{name}.php", name, reply.copy, methods=["GET", "POST"]
            )
        query = f"&openid_configuration={url}/mod/lti/openid-configuration.php"
        assert app.test_client().get(invitation(site) + query).status_code == 200
    platform = db.scalars(select(Platform)).one()
    assert (platform.product, platform.keys_url) == ("moodle", f"{url}/mod/lti/certs.php")


@pytest.mark.parametrize("kind", [Moodle, Canvas])
def test_an_lms_is_added_by_hand_from_its_address_and_client_id(app, guide, foreread, kind):
    with running(kind, app) as lms:
        added = foreread(
            "platform", "add", f"--{lms.product}", f" {lms.url}/", "--client-id", lms.client_id
        )
        assert added.exit_code == 0, added.output
        Classroom(app, lms, guide).pick("1.1")
    assert "1 deployment, 1 course" in foreread("platform", "list").stdout
    assert "has courses" in foreread("platform", "remove", "1").stderr


def test_hosted_canvas_has_its_own_issuer_and_host_in_each_environment(db, foreread):
    for part in ("", "beta.", "test."):
        foreread(
            "platform", "add", "--canvas", f"https://u.{part}instructure.com", "--client-id", "1"
        )
        platform = db.scalars(select(Platform).filter_by(name=f"u.{part}instructure.com")).one()
        assert platform.issuer == f"https://canvas.{part}instructure.com"
        assert platform.token_url == f"https://sso.{part}canvaslms.com/login/oauth2/token"
    assert foreread("platform", "edit", "1", "--suspend").stdout.endswith("suspended.\n")
    clash = foreread("platform", "edit", "1", "--issuer", platform.issuer)
    assert "Another platform has" in clash.stderr
    assert foreread("platform", "remove", "3").exit_code == 0
    assert len(db.scalars(select(Platform)).all()) == 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("add --client-id 1", "addresses are missing"),
        ("add --client-id 1 --moodle http://moodle.example.edu", "not an https://"),
        ("add --client-id 1 --moodle moodle.example.edu", "not an https://"),
        ("edit 9 --suspend", "no platform 9"),
    ],
)
def test_a_mistaken_command_names_the_cause(foreread, arguments, cause):
    result = foreread("platform", *arguments.split())
    assert result.exit_code == 1 and cause in result.stderr


def test_a_new_key_is_published_before_it_signs_and_the_old_one_retires(moodle, db, foreread):
    def published():
        return [key["kid"] for key in moodle.lms.tool_keys()["keys"]]

    def a_day_passes():
        for key in db.scalars(select(ToolKey)):
            key.signs_from -= timedelta(days=1)
        db.commit()
        expiry.sweep(moodle.site)
        moodle.pick("1.1")

    (old,) = published()
    foreread("platform", "rotate-key")
    _, new = published()
    assert signing_key(db).kid == old
    a_day_passes()
    assert (signing_key(db).kid, published()) == (new, [old, new])
    a_day_passes()
    assert published() == [new]
    foreread("platform", "rotate-key", "--now")
    assert published() == [signing_key(db).kid] != [new]


def test_the_admin_page_opens_only_through_the_command_line(moodle, foreread):
    client, url = moodle.app.test_client(), foreread("platform", "admin").stdout.strip()
    assert moodle.launch(moodle.teacher).get("/admin").status_code == 403
    assert (
        client.post("/admin/sign-in", data={"ticket": invitation(moodle.site)[-40:]}).status_code
        == 403
    )
    assert client.get(url).status_code == 200
    assert "1 course in 1 deployment" in words_in(client.post(url, follow_redirects=True))
    assert moodle.app.test_client().post(url).status_code == 403
    forged = client.post("/admin/keys", headers={"Sec-Fetch-Site": "cross-site"})
    assert forged.status_code == 403
    invited = html.fromstring(client.post("/admin/invitations").text).xpath("//p/code/text()")[0]
    assert moodle.app.test_client().get(invited).status_code == 200
    by_hand = {"product": "moodle", "site": "https://m.example.edu", "client_id": "7"}
    assert (
        "m.example.edu" in client.post("/admin/platforms", data=by_hand, follow_redirects=True).text
    )
    client.post("/admin/platforms/1", data={"enabled": "no"})
    login = {"iss": moodle.lms.issuer, "login_hint": "1"}
    assert "switched off" in words_in(client.post("/lti/login", data=login))


def test_check_passes_a_sound_installation(moodle, server, foreread):
    result = foreread("check", url=server)
    assert result.exit_code == 0, result.output
    assert [line.split()[0] for line in result.stdout.splitlines()].count("ok") == 10


def test_check_finds_a_wrong_public_url(foreread):
    assert "Set FOREREAD_PUBLIC_URL" in foreread("check", url="").stdout
    assert "is not HTTPS" in foreread("check", url="http://foreread.example.edu").stdout
    for answer, cause in [
        (({"keys": []}), "another Foreread"),
        (("", 302, {"Location": "/sso"}), "redirects"),
        (("", 502), "point the proxy at its port"),
        (("", 404), "pass every path"),
    ]:
        other = Flask("other")
        other.add_url_rule("/lti/jwks", "keys", lambda answer=answer: answer)
        with serving(other) as url:
            result = foreread("check", url=url)
        assert result.exit_code == 1 and cause in result.stdout


def test_check_finds_what_a_proxy_breaks(app, foreread):
    def proxy(environ, start_response):
        if size := int(environ.get("CONTENT_LENGTH") or 0):
            environ["wsgi.input"].read(size)
            start_response("413 Too Large", [])
            return []
        environ.pop("HTTP_COOKIE", None)
        framing = [("X-Frame-Options", "SAMEORIGIN")]
        return app(environ, lambda status, headers: start_response(status, headers + framing))

    with serving(proxy) as url:
        result = foreread("check", url=url)
    for remedy in ("X-Frame-Options", "rewrites cookies", "client_max_body_size"):
        assert remedy in result.stdout
    assert "3 faults" in result.stderr


def test_check_finds_a_wrong_clock_key_url_or_permission(moodle, server, foreread, monkeypatch):
    services._tokens.clear()  # the command has a process of its own, with no launch's tokens
    moodle.lms.allowed_scopes.remove(ROSTER)
    monkeypatch.setattr("lti_app.lti.checkup.now", lambda: now() - timedelta(minutes=5))
    report = foreread("check", url=server).stdout
    assert "ahead of ours" in report and "no permission for contextmembership" in report
    foreread("platform", "edit", "1", "--keys-url", f"{moodle.lms.url}/gone")
    assert "foreread platform edit 1 --keys-url" in foreread("check", url=server).stdout


def test_check_finds_that_moodle_cannot_fetch_our_keys(moodle, server, foreread):
    moodle.lms.tool_keys = None
    assert "HTTP security settings allow Foreread's" in foreread("check", url=server).stdout
