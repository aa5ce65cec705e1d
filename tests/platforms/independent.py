"""A platform whose side of LTI is the lti1p3platform package: someone else's reading of it."""

from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from flask import redirect, request
from lti1p3platform.ltiplatform import LTI1P3PlatformConfAbstract
from lti1p3platform.membership import Context
from lti1p3platform.message_launch import LTIAdvantageMessageLaunchAbstract
from lti1p3platform.oidc_login import OIDCLoginAbstract
from lti1p3platform.registration import Registration
from lti1p3platform.request import Request
from lti1p3platform.score import UpdateScoreStatus
from lti1p3platform.service_connector import AssignmentsGradesService, NamesRoleProvisioningService

from tests.platforms.base import Lms, auto_post, private_pem
from tests.platforms.standin import private_key


class _Request(Request):
    def build_metadata(self, request):
        return {
            "method": request.method,
            "get_data": request.args.to_dict(),
            "form_data": request.form.to_dict(),
            "headers": request.headers,
            "json": request.get_json(silent=True),
        }


class _Configuration(LTI1P3PlatformConfAbstract):
    def init_platform_config(self, lms):
        public = private_key("first").public_key()
        self._registration = (
            Registration()
            .set_iss(lms.url)
            .set_client_id(lms.client_id)
            .set_deployment_id("1")
            .set_oidc_login_url(f"{lms.tool_url}/lti/login")
            .set_launch_url(f"{lms.tool_url}/lti/launch")
            .set_deeplink_launch_url(f"{lms.tool_url}/lti/launch")
            .set_tool_key_set_url(f"{lms.tool_url}/lti/jwks")
            .set_platform_private_key(private_pem("first"))
            .set_platform_public_key(
                public.public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo).decode()
            )
        )

    def get_registration_by_params(self):
        return self._registration


class _Login(OIDCLoginAbstract):
    def set_lti_message_hint(self, hint):
        self._lti_message_hint = hint

    def get_redirect(self, url):
        return redirect(url)


class _Launch(LTIAdvantageMessageLaunchAbstract):
    def render_launch_form(self, launch_data):
        return auto_post(launch_data.pop("launch_url"), launch_data)


class _Gradebook(AssignmentsGradesService):
    find_lineitems = find_lineitem = create_lineitem = update_lineitem = delete_lineitem = None

    def update_score(self, link, score):
        link.grades[score["userId"]] = link.maximum * score["scoreGiven"] / score["scoreMaximum"]
        return UpdateScoreStatus.SUCCESS

    def get_results(self, link, user_id=None):
        results = [
            {"userId": user, "resultScore": link.grades.get(user), "resultMaximum": link.maximum}
            for user in ([user_id] if user_id else link.course.people)
        ]
        return {"content": results, "has_next": False}


class _Roster(NamesRoleProvisioningService):
    def get_context_by_id(self):
        return Context(id=self.course.id, label="", title=self.course.title)

    def get_member_data_page(self, limit):
        people = self.course.people.values()
        members = [
            {"user_id": person.id, "name": person.name, "roles": person.roles} for person in people
        ]
        return {"content": members, "has_next": False}


class Independent(Lms):
    def __init__(self, tool_url, tool_keys):
        super().__init__(tool_url, tool_keys)
        self.app.add_url_rule("/auth", view_func=self.auth)
        self.app.add_url_rule("/keys", view_func=self.keys)
        self.app.add_url_rule("/token", view_func=self.token, methods=["POST"])
        self.app.add_url_rule("/items/<link_id>/scores", view_func=self.score, methods=["POST"])
        self.app.add_url_rule("/items/<link_id>/results", view_func=self.results)
        self.app.add_url_rule("/roster/<course_id>", view_func=self.roster)

    @property
    def library(self):
        return _Configuration(lms=self)

    def start(self, hint):
        login = _Login(_Request(request), self.library)
        login.set_lti_message_hint(hint)
        return login.initiate_login(self.visits[hint].person.id)

    def auth(self):
        hint = request.args["lti_message_hint"]
        visit = self.visits[hint]
        launch = _Launch(_Request(request), self.library)
        launch.set_user_data(visit.person.id, visit.person.roles, visit.person.name)
        launch.set_launch_context_claim(visit.course.id, context_title=visit.course.title)
        launch.set_nrps(f"{self.url}/roster/{visit.course.id}")
        if visit.picker:
            launch.set_dl(f"{self.url}/picked/{hint}")
        else:
            launch.set_resource_link_claim(visit.link.id, title=visit.link.title)
            launch.set_custom_parameters_claim(visit.link.custom)
            launch.set_ags(f"{self.url}/items", f"{self.url}/items/{visit.link.id}")
        return launch.lti_launch()

    def keys(self):
        return self.library.get_jwks()

    def token(self):
        return self.library.get_access_token(request.form.to_dict())

    def read_picked(self, visit, token):
        return self.library.validate_deeplinking_resp({"JWT": token})

    def gradebook(self):
        return _Gradebook(_Request(request), self.library, f"{self.url}/items")

    def score(self, link_id):
        return "", self.gradebook().handle_update_score(self.find_link(link_id)).code

    def results(self, link_id):
        return self.gradebook().handle_get_results(self.find_link(link_id)).result["content"]

    def roster(self, course_id):
        service = _Roster(_Request(request), self.library, request.base_url)
        service.course = self.courses[course_id]
        return service.handle_get_members().result
