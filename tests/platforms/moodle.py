"""A stand-in that answers as Moodle 4.3 was seen to."""

from copy import deepcopy
from datetime import datetime

from flask import request

from tests.platforms.base import LEARNER
from tests.platforms.standin import RESULTS, SCORE, TOOL, StandIn


class Moodle(StandIn):
    product = "moodle"
    paths = {
        "configuration": "/mod/lti/openid-configuration.php",
        "register": "/mod/lti/openid-registration.php",
        "auth": "/mod/lti/auth.php",
        "keys": "/mod/lti/certs.php",
        "token": "/mod/lti/token.php",
        "roster": "/mod/lti/services.php/CourseSection/<course_id>/bindings/1/memberships",
        "column": "/mod/lti/services.php/lineitems/<link_id>/lineitem",
        "score": "/mod/lti/services.php/lineitems/<link_id>/lineitem/scores",
        "results": "/mod/lti/services.php/lineitems/<link_id>/lineitem/results",
    }

    @property
    def issuer(self):
        return self.url

    def deployment(self, course):
        return "1"

    def variables(self, visit):
        return {"$Moodle.Person.userGroupIds": ",".join(map(str, visit.person.groups))}

    def line_item(self, link):
        return f"{self.url}/mod/lti/services.php/lineitems/{link.id}/lineitem?type_id=1"

    def page_size(self, everyone):
        return request.args.get("limit", everyone, int)

    def roles_in_roster(self, person):
        return [role.rpartition("#")[2] for role in person.roster_roles or person.roles]

    def register(self):
        reply = super().register()
        return reply | {TOOL: reply[TOOL] | {"deployment_id": "1"}}

    def token(self):
        if self.tool_keys is None:  # its server cannot fetch them
            return "<!DOCTYPE html><p>Exception - mod_lti: fix_jwks_alg()", 404
        response = self.app.make_response(super().token())
        response.content_type = "text/html; charset=utf-8"
        return response

    def grade_by_hand(self, link, person, points):
        link.grades[person.id] = points
        record = link.records.setdefault(person.id, {"maximum": link.maximum})
        record.update(stored_at=int(self.now()), overridden=True)

    def clear_override(self, link, person):
        """The gradebook goes back to the last score that the tool sent."""
        record = link.records[person.id]
        record["overridden"] = False
        self.show(link, person.id)

    def change_points(self, link, points):
        """Grades are rescaled, but each result keeps the maximum that it was stored with."""
        link.maximum = points
        for user in link.records:
            self.show(link, user)

    def unenrol(self, course, person):
        super().unenrol(course, person)
        for link in course.links:
            link.grades.pop(person.id, None)
            link.records.pop(person.id, None)

    def restore_course(self, source):
        """A backup with user data, restored as a new course: a copy with its people and grades."""
        copy = self.copy_course(source)
        copy.people = dict(source.people)
        for old, new in zip(source.links, copy.links, strict=True):
            new.grades, new.records = dict(old.grades), deepcopy(old.records)
        return copy

    def show(self, link, user):
        record = link.records[user]
        if record.get("overridden"):
            return
        if record.get("share") is None:
            link.grades.pop(user, None)
        else:
            link.grades[user] = round(record["share"] * link.maximum, 5)

    def score(self, link_id):
        link, score = self.line_item_of(link_id, SCORE), request.json
        assert request.args["type_id"] == "1"
        return self.store(link, score)

    def store(self, link, score):
        person = link.course.people.get(score["userId"])
        gradable = person and LEARNER in person.roles
        if not gradable or ("scoreGiven" in score and "scoreMaximum" not in score):
            return [], f"400 Incorrect score received{score}"
        record = link.records.setdefault(person.id, {"stored_at": 0})
        if int(datetime.fromisoformat(score["timestamp"]).timestamp()) <= record["stored_at"]:
            return [], f"409 Refusing score with an earlier timestamp for item {link.id}"
        record["stored_at"] = int(self.now())
        self.scores.append(score)
        graded = "scoreGiven" in score and score["gradingProgress"] == "FullyGraded"
        share = min(1, score["scoreGiven"] / score["scoreMaximum"]) if graded else None
        record.update(share=share, maximum=link.maximum)
        self.show(link, person.id)
        return "", "200 OK"

    def results(self, link_id):
        link = self.line_item_of(link_id, RESULTS)
        return [
            {"userId": user, "resultScore": link.grades.get(user), "resultMaximum": kept["maximum"]}
            for user, kept in link.records.items()
            if request.args.get("user_id", user) == user
        ]
