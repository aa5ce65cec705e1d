"""A stand-in that answers as Canvas's source and documentation say that it does."""

import json
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime

from flask import abort, request

from tests.platforms.base import CLAIM, LEARNER, LIS
from tests.platforms.standin import RESULTS, SCORE, StandIn

SUBMISSION = "https://canvas.instructure.com/lti/submission"
TEST_USER = "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"
EVERYONE = LIS + "system/person#User"


def _error(status, message):
    return {"errors": {"type": "error", "message": message}}, status


@dataclass
class Submission:
    entered: float | None = None  # points, before any deduction for lateness
    submitted_at: datetime | None = None
    excused: bool = False
    by_hand: bool = False  # its grader is a person


class Canvas(StandIn):
    product = "canvas"
    issuer = "https://canvas.instructure.com"
    paths = {
        "configuration": "/api/lti/security/openid-configuration",
        "register": "/api/lti/registrations",
        "auth": "/api/lti/authorize_redirect",
        "keys": "/api/lti/security/jwks",
        "token": "/login/oauth2/token",
        "roster": "/api/lti/courses/<course_id>/names_and_roles",
        "column": "/api/lti/line_items/<link_id>",
        "score": "/api/lti/line_items/<link_id>/scores",
        "results": "/api/lti/line_items/<link_id>/results",
    }

    def __init__(self, tool_url, tool_keys):
        super().__init__(tool_url, tool_keys)
        self.published_kids = ["past", "first", "future"]
        self.attempts = Counter()
        self.submissions = defaultdict(Submission)
        self.present_ids = {}  # of merged accounts, by their past id
        self.late_penalty = 0  # the share of the points that a late submission loses
        self.quota = 700
        self.app.before_request(self.require_user_agent)

    def require_user_agent(self):
        # Stricter than Canvas, or the HTTP library's own header would always pass.
        if request.headers.get("User-Agent", "python-").startswith("python-"):
            abort(403)

    def login_fields(self, hint):
        return super().login_fields(hint) | {"lti_storage_target": "post_message_forwarding"}

    def deployment(self, course):
        return f"{course.id}:8865aa05b4b79b64"  # one for each course that installs the client

    def variables(self, visit):
        due = visit.link and visit.link.due_at
        variables = {"$ResourceLink.submission.endDateTime": due} if due else {}
        if visit.link and visit.link.maximum:  # only an assignment has this one
            variables["$Canvas.assignment.published"] = str(visit.link.published).lower()
        for text in self.custom_parameters.values():
            if asked := re.fullmatch(r"\$Canvas\.membership\.permissions<(.*)>", text):
                held = (name for name in asked[1].split(",") if name in visit.person.permissions)
                variables[text] = ",".join(held)
        return variables | self.sections_of(visit.person)

    def sections_of(self, person):
        ids = sorted(person.groups or [99])
        return {
            "$Canvas.course.sectionIds": ",".join(map(str, ids)),
            "$com.instructure.User.sectionNames": json.dumps([f"Lab {n}, Monday" for n in ids]),
            "$Canvas.course.sectionRestricted": person.restricted,
        }

    def more_in_roster(self, course_id, person):
        if request.args.get("rlid") != course_id:
            return {}
        known = self.sections_of(person)
        custom = {name: known.get(text, text) for name, text in self.custom_parameters.items()}
        return {"message": [{CLAIM + "custom": custom}]}

    def import_page(self, source, course):
        """However little it took, the history tells of an import as it does of a copy."""
        course.history = [source.id, *source.history, *course.history]

    def enrolments(self, course):
        return [] if course.concluded else super().enrolments(course)

    def line_item(self, link):
        return f"{self.url}/api/lti/line_items/{link.id}"

    def page_size(self, everyone):
        return min(50, request.args.get("limit", 50, int))

    def roles_in_roster(self, person):
        return person.roles

    def configuration(self):
        self.require_registration_token()
        return super().configuration()

    def claims(self, visit):
        claims = super().claims(visit) | {"azp": self.client_id}
        roles = "https://purl.imsglobal.org/spec/lti/claim/roles"
        # Course roles come from current enrolments.
        ended = visit.course.concluded
        held = [role for role in claims[roles] if not (ended and "/membership" in role)]
        return claims | {roles: [*held, EVERYONE]}

    def read_picked(self, visit, token):
        items = super().read_picked(visit, token)
        return [
            item | {"title": item.get("lineItem", {}).get("label", item["title"])} for item in items
        ]

    def submission(self, link, user):
        return self.submissions[link.id, user]

    def grade_by_hand(self, link, person, points, *, excused=False):
        """A changed score is copied into the result, whose maximum stays as it was."""
        submission = self.submission(link, person.id)
        changed = submission.entered != points
        submission.entered, submission.excused, submission.by_hand = points, excused, True
        self.show(link, person.id)
        if changed:
            result = link.records.setdefault(person.id, {"maximum": link.maximum, "updated_at": 0})
            result["score"] = link.grades.get(person.id)

    def excuse(self, link, person):
        """It takes the score away. Where there was none, no result tells of it."""
        self.grade_by_hand(link, person, None, excused=True)

    def change_points(self, link, points):
        """Each raw score stays, and the teacher becomes its grader."""
        link.maximum = points
        for user in link.grades:
            self.submission(link, user).by_hand = True

    def move_due_date(self, link, due_at):
        link.due_at = due_at
        for user in list(link.grades):
            self.show(link, user)

    def merge_account(self, person):
        """Launches, the roster and scores go on with the past id. Results carry a new one."""
        self.present_ids[person.id] = f"merged-{person.id}"

    def show(self, link, user):
        """The gradebook has what was entered, less the late policy's deduction."""
        submission = self.submission(link, user)
        if submission.entered is None:
            link.grades.pop(user, None)
            return
        handed_in, due_at = submission.submitted_at, link.due_at
        late = handed_in and due_at and handed_in > datetime.fromisoformat(due_at)
        deducted = self.late_penalty * link.maximum if late else 0
        link.grades[user] = round(max(0, submission.entered - deducted), 5)

    def score(self, link_id):
        link, score = self.line_item_of(link_id, SCORE), request.json
        user, extension = score["userId"], score.get(SUBMISSION, {})
        person = link.course.people.get(user)
        new_submission = extension.get("new_submission", True)
        stamped = datetime.fromisoformat(score["timestamp"]).timestamp()
        if link.course.concluded:
            return _error(422, "This course has concluded. AGS requests will no longer be accepted")
        gradable = person and LEARNER in person.roles and TEST_USER not in person.roles
        if not (gradable and link.course.published):
            return _error(422, "User not found in course or is not a student")
        if not link.published:
            return _error(422, "This assignment is still unpublished")
        if stamped < link.records.get(user, {}).get("updated_at", 0):
            return _error(400, "Provided timestamp before last updated timestamp")
        if "scoreGiven" in score and ("scoreMaximum" not in score or score["scoreGiven"] < 0):
            return _error(422, "ScoreMaximum not supplied, or ScoreGiven below 0")
        if new_submission and self.attempts[link.id, user] == link.attempts_allowed:
            return _error(422, "The maximum number of allowed attempts has been reached")
        self.attempts[link.id, user] += new_submission
        if new_submission:
            handed_in = extension.get("submitted_at", datetime.now(UTC).isoformat())
            self.submission(link, user).submitted_at = datetime.fromisoformat(handed_in)
        if not extension.get("preserve_score"):  # which never reaches the gradebook
            self.scores.append(score)
        self.grade(link, score, extension)
        link.records[user] = {
            "score": score.get("scoreGiven"),
            "maximum": score.get("scoreMaximum"),
            "updated_at": stamped,
        }
        return {"resultUrl": request.url}, {"X-Rate-Limit-Remaining": str(self.quota)}

    def grade(self, link, score, extension):
        user = score["userId"]
        submission = self.submission(link, user)
        final = score["gradingProgress"] in ("FullyGraded", "PendingManual")
        # `prioritize_non_tool_grade` keeps any grade, whoever gave it.
        if extension.get("preserve_score") or (
            final and extension.get("prioritize_non_tool_grade") and user in link.grades
        ):
            return
        if not final or "scoreGiven" not in score:
            submission.entered = None
        else:
            share = score["scoreGiven"] / score["scoreMaximum"]
            submission.entered = link.maximum * (bool(share) if link.pass_fail else share)
            submission.excused = submission.by_hand = False
        self.show(link, user)

    def result(self, link, user):
        """The score that was last stored, taken for points once a person is the grader."""
        score, maximum = (link.records[user][name] for name in ("score", "maximum"))
        if score is not None and self.submission(link, user).by_hand:
            score = score * maximum / link.maximum
        user_id = self.present_ids.get(user, user)
        result = {"userId": user_id, "resultScore": score, "resultMaximum": maximum}
        return {name: value for name, value in result.items() if value is not None}

    def results(self, link_id):
        link, asked = self.line_item_of(link_id, RESULTS), request.args.get("user_id")
        if asked and asked not in link.course.people:
            return []
        return [self.result(link, user) for user in link.records if asked in (None, user)]
