"""The instructor names the class's groups, and sorts students into more."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from flask import Response, render_template, request
from flask.typing import ResponseReturnValue
from sqlalchemy import select

from lti_app.core.errors import Refusal
from lti_app.core.spreadsheets import MAX_SHEET_BYTES, write_table
from lti_app.core.templating import count_of
from lti_app.course.changes import Change, SplitBanChange
from lti_app.course.edits import record_edit
from lti_app.course.group_sheets import ID_HEADING, LMS_ID_HEADING, read_groups
from lti_app.course.groups import (
    Group,
    Grouping,
    active_members,
    group_changes,
    grouping_of,
    groups_of,
    in_order,
    renaming,
)
from lti_app.course.members import class_of, students_of
from lti_app.course.summaries import Summary, Wording
from lti_app.tables.courses import Membership, Platform, Role, User
from lti_app.web.context import (
    CoursePages,
    chosen,
    current_db,
    current_launch,
    save_and_go,
    typed,
    uploaded_files,
)
from lti_app.web.downloads import download

pages = CoursePages("groups", {Role.INSTRUCTOR})


@dataclass(frozen=True)
class ListedGroup:
    name: str  # "" for those in no group
    students: list[User]
    from_lms: bool
    likely_name: str  # of a group that staff made, in which all of these students are


def _grouping() -> Grouping:
    return grouping_of(current_db(), current_launch().course)


def _members(*roles: Role) -> list[Membership]:
    return list(active_members(current_db(), current_launch().course, *roles))


def _groups() -> set[Group]:
    grouping = _grouping()
    return {group for member in _members(Role.STUDENT) for group in grouping.groups(member)}


def _likely_name(grouping: Grouping, name: str, students: list[User]) -> str:
    """Moodle tells no names, but its export has them."""
    key = grouping.lms_keys.get(name, "")
    if not key.startswith("group") or key in grouping.names:
        return ""
    shared = set.intersection(*(set(grouping.by_hand(student.id)) for student in students))
    shared -= grouping.lms_keys.keys()
    return shared.pop() if len(shared) == 1 else ""


@pages.get("/groups")
def groups() -> str:
    db, launch, grouping = current_db(), current_launch(), _grouping()
    names, students = groups_of(db, launch.course), defaultdict(list)
    for student in students_of(db, launch):
        for name in names.get(student.id) or [""]:
            students[name].append(student)
    members = _members(Role.STUDENT)
    return render_template(
        "classroom/groups.html",
        groups=[
            ListedGroup(
                name,
                students[name],
                from_lms=name in grouping.lms_keys,
                likely_name=_likely_name(grouping, name, students[name]),
            )
            for name in in_order(students)
        ],
        product=db.scalar(select(Platform.product).filter_by(id=launch.course.platform_id)),
        lms_tells=any(member.lms_groups is not None for member in [launch.membership, *members]),
        splits=grouping.splits,
        was_split=any(member.discussion_group for member in members),
    )


@pages.get("/groups.csv")
def table() -> Response:
    db, launch = current_db(), current_launch()
    names = groups_of(db, launch.course)
    rows = (
        (user.id, user.name, name, user.id_number)
        for user in students_of(db, launch)
        for name in names.get(user.id) or [""]
    )
    return download(write_table([ID_HEADING, "Name", "Group", LMS_ID_HEADING], rows), "groups.csv")


@pages.post("/groups")
def regroup() -> ResponseReturnValue:
    ticked = set(request.form.getlist("student", type=int))
    students = [member.user_id for member in _members(Role.STUDENT) if member.user_id in ticked]
    if not students:
        raise Refusal("No student was ticked. Go back and tick those to move.")
    grouping, adding = _grouping(), "add" in request.form
    name = typed("group", needed=adding)
    return _place({key: [name, *(grouping.by_hand(key) if adding else ())] for key in students})


@pages.post("/groups.csv")
def upload() -> ResponseReturnValue:
    db, launch = current_db(), current_launch()
    content = uploaded_files("table")[0].read(MAX_SHEET_BYTES + 1)
    members = select(User).join(Membership).filter_by(course_id=launch.course_id)
    others = db.scalars(members.where(User.id.not_in(class_of(launch.course_id)))).all()
    known = {group.name for group in _groups()}
    return _place(read_groups(content, students_of(db, launch), others, known))


@pages.post("/groups/name")
def rename() -> ResponseReturnValue:
    known = _groups()
    old, new = chosen("group", {group.name for group in known}), typed("name")
    if old == new:
        return save_and_go("The group has that name already.")
    changes = list(renaming(_grouping(), known, old, new))
    return _save(Wording.GROUP_RENAMED(old=old, new=new), changes)


@pages.post("/groups/splitting")
def split() -> ResponseReturnValue:
    banned = chosen("splits", ["yes", "no"]) == "no"
    summary = Wording.SPLITTING_ENDED() if banned else Wording.SPLITTING_BEGUN()
    return _save(summary, [SplitBanChange(banned or None)])


def _place(wanted: Mapping[int, Collection[str]]) -> ResponseReturnValue:
    members = _members(Role.STUDENT, Role.ASSISTANT)
    changes, overruled = group_changes(_grouping(), members, wanted)
    whom = count_of(overruled, "student")
    remark = f" The LMS decides who is in its groups, so move {whom} there." if overruled else ""
    if not changes:
        return save_and_go(f"No group was changed.{remark}")
    return _save(Wording.GROUPS_CHANGED(count=len(changes)), changes, remark)


def _save(summary: Summary, changes: Collection[Change], remark: str = "") -> ResponseReturnValue:
    record_edit(current_db(), current_launch(), summary, changes, lasting=False)
    return save_and_go(f"{summary}{remark}")
