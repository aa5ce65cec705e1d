"""The students whom a page about the class is asked for, among those whom its reader may see."""

from dataclasses import dataclass
from functools import cached_property

from flask import request

from lti_app.assignments.activities import Assignment
from lti_app.classroom.records import Record, assigned_work, records_of
from lti_app.classroom.report import FirstTries
from lti_app.classroom.roll import Show, Student, picked_out, roll_of
from lti_app.core.errors import Refusal
from lti_app.course.groups import groups_of, in_order
from lti_app.course.members import class_of, students_of
from lti_app.study.curriculum import Curriculum, syllabus_of
from lti_app.tables.courses import User
from lti_app.web.context import current_db, current_guides, current_launch


@dataclass(frozen=True)
class Scope:
    assignments: list[Assignment]
    visible: list[User]
    groups: list[str]  # to choose from
    students: list[Student]  # of the chosen group, by family name
    _records: dict[int, Record]  # of the whole class, which each student is compared with

    @cached_property
    def first_tries(self) -> FirstTries:
        return FirstTries(self._records)

    @cached_property
    def struggling(self) -> set[int]:
        return self.first_tries.struggling()

    def showing(self, show: Show | None, activity: str = "") -> list[Student]:
        struggling = self.struggling if show is Show.STRUGGLING else ()
        return picked_out(self.students, show, struggling, activity) if show else self.students


def asked_scope() -> Scope:
    db, launch, group = current_db(), current_launch(), request.args.get("group", "")
    course, visible = launch.course, students_of(db, launch)
    groups = groups_of(db, course)
    chosen = [user for user in visible if not group or group in groups.get(user.id, ())]
    if group and not chosen:
        raise Refusal("No student is in that group now. Pick another under Class.", status=404)
    everyone = {*db.scalars(class_of(course.id)), *(user.id for user in chosen)}
    records = records_of(db, course, sorted(everyone))
    return Scope(
        assigned_work(db, course),
        visible,
        in_order({name for user in visible for name in groups.get(user.id, ())}),
        roll_of(db, course, chosen, groups, records),
        records,
    )


def asked_show() -> Show | None:
    return request.args.get("show", type=Show)


def whole_syllabus() -> Curriculum:
    return syllabus_of(current_db(), current_launch().course, current_guides())
