"""Finding a place in a book: by its words, by a print page's number, or where one stopped."""

import re
from dataclasses import dataclass

from flask import redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import bindparam, select

from epub_tools.book import Section
from lti_app.core.database import upsert
from lti_app.core.errors import Refusal
from lti_app.core.subprocess import run_alone
from lti_app.course.books import load_section
from lti_app.course.guides import Guide
from lti_app.course.parses import parse_number
from lti_app.search.index import make_index, read_index, stored_index
from lti_app.search.query import concept_named, patterns_for, respelled, search
from lti_app.search.snippets import hit_on
from lti_app.tables.reading import Place
from lti_app.web.context import (
    EVERYONE,
    CoursePages,
    current_db,
    current_launch,
    current_site,
    find_guide,
    find_section,
)
from lti_app.web.turns import slow_turn

pages = CoursePages("finding", EVERYONE)

OWN_PLACE = select(Place.section_id, Place.start).filter_by(
    course_id=bindparam("course"), user_id=bindparam("user"), book_id=bindparam("book")
)
HITS_PER_PAGE = 10
NEAR = 600  # characters: about a phone's screen


@dataclass(frozen=True)
class StoppingPlace:
    url: str
    title: str
    section_id: str
    start: int


def _first_index(guide: Guide) -> bytes:
    """Made apart, as it loads the whole book."""
    with slow_turn():
        return run_alone(current_site().settings, make_index, guide.edition_id)


@pages.get("/search/<book>")
def results(book: str) -> str:
    guide, query = find_guide(book), request.args.get("q", "").strip()
    if not query:
        return render_template(
            "search/search.html", guide=guide, print_pages=guide.index.print_pages
        )
    db, concept = current_db(), concept_named(guide, query)
    index = read_index(stored_index(db, guide.edition_id) or _first_index(guide))
    patterns = patterns_for(index, query)
    found = search(index, patterns, home=concept.home if concept else "")
    skip = max(0, request.args.get("skip", 0, type=int))
    shown = found[skip : skip + HITS_PER_PAGE]
    sections = {page: load_section(db, guide.edition_id, page.section_id) for page in shown}
    return render_template(
        "search/search.html",
        guide=guide,
        query=query,
        concept=concept,
        total=len(found),
        hits=[hit_on(page, section, patterns) for page, section in sections.items()],
        skip=skip,
        suggestion="" if found else respelled(index, query),
    )


@pages.get("/pages/<book>")
def go_to_page(book: str) -> ResponseReturnValue:
    guide, typed = find_guide(book), request.args.get("page", "").strip()
    known = guide.index.print_pages
    # People copy "p. 12" from a syllabus.
    label = typed.casefold() if typed.casefold() in known else _bare(typed)
    if label not in known:
        return render_template(
            "search/search.html", guide=guide, print_pages=known, missing_page=typed
        ), 404
    section, page = known[label]
    return redirect(url_for("reader.section", book=book, section=section, _anchor=page.anchor))


def _bare(typed: str) -> str:
    return re.sub(r"^(pages?|pp?g?)\.?\s*|\s*[-–].*", "", typed.casefold())


def reading_place(guide: Guide) -> StoppingPlace | None:
    launch = current_launch()
    key = {"course": launch.course_id, "user": launch.user_id, "book": guide.book_id}
    place = current_db().connection().execute(OWN_PLACE, key).first()
    if place is None or (section := guide.sections.get(place.section_id)) is None:
        return None
    anchor = f"at={place.start}"
    url = url_for("reader.section", book=guide.book_id, section=section.id, _anchor=anchor)
    return StoppingPlace(url, guide.title(section.id), section.id, place.start)


@pages.get("/places/<book>")
def go_to_place(book: str) -> ResponseReturnValue:
    place = reading_place(find_guide(book))
    return redirect(place.url if place else url_for("reader.contents", book=book))


def has_just_arrived() -> bool:
    return f"/{current_launch().id}/" not in (request.referrer or "")


def place_to_offer(guide: Guide, section: Section) -> dict[str, StoppingPlace]:
    """Where someone who has just come in from the course stopped, unless they are there."""
    place = reading_place(guide) if has_just_arrived() else None
    if place and (place.section_id != section.id or place.start > NEAR):
        return {"place": place}
    return {}


@pages.post("/places/<book>/<section>")
def keep_place(book: str, section: str) -> ResponseReturnValue:
    launch, db, guide = current_launch(), current_db(), find_guide(book)
    start = request.form.get("start", -1, type=int)
    if not 0 <= start < 2**31:
        raise Refusal("A place needs `start`, an offset into the section's text.")
    key = {"course_id": launch.course_id, "user_id": launch.user_id, "book_id": guide.book_id}
    section_id = find_section(guide, section).id
    text = {"edition_id": guide.edition_id, "parse": parse_number(db, guide.edition_id)}
    upsert(db, Place, key, **text, section_id=section_id, start=start)
    db.commit()
    return "", 204
