"""Calls that we make on our own behalf: scores (AGS) and the roster (NRPS)."""

import secrets
import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any
from urllib.parse import urljoin, urlsplit

import requests
from msgspec import Struct

from lti_app.lti.adapter import LEEWAY_SECONDS
from lti_app.lti.client import Client, PlatformError, call, origin, read_json
from lti_app.lti.keys import SigningKey
from lti_app.lti.message import Identifier

SCORE = "https://purl.imsglobal.org/spec/lti-ags/scope/score"
RESULTS = "https://purl.imsglobal.org/spec/lti-ags/scope/result.readonly"
ROSTER = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"
CANVAS_SUBMISSION = "https://canvas.instructure.com/lti/submission"
PAGE_SIZE = 100
LOW_QUOTA = 100


class Member(Struct, frozen=True):
    user_id: Identifier
    roles: tuple[str, ...]
    name: str | None = None
    status: str = "Active"


@dataclass(frozen=True, slots=True)
class Score:
    user_id: str
    given: float
    maximum: float
    complete: bool
    submitted_at: datetime | None = None  # set on the one post that counts as handing in
    first: bool = False  # we saw no grade there, so any that has appeared is a teacher's


class _Token(Struct):
    access_token: str
    expires_in: float = 3600


class _Members(Struct):
    members: list[Member]


class _Result(Struct, rename="camel"):
    user_id: str
    result_score: float | None = None
    result_maximum: float | None = None


# By client, not by issuer: every school on hosted Canvas has the same one.
_tokens: dict[tuple[Client, str], tuple[float, str]] = {}


def _below(line_item: str, name: str) -> str:
    """Moodle's line items end in a query, which must stay at the end."""
    parts = urlsplit(line_item)
    return parts._replace(path=f"{parts.path.rstrip('/')}/{name}").geturl()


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

    def _call(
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

    def _pages(
        self, scope: str, url: str, media_type: str, query: dict[str, str]
    ) -> Iterator[requests.Response]:
        seen = {url}
        while True:
            response = self._call(scope, "GET", url, {"Accept": media_type}, params=query)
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

    def members(self, roster_url: str) -> list[Member]:
        media_type = "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"
        pages = self._pages(ROSTER, roster_url, media_type, {"limit": str(PAGE_SIZE)})
        members = (member for page in pages for member in read_json(page, _Members).members)
        return [member for member in members if member.status == "Active"]

    def share_in_gradebook(self, line_item: str, user_id: str) -> float | None:
        """The student's present grade from 0 to 1, whoever gave it."""
        media_type = "application/vnd.ims.lis.v2.resultcontainer+json"
        url = _below(line_item, "results")
        for page in self._pages(RESULTS, url, media_type, {"user_id": user_id}):
            for result in read_json(page, list[_Result]):
                if result.user_id == user_id and result.result_score is not None:
                    return result.result_score / (result.result_maximum or 1)
        return None

    def post_score(self, line_item: str, score: Score, *, canvas: bool) -> bool:
        """Whether to go on at once: Canvas says how near we are to being throttled."""
        body: dict[str, Any] = {
            "userId": score.user_id,
            # Without a score, or with any other grading progress, a post erases the grade.
            "scoreGiven": score.given,
            "scoreMaximum": score.maximum,
            "gradingProgress": "FullyGraded",
            "activityProgress": "Completed" if score.complete else "InProgress",
            # Moodle refuses a time before it stored the last score, as an event's time may be.
            "timestamp": datetime.now(UTC).isoformat(timespec="milliseconds"),
        }
        if canvas:
            body[CANVAS_SUBMISSION] = {
                "new_submission": score.submitted_at is not None,  # each uses up an attempt
                # It keeps any grade, our own too, so it would freeze a later post.
                "prioritize_non_tool_grade": score.first,
            }
            if score.submitted_at:
                body[CANVAS_SUBMISSION]["submitted_at"] = score.submitted_at.isoformat()
        headers = {"Content-Type": "application/vnd.ims.lis.v1.score+json"}
        response = self._call(SCORE, "POST", _below(line_item, "scores"), headers, json=body)
        if response.text.lstrip().lower().startswith(("<!doctype", "<html")):
            raise PlatformError("The LMS answered with a web page, as it may during maintenance.")
        return float(response.headers.get("X-Rate-Limit-Remaining", "inf")) > LOW_QUOTA
