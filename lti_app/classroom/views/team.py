"""The instructor says what each colleague may do, and whose work an assistant sees."""

from dataclasses import dataclass

from flask import render_template, request
from flask.typing import ResponseReturnValue

from lti_app.core.errors import Refusal
from lti_app.course.edits import record_edit
from lti_app.course.groups import active_members, group_changes, grouping_of, groups_of, in_order
from lti_app.course.members import assistants_students, remit_of, teachers_of
from lti_app.course.summaries import Wording
from lti_app.lti.roles import limit_sign_ins, with_remit
from lti_app.tables.courses import Membership, Remit, Role
from lti_app.web.context import CoursePages, chosen, current_db, current_launch, save_and_go

pages = CoursePages("team", {Role.INSTRUCTOR})

REMITS = {
    Remit.GROUPS: "Assistant to their own groups",
    Remit.CLASS: "Assistant to the whole class",
    Remit.COURSE: "Instructor",
}


@dataclass(frozen=True)
class Colleague:
    member: Membership
    remit: Remit
    groups: tuple[str, ...]
    lms_groups: list[str]
    students: int  # in their groups


def _colleagues() -> dict[int, Membership]:
    """Nobody changes their own remit, so a course keeps an instructor."""
    launch = current_launch()
    teachers = teachers_of(current_db(), launch.course)
    return {member.user_id: member for member in teachers if member.user_id != launch.user_id}


def _group_names() -> list[str]:
    groups = groups_of(current_db(), current_launch().course)
    return in_order({name for names in groups.values() for name in names})


@pages.get("/team")
def team() -> str:
    db, course = current_db(), current_launch().course
    grouping = grouping_of(db, course)
    return render_template(
        "classroom/team.html",
        colleagues=[
            Colleague(
                member,
                remit_of(member),
                grouping.group_names(member),
                grouping.by_lms(member),
                len(assistants_students(db, course, member)),
            )
            for member in _colleagues().values()
        ],
        remits=REMITS,
        groups=_group_names(),
    )


@pages.post("/team/<int(max=2147483647):person>")
def appoint(person: int) -> ResponseReturnValue:
    db, launch = current_db(), current_launch()
    if (member := _colleagues().get(person)) is None:
        raise Refusal("That person is no colleague in this course. Reload the page.", status=404)
    remit, groups = Remit(chosen("remit", REMITS)), request.form.getlist("group")
    if not set(groups) <= set(_group_names()):
        raise Refusal("The course's groups have changed. Reload the page and choose again.")
    is_raised = member.role is Role.ASSISTANT and remit is Remit.COURSE
    if remit is not remit_of(member):  # otherwise it goes on following the LMS
        member.remit, member.role = remit, with_remit(member.role, remit)
        limit_sign_ins(db, launch.course_id, person, member.role)
    members = [member, *active_members(db, launch.course, Role.STUDENT)]
    changes, _ = group_changes(grouping_of(db, launch.course), members, {person: groups})
    if changes:
        summary = Wording.ASSISTANTS_GROUPS_CHANGED(name=member.user.shown_name)
        record_edit(db, launch, summary, changes, student_id=person)
    later = ", once they open Foreread again" if is_raised else ""
    return save_and_go(f"{member.user.shown_name} is an {REMITS[remit].lower()}{later}.")
