"""`foreread privacy`"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import click

from lti_app.core.errors import Refusal

if TYPE_CHECKING:
    from sqlalchemy.orm import Session

    from lti_app.core.site import Site
    from lti_app.tables.courses import Course, User

course_argument = click.argument("course_id", metavar="COURSE", type=click.IntRange(1, 2**31 - 1))
person_option = click.option(
    "--person", "user_id", type=click.IntRange(1, 2**31 - 1), help="Only this member."
)


@click.group("privacy")
@click.pass_context
def command(context: click.Context) -> None:
    """Export or erase what is stored about a student or a course."""
    from lti_app.core.settings import read_settings
    from lti_app.core.site import open_site

    site = open_site(read_settings())
    context.obj = site, context.with_resource(site.session())


@command.command()
@click.argument("name", default="")
@click.pass_obj
def find(opened: tuple[Site, Session], name: str) -> None:
    """List the courses, or the people with NAME in their name, or as their id in the LMS."""
    from sqlalchemy import or_, select

    from lti_app.tables.courses import Course, Membership, User

    _, db = opened
    if not name:
        for course in db.scalars(select(Course).order_by(Course.id)):
            click.echo(f"course {course.id}\t{course.title}")
        return
    named = or_(User.name.icontains(name, autoescape=True), User.lms_id == name)
    members = select(User, Course).select_from(Membership).join(User).join(Course).where(named)
    for user, course in db.execute(members.order_by(User.id, Course.id)):
        click.echo(f"person {user.id}\t{user.name}\tcourse {course.id}\t{course.title}")


@command.command()
@course_argument
@person_option
@click.pass_obj
def export(opened: tuple[Site, Session], course_id: int, user_id: int | None) -> None:
    """Print all that is stored about a course, as JSON."""
    from lti_app.privacy.erasure import export_course, export_person

    _, db = opened
    course, user = _look_up(db, course_id, user_id)
    click.echo(export_person(db, user, course) if user else export_course(db, course))


@command.command()
@course_argument
@person_option
@click.option("--yes", is_flag=True, help="Do not ask first.")
@click.pass_obj
def erase(opened: tuple[Site, Session], course_id: int, user_id: int | None, yes: bool) -> None:
    """Erase a course for good."""
    from lti_app.core.database import empty_log
    from lti_app.privacy.erasure import erase_course, erase_person

    site, db = opened
    course, user = _look_up(db, course_id, user_id)
    what = f"{user.shown_name} from “{course.title}”" if user else f"all of “{course.title}”"
    if not yes:
        click.confirm(f"Erase {what}? This cannot be undone.", abort=True, err=True)
    if user:
        erase_person(db, user, course)
    else:
        erase_course(site, db, course)
    if not empty_log(site.engine, within=1):
        click.echo("Waiting for a backup or another long read to end.", err=True)
        empty_log(site.engine, within=math.inf)
    click.echo(f"Erased {what}.")


def _look_up(db: Session, course_id: int, user_id: int | None) -> tuple[Course, User | None]:
    from lti_app.tables.courses import Course, Membership

    course = db.get(Course, course_id)
    if course is None:
        raise Refusal(f"There is no course {course_id}. `foreread privacy find` lists them.")
    if user_id is None:
        return course, None
    if member := db.get(Membership, (course_id, user_id)):
        return course, member.user
    raise Refusal(
        f"Person {user_id} is not in “{course.title}”. `foreread privacy find NAME` looks them up."
    )
