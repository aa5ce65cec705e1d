"""How we describe ourselves to a platform: by dynamic registration, or as Canvas's JSON."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from msgspec import Struct, field

from lti_app.core.errors import Refusal
from lti_app.lti.client import Client, call, is_local, is_secure, origin, read_json
from lti_app.lti.message import CANVAS_PARAMETERS, CUSTOM_PARAMETERS, MOODLE_PARAMETERS, Identifier
from lti_app.lti.services import LINE_ITEM, RESULTS, ROSTER, SCORE

NAME = "Foreread"
DESCRIPTION = "Guided reading of your own textbook, with grades."
SCOPES = (SCORE, RESULTS, LINE_ITEM, ROSTER)
TOOL = "https://purl.imsglobal.org/spec/lti-tool-configuration"
PLATFORM = "https://purl.imsglobal.org/spec/lti-platform-configuration"
CANVAS = "https://canvas.instructure.com/lti/"
PARAMETERS = {"canvas": CANVAS_PARAMETERS, "moodle": MOODLE_PARAMETERS}
PICKER_SIZE = {"width": 800, "height": 600}
PICKER_PLACEMENTS = ("assignment_selection", "link_selection", "module_menu_modal")

# Hosted Canvas has three environments, each with one issuer for every school.
CANVAS_HOSTS = {
    "https://canvas.instructure.com": "https://sso.canvaslms.com",
    "https://canvas.beta.instructure.com": "https://sso.beta.canvaslms.com",
    "https://canvas.test.instructure.com": "https://sso.test.canvaslms.com",
}
# Blackboard has one issuer too, and registers every tool at its developer portal.
PORTALS = {
    "https://blackboard.com": (
        "https://developer.blackboard.com",
        "https://developer.anthology.com",
    )
}


@dataclass(frozen=True, slots=True)
class Registered:
    client: Client
    product: str
    name: str
    deployment_id: str | None  # Canvas gives none
    withheld: tuple[str, ...]  # scopes that we asked for and did not get


class _Product(Struct, frozen=True):
    product_family_code: str = ""
    account: str = field(name=CANVAS + "account_name", default="")


class _Configuration(Struct):
    issuer: Identifier
    authorization_endpoint: str
    token_endpoint: str
    jwks_uri: str
    registration_endpoint: str
    authorization_server: str | None = None  # the audience of our requests for a token
    product: _Product = field(name=PLATFORM, default=_Product())


class _Deployment(Struct, frozen=True):
    deployment_id: Identifier | None = None


class _Reply(Struct):
    client_id: Identifier
    scope: str = " ".join(SCOPES)
    tool: _Deployment = field(name=TOOL, default=_Deployment())


def moodle_client(site: str, client_id: str) -> Client:
    require_secure(site)
    site = site.rstrip("/")
    auth, token, keys = (f"{site}/mod/lti/{name}.php" for name in ("auth", "token", "certs"))
    return Client(site, client_id, auth, token, keys)


def canvas_client(site: str, client_id: str) -> Client:
    """The client for a school's Canvas address, hosted or not."""
    require_secure(site)
    site = origin(site)
    issuer = "https://canvas.instructure.com"  # self-hosted Canvas keeps it too, by default
    for environment in ("beta", "test"):
        if site.endswith(f".{environment}.instructure.com"):
            issuer = f"https://canvas.{environment}.instructure.com"
    host = CANVAS_HOSTS[issuer] if site.endswith(".instructure.com") else site
    return Client(
        issuer,
        client_id,
        f"{host}/api/lti/authorize_redirect",
        f"{host}/login/oauth2/token",
        f"{host}/api/lti/security/jwks",
    )


KNOWN_PLATFORMS = {"moodle": moodle_client, "canvas": canvas_client}


def require_secure(*urls: str) -> None:
    for url in urls:
        if not is_secure(url):
            raise Refusal(
                f"“{url}” is not an https:// address. Sign-ins and grades must not travel in the "
                "clear, so give the LMS's HTTPS address."
            )


def _registration_request(public_url: str, product: str) -> dict[str, Any]:
    launch = f"{public_url}/lti/launch"
    message: dict[str, Any] = {"label": NAME, "target_link_uri": launch}
    picker = message | {"type": "LtiDeepLinkingRequest"}
    messages = [picker]
    if product == "canvas":  # placements have no names in common between platforms
        size = {f"{CANVAS}launch_{side}": pixels for side, pixels in PICKER_SIZE.items()}
        messages = [
            picker | size | {"placements": list(PICKER_PLACEMENTS)},
            message | {"type": "LtiResourceLinkRequest", "placements": ["course_navigation"]},
        ]
    return {
        "application_type": "web",
        "client_name": NAME,
        "response_types": ["id_token"],
        "grant_types": ["implicit", "client_credentials"],
        "token_endpoint_auth_method": "private_key_jwt",
        "initiate_login_uri": f"{public_url}/lti/login",
        "redirect_uris": [launch],
        "jwks_uri": f"{public_url}/lti/jwks",
        "scope": " ".join(SCOPES),
        TOOL: {
            "domain": urlsplit(public_url).netloc,
            "description": DESCRIPTION,
            "target_link_uri": launch,
            "claims": ["iss", "sub", "name", "family_name"],  # nothing needs an e-mail address
            "custom_parameters": PARAMETERS.get(product, CUSTOM_PARAMETERS),
            "messages": messages,
            CANVAS + "privacy_level": "name_only",
        },
    }


def _speaks_for(configuration_url: str, issuer: str) -> bool:
    if issuer in CANVAS_HOSTS:  # each school serves the configuration from its own address
        return True
    homes = (issuer.rstrip("/"), *PORTALS.get(issuer, ()))
    return configuration_url.startswith(tuple(f"{home}/" for home in homes))


def register(public_url: str, configuration_url: str, token: str) -> Registered:
    """Read the platform's configuration and register with it."""

    def require_callable(*urls: str) -> None:
        require_secure(*urls)
        if not is_local(public_url) and any(map(is_local, urls)):
            raise Refusal(
                "The LMS gave an address on Foreread's own machine, which an invitation may not "
                "reach. Give the LMS a public address, or use `foreread platform add`."
            )

    require_callable(configuration_url)
    bearer = {"Authorization": f"Bearer {token}"} if token else {}  # Canvas wants it on both
    platform = read_json(call("GET", configuration_url, headers=bearer), _Configuration)
    if not _speaks_for(configuration_url, platform.issuer):
        raise Refusal(
            f"The configuration at {origin(configuration_url)} claims to be that of "
            f"{platform.issuer}. Start the registration from that LMS's own pages."
        )
    endpoints = (platform.authorization_endpoint, platform.token_endpoint, platform.jwks_uri)
    require_callable(platform.registration_endpoint, *endpoints)
    product = platform.product.product_family_code.lower()
    request = _registration_request(public_url, product)
    response = call("POST", platform.registration_endpoint, headers=bearer, json=request)
    reply = read_json(response, _Reply)
    return Registered(
        Client(platform.issuer, reply.client_id, *endpoints, platform.authorization_server or ""),
        product,
        name=platform.product.account or urlsplit(configuration_url).netloc,
        deployment_id=reply.tool.deployment_id,
        withheld=tuple(scope for scope in SCOPES if scope not in reply.scope.split()),
    )


def canvas_configuration(public_url: str) -> dict[str, Any]:
    """What a Canvas developer key takes under "Enter URL" or "Paste JSON"."""
    launch = f"{public_url}/lti/launch"
    placements: list[dict[str, Any]] = [
        {
            "placement": placement,
            "message_type": "LtiDeepLinkingRequest",
            **{f"selection_{side}": pixels for side, pixels in PICKER_SIZE.items()},
        }
        for placement in PICKER_PLACEMENTS
    ]
    placements.append({"placement": "course_navigation", "message_type": "LtiResourceLinkRequest"})
    return {
        "title": NAME,
        "description": DESCRIPTION,
        "oidc_initiation_url": f"{public_url}/lti/login",
        "target_link_uri": launch,
        "public_jwk_url": f"{public_url}/lti/jwks",
        "scopes": list(SCOPES),
        "custom_fields": CANVAS_PARAMETERS,
        "extensions": [
            {
                "platform": "canvas.instructure.com",
                "domain": urlsplit(public_url).netloc,
                "privacy_level": "name_only",
                "settings": {
                    "text": NAME,
                    "placements": [
                        placement | {"target_link_uri": launch} for placement in placements
                    ],
                },
            }
        ],
    }
