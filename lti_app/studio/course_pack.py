"""A syllabus -> its course pack."""

import uuid
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from functools import cache, partial
from html import escape
from zipfile import ZipFile

from sqlalchemy.orm import Session

from analysis.order.collection import Collection, Explanation, sections_of
from analysis.order.syllabus import Syllabus, lay_out, passages_of
from epub_tools.book import ORIGINAL, Book, Resource, Section
from epub_tools.container.archive import open_zip
from epub_tools.container.served_files import open_resource
from epub_tools.facsimile.original import original_of
from epub_tools.write.excerpts import excerpt
from epub_tools.write.packs import Excerpt, build_pack
from lti_app.core.errors import Refusal
from lti_app.core.site import Site
from lti_app.course.books import current_path, load_facsimile
from lti_app.course.guides import course_guides
from lti_app.course.page_pictures import page_picture
from lti_app.studio.sources import Texts
from lti_app.tables import now
from lti_app.tables.courses import Course

MOST_MEGABYTES = 300  # of pictures and recordings, since a pack is put together in memory
SCAN_WIDTH = 1350  # pixels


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
    books = {source: course_guides(db, course)[source].book for source in used}
    scans: dict[tuple[str, Resource], int] = {}
    excerpts = [_with_scans(db, stored, books, each, scans) for each in excerpts]
    for source, scan in scans:
        books[source] = replace(books[source], resources=(*books[source].resources, scan))
    room = MOST_MEGABYTES * 1_000_000
    with ExitStack() as opened:

        @cache
        def archive(book: str) -> ZipFile:
            path = current_path(db, stored.held[book].edition_id)
            return open_zip(opened.enter_context(site.files.open(path)))

        def read(book: str, resource: Resource) -> bytes:
            nonlocal room
            picture = None
            if (page := scans.get((book, resource))) is not None:
                opener = partial(archive(book).open, ORIGINAL)
                picture = page_picture(site, stored.held[book].edition_id, page, SCAN_WIDTH, opener)
            room -= len(picture) if picture else archive(book).getinfo(resource.member).file_size
            if room < 0:
                raise Refusal(
                    f"These readings have more than {MOST_MEGABYTES} MB of pictures and "
                    "recordings. Leave some out, and make the pack in parts."
                )
            if picture:
                return picture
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


def _with_scans(
    db: Session,
    stored: Texts,
    books: Mapping[str, Book],
    excerpt: Excerpt,
    scans: dict[tuple[str, Resource], int],
) -> Excerpt:
    """A PDF appears as its text, and where it has none as its pages, which join `scans`."""
    if not original_of(books[excerpt.source]):
        return excerpt
    sections = []
    for section in excerpt.sections:
        facsimile = load_facsimile(db, stored.held[excerpt.source].edition_id, section.id)
        pictures = ""
        for leaf in facsimile.leaves if facsimile and not facsimile.words else ():
            path = f"scan-{leaf.page}.webp"
            scans[excerpt.source, Resource(path, "", "image/webp")] = leaf.page
            pictures += f'<p><img src="files/{path}" alt="Page {escape(leaf.label)}"></p>'
        sections.append(replace(section, html=section.html + pictures))
    return replace(excerpt, sections=tuple(sections))


def _page_of(passage: Explanation, collection: Collection, stored: Texts, place: int) -> Section:
    [(_, [section])] = sections_of(collection, stored, [[passage.part]])
    title = f"Before you read: {collection.concepts[collection.explained[passage.key]]}"
    html = f"<h1>{escape(title)}</h1>{excerpt(section, passage.start, passage.end)}"
    name = f"{section.id}-{passage.start}-{passage.end}-before-{place}"
    return Section(name, section.href, title, html=html)
