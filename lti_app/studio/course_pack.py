"""A syllabus -> its course pack."""

import uuid
from contextlib import ExitStack
from functools import cache
from html import escape
from zipfile import ZipFile

from sqlalchemy.orm import Session

from analysis.order.collection import Collection, Explanation, sections_of
from analysis.order.syllabus import Syllabus, lay_out, passages_of
from epub_tools.book import Resource, Section
from epub_tools.container.archive import open_zip
from epub_tools.container.served_files import open_resource
from epub_tools.write.excerpts import excerpt
from epub_tools.write.packs import Excerpt, build_pack
from lti_app.core.errors import Refusal
from lti_app.core.site import Site
from lti_app.course.books import edition_path, load_outline
from lti_app.studio.sources import Texts
from lti_app.tables import now
from lti_app.tables.courses import Course

MOST_MEGABYTES = 300  # of pictures and recordings, since a pack is put together in memory


def course_pack(
    site: Site, db: Session, course: Course, collection: Collection, syllabus: Syllabus
) -> bytes:
    if not syllabus.readings:
        raise Refusal("The syllabus is empty. Add a reading, then export it.")
    stored = Texts(db, course)
    texts = dict(sections_of(collection, stored, lay_out(collection, syllabus.readings).parts))
    excerpts = []
    for place, reading in enumerate(syllabus.readings):
        week = f"Week {reading.week}" if reading.week else ""
        for passage in passages_of(collection, reading):
            page = _page_of(passage, collection, stored, place)
            excerpts.append(Excerpt(collection.parts[passage.part].source, (page,), week))
        excerpts.append(Excerpt(collection.part(reading.key).source, tuple(texts[place]), week))
    used = {each.source for each in excerpts}
    books = {source: load_outline(stored.held[source].edition) for source in used}
    room = MOST_MEGABYTES * 1_000_000
    with ExitStack() as opened:

        @cache
        def archive(book: str) -> ZipFile:
            path = edition_path(stored.held[book].edition_id)
            return open_zip(opened.enter_context(site.files.open(path)))

        def read(book: str, resource: Resource) -> bytes:
            nonlocal room
            room -= archive(book).getinfo(resource.member).file_size
            if room < 0:
                raise Refusal(
                    f"These readings have more than {MOST_MEGABYTES} MB of pictures and "
                    "recordings. Leave some out, and make the pack in parts."
                )
            with open_resource(archive(book), resource) as file:
                return file.read()

        return build_pack(
            course.title or "Course pack",
            excerpts,
            books,
            read,
            identifier=uuid.uuid4().urn,
            modified=now(),
        )


def _page_of(passage: Explanation, collection: Collection, stored: Texts, place: int) -> Section:
    [(_, [section])] = sections_of(collection, stored, [[passage.part]])
    title = f"Before you read: {collection.concepts[collection.explained[passage.key]]}"
    html = f"<h1>{escape(title)}</h1>{excerpt(section, passage.start, passage.end)}"
    name = f"{section.id}-{passage.start}-{passage.end}-before-{place}"
    return Section(name, section.href, title, html=html)
