"""The part of LTI on which Moodle and Canvas agree, as strictly as either enforces it."""

import secrets
import time
from functools import cache
from urllib.parse import urlencode

import jwt
from cryptography.hazmat.primitives.serialization import load_pem_private_key
from flask import abort, jsonify, request
from jwt.algorithms import RSAAlgorithm

from tests.platforms.base import CLAIM, DL, Lms, auto_post, private_pem

AGS = "https://purl.imsglobal.org/spec/lti-ags/"
NRPS = "https://purl.imsglobal.org/spec/lti-nrps/"
SCORE = AGS + "scope/score"
RESULTS = AGS + "scope/result.readonly"
LINE_ITEM = AGS + "scope/lineitem.readonly"
ROSTER = NRPS + "scope/contextmembership.readonly"
TOOL = "https://purl.imsglobal.org/spec/lti-tool-configuration"


@cache
def private_key(name):
    pem = private_pem(name).encode()
    return load_pem_private_key(pem, None, unsafe_skip_rsa_key_validation=True)


def signed(claims, key_name, algorithm="RS256", **options):
    return jwt.encode(claims, jwt.Key.load(private_key(key_name), algorithm), **options)


class StandIn(Lms):
    """A subclass gives `product`, `paths`, `issuer` and its own rules."""

    def __init__(self, tool_url, tool_keys):
        super().__init__(tool_url, tool_keys)
        self.kid = "first"
        self.published_kids = ["first"]
        self.clock_ahead = 0
        self.allowed_scopes = {SCORE, RESULTS, LINE_ITEM, ROSTER}
        self.registration = None
        self.custom_parameters = {}
        self.registration_token = secrets.token_urlsafe()
        self.tokens = {}
        self.token_seconds = 3600
        self.token_audience = None  # where it is not the token URL
        self.outage = None  # what every service call is answered with
        self.down = None  # likewise for every call, a token's too
        self.app.before_request(lambda: self.down)
        self.scores = []  # each accepted post
        for name, path in self.paths.items():
            self.app.add_url_rule(path, name, getattr(self, name), methods=["GET", "POST"])

    def address(self, name):
        return self.url + self.paths[name]

    def now(self):
        return time.time() + self.clock_ahead

    def keys(self):
        return {
            "keys": [
                RSAAlgorithm.to_jwk(private_key(kid).public_key(), as_dict=True) | {"kid": kid}
                for kid in self.published_kids
            ]
        }

    def sign(self, claims):
        return signed(claims, self.kid, headers={"kid": self.kid})

    def verify(self, token, audience):
        kid = jwt.get_unverified_header(token)["kid"]
        (key,) = (key for key in self.tool_keys()["keys"] if key["kid"] == kid)
        assert (key["alg"], key["use"]) == ("RS256", "sig") and "d" not in key
        claims = jwt.decode(token, jwt.PyJWK(key), audience=audience, issuer=self.client_id)
        assert claims["iat"] <= self.now() < claims["exp"]
        return claims

    def registration_url(self, invitation):
        query = {
            "openid_configuration": self.address("configuration"),
            "registration_token": self.registration_token,
        }
        return f"{invitation}&{urlencode(query)}"

    def require_registration_token(self):
        if request.headers.get("Authorization") != f"Bearer {self.registration_token}":
            abort(401)

    def configuration(self):
        return {
            "issuer": self.issuer,
            "authorization_endpoint": self.address("auth"),
            "token_endpoint": self.address("token"),
            "jwks_uri": self.address("keys"),
            "registration_endpoint": self.address("register"),
            "https://purl.imsglobal.org/spec/lti-platform-configuration": {
                "product_family_code": self.product
            },
        }

    def register(self):
        self.require_registration_token()
        asked = self.registration = request.json
        assert asked["application_type"] == "web" and "id_token" in asked["response_types"]
        assert asked["token_endpoint_auth_method"] == "private_key_jwt"
        assert asked[TOOL]["target_link_uri"].split("/")[2] == asked[TOOL]["domain"]
        assert asked["initiate_login_uri"] == f"{self.tool_url}/lti/login"
        assert asked["jwks_uri"] == f"{self.tool_url}/lti/jwks"
        self.custom_parameters = asked[TOOL]["custom_parameters"]
        self.allowed_scopes &= set(asked["scope"].split())
        return asked | {"client_id": self.client_id, "scope": " ".join(self.allowed_scopes)}

    def login_fields(self, hint):
        return {
            "iss": self.issuer,
            "client_id": self.client_id,
            "login_hint": self.visits[hint].person.id or "public",
            "lti_message_hint": hint,
            "target_link_uri": f"{self.tool_url}/lti/launch",
        }

    def start(self, hint):
        return auto_post(f"{self.tool_url}/lti/login", self.login_fields(hint))

    def auth(self):
        asked = request.values
        assert asked["client_id"] == self.client_id
        assert asked["redirect_uri"] == f"{self.tool_url}/lti/launch"
        assert (asked["scope"], asked["response_type"]) == ("openid", "id_token")
        assert (asked["response_mode"], asked["prompt"]) == ("form_post", "none")
        visit = self.visits.pop(asked["lti_message_hint"], None)  # a hint works once
        if visit is None:
            answer = {"error": "launch_no_longer_valid"}
        else:
            answer = {"id_token": self.sign(self.claims(visit) | {"nonce": asked["nonce"]})}
        return auto_post(asked["redirect_uri"], answer | {"state": asked["state"]})

    def claims(self, visit):
        course, link = visit.course, visit.link
        variables = {"$Context.id.history": ",".join(course.history)} | self.variables(visit)
        custom = self.custom_parameters | (link.custom if link else {})
        claims = {
            "iss": self.issuer,
            "aud": self.client_id,
            "iat": int(self.now()),
            "exp": int(self.now()) + 60,
            "sub": visit.person.id,
            "name": visit.person.name,
            "family_name": visit.person.family_name,
            CLAIM + "lis": {"person_sourcedid": visit.person.id_number},
            CLAIM + "version": "1.3.0",
            CLAIM + "deployment_id": self.deployment(course),
            CLAIM + "roles": visit.person.roles,
            CLAIM + "context": {"id": course.id, "title": course.title},
            CLAIM + "tool_platform": {"product_family_code": self.product, "name": "Test U"},
            CLAIM + "custom": {name: variables.get(text, text) for name, text in custom.items()},
            AGS + "claim/endpoint": {"scope": sorted(self.allowed_scopes - {ROSTER})},
        }
        if ROSTER in self.allowed_scopes:
            roster = self.address("roster").replace("<course_id>", course.id)
            claims[NRPS + "claim/namesroleservice"] = {"context_memberships_url": roster}
        if visit.picker:
            claims[CLAIM + "message_type"] = "LtiDeepLinkingRequest"
            claims[DL + "deep_linking_settings"] = {
                "deep_link_return_url": f"{self.url}/picked/{self.hint(visit)}?a=1&b=2",
                "accept_types": ["ltiResourceLink"],
                "accept_presentation_document_targets": ["iframe", "window"],
                "accept_multiple": visit.picker != "assignment_selection",
                "data": f"opaque {course.id}",
            }
        else:
            claims[CLAIM + "message_type"] = "LtiResourceLinkRequest"
            claims[CLAIM + "resource_link"] = (
                {"id": link.id, "title": link.title} if link else {"id": f"course-{course.id}"}
            )
        if link and link.maximum:
            claims[AGS + "claim/endpoint"]["lineitem"] = self.line_item(link)
        return {name: value for name, value in claims.items() if value is not None}

    def read_picked(self, visit, token):
        claims = self.verify(token, self.issuer)
        assert claims[CLAIM + "message_type"] == "LtiDeepLinkingResponse"
        assert claims[CLAIM + "deployment_id"] == self.deployment(visit.course)
        assert claims[DL + "data"] == f"opaque {visit.course.id}"
        items = claims[DL + "content_items"]
        assert len(items) <= 1 or visit.picker != "assignment_selection"
        assert all(isinstance(text, str) for item in items for text in item["custom"].values())
        return items

    def token(self):
        assert request.form["grant_type"] == "client_credentials"
        assertion = self.verify(
            request.form["client_assertion"], self.token_audience or self.address("token")
        )
        assert assertion["sub"] == self.client_id and assertion["jti"]
        scopes = set(request.form["scope"].split())
        if not scopes <= self.allowed_scopes:
            return {"error": "invalid_scope"}, 400
        token = secrets.token_hex()
        self.tokens[token] = scopes
        return {"access_token": token, "token_type": "Bearer", "expires_in": self.token_seconds}

    def require(self, scope, media_type):
        if self.outage:
            abort(self.app.make_response(self.outage))
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if scope not in self.tokens.get(token, ()):
            abort(401)
        assert media_type in (request.content_type, request.headers["Accept"])

    def enrolments(self, course):
        return list(course.people.values())

    def more_in_roster(self, course_id, person):
        return {}

    def roster(self, course_id):
        self.require(ROSTER, "application/vnd.ims.lti-nrps.v2.membershipcontainer+json")
        people = self.enrolments(self.courses[course_id])
        link_id = request.args.get("rlid")
        if link_id and (self.product, link_id) != ("canvas", course_id):
            kept_from = (self.find_link(link_id) or abort(404)).kept_from
            people = [person for person in people if person.id not in kept_from]
        # The capitals catch a client that lower-cases the next page's URL.
        start, size = request.args.get("From", 0, int), self.page_size(len(people))
        members = [
            {"user_id": person.id, "roles": self.roles_in_roster(person), "status": person.status}
            | ({"name": person.name} if person.name else {})
            | {"family_name": person.family_name, "lis_person_sourcedid": person.id_number}
            | self.more_in_roster(course_id, person)
            for person in people[start : start + size]
        ]
        response = jsonify(members=members)
        if start + size < len(people):
            following = f"{request.base_url}?limit={size}&From={start + size}"
            following += f"&rlid={link_id}" if link_id else ""
            response.headers["Link"] = f'<{request.url}>; rel="current",<{following}>; rel="next"'
        return response

    def line_item_of(self, link_id, scope):
        kind = {SCORE: "v1.score", RESULTS: "v2.resultcontainer", LINE_ITEM: "v2.lineitem"}[scope]
        self.require(scope, f"application/vnd.ims.lis.{kind}+json")
        return self.find_link(link_id) or abort(404)

    def column(self, link_id):
        link = self.line_item_of(link_id, LINE_ITEM)
        return {"id": self.line_item(link), "label": link.title, "scoreMaximum": link.maximum}

    def unenrol(self, course, person):
        del course.people[person.id]

    def enrol_again(self, course, person):
        course.people[person.id] = person
