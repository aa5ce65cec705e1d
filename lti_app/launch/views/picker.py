"""Deep linking: an instructor ticks sections, and the LMS makes activities of them."""

from datetime import timedelta
from zoneinfo import available_timezones

import msgspec
from flask import render_template, request
from flask.typing import ResponseReturnValue

from analysis.course.several_books import section_key, split_key
from lti_app.assignments.activities import RULES, course_assignments
from lti_app.assignments.dates import read_date
from lti_app.assignments.schemes import course_scheme
from lti_app.assignments.tasks import AssignedSection
from lti_app.assignments.titles import dated_title
from lti_app.assignments.views.schemes import LONGEST_INSTRUCTIONS, sent_instructions
from lti_app.core.errors import Refusal
from lti_app.core.templating import reading_time
from lti_app.course.books import course_books
from lti_app.course.changes import DueDateChange, InstructionsChange
from lti_app.course.edits import record_edit
from lti_app.course.guides import Guide
from lti_app.course.publications import Week, published_order, published_weeks
from lti_app.course.summaries import Wording
from lti_app.course.visibility import Visibility, visibilities
from lti_app.launch.selection import (
    LONGEST_TITLE,
    Bundle,
    Lengths,
    Split,
    bundles,
    lengths_of,
    main_book,
    readings_of,
)
from lti_app.launch.views.lti import TOWARD_THE_LMS
from lti_app.lti.adapter import LinkItem, deep_link_response
from lti_app.lti.keyring import signing_key
from lti_app.lti.message import DeepLinking
from lti_app.lti.placements import PLACEMENT_PARAMETERS
from lti_app.lti.platforms import client_of, public_url
from lti_app.tables import new_id, now
from lti_app.tables.activities import Activity, Grading
from lti_app.tables.courses import STAFF, Platform
from lti_app.web.context import (
    CoursePages,
    current_db,
    current_guides,
    current_launch,
    current_site,
    find_guide,
    find_section,
    reusable_books,
)

pages = CoursePages("picker", STAFF)

ORDER = "order"  # stands where a book's id would, for the course's published reading order
MOST_POINTS = 100  # Moodle's default limit on a grade


def _request() -> DeepLinking:
    if asked := current_launch().details.get("picker"):
        return msgspec.convert(asked, DeepLinking)
    raise Refusal(
        "Activities are made from the LMS. Add a Foreread activity to the course there, and "
        "this page opens inside it.",
        status=409,
    )


def _platform() -> Platform:
    return current_db().get_one(Platform, current_launch().course.platform_id)


def _ordered() -> list[AssignedSection]:
    order = published_order(current_db(), current_launch().course, current_guides())
    return [AssignedSection(*place) for place in order]


def _weeks() -> list[Week]:
    return published_weeks(current_db(), current_launch().course, current_guides())


def _lengths(book: str) -> Lengths:
    return lengths_of(current_db(), find_guide(book))


def _books() -> list[Guide]:
    """The main book first, since an activity's readings come in this order."""
    guides, assignments = (
        current_guides(),
        course_assignments(current_db(), current_launch().course),
    )
    if not guides:
        return []
    main = main_book(
        {book: _lengths(book).of(guide.book.sections) for book, guide in guides.items()},
        (reading for work in assignments.values() if work.assigned for reading in work.readings),
    )
    return sorted(guides.values(), key=lambda guide: guide.book_id != main)


@pages.get("/picker")
def pick() -> str:
    db, course, books, order = current_db(), current_launch().course, _books(), _ordered()
    source = request.args.get("source", "")
    if source not in current_guides() and not (source == ORDER and order):
        source = books[0].book_id if books else ""
    visibility = visibilities(db, course)
    return render_template(
        "launch/picker.html",
        asked=_request(),
        guides=current_guides(),
        books=books,
        lengths={book: _lengths(book) for book in current_guides()},
        editions={held.book_id: held.edition for held in course_books(db, course)},
        withheld=[book for book in visibility if visibility[book] is Visibility.WITHHELD],
        reusable=reusable_books(),
        source=source,
        order=order,
        key_of=section_key,
        has_weeks=source == ORDER and any(week.number for week in _weeks()),
        rules=RULES,
        most_points=MOST_POINTS,
        scheme=course_scheme(current_db(), current_launch().course),
        longest_instructions=LONGEST_INSTRUCTIONS,
        product=_platform().product,
    )


def _sent(field: str) -> list[AssignedSection]:
    return [
        AssignedSection(book, find_section(find_guide(book), section).id)
        for book, section in map(split_key, request.form.getlist(field))
    ]


def _ticked() -> list[AssignedSection]:
    ticked, openings = _sent("ticked"), _sent("opening")
    if request.form.get("source") == ORDER:
        readings = [reading for reading in _ordered() if reading in ticked]
    else:
        readings = [part for guide in _books() for part in readings_of(guide, ticked, openings)]
    if not readings:
        raise Refusal("Nothing was ticked. Go back and tick at least one section.")
    return readings


def _bundles(asked: DeepLinking) -> list[Bundle]:
    def has_opening(reading: AssignedSection) -> bool:
        return reading.section in _lengths(reading.book).openings

    split = request.form.get("split", Split.ONE, Split) if asked.accept_multiple else Split.ONE
    return bundles(current_guides(), _ticked(), split, has_opening, _weeks())


@pages.post("/picker/preview")
def preview() -> ResponseReturnValue:
    picked = _bundles(_request())
    readings = (reading for bundle in picked for reading in bundle.readings)
    minutes = sum(_lengths(book).minutes[section] for book, section in readings)
    return {"titles": [bundle.title for bundle in picked], "time": reading_time(minutes)}


def _title_zone() -> str | None:
    """The time zone in which the title gives the due date, if it is to give it."""
    if (zone := request.form.get("title-zone")) is None:
        return None
    return zone if zone in available_timezones() else "UTC"


@pages.post("/picker")
def send() -> ResponseReturnValue:
    db, launch, asked = current_db(), current_launch(), _request()
    key, picked = signing_key(db), _bundles(asked)
    grading = request.form.get("grading", Grading.NONE, Grading)
    points = request.form.get("points", 0, int)
    if not 1 <= points <= MOST_POINTS:
        raise Refusal(
            f"Points must be a whole number from 1 to {MOST_POINTS}. Go back and mend it."
        )
    due_at = read_date(request.form.get("due", ""))
    own_title = request.form.get("title", "").strip()[:LONGEST_TITLE] if len(picked) == 1 else ""
    # Activities that are made together usually get their own dates afterwards.
    pick_id, zone = new_id(), _title_zone() if due_at and len(picked) == 1 else None
    activities = [
        Activity(
            course_id=launch.course_id,
            key=new_id(),
            title=own_title or bundle.title,
            readings=bundle.readings,
            grading=grading,
            points=points,
            created_at=now() + timedelta(microseconds=position),  # keeps them in order
            pick_id=pick_id,
            title_zone=zone,
        )
        for position, bundle in enumerate(picked)
    ]
    db.add_all(activities)
    if due_at:
        summary = Wording.DUE_DATES_SET(count=len(activities))
        changes = [DueDateChange(due_at, activity.key) for activity in activities]
        record_edit(db, launch, summary, changes, lasting=False)
    if text := sent_instructions():
        instructions = [InstructionsChange(text, activity.key) for activity in activities]
        record_edit(db, launch, Wording.INSTRUCTIONS_SET(count=len(activities)), instructions)
    if zone:
        activities[0].title = dated_title(activities[0].title, due_at, zone)
    url = f"{public_url(current_site().settings)}/lti/launch"
    column = points if grading is not Grading.NONE and asked.accept_lineitem else None
    custom = PLACEMENT_PARAMETERS.get(_platform().product, {})  # which a registration may lack
    # The LMS gets no date to enforce, which could be moved apart from ours.
    items = [
        LinkItem(activity.title, url, custom | {"activity": activity.key}, column)
        for activity in activities
    ]
    client = client_of(_platform())
    token = deep_link_response(client, key, launch.details["deployment"], asked, items)
    db.commit()
    return render_template(
        "launch/return.html", action=asked.return_url, token=token
    ), TOWARD_THE_LMS
