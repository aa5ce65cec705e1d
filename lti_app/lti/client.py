"""A registration with a platform, and the one way in which we call it."""

import re
from dataclasses import dataclass
from ipaddress import ip_address
from typing import Any, TypeVar
from urllib.parse import urlsplit

import msgspec
import requests

from lti_app.core.errors import Refusal

TIMEOUT = (5.0, 15.0)  # seconds to connect, and to wait for an answer
USER_AGENT = "Foreread (LTI 1.3 tool)"  # Canvas refuses a call without one

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Client:
    issuer: str
    client_id: str
    auth_url: str
    token_url: str
    keys_url: str
    token_audience: str = ""  # Brightspace's is not its token URL

    @property
    def audience(self) -> str:
        return self.token_audience or self.token_url


class PlatformError(Refusal):
    """A call to the platform failed. `answer` is its HTTP status, or None if it gave none."""

    def __init__(self, message: str, *, answer: int | None = None, reason: str = "") -> None:
        super().__init__(message, status=502)
        self.answer = answer
        self.reason = reason


def is_local(url: str) -> bool:
    try:
        host = urlsplit(url).hostname or ""
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


def is_secure(url: str) -> bool:
    """Whether tokens may travel to `url`: by HTTPS, or without leaving this machine."""
    return bool(re.match(r"https://[\w\[]", url)) or (url.startswith("http://") and is_local(url))


def origin(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}".lower()


def call(
    method: str, url: str, *, headers: dict[str, str] | None = None, **options: Any
) -> requests.Response:
    host = urlsplit(url).netloc  # the rest of a URL may hold a token
    try:
        response = requests.request(
            method,
            url,
            headers={"User-Agent": USER_AGENT, "Accept": "application/json", **(headers or {})},
            timeout=TIMEOUT,
            allow_redirects=False,
            **options,
        )
    except requests.exceptions.SSLError:
        raise PlatformError(
            f"The certificate of {host} is not trusted here. Renew it, or name its authority's "
            "file in REQUESTS_CA_BUNDLE."
        ) from None
    except requests.Timeout:
        raise PlatformError(f"{host} did not answer in time. Try again shortly.") from None
    except requests.RequestException:
        raise PlatformError(
            f"{host} cannot be reached. Check that it is up, and that no firewall is in the way."
        ) from None
    if response.status_code >= 300:
        # Moodle gives its reason in the status line alone, Canvas in the body.
        body = "" if response.text.lstrip().startswith(("<", "[]")) else response.text[:300]
        reason = f"{response.reason.partition('{')[0]} {body}".strip()
        raise PlatformError(
            f"{host} answered {response.status_code}: {reason}",
            answer=response.status_code,
            reason=reason,
        )
    return response


def read_json(response: requests.Response, shape: type[T]) -> T:
    """The body as `shape`, whatever its Content-Type: Moodle labels its tokens as HTML."""
    try:
        return msgspec.json.decode(response.content, type=shape, strict=False)
    except msgspec.DecodeError as error:
        raise PlatformError(
            f"{urlsplit(response.url).netloc} did not answer as an LTI platform does ({error}). "
            "Check the platform's addresses."
        ) from None
