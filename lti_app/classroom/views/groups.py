"""The instructor sorts the class into groups."""

from flask import Response, render_template, request
from flask.typing import ResponseReturnValue

from lti_app.core.errors import Refusal
from lti_app.core.spreadsheets import MAX_SHEET_BYTES, write_table
from lti_app.course.edits import record_edit
from lti_app.course.groups import ID_HEADING, group_changes, groups_of, read_groups
from lti_app.course.members import students_of
from lti_app.course.summaries import Wording
from lti_app.tables.courses import Role
from lti_app.web.context import (
    CoursePages,
    current_db,
    current_launch,
    save_and_go,
    typed,
    uploaded_files,
)
from lti_app.web.downloads import download

pages = CoursePages("groups", {Role.INSTRUCTOR})


@pages.get("/groups")
def groups() -> str:
    db, course = current_db(), current_launch().course
    return render_template(
        "classroom/groups.html",
        students=students_of(db, current_launch()),
        groups=groups_of(db, course),
    )


@pages.get("/groups.csv")
def table() -> Response:
    db, course = current_db(), current_launch().course
    groups = groups_of(db, course)
    rows = [
        (user.id, user.name, groups.get(user.id, "")) for user in students_of(db, current_launch())
    ]
    return download(write_table([ID_HEADING, "Name", "Group"], rows), "groups.csv")


@pages.post("/groups")
def regroup() -> ResponseReturnValue:
    ticked = set(request.form.getlist("student", type=int))
    students = [s for s in students_of(current_db(), current_launch()) if s.id in ticked]
    if not students:
        raise Refusal("No student was ticked. Go back and tick those to move.")
    group = typed("group", needed=False)
    return _save({student.id: group for student in students})


@pages.post("/groups.csv")
def upload() -> ResponseReturnValue:
    content = uploaded_files("table")[0].read(MAX_SHEET_BYTES + 1)
    return _save(read_groups(content, students_of(current_db(), current_launch())))


def _save(wanted: dict[int, str]) -> ResponseReturnValue:
    db, launch = current_db(), current_launch()
    changes = group_changes(groups_of(db, launch.course), wanted)
    if not changes:
        return save_and_go("Everyone is in that group already.")
    summary = Wording.GROUPS_CHANGED(count=len(changes))
    record_edit(db, launch, summary, changes, lasting=False)
    return save_and_go(str(summary))
