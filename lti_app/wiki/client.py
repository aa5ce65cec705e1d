"""The one way in which we call a wiki, by the rules of MediaWiki's Action API."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Any
from urllib.parse import urlencode, urlsplit

import msgspec
import requests
import urllib3

from lti_app.core.errors import Refusal
from lti_app.lti.client import is_local

TITLES_AT_ONCE = 50
MAX_LAG = 5  # seconds; also the least wait after a refusal for lag
REQUEST_INTERVAL = 0.35  # seconds between requests: Wikimedia allows 200 a minute
# Wikimedia's robot policy asks for a longer pause after a request that took it over a second.
SLOW, LONG_PAUSE = 1, 5
TRIES = 4
LONGEST_WAIT = 60  # seconds; a longer one is left to whoever can schedule it
LONGEST_ABSENCE = 86_400  # seconds, whatever a wiki asks for
LONGEST_URL = 4000  # characters in a URL
MAX_RESPONSE_BYTES = 32_000_000
PASSING_ERRORS = ("maxlag", "ratelimited", "readonly", "internal_api_error", "cirrussearch-")

Json = dict[str, Any]


class WikiError(Refusal):
    """The wiki gave no usable answer. `wait` is the seconds that it asked us to stay away."""

    def __init__(self, message: str, *, passing: bool = True, wait: float = 0) -> None:
        super().__init__(message, status=502)
        self.passing = passing  # whether the same request may yet succeed
        self.wait = wait


@dataclass
class Pages:
    """The replies to one query, merged."""

    by_title: dict[str, Json] = field(default_factory=dict)
    normalized: dict[str, str] = field(default_factory=dict)
    redirects: dict[str, Json] = field(default_factory=dict)

    def add(self, reply: Json) -> None:
        self.normalized |= {step["from"]: step["to"] for step in reply.get("normalized", [])}
        self.redirects |= {step["from"]: step for step in reply.get("redirects", [])}
        for page in reply.get("pages", []):
            merged = self.by_title.setdefault(page.get("title", ""), {})
            for name, value in page.items():
                merged[name] = merged.get(name, []) + value if isinstance(value, list) else value

    def find(self, title: str) -> Json | None:
        """The page that a title leads to. A redirect to one part of a page leads to none."""
        title = self.normalized.get(title, title)
        for _ in range(len(self.redirects)):  # and no further, as redirects can form a ring
            if not (step := self.redirects.get(title)):
                break
            title = "" if step.get("tofragment") else step["to"]
        page = self.by_title.get(title)
        # A file from a shared repository is "missing" here, but "known".
        absent = not page or page.get("invalid") or (page.get("missing") and not page.get("known"))
        return None if absent else page


class WikiClient:
    """Makes one request at a time. `on_request` is called before each."""

    def __init__(
        self,
        contact: str,
        *,
        timeout: float = 30,
        sleep: Callable[[float], None] = time.sleep,
        on_request: Callable[[], None] = lambda: None,
    ) -> None:
        self.requests = 0
        self._timeout, self._sleep, self._on_request = timeout, sleep, on_request
        self._next_turn = 0.0
        self._session = requests.Session()
        contact = requests.utils.requote_uri(contact)  # a header holds only ASCII
        self._session.headers["User-Agent"] = (
            f"Foreread/{version('foreread')} ({contact}) python-requests/{requests.__version__}"
        )

    def query(self, api: str, **parameters: str | int) -> Json:
        """The first reply alone."""
        return next(self.replies(api, one_batch=False, **parameters))

    def pages(self, api: str, *, one_batch: bool = False, **parameters: str | int) -> Pages:
        pages = Pages()
        for reply in self.replies(api, one_batch=one_batch, **parameters):
            pages.add(reply)
        return pages

    def replies(
        self, api: str, *, one_batch: bool = False, **parameters: str | int
    ) -> Iterator[Json]:
        """A query's replies, to its end or until a generator's first pages are complete."""
        fixed = {"action": "query", "format": "json", "formatversion": 2, "maxlag": MAX_LAG}
        followed: list[Json] = [{}]
        while True:
            sent = fixed | parameters | followed[-1]
            reply = self._patiently(api, sent)
            yield reply.get("query", {})
            # Wikimedia has been seen to give the same continuation for ever.
            onward = reply.get("continue", {})
            if onward in followed or (one_batch and reply.get("batchcomplete")):
                return
            followed.append(onward)

    def download(self, url: str) -> bytes:
        """Tried once: a file can fail by itself, and no other work should wait for it."""
        return self._in_turn(url, {})[1]

    def _patiently(self, url: str, parameters: Json) -> Json:
        tries = 0
        while True:
            tries += 1
            try:
                return _read_reply(*self._in_turn(url, parameters))
            except WikiError as error:
                if not error.passing or tries == TRIES or error.wait > LONGEST_WAIT:
                    raise
                self._sleep(max(error.wait, 2 ** (tries - 1)))

    def _in_turn(self, url: str, parameters: Json) -> tuple[requests.Response, bytes]:
        self._on_request()
        if not is_local(url):
            self._sleep(max(0, self._next_turn - time.monotonic()))
        self.requests += 1
        started = time.monotonic()
        try:
            answer = self._send(url, parameters)
        except WikiError:
            self._next_turn = time.monotonic() + LONG_PAUSE
            raise
        ended = time.monotonic()
        self._next_turn = (
            ended + LONG_PAUSE if ended - started > SLOW else started + REQUEST_INTERVAL
        )
        return answer

    def _send(self, url: str, parameters: Json) -> tuple[requests.Response, bytes]:
        long = len(urlencode(parameters)) > LONGEST_URL
        try:
            with self._session.request(
                "POST" if long else "GET",
                url,
                params=None if long else parameters,
                data=parameters if long else None,
                timeout=self._timeout,
                allow_redirects=False,  # they could lead to any host
                stream=True,
            ) as response:
                _check_status(response)
                return response, self._body(response)
        except (requests.Timeout, urllib3.exceptions.ReadTimeoutError, TimeoutError):
            raise WikiError(f"{_host(url)} did not answer in time.") from None
        except (requests.RequestException, urllib3.exceptions.HTTPError):
            raise WikiError(
                f"{_host(url)} cannot be reached, or cut the connection. "
                "If that lasts, an operator should check FOREREAD_WIKI_API and the firewall."
            ) from None

    def _body(self, response: requests.Response) -> bytes:
        """The socket's timeout alone would let a reply trickle for ever."""
        body, deadline = bytearray(), time.monotonic() + 2 * self._timeout
        while piece := response.raw.read1(65536, decode_content=True):
            body += piece
            if time.monotonic() > deadline:
                raise TimeoutError
            if len(body) > MAX_RESPONSE_BYTES:
                size = f"{MAX_RESPONSE_BYTES // 1_000_000} MB"
                raise WikiError(f"{_host(response.url)} sent over {size}.", passing=False)
        return bytes(body)


def _check_status(response: requests.Response) -> None:
    status, host = response.status_code, _host(response.url)
    if status == 429 or status >= 500:
        raise WikiError(f"{host} is busy or failing (HTTP {status}).", wait=_wait(response))
    if status != 200:
        moved = response.headers.get("Location", "").partition("?")[0]
        raise WikiError(
            f"{host} answered HTTP {status}{moved and f', pointing to {moved}'}. "
            "An operator should check FOREREAD_WIKI_API and FOREREAD_WIKI_CONTACT.",
            passing=False,
        )


def _read_reply(response: requests.Response, body: bytes) -> Json:
    host = _host(response.url)
    try:
        reply = msgspec.json.decode(body, type=Json)
    except msgspec.DecodeError:
        raise WikiError(
            f"{host} did not answer as a MediaWiki does. "
            "An operator should check that FOREREAD_WIKI_API ends in api.php."
        ) from None
    if error := reply.get("error"):
        code = error.get("code", "") if isinstance(error, dict) else str(error)
        if code.startswith(PASSING_ERRORS):
            raise WikiError(f"{host} is busy ({code}).", wait=max(MAX_LAG, _wait(response)))
        raise WikiError(
            f"{host} refused a request ({code}). It must let anyone read it.", passing=False
        )
    return reply


def _wait(response: requests.Response) -> float:
    with suppress(urllib3.exceptions.InvalidHeader):
        asked = urllib3.Retry().parse_retry_after(response.headers.get("Retry-After", "0"))
        return min(asked, LONGEST_ABSENCE)
    return 0


def _host(url: str) -> str:
    return urlsplit(url).netloc.rpartition("@")[2] or "The wiki"
