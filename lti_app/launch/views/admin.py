"""The operator's page. Its sign-in comes from the command line, never from a role in an LMS."""

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.wrappers import Response

from lti_app.core.errors import Refusal
from lti_app.lti.keyring import rotate_key, stored_keys
from lti_app.lti.platforms import (
    add_platform,
    invitation_url,
    numbered_platform,
    overviews,
    public_url,
)
from lti_app.lti.registration import KNOWN_PLATFORMS
from lti_app.lti.tickets import is_ticket, issue_ticket, spend_ticket
from lti_app.tables import now
from lti_app.tables.lti import Purpose
from lti_app.web.context import current_db, current_site, refuse_forgery

pages = Blueprint("admin", __name__, url_prefix="/admin")

COOKIE = "__Host-foreread-admin"
SIGN_IN = "Run `foreread platform admin` on the server, and open the address that it prints."


@pages.before_request
def _admit() -> None:
    refuse_forgery()
    signed_in = is_ticket(current_db(), Purpose.BE_ADMIN, request.cookies.get(COOKIE, ""))
    if not signed_in and request.endpoint != "admin.sign_in":
        raise Refusal(f"This page is for Foreread's operator. {SIGN_IN}", status=403)


@pages.after_request
def _keep_private(response: Response) -> Response:
    response.headers["X-Frame-Options"] = "DENY"
    return response


@pages.route("/sign-in", methods=["GET", "POST"])
def sign_in() -> ResponseReturnValue:
    db, ticket = current_db(), request.values.get("ticket", "")
    if request.method != "POST":  # a chat program's preview of the address must not spend it
        return render_template("launch/admin_sign_in.html", ticket=ticket), {
            "Referrer-Policy": "strict-origin"
        }
    if not spend_ticket(db, Purpose.OPEN_ADMIN, ticket):
        raise Refusal(f"This address was already used or has expired. {SIGN_IN}", status=403)
    response = redirect(url_for(".page"), 303)
    secret = issue_ticket(db, Purpose.BE_ADMIN)
    response.set_cookie(COOKIE, secret, secure=True, httponly=True, samesite="Strict")
    db.commit()
    return response


@pages.get("")
def page(invitation: str = "") -> str:
    db = current_db()
    return render_template(
        "launch/admin.html",
        url=public_url(current_site().settings),
        platforms=overviews(db),
        keys=stored_keys(db),
        now=now(),
        invitation=invitation,
    )


def _save() -> ResponseReturnValue:
    current_db().commit()
    return redirect(url_for(".page"), 303)


@pages.post("/invitations")
def invite() -> str:
    invitation = invitation_url(current_db(), current_site().settings)
    current_db().commit()
    return page(invitation)


@pages.post("/platforms")
def add() -> ResponseReturnValue:
    product = request.form["product"]
    if product not in KNOWN_PLATFORMS:
        raise Refusal("Choose Moodle or Canvas. Add any other LMS with `foreread platform add`.")
    site = request.form["site"].strip()
    client = KNOWN_PLATFORMS[product](site, request.form["client_id"].strip())
    add_platform(current_db(), client, name=site.partition("://")[2].strip("/"), product=product)
    return _save()


@pages.post("/platforms/<int(max=2147483647):platform>")
def switch(platform: int) -> ResponseReturnValue:
    numbered_platform(current_db(), platform).enabled = request.form["enabled"] == "yes"
    return _save()


@pages.post("/keys")
def rotate() -> ResponseReturnValue:
    rotate_key(current_db())
    return _save()
