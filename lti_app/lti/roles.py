"""What a person may do, from their roles in this course alone.

Institution and system roles give nothing by themselves: Canvas sends those held in other courses
and accounts, and Moodle sends a site administrator's.
"""

from collections.abc import Collection

from sqlalchemy import bindparam, delete
from sqlalchemy.orm import Session

from lti_app.tables.courses import TEACHERS, Launch, Remit, Role

END_SIGN_INS = (
    delete(Launch)
    .filter_by(course_id=bindparam("course"), user_id=bindparam("user"))
    .where(Launch.role.in_(bindparam("roles", expanding=True)))
)

MEMBERSHIP = "http://purl.imsglobal.org/vocab/lis/v2/membership"
TEST_USER = "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"
ADMINISTRATOR = "http://purl.imsglobal.org/vocab/lis/v2/institution/person#Administrator"
ASSISTANTS = tuple(f"{MEMBERSHIP}/Instructor#{name}" for name in ("TeachingAssistant", "Grader"))
RANKED = (
    ("Administrator", Role.INSTRUCTOR),
    ("TeachingAssistant", Role.ASSISTANT),  # who is sent as an Instructor too
    ("Instructor", Role.INSTRUCTOR),
    ("ContentDeveloper", Role.DESIGNER),
    ("Learner", Role.STUDENT),
)
POWER = {Role.GUEST: 0, Role.STUDENT: 1, Role.DESIGNER: 2, Role.ASSISTANT: 2, Role.INSTRUCTOR: 3}


def _course_role(role: str) -> str:
    """`membership#Learner` and `membership/Learner#Guest` are both "Learner"."""
    if ":" not in role:  # Moodle's roster gives short names
        return role
    if role.startswith(ASSISTANTS):
        return "TeachingAssistant"
    if role.startswith((f"{MEMBERSHIP}#", f"{MEMBERSHIP}/")):
        return role[len(MEMBERSHIP) + 1 :].partition("#")[0]
    return ""


def is_enrolled(roles: Collection[str]) -> bool:
    return any(map(_course_role, roles))


def role_in_course(roles: Collection[str]) -> Role:
    # Open edX's forum helpers are learners with the sub-role of a teaching assistant.
    if f"{MEMBERSHIP}#Learner" in roles or "Learner" in roles:
        roles = [role for role in roles if not role.startswith(f"{MEMBERSHIP}/")]
    held = {_course_role(role) for role in roles}
    return next((role for name, role in RANKED if name in held), Role.GUEST)


def with_remit(role: Role, remit: Remit | None) -> Role:
    """An instructor's word holds only for someone whom the LMS lets teach."""
    if remit is None or role not in TEACHERS:
        return role
    return Role.INSTRUCTOR if remit is Remit.COURSE else Role.ASSISTANT


def roles_above(role: Role) -> tuple[Role, ...]:
    """Those with a power that this one lacks. An assistant and a designer each have some."""
    return tuple(other for other in Role if other is not role and POWER[other] >= POWER[role])


def limit_sign_ins(db: Session, course_id: int, user_id: int, role: Role) -> None:
    """End the sign-ins in which a member has more power than the LMS now gives them."""
    if higher := roles_above(role):
        db.connection().execute(
            END_SIGN_INS, {"course": course_id, "user": user_id, "roles": higher}
        )
