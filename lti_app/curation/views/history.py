"""Every edit in a course, each of which can be undone."""

from flask import render_template, request
from flask.typing import ResponseReturnValue
from sqlalchemy import Select, select
from sqlalchemy.orm import joinedload

from lti_app.core.errors import Refusal
from lti_app.course.changes import DueDateChange
from lti_app.course.edits import summary_of
from lti_app.tables.courses import STAFF, Role
from lti_app.tables.edits import Edit
from lti_app.web.context import CoursePages, current_db, current_launch, save_and_go

pages = CoursePages("history", STAFF)

EDITS_A_PAGE = 100


def _visible_edits() -> Select[Edit]:
    launch = current_launch()
    edits = select(Edit).filter_by(course_id=launch.course_id)
    # What lasts into next term is about the material; the rest, but for dates, is about students.
    is_date = Edit.changes[(0, "kind")].as_string() == DueDateChange.__struct_config__.tag
    return edits if launch.role == Role.INSTRUCTOR else edits.where(Edit.lasting | is_date)


@pages.get("/changes")
def changes() -> str:
    query = _visible_edits().options(joinedload(Edit.author)).order_by(Edit.id.desc())
    if 0 < (before := request.args.get("before", 0, type=int)) < 2**31:
        query = query.where(Edit.id < before)
    edits = current_db().scalars(query.limit(EDITS_A_PAGE + 1)).all()
    shown = [(edit, summary_of(edit)) for edit in edits[:EDITS_A_PAGE]]
    return render_template("curation/history.html", edits=shown, more=len(edits) > EDITS_A_PAGE)


@pages.post("/changes/<int(max=2147483647):edit_id>")
def undo(edit_id: int) -> ResponseReturnValue:
    edit = current_db().scalar(_visible_edits().filter_by(id=edit_id))
    if edit is None:
        raise Refusal("This course has no such change.", status=404)
    edit.undone = "redo" not in request.form
    return save_and_go(f"{'Undone' if edit.undone else 'Redone'}: {summary_of(edit)}")
