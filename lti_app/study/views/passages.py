"""Staff see a refresher as the class gets it, and add, write or remove its passages."""

from dataclasses import replace

import msgspec
from flask import render_template, request, url_for
from flask.typing import ResponseReturnValue

from analysis.course.reminders import chosen_passage
from analysis.course.several_books import section_key, split_key
from analysis.findings import Passage, Reminder
from lti_app.assignments.activities import course_assignments
from lti_app.assignments.tasks import AssignedSection
from lti_app.core.digests import digest_of
from lti_app.core.errors import Refusal
from lti_app.course.books import load_section
from lti_app.course.changes import (
    Change,
    OmissionChange,
    PassageChange,
    QuotedPassage,
    StaffPassage,
)
from lti_app.course.edits import in_force
from lti_app.course.staff_passages import reminder_of
from lti_app.course.summaries import Wording
from lti_app.course.visibility import guides_for
from lti_app.study.refreshers import class_steps, find_step
from lti_app.study.suggestions import could_come_before, requirement_change
from lti_app.study.views.cards import card_of, excerpt_of
from lti_app.study.views.journeys import (
    Journey,
    Station,
    current_journey,
    current_syllabus,
    find_journey,
)
from lti_app.study.views.offers import journey_to
from lti_app.tables import new_id
from lti_app.tables.courses import STAFF, Role
from lti_app.web.context import (
    CoursePages,
    chosen,
    current_db,
    current_guides,
    current_launch,
    find_guide,
    find_section,
    save_and_go,
    save_edit,
    typed,
)

pages = CoursePages("passages", STAFF)

LONGEST = 6000  # characters: five minutes' reading


def staff_page(journey: Journey) -> str:
    db, course, syllabus = current_db(), current_launch().course, journey.syllabus
    onward, steps = journey.but(station=Station.REFRESHER), class_steps(syllabus, journey.goals)
    here = AssignedSection(*split_key(journey.start))
    assignments = course_assignments(db, course).values()
    shared = {
        assignment.title: journey_to(assignment, here)
        for assignment in assignments
        if here in assignment.readings and assignment.assigned
    }
    return render_template(
        "study/staff_refresher.html",
        journey=journey,
        onward=onward,
        steps=steps,
        cards=[card_of(onward, step) for step in steps],
        own=_own_passages(),
        shown_books=guides_for(db, course, Role.STUDENT).keys(),
        shared={title: other for title, other in shared.items() if other.goals != journey.goals},
        earlier=could_come_before(syllabus, journey.start),
        longest=LONGEST,
    )


@pages.get("/teach/passages/source")
def open_source() -> ResponseReturnValue:
    """Go to the section in which a passage is to be selected."""
    journey = find_journey()
    _, section = journey.syllabus.place(key := request.args.get("source", ""))
    advice = f"Select the passage in “{section.title}”, then choose “Add to a refresher”."
    return save_and_go(advice, to=journey.visit(key))


@pages.get("/teach/<book>/passages/<section>")
def preview(book: str, section: str) -> str:
    journey, passage = current_journey(), _selected(book, section)
    rank, sections = journey.syllabus.map.rank, journey.syllabus.findings.sections
    return render_template(
        "study/new_passage.html",
        journey=journey,
        guide=find_guide(book),
        passage=passage,
        html=excerpt_of(journey, passage),
        readings=[
            key
            for key, found in sections.items()
            if found.words and (split_key(key)[0] != book or rank[key] > rank[passage.section])
        ],
    )


@pages.post("/teach/<book>/passages/<section>")
def add(book: str, section: str) -> ResponseReturnValue:
    passage, syllabus = _selected(book, section), current_syllabus()
    reading = chosen("reading", syllabus.findings.sections.keys() - {passage.section})
    return _save(StaffPassage(reading, *_labels(), source=_quoted(passage)))


@pages.post("/teach/passages")
def write() -> ResponseReturnValue:
    return _save(StaffPassage(find_journey().start, *_labels(), text=typed("text", most=LONGEST)))


@pages.post("/teach/passages/<passage>/words")
def reword(passage: str) -> ResponseReturnValue:
    old = in_force(current_db(), current_launch().course, PassageChange).get(passage)
    if old is None:
        raise Refusal("That passage has been removed. Go back and add it again.", status=404)
    heading, reason = _labels()
    text = "" if old.source else typed("text", most=LONGEST)
    return _save(msgspec.structs.replace(old, heading=heading, reason=reason, text=text), passage)


@pages.post("/teach/passages/<passage>/removed")
def remove(passage: str) -> ResponseReturnValue:
    journey = find_journey()
    syllabus, own = journey.syllabus, _own_passages()
    step = find_step(syllabus, journey.goals, passage)
    if step is None or not step.serves:
        raise Refusal("That passage is no longer in this refresher. Reload the page.", status=404)
    changes: list[Change] = []
    for reading in step.serves:
        if not step.reminders:
            changes.append(requirement_change(reading, step.section, needed=False))
        for reminder in set(step.reminders) & set(syllabus.map.reminders[reading]):
            added = own.get(reminder, {})
            ids = [key for key, value in added.items() if value.reading == reading]
            changes += [PassageChange(None, key) for key in ids]
            if not ids:
                quoted = _quoted(reminder.passage)
                changes.append(OmissionChange(quoted, (reading, digest_of(quoted))))
    summary = Wording.PASSAGE_REMOVED(heading=step.heading, reading=journey.title)
    return save_edit(summary, *changes)


def _own_passages() -> dict[Reminder, dict[str, StaffPassage]]:
    """What staff added, by the reminder that it became and then by its id."""
    db = current_db()
    found: dict[Reminder, dict[str, StaffPassage]] = {}
    for passage_id, passage in in_force(db, current_launch().course, PassageChange).items():
        if reminder := reminder_of(db, current_guides(), passage):
            found[reminder] = found.get(reminder, {}) | {passage_id: passage}
    return found


def _labels() -> tuple[str, str]:
    return typed("heading", most=120), typed("reason", most=300, needed=False)


def _save(passage: StaffPassage, passage_id: str = "") -> ResponseReturnValue:
    syllabus = current_syllabus()
    wording = Wording.PASSAGE_CHANGED if passage_id else Wording.PASSAGE_ADDED
    return save_edit(
        wording(heading=passage.heading, reading=syllabus.title(passage.reading)),
        PassageChange(passage, passage_id or new_id()),
        to=url_for(Station.REFRESHER, goal=passage.reading),
    )


def _selected(book: str, section_id: str) -> Passage:
    """The whole paragraphs that the selection in the address touches."""
    guide, args = find_guide(book), request.args
    key = section_key(book, find_section(guide, section_id).id)
    if args.get("revision") != guide.edition_revision:
        raise Refusal("The book has changed since then. Select the passage again.", status=409)
    if key not in current_syllabus().findings.sections:
        raise Refusal("Refreshers come once this book is analysed. Try again then.", status=409)
    section = replace(load_section(current_db(), guide.edition_id, section_id), id=key)
    found = chosen_passage(section, args.get("start", 0, type=int), args.get("end", 0, type=int))
    if found is None:
        raise Refusal("No text is selected. Go back and select the passage.")
    if found.passage.end - found.passage.start > LONGEST:
        raise Refusal(f"A passage holds up to {LONGEST:,} characters. Go back and select less.")
    return found.passage


def _quoted(passage: Passage) -> QuotedPassage:
    guide, section = current_syllabus().place(passage.section)
    text = load_section(current_db(), guide.edition_id, section.id).text
    return QuotedPassage(passage.section, text[passage.start : passage.end])
