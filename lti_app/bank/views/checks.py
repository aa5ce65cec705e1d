"""Approving, hiding and rewording checks: see `course.checks`."""

from itertools import zip_longest

import msgspec
from flask import request
from flask.typing import ResponseReturnValue

from lti_app.core.errors import Refusal
from lti_app.course.changes import CheckChange, CheckRuling, CheckStatus
from lti_app.course.checks import drawn_check, ruling_in_words
from lti_app.course.edits import record_edit
from lti_app.course.guides import Guide
from lti_app.course.questions import ruling_for
from lti_app.course.summaries import Wording
from lti_app.tables.courses import STAFF
from lti_app.web.context import (
    CoursePages,
    chosen,
    current_db,
    current_launch,
    find_guide,
    save_and_stay,
    save_edit,
    typed,
)
from lti_app.web.form_guard import changed_fields

pages = CoursePages("checks", STAFF)

RULINGS = {
    CheckStatus.APPROVED: Wording.CHECKS_APPROVED,
    CheckStatus.PRACTICE: Wording.CHECKS_FOR_PRACTICE,
    CheckStatus.HIDDEN: Wording.CHECKS_HIDDEN,
}


@pages.post("/review/<book>/checks")
def rule(book: str) -> ResponseReturnValue:
    """Give one status to the checks that the form names."""
    status = CheckStatus(chosen("status", RULINGS))
    checks = request.form.getlist("check")
    found = {check: _found(book, check) for check in checks}
    # "Approve all" must pass over those that were hidden after the page was drawn.
    if only := request.form.get("only"):
        found = {check: ruling for check, ruling in found.items() if ruling.status == only}
    if not found:
        raise Refusal("No check is left to change. Reload the page.")
    changes = [
        CheckChange(msgspec.structs.replace(ruling, status=status), check, book)
        for check, ruling in found.items()
    ]
    named = Wording.CHECKS(count=len(found))
    if len(found) == 1:
        named = Wording.CHECK(answer=next(iter(found.values())).answer)
    summary = RULINGS[status](checks=named)
    record_edit(current_db(), current_launch(), summary, changes)
    return save_and_stay(str(summary), anchor=f"check-{checks[0]}")


@pages.post("/review/<book>/checks/<check>/words")
def reword(book: str, check: str) -> ResponseReturnValue:
    ruling = _found(book, check)
    words = check_fields(find_guide(book), check, ruling)
    for name in changed_fields(words):
        words[name] = typed(name, most=1000 if name == "question" else 200, needed=False)
    stem, answer, *wrong = words.values()
    ruling = ruling_in_words(ruling.status, stem, answer, wrong)
    summary = Wording.CHECK_EDITED(answer=ruling.answer)
    return save_edit(summary, CheckChange(ruling, check, book), anchor=f"check-{check}")


def check_fields(guide: Guide, concept_id: str, ruling: CheckRuling) -> dict[str, str]:
    """By the field that edits each."""
    drawn = drawn_check(guide, concept_id, ruling)
    stem = drawn.question.stem.text if drawn else ruling.stem
    fields = (f"wrong answer {place}" for place in (1, 2, 3))
    wrong = zip_longest(fields, ruling.wrong[:3], fillvalue="")
    return {"question": stem, "answer": ruling.answer, **dict(wrong)}


def _found(book: str, check: str) -> CheckRuling:
    guide = find_guide(book)
    ruling = ruling_for(current_db(), current_launch().course, guide, check)
    if ruling and drawn_check(guide, check, ruling):
        return ruling
    raise Refusal("The book has no such check now. Go back and reload the page.", status=404)
