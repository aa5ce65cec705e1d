"""The one module that knows pylti1p3: login, launch and the deep linking response.

The library builds the messages and checks their shape. We replace its state and nonce (it
accepts a replay) and its token check (no `exp`, no `azp`, no leeway, no key refetch).
"""

import secrets
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self, cast

import jwt
import msgspec
from pylti1p3.contrib.flask.redirect import FlaskRedirect
from pylti1p3.cookie import CookieService
from pylti1p3.deep_link import DeepLink, TDeepLinkData
from pylti1p3.deep_link_resource import DeepLinkResource
from pylti1p3.deployment import Deployment
from pylti1p3.exception import LtiException, OIDCException
from pylti1p3.lineitem import LineItem
from pylti1p3.message_launch import MessageLaunch
from pylti1p3.oidc_login import OIDCLogin
from pylti1p3.registration import Registration
from pylti1p3.request import Request
from pylti1p3.session import SessionService
from pylti1p3.tool_config.abstract import ToolConfAbstract

from lti_app.core.errors import Refusal
from lti_app.lti.client import Client
from lti_app.lti.keys import ALGORITHM, SigningKey, platform_key
from lti_app.lti.message import CLAIM, DeepLinking, Message, parse_message

LEEWAY_SECONDS = 60
MESSAGE_TYPES = ("LtiResourceLinkRequest", "LtiDeepLinkingRequest")
AGAIN = "Open the activity again from your course."
TELL = "Ask the administrator to check Foreread's registration."


class LaunchError(Refusal):
    """A launch that was refused. `code` is stable, and docs/lti.md lists it."""

    def __init__(self, code: str, message: str, *, status: int = 400) -> None:
        super().__init__(message, status=status)
        self.code = code


@dataclass(frozen=True, slots=True)
class Handshake:
    """What a login leaves for its launch. The caller stores it, and hands it back only once."""

    state: str
    nonce: str


@dataclass(frozen=True, slots=True)
class LinkItem:
    """A link for the platform to create, with a gradebook column if it has `points`."""

    title: str
    url: str
    custom: Mapping[str, str]
    points: float | None = None


def _registration(client: Client) -> Registration:
    return (
        Registration()
        .set_issuer(client.issuer)
        .set_client_id(client.client_id)
        .set_auth_login_url(client.auth_url)
    )


class _Parameters(Request):
    def __init__(self, values: Mapping[str, str]) -> None:
        self.values = values

    def get_param(self, key: str) -> str:
        return self.values.get(key, "")

    def is_secure(self) -> bool:
        return True  # whatever the proxy in front of us says


class _OneClient(ToolConfAbstract[_Parameters]):
    """Knows only the client that the login named, so no token can choose another."""

    def __init__(self, client: Client) -> None:
        self.client = client

    def find_registration_by_params(self, *args: Any, **kwargs: Any) -> Registration:
        return _registration(self.client)

    def find_deployment_by_params(
        self, iss: str, deployment_id: str, *args: Any, **kwargs: Any
    ) -> Deployment:
        # Canvas makes one for each course that installs the client, so no list could keep up.
        return Deployment().set_deployment_id(deployment_id)

    find_registration_by_issuer = find_registration_by_params
    find_deployment = find_deployment_by_params


class _Memory(SessionService, CookieService):
    """Stands where the library expects cookies and a session, and holds one handshake."""

    def __init__(self, state: str = "", nonce: str = "") -> None:
        self.state, self.nonce = state, nonce

    def set_cookie(self, name: str, value: str | int, exp: int | None = None) -> None:
        self.state = str(value)

    def get_cookie(self, name: str) -> str:
        return self.state

    def save_nonce(self, nonce: str) -> None:
        self.nonce = nonce

    def check_nonce(self, nonce: str) -> bool:
        return nonce == self.nonce

    def _get_value(self, key: str) -> None:
        return None

    def _set_value(self, key: str, value: object) -> None:
        """Remembers no launch: the library would accept it a second time."""


class _Login(OIDCLogin[_Parameters, _OneClient, _Memory, _Memory, Any]):
    def get_redirect(self, url: str) -> FlaskRedirect:
        return FlaskRedirect(url)  # type: ignore[no-untyped-call]

    def _generate_nonce(self) -> str:
        return secrets.token_urlsafe(32)  # the library's own holds the host's MAC address


class _Launch(MessageLaunch[_Parameters, _OneClient, _Memory, _Memory]):
    def _get_request_param(self, key: str) -> str:
        return self._request.get_param(key)

    def get_client_id(self) -> str:
        return self._tool_config.client.client_id  # the library takes the first of `aud`

    def validate_jwt_format(self) -> Self:
        """Verifies the token as it decodes it, so that no later step reads a forged claim."""
        claims = _verified_claims(self._get_id_token(), self._tool_config.client)
        self.claims = claims
        # The library insists on a user, which a visitor to a public course is not.
        self.set_jwt(cast(Any, {"body": claims | {"sub": claims.get("sub") or "visitor"}}))
        return self

    def validate_jwt_signature(self) -> Self:
        return self


def _verified_claims(token: str, client: Client) -> dict[str, Any]:
    try:
        header = jwt.get_unverified_header(token)
        if header.get("alg") != ALGORITHM:
            raise jwt.InvalidSignatureError
        key = platform_key(client.keys_url, header.get("kid", ""))
        if key is None:
            raise jwt.InvalidSignatureError
        claims = jwt.decode(
            token,
            key,
            algorithms=[ALGORITHM],
            audience=client.client_id,
            issuer=client.issuer,
            leeway=LEEWAY_SECONDS,
            options={"require": ["exp", "iat", "nonce"], "verify_sub": False},
        )
        several = isinstance(claims["aud"], list) and len(claims["aud"]) > 1
        if (claims.get("azp") or (None if several else client.client_id)) != client.client_id:
            raise jwt.InvalidAudienceError
    except jwt.InvalidSignatureError:
        raise LaunchError(
            "signature", f"The launch is not signed with a key that the LMS publishes. {TELL}"
        ) from None
    except (jwt.InvalidAudienceError, jwt.InvalidIssuerError):
        raise LaunchError(
            "audience", f"The launch is from another LMS, or meant for another tool. {TELL}"
        ) from None
    except (jwt.ExpiredSignatureError, jwt.ImmatureSignatureError):
        raise LaunchError(
            "clock",
            f"The launch is out of date, or the LMS's clock and ours disagree. {AGAIN} If that "
            "fails too, ask the administrator to run `foreread check`.",
        ) from None
    except jwt.PyJWTError as error:
        raise LaunchError("malformed", f"The launch is incomplete: {error}. {TELL}") from None
    return claims


def begin_login(
    client: Client, parameters: Mapping[str, str], launch_url: str
) -> tuple[str, Handshake]:
    """Where to send the browser, and what its launch must then match."""
    memory = _Memory()
    login = _Login(_Parameters(parameters), _OneClient(client), memory, memory)
    try:
        url = login.get_redirect_object(launch_url).get_redirect_url()
    except OIDCException as error:
        raise LaunchError("malformed", f"The login is incomplete: {error}. {AGAIN}") from None
    if "?" in client.auth_url:  # the library adds a second question mark
        url = f"{client.auth_url}&{url[len(client.auth_url) + 1 :]}"
    return url, Handshake(memory.state, memory.nonce)


def verify_launch(client: Client, handshake: Handshake, form: Mapping[str, str]) -> Message:
    if form.get("error"):
        detail = f"{form['error']} {form.get('error_description', '')}".strip()[:200]
        raise LaunchError("platform", f"The LMS gave up on this launch ({detail}). {AGAIN}")
    memory = _Memory(handshake.state, handshake.nonce)
    launch = _Launch(_Parameters(form), _OneClient(client), memory, memory)
    try:
        launch.validate()
        if launch.claims[CLAIM + "message_type"] not in MESSAGE_TYPES:
            raise LtiException("Foreread does not take this type of message")
        return parse_message(launch.claims)
    except (LtiException, msgspec.ValidationError, AttributeError) as error:
        # The library meets a claim of the wrong type with an AttributeError.
        raise LaunchError("malformed", f"The launch is not valid: {error}. {TELL}") from None


def _content_item(item: LinkItem) -> DeepLinkResource:
    resource = DeepLinkResource().set_title(item.title).set_url(item.url)
    resource.set_custom_params(item.custom)
    if item.points is not None:
        # Canvas names the assignment after the label, Moodle after the title.
        resource.set_lineitem(LineItem().set_score_maximum(item.points).set_label(item.title))
    return resource


def deep_link_response(
    client: Client,
    key: SigningKey,
    deployment_id: str,
    request: DeepLinking,
    items: Sequence[LinkItem],
) -> str:
    """The token that the browser posts to `request.return_url`, as the field `JWT`."""
    link = DeepLink(_registration(client), deployment_id, TDeepLinkData(data=request.data))
    claims: dict[str, Any] = link.get_message_jwt([_content_item(item) for item in items])
    # A platform whose clock is behind refuses a token from its future.
    claims |= {"nonce": secrets.token_urlsafe(32), "iat": int(time.time()) - LEEWAY_SECONDS}
    return key.sign({name: value for name, value in claims.items() if value is not None})
