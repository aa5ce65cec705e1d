"""What practice adds to a section's page."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from flask import g, render_template, request, url_for
from markupsafe import Markup

from analysis.course.several_books import section_key
from analysis.findings import Passage
from analysis.question import QuestionKind, QuestionSource
from epub_tools.book import Section, Span
from epub_tools.write.veils import Veil
from lti_app.assignments.activities import course_assignments
from lti_app.assignments.tasks import AssignedSection
from lti_app.core.errors import Refusal
from lti_app.course.attempts import Progress, load_progress
from lti_app.course.books import load_section
from lti_app.course.checks import check_question_id
from lti_app.course.guides import Guide
from lti_app.course.questions import (
    CourseQuestion,
    find_question,
    keys_printed_in,
    practice_ids,
    section_questions,
)
from lti_app.practice.placing import page_order, printed_place, stops, trimmed
from lti_app.practice.views.widgets import Setting, Widget, widget_of
from lti_app.study.views.cards import excerpt_of
from lti_app.study.views.journeys import Journey, current_syllabus
from lti_app.web.context import (
    EVERYONE,
    CoursePages,
    current_db,
    current_launch,
    find_guide,
    find_section,
)
from lti_app.web.frame import render_fragment

pages = CoursePages("solutions", EVERYONE)


@dataclass(frozen=True)
class Spot:
    """A place in the text with something of the reader's own in it."""

    covered: Span
    questions: tuple[str, ...]
    is_stop: bool = False  # else its one question is printed here
    keeps_stem: bool = False

    def veil(self, gap: str) -> Veil:
        return Veil(self.covered.start, self.covered.end, gap, leaves_boxes=self.is_stop)

    def gather(self, guide: Guide, section: Section) -> dict[str, Any]:
        setting = Setting(page=section.id, keeps_stem=self.keeps_stem)
        progress = _progress(guide, section)
        widgets = [widget_of(guide, progress[key], setting) for key in self.questions]
        return {"spot": self, "widgets": widgets}

    def standing(self, guide: Guide, section: Section) -> Hashable:
        """The same for all readers who have yet to try, who so share one drawing."""
        progress = _progress(guide, section)
        if not any(progress[key].logged for key in self.questions):
            return None
        widgets: list[Widget] = self.gather(guide, section)["widgets"]
        return tuple((widget.progress.logged, widget.seconds_to_rest) for widget in widgets)


def spots_in(guide: Guide, whole: Section, *, keep_stems: bool) -> list[Spot]:
    spots, unprinted = [], []
    for posed in _on_page(guide, whole):
        if printed := printed_place(posed.question, whole, keep_stem=keep_stems):
            spots.append(Spot(printed.covered, (posed.id,), keeps_stem=printed.keeps_stem))
        else:
            unprinted.append(posed.question)
    asked = stops(unprinted, whole).items()
    return spots + [Spot(Span(at, at), tuple(keys), is_stop=True) for at, keys in asked]


def solution_veils(guide: Guide, whole: Section, spots: Sequence[Spot]) -> list[Veil]:
    """For each printed answer that no live question stands in for, a link that fetches it."""
    revision = guide.edition_revision
    address = partial(
        url_for, "solutions.show", book=guide.book_id, section=whole.id, revision=revision
    )
    return [
        Veil(
            span.start,
            span.end,
            render_fragment("practice/veil.html", url=address(at=span.start)).strip(),
        )
        for span in whole.solutions
        if not any(_overlap(trimmed(whole, span), spot.covered) for spot in spots)
    ]


def own_tally(guide: Guide, section: Section) -> dict[str, Any]:
    # A check belongs to its concept's section, but may stand in for a question of this one.
    asked = practice_ids(current_db(), current_launch().course, guide.book_id) or {}
    counted = [
        progress
        for progress in _progress(guide, section).values()
        if progress.posed.id in asked.get(section.id, ())
        or (progress.posed.check and progress.posed.question.section in (section.id, ""))
    ]
    counted.sort(key=lambda progress: page_order(progress.posed.question, section.id))
    return {"counted": counted, "setting": Setting(page=section.id)}


def tally_standing(guide: Guide, section: Section) -> Hashable:
    return tuple(progress.is_right for progress in _progress(guide, section).values())


@pages.get("/solutions/<book>/<section>")
def show(book: str, section: str) -> str:
    """A printed answer, unless it is the key to practice that the reader has yet to try."""
    db, launch, guide = current_db(), current_launch(), find_guide(book)
    whole = load_section(db, guide.edition_id, find_section(guide, section).id)
    span = next((s for s in whole.solutions if s.start == request.args.get("at", type=int)), None)
    if span is None or request.args.get("revision") != guide.edition_revision:
        raise Refusal("The book has changed since you opened this page. Reload it.", status=404)
    keyed = keys_printed_in(db, guide).get(section, ())
    found = (
        find_question(db, launch.course, guide, key) for key, at in keyed if _overlap(span, at)
    )
    live = [posed for posed in found if posed and posed.is_practice and not posed.is_hidden]
    owed = [p for p in load_progress(db, launch, book, live).values() if not p.may_see_key]
    passage = Passage(section_key(book, section), span.start, span.end)
    shown = {
        "guide": guide,
        "page": whole,
        "question_url": Setting().url("ask", owed[0].posed) if owed else None,
        "html": Markup() if owed else excerpt_of(Journey(current_syllabus()), passage),
    }
    if request.args.get("part"):
        return render_fragment("practice/solution_part.html", **shown)
    return render_template("practice/solution.html", **shown)


def _overlap(first: Span, second: Span) -> bool:
    return first.start < second.end and second.start < first.end


def _on_page(guide: Guide, section: Section) -> list[CourseQuestion]:
    """What the book prints here, the section's practice, and the checks that staff have set."""
    db, course = current_db(), current_launch().course
    questions = list(section_questions(db, course, guide, section.id))
    if not guide.findings.sections:  # an activity goes on asking its checks meanwhile
        here = AssignedSection(guide.book_id, section.id)
        assignments = course_assignments(db, course).values()
        owed = dict.fromkeys(key for each in assignments for key in each.checks.get(here, ()))
        questions += filter(
            None, (find_question(db, course, guide, check_question_id(key)) for key in owed)
        )
    return [posed for posed in questions if not posed.is_hidden and _stands_in(posed, section.id)]


def _stands_in(posed: CourseQuestion, section_id: str) -> bool:
    question, printed = posed.question, posed.question.printed
    if question.source is QuestionSource.STAFF and question.kind is QuestionKind.OPEN:
        return True  # it cannot be practice, but staff wrote it for this section
    return bool(posed.is_practice or posed.check or (printed and printed.section == section_id))


def _progress(guide: Guide, section: Section) -> dict[str, Progress]:
    if "progress" not in g:
        questions = _on_page(guide, section)
        g.progress = load_progress(current_db(), current_launch(), guide.book_id, questions)
    progress: dict[str, Progress] = g.progress
    return progress
