"""Testing an installation from the outside, as browsers and platforms meet it."""

import secrets
from collections.abc import Iterator
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from enum import StrEnum
from urllib.parse import urlsplit

import requests
from msgspec import Struct
from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_app.core.errors import Refusal
from lti_app.core.settings import Settings
from lti_app.lti.adapter import LEEWAY_SECONDS
from lti_app.lti.client import PlatformError, call, is_local, is_secure, read_json
from lti_app.lti.keyring import signing_key
from lti_app.lti.keys import fetch_keys
from lti_app.lti.platforms import public_url, services_of
from lti_app.lti.registration import SCOPES
from lti_app.tables import now
from lti_app.tables.courses import Platform

PROBE_BYTES = 8 * 1024 * 1024  # a modest textbook, and more than nginx lets through by default


class Health(StrEnum):
    OK = "ok"
    NOTE = "note"
    FAULT = "FAULT"


@dataclass(frozen=True)
class Finding:
    verdict: Health
    subject: str
    words: str


class _Probe(Struct):
    cookie: bool


def _judge(subject: str, sound: bool, well: str, fault: str) -> Finding:
    return Finding(Health.OK if sound else Health.FAULT, subject, well if sound else fault)


def _unreached(url: str, error: PlatformError) -> str:
    if error.answer is None:
        return f"{error} FOREREAD_PUBLIC_URL is {url}, and `foreread serve` must be running."
    if error.answer < 400:
        return f"{url} redirects. Set FOREREAD_PUBLIC_URL to where it leads, or drop the redirect."
    if error.answer >= 500:
        return f"{error}. Start `foreread serve`, and point the proxy at its port."
    return (
        f"{error}. The proxy must pass every path to Foreread, and ask for no sign-in of its own."
    )


def _check_proxy(url: str) -> Iterator[Finding]:
    probe = f"{url}/lti/probe"
    response = call("POST", probe)
    policy = response.headers.get("Content-Security-Policy", "")
    if "frame-ancestors" in policy:
        yield Finding(
            Health.NOTE, "Frames", "The proxy sets frame-ancestors: list every LMS there."
        )
    else:
        yield _judge(
            "Frames",
            "X-Frame-Options" not in response.headers,
            "An LMS may show Foreread in its frame.",
            "The proxy adds X-Frame-Options, so the LMS's frame stays blank. Remove that header.",
        )
    cookie = response.headers.get("Set-Cookie", "")
    returned = call("POST", probe, headers={"Cookie": cookie.partition(";")[0]})
    intact = "samesite=none" in cookie.lower() and "partitioned" in cookie.lower()
    yield _judge(
        "Cookies",
        intact and read_json(returned, _Probe).cookie,
        "The sign-in cookie passes both ways.",
        "The proxy drops or rewrites cookies. Have it pass Cookie and Set-Cookie unchanged.",
    )
    try:
        call("POST", probe, data=secrets.token_bytes(PROBE_BYTES))
        yield Finding(Health.OK, "Uploads", "A book of 8 MB gets through.")
    except PlatformError as error:
        remedy = "Raise the proxy's limit on a request's body (nginx: client_max_body_size)."
        yield Finding(Health.FAULT, "Uploads", f"A book of 8 MB is stopped ({error}). {remedy}")


def _check_address(db: Session, settings: Settings) -> Iterator[Finding]:
    url = public_url(settings)
    if not is_secure(url):
        raise Refusal(
            f"{url} is not HTTPS, so browsers will refuse the sign-in cookie. Put an HTTPS proxy "
            "in front, and set FOREREAD_PUBLIC_URL to its address."
        )
    kid = signing_key(db).kid
    try:
        if kid not in fetch_keys(f"{url}/lti/jwks"):
            raise Refusal(
                f"{url} is another Foreread, with other keys. Check FOREREAD_PUBLIC_URL, and that "
                "this command has the server's FOREREAD_HOME."
            )
        yield Finding(Health.OK, "Public URL", f"{url} is this installation, and serves its keys.")
        yield from _check_proxy(url)
    except PlatformError as error:
        raise Refusal(_unreached(url, error)) from None
    if is_local(url) or urlsplit(url).port not in (None, 443):
        yield Finding(
            Health.NOTE,
            "Public URL",
            "Moodle calls no private address and no port but 80 and 443, unless its HTTP security "
            "settings allow them. Hosted Canvas can call only a public address.",
        )


def _check_clock(name: str, response: requests.Response) -> Iterator[Finding]:
    if date := response.headers.get("Date"):
        ahead = parsedate_to_datetime(date).timestamp() - now().timestamp()
        yield _judge(
            f"{name}: clock",
            abs(ahead) < LEEWAY_SECONDS / 2,
            "It agrees with ours.",
            f"It is {abs(ahead):.0f} s {'ahead of' if ahead > 0 else 'behind'} ours, and launches "
            f"fail past {LEEWAY_SECONDS} s. Switch on time synchronisation (NTP) on both machines.",
        )


def _check_platform(db: Session, platform: Platform) -> Iterator[Finding]:
    name = platform.name
    try:
        if not fetch_keys(platform.keys_url):
            raise PlatformError("It holds no RS256 key.")
        yield Finding(Health.OK, f"{name}: keys", "Its launches can be verified.")
        yield from _check_clock(name, call("GET", platform.keys_url))
    except PlatformError as error:
        remedy = f"If it is wrong: `foreread platform edit {platform.id} --keys-url URL`."
        yield Finding(Health.FAULT, f"{name}: keys", f"{platform.keys_url}: {error} {remedy}")
    services = services_of(db, platform)
    uses = ("sending grades", "reading grades", "reading points", "roster")
    for scope, service in zip(SCOPES, uses, strict=True):
        try:
            services.token(scope)
            yield Finding(Health.OK, f"{name}: {service}", "Allowed.")
        except PlatformError as error:
            yield Finding(Health.FAULT, f"{name}: {service}", str(error))


def check_up(db: Session, settings: Settings) -> Iterator[Finding]:
    try:
        yield from _check_address(db, settings)
    except Refusal as error:
        yield Finding(Health.FAULT, "Public URL", str(error))
    platforms = db.scalars(select(Platform).filter_by(enabled=True).order_by(Platform.id)).all()
    if not platforms:
        yield Finding(Health.NOTE, "LMS", "None is registered. Run `foreread platform invite`.")
    for platform in platforms:
        yield from _check_platform(db, platform)
