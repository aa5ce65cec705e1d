"""Calls that we make on our own behalf: their tokens and pages, and the roster (NRPS)."""

import secrets
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import urljoin

import requests
from msgspec import Struct, field

from lti_app.lti.adapter import LEEWAY_SECONDS
from lti_app.lti.client import Client, PlatformError, call, origin, read_json
from lti_app.lti.keys import SigningKey
from lti_app.lti.message import CLAIM, Identifier
from lti_app.lti.names import name_fields
from lti_app.lti.placements import Placement, placement_in

SCORE = "https://purl.imsglobal.org/spec/lti-ags/scope/score"
RESULTS = "https://purl.imsglobal.org/spec/lti-ags/scope/result.readonly"
LINE_ITEM = "https://purl.imsglobal.org/spec/lti-ags/scope/lineitem.readonly"
ROSTER = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"
PAGE_SIZE = 100


class _MembersLaunch(Struct, frozen=True):
    custom: dict[str, Any] | None = field(name=CLAIM + "custom", default=None)


class Member(Struct, frozen=True):
    user_id: Identifier
    roles: tuple[str, ...]
    name: str | None = None
    family_name: str | None = None
    lis_person_sourcedid: str | int | None = None
    status: str = "Active"
    message: tuple[_MembersLaunch, ...] | None = None  # given where we ask about a link

    @property
    def names(self) -> dict[str, str]:
        return name_fields(self.name, self.family_name, self.lis_person_sourcedid)

    @property
    def placement(self) -> Placement | None:
        return placement_in(self.message[0].custom or {}) if self.message else None


class _Token(Struct):
    access_token: str
    expires_in: float = 3600


class _Members(Struct):
    members: list[Member]


# By client, not by issuer: every school on hosted Canvas has the same one.
_tokens: dict[tuple[Client, str], tuple[float, str]] = {}


@dataclass(frozen=True, slots=True)
class Services:
    client: Client
    key: SigningKey

    def token(self, scope: str) -> str:
        """One token for each scope, so that a scope which was withheld costs no other."""
        good_until, token = _tokens.get((self.client, scope), (0.0, ""))
        now = time.time()
        if now < good_until:
            return token
        assertion = {
            "iss": self.client.client_id,
            "sub": self.client.client_id,
            "aud": self.client.audience,
            "iat": int(now) - LEEWAY_SECONDS,
            "exp": int(now) + 3 * LEEWAY_SECONDS,
            "jti": secrets.token_urlsafe(24),
        }
        form = {
            "grant_type": "client_credentials",
            "client_assertion_type": "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
            "client_assertion": self.key.sign(assertion),
            "scope": scope,
        }
        try:
            granted = read_json(call("POST", self.client.token_url, data=form), _Token)
        except PlatformError as error:
            if error.answer == 404:
                raise PlatformError(
                    f"{error}. Moodle says so when it cannot fetch Foreread's keys. Its "
                    "administrator should check that it trusts Foreread's certificate, and that "
                    "its HTTP security settings allow Foreread's address and port."
                ) from None
            if error.answer not in (400, 401, 403):
                # Whatever answered in the platform's place, it says nothing of the call itself.
                raise PlatformError(str(error)) from None
            raise PlatformError(
                f"The LMS gave Foreread no permission for {scope.rpartition('/')[2]} "
                f"({error.reason}). Its administrator should allow that service for the tool, and "
                "check that the LMS can reach Foreread's key URL.",
                answer=401,
            ) from None
        good_until = now + granted.expires_in - LEEWAY_SECONDS
        _tokens[self.client, scope] = (good_until, granted.access_token)
        return granted.access_token

    def request(
        self, scope: str, method: str, url: str, headers: dict[str, str], **options: Any
    ) -> requests.Response:
        def attempt(token: str) -> requests.Response:
            bearer = {"Authorization": f"Bearer {token}"}
            return call(method, url, headers=headers | bearer, **options)

        token = self.token(scope)
        try:
            return attempt(token)
        except PlatformError as error:
            # The platform may have dropped the token early. And a proxy with no platform behind
            # it may say 404 to everything, which asking for a token brings out.
            if error.answer not in (401, 404):
                raise
        _tokens.pop((self.client, scope), None)
        return attempt(self.token(scope))

    def pages(
        self, scope: str, url: str, media_type: str, query: dict[str, str]
    ) -> Iterator[requests.Response]:
        seen = {url}
        while True:
            response = self.request(scope, "GET", url, {"Accept": media_type}, params=query)
            yield response
            if "next" not in response.links:
                return
            following = urljoin(url, response.links["next"]["url"])
            if following in seen or origin(following) != origin(url):
                raise PlatformError(
                    "The LMS's list leads in a circle or to another site, so it was not used. "
                    "Tell the LMS's administrator."
                )
            url, query = following, {}
            seen.add(url)

    def members(self, roster_url: str, link_id: str | None = None) -> list[Member]:
        """The course's, or only those who can open this link."""
        query = {"limit": str(PAGE_SIZE)} | ({"rlid": link_id} if link_id else {})
        media_type = "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"
        pages = self.pages(ROSTER, roster_url, media_type, query)
        members = (member for page in pages for member in read_json(page, _Members).members)
        return [member for member in members if member.status == "Active"]
