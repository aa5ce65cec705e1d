"""The addresses that a platform knows: login, launch, keys and registration."""

from typing import Any

import msgspec
from flask import Blueprint, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy.orm import Session

from lti_app.assignments.grades import note_launch, regrade_student
from lti_app.assignments.jobs import regrades
from lti_app.core.database import upsert
from lti_app.core.errors import Refusal
from lti_app.core.queue import enqueue
from lti_app.launch import descent, links
from lti_app.launch.arrival import Arrival, record_arrival, spend_login, standing_of
from lti_app.launch.discussion_groups import place_for_discussion
from lti_app.launch.views.descent import destination_url, has_question
from lti_app.lti import roster_job
from lti_app.lti.adapter import LaunchError, begin_login, verify_launch
from lti_app.lti.checkup import PROBE_BYTES
from lti_app.lti.keyring import public_keys
from lti_app.lti.message import Message
from lti_app.lti.names import mark_namesakes
from lti_app.lti.placements import record_placements
from lti_app.lti.platforms import (
    add_platform,
    client_of,
    find_platform,
    public_url,
    require_enabled,
)
from lti_app.lti.registration import canvas_configuration, register
from lti_app.lti.roles import limit_sign_ins
from lti_app.lti.tickets import is_ticket, issue_ticket, spend_ticket
from lti_app.tables.courses import STAFF, TEAM, Launch, Membership, Platform, Role
from lti_app.tables.lti import Deployment, Login, Purpose
from lti_app.web.context import count_launch, current_db, current_site
from lti_app.web.signin import known_browser, name_browser, sign_others_out, start_launch

pages = Blueprint("lti", __name__, url_prefix="/lti")

LOGIN_FIELDS = ("iss", "client_id", "login_hint", "lti_message_hint", "target_link_uri")
# For a page whose form leads to the LMS, which may pass the browser on to any of its hosts.
TOWARD_THE_LMS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; base-uri 'none'",
}


@pages.route("/login", methods=["GET", "POST"])
def login() -> ResponseReturnValue:
    db, fields = current_db(), {name: request.values.get(name, "") for name in LOGIN_FIELDS}
    platform = find_platform(db, fields["iss"], fields["client_id"])
    # Moodle's login hint works once, so we must know that cookies work before we spend it.
    browser = known_browser()
    if browser is None and "cookie" not in request.args:
        name_browser()
        query = fields if request.method == "GET" else {}
        return redirect(url_for(".login", cookie="offered", **dict[str, Any](query)), 307)
    if browser is None:
        in_tab = request.headers.get("Sec-Fetch-Dest") == "document"
        return render_template("launch/new_tab.html", fields=fields, in_tab=in_tab), TOWARD_THE_LMS
    launch_url = f"{public_url(current_site().settings)}/lti/launch"
    url, handshake = begin_login(client_of(platform), fields, launch_url)
    db.add(
        Login(
            state=handshake.state, nonce=handshake.nonce, platform_id=platform.id, browser=browser
        )
    )
    db.commit()
    return redirect(url, 303)


@pages.route("/launch", methods=["GET", "POST"])
def launch() -> ResponseReturnValue:
    if request.method != "POST":  # Moodle looks here whenever an activity is saved
        return render_template("server/welcome.html")
    db = current_db()
    platform, handshake = spend_login(db, request.form.get("state", ""), known_browser())
    message = verify_launch(client_of(require_enabled(platform)), handshake, request.form)
    started = g.launch = _start(db, platform, message)
    g.launch_id = started.id
    return redirect(url_for("descent.ask") if has_question() else destination_url(), 303)


def _start(db: Session, platform: Platform, message: Message) -> Launch:
    site, browser = current_site(), name_browser()
    arrival = record_arrival(db, platform, message, browser)
    user, course, sync = arrival.user, arrival.course, arrival.sync
    standing, revision = standing_of(db, arrival), course.revision
    role, member_as = standing.role, standing.member_as
    # A roster that was read just now may have brought them in.
    member = db.get(Membership, (course.id, user.id)) if role in TEAM else arrival.member
    sources = descent.inherit(db, arrival)
    details = _details(db, arrival, role)
    if standing.read_only:
        details["read_only"] = True
    elif sources and role in STAFF:
        details["sources"] = sources
    owes_grades = member is not None and (member.role, member.active) != (member_as, True)
    if "activity" in details and role is member_as is Role.STUDENT:
        owes_grades |= note_launch(db, course, user, details["activity"], message.due_at)
    # A roster shows that someone has lost a role only if an earlier one showed them in it.
    is_news = member is None or member.role is not role
    if message.role in TEAM and message.roster_url and (is_news or roster_job.is_stale(sync)):
        sync.roster_owed = True
    if member:
        limit_sign_ins(db, course.id, user.id, role)
    sign_others_out(db, user, browser)
    started = start_launch(db, user, course, role, details=details, member_as=member_as)
    if member is None:
        mark_namesakes(db, course.id)
    if message.is_enrolled:
        record_placements(db, course, {started.membership: message.placement})
        place_for_discussion(db, course, started.membership)
    if owes_grades:
        regrade_student(site, db, course, user)
    count_launch("ok")
    db.commit()
    if sync.roster_owed:
        enqueue(site, roster_job.read_roster, course.id)
    if course.revision != revision:
        enqueue(site, regrades.regrade_course, course.id)
    db.refresh(course)  # a classmate's launch may have changed it since we read it
    return started


def _details(db: Session, arrival: Arrival, role: Role) -> dict[str, Any]:
    message = arrival.message
    if message.deep_linking is None:
        activity = links.open_activity(db, arrival)
        if activity is None:
            return {}
        links.note_release(activity, message)
        return {"activity": activity.key}
    if role not in STAFF:
        raise LaunchError(
            "not-staff",
            "Only the course's instructors and designers can select reading. If you are one, "
            "check that you are enrolled in this course in that role. An instructor can give "
            "it to an assistant under Class, Team.",
            status=403,
        )
    picker = msgspec.to_builtins(message.deep_linking)
    return {"picker": picker, "deployment": message.deployment_id}


@pages.get("/jwks")
def jwks() -> ResponseReturnValue:
    return {"keys": public_keys(current_db())}


@pages.post("/probe")
def probe() -> ResponseReturnValue:
    """Tells `foreread check` what got through the proxy."""
    request.max_content_length = PROBE_BYTES
    request.get_data()
    name_browser()
    return {"cookie": known_browser() is not None}


@pages.get("/canvas.json")
def canvas_json() -> ResponseReturnValue:
    return canvas_configuration(public_url(current_site().settings))


@pages.get("/register")
def registration() -> ResponseReturnValue:
    db, invitation = current_db(), request.args.get("invitation", "")
    configuration = request.args.get("openid_configuration")
    # Looking at the invitation, as a mail program's preview does, must not use it up.
    admitted = spend_ticket if configuration else is_ticket
    if not admitted(db, Purpose.REGISTER, invitation):
        raise Refusal(
            "This invitation was already used, has expired, or is incomplete. Ask Foreread's "
            "operator for a new one: `foreread platform invite` makes it.",
            status=403,
        )
    db.commit()
    headers = {"Referrer-Policy": "no-referrer"}
    if not configuration:
        return render_template("launch/invitation.html"), headers
    try:
        token = request.args.get("registration_token", "")
        found = register(public_url(current_site().settings), configuration, token)
        platform = add_platform(db, found.client, name=found.name, product=found.product)
    except Refusal:
        issue_ticket(db, Purpose.REGISTER, invitation)  # it is good for one success
        db.commit()
        raise
    if found.deployment_id:
        upsert(db, Deployment, {"platform_id": platform.id, "lms_id": found.deployment_id})
    db.commit()
    return render_template("launch/registered.html", registered=found), headers
