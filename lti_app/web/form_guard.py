"""Guarding the staff's forms against an older tab, and against being sent twice.

Every form that posts is given a stamp as its template is read, so none can be forgotten. The stamp
names the form, and the course's latest edit when its page was drawn. When the view commits:

- a form that has just been sent with the same content gets the first answer, and does not act;
- a change to something that was edited since the page was drawn is refused, until confirmed.

A form that shows several values sends each as `was-NAME` too, for `changed_fields`.
"""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import msgspec
from flask import Response, after_this_request, g, request
from jinja2 import Environment
from jinja2.ext import Extension
from markupsafe import Markup
from sqlalchemy import event, func, select, update
from sqlalchemy.orm import Session
from werkzeug.datastructures import MultiDict
from werkzeug.exceptions import HTTPException

from lti_app.core.caches import COURSES_KEPT, remembered
from lti_app.core.database import insert_into
from lti_app.core.errors import Refusal
from lti_app.course.edits import changes_of, summary_of
from lti_app.tables import hash_of, new_id
from lti_app.tables.courses import Course, Launch
from lti_app.tables.edits import Edit
from lti_app.tables.forms import SentForm

STAMP, SENT_FROM = "stamp", "sent-from"  # fields
STAMP_PARTS = re.compile(r"([0-9]{1,9})\.([0-9a-f]{16})\.([0-9]{1,9})")
POSTING_FORM = re.compile(r'(<form\b(?![^>]*data-to-lms)[^>]*method="post".*?)(</form>)', re.DOTALL)
# The fields that hold a person's own words, which a refusal hands back.
WORDS = re.compile(r"title|text|address|term|definition|question|(wrong )?answer( \d)?|name|group")
ANSWER_POLLS = 100
POLL_SECONDS = 0.1


class Stamp(NamedTuple):
    seen: int  # the id of the course's latest edit
    page: str
    form: int


class Overtaken(Refusal):
    """The form would replace newer work. `now` has the fields that stand otherwise than it knew."""

    def __init__(self, cause: str, now: Mapping[str, str]) -> None:
        super().__init__(
            f"{cause} Your change would replace that, so it was not saved. "
            "Open that page afresh to see how things stand.",
            status=409,
        )
        self.now = now


@dataclass
class _Visit:
    """One request by a member of staff: the page that it draws, and the form that it sends."""

    db: Session
    launch: Launch
    page: str = field(default_factory=new_id)
    seen: int = 0  # the id of the course's latest edit
    forms_drawn: int = 0
    edits: list[Edit] = field(default_factory=list)  # made since the last commit
    claimed: bool = False


class _Stamping(Extension):
    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        return POSTING_FORM.sub(r"\1{{ form_stamp() }}\2", source)


def stamp_forms(environment: Environment) -> None:
    environment.add_extension(_Stamping)
    environment.globals["form_stamp"] = _draw_stamp


def _draw_stamp() -> Markup:
    visit: _Visit | None = g.get("staff_visit")
    if visit is None:
        return Markup()
    visit.forms_drawn += 1
    stamp = f"{visit.seen}.{visit.page}.{visit.forms_drawn}"
    return Markup('<input type="hidden" name="{}" value="{}">').format(STAMP, stamp)


def note_latest_edit() -> None:
    """The forms that are drawn from now on count as having seen it."""
    if visit := g.get("staff_visit"):
        visit.seen = _latest_edit(visit.db, visit.launch.course)


@remembered(COURSES_KEPT, key=lambda db, course: course.revision)
def _latest_edit(db: Session, course: Course) -> int:
    return db.scalar(select(func.max(Edit.id)).filter_by(course_id=course.id)) or 0


def guard_forms(db: Session, launch: Launch, *, staff_only: bool) -> None:
    """Call it as a member of staff is let in. Forms that students send too guard themselves."""
    visit = g.staff_visit = _Visit(db, launch)
    note_latest_edit()
    if request.method != "POST" or not staff_only:
        return

    @event.listens_for(db, "pending_to_persistent")
    def note_edit(_db: Session, row: object) -> None:
        if isinstance(row, Edit):
            visit.edits.append(row)

    @event.listens_for(db, "after_soft_rollback")
    def forget_edits(_db: Session, _transaction: object) -> None:
        visit.edits = [edit for edit in visit.edits if edit in db]

    @event.listens_for(db, "before_commit")
    def check(_db: Session) -> None:
        stamp = _sent_stamp()
        if stamp is None or db.in_nested_transaction():
            return
        db.flush()
        if not visit.claimed:
            visit.claimed = True
            _claim(visit, stamp)
        if visit.edits:
            _accept_edits(visit, stamp)


def _sent_fields() -> MultiDict[str, str]:
    with suppress(HTTPException):  # a form that is too large was never read
        return request.form
    return MultiDict()


def _sent_stamp() -> Stamp | None:
    """None for a program, which has no page that could be out of date."""
    parts = STAMP_PARTS.fullmatch(_sent_fields().get(STAMP, ""))
    return Stamp(int(parts[1]), parts[2], int(parts[3])) if parts else None


def _digest() -> str:
    files = [(file.filename, file.stream.seek(0, 2)) for _, file in request.files.items(multi=True)]
    return hash_of(repr((request.path, list(request.form.items(multi=True)), files)))


def _key(visit: _Visit, stamp: Stamp) -> dict[str, Any]:
    return {"launch_id": visit.launch.id, "page": stamp.page, "form": stamp.form}


def _claim(visit: _Visit, stamp: Stamp) -> None:
    db, key, digest = visit.db, _key(visit, stamp), _digest()
    # One statement, in the view's own transaction, so that only one of two sendings gets through.
    claim = insert_into(db, SentForm).values(digest=digest, **key)
    claim = claim.on_conflict_do_update(
        index_elements=key, set_={"digest": digest, "answer": None}, where=SentForm.digest != digest
    )
    if db.scalar(claim.returning(SentForm.form)) is None:
        raise Refusal("That was already done. Reload the page to see it.", status=409)

    @after_this_request
    def keep_answer(response: Response) -> Response:
        db.rollback()
        answer = (response.get_data(), response.status_code, list(response.headers))
        # A form that failed may be sent again.
        failed = response.status_code >= 400
        outcome = {"digest": ""} if failed else {"answer": msgspec.msgpack.encode(answer)}
        earlier = (
            update(SentForm).filter_by(launch_id=key["launch_id"]).where(SentForm.answer != b"")
        )
        with Session(db.get_bind()) as own, own.begin():
            own.execute(earlier.values(answer=b""))
            own.execute(update(SentForm).filter_by(digest=digest, **key).values(outcome))
        return response


def _accept_edits(visit: _Visit, stamp: Stamp) -> None:
    if not g.get("compared_by_field"):  # which is finer
        _refuse_to_overwrite(visit, stamp)
    sent = visit.db.get_one(SentForm, _key(visit, stamp))
    sent.edits, visit.edits = sent.edits + [edit.id for edit in visit.edits], []


def first_answer() -> Response | None:
    """For a refused form, after the rollback: its answer, if it was refused for coming twice.

    A browser shows only the second answer to a double click, so that must be the same.
    """
    visit, stamp = g.get("staff_visit"), _sent_stamp()
    if visit is None or stamp is None:
        return None
    sent = select(SentForm.answer).filter_by(digest=_digest(), **_key(visit, stamp))
    for _ in range(ANSWER_POLLS):
        row = visit.db.execute(sent).first()
        if row is None or row.answer == b"":
            break
        if row.answer:
            return Response(*msgspec.msgpack.decode(row.answer))
        time.sleep(POLL_SECONDS)
    return None


def _refuse_to_overwrite(visit: _Visit, stamp: Stamp) -> None:
    db, launch = visit.db, visit.launch
    this_page = select(SentForm.edits).filter_by(launch_id=launch.id, page=stamp.page)
    known = {edit_id for edits in db.scalars(this_page) for edit_id in edits}
    since = select(Edit).filter_by(course_id=launch.course_id, undone=False)
    latest = {
        change.subject: (edit, change)
        for edit in db.scalars(since.where(Edit.id > stamp.seen).order_by(Edit.id))
        if edit not in visit.edits
        for change in changes_of(edit)
    }
    for change in (change for edit in visit.edits for change in changes_of(edit)):
        newer, newer_change = latest.get(change.subject, (None, None))
        if newer and newer.id not in known and newer_change != change:
            who = newer.author.name if newer.author and newer.author.name else "Someone else"
            who = "In another tab, you" if newer.author_id == launch.user_id else who
            summary = str(summary_of(newer)).removesuffix(".")
            raise Overtaken(f"{who} made a change after this page was shown: {summary}.", {})


def tidy(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\0", "").strip()


def changed_fields(now: Mapping[str, str]) -> set[str]:
    """Which of these fields the sender changed, given how each stands now.

    One that they left alone keeps its value, whatever the page showed.
    """
    changed, overtaken = set(), {}
    g.compared_by_field = all(f"was-{name}" in request.form for name in now)
    for name, value in now.items():
        sent, was = tidy(request.form.get(name, "")), request.form.get(f"was-{name}")
        shown = tidy(value if was is None else was)
        if sent not in (shown, tidy(value)):
            changed.add(name)
            if shown != tidy(value):
                overtaken[name] = value
    if overtaken:
        names = " and the ".join(overtaken)
        raise Overtaken(f"Someone changed the {names} after this page was shown.", overtaken)
    return changed


def sending_page() -> str:
    """The address of the page that had the form, also when it comes by way of a question."""
    return request.form.get(SENT_FROM) or request.referrer or ""


def what_to_hand_back(error: Exception) -> dict[str, Any]:
    """For the page that explains a refusal: what the person wrote, and how to insist on it."""
    fields = _sent_fields()
    words = {
        name: text
        for name, text in fields.items()
        if WORDS.fullmatch(name) and tidy(text) not in ("", tidy(fields.get(f"was-{name}", "")))
    }
    if not isinstance(error, Overtaken) or any(request.files.values()):  # no page can resend one
        return {"words": words}
    resend = fields.copy()
    resend.poplist(STAMP)  # the page gives its form a new one
    resend[SENT_FROM] = sending_page()
    for name, value in error.now.items():
        resend[f"was-{name}"] = value
    return {"words": words, "now": error.now, "resend": list(resend.items(multi=True))}
