"""A syllabus -> its course pack."""

import uuid
from contextlib import ExitStack
from functools import cache
from zipfile import ZipFile

from sqlalchemy.orm import Session

from analysis.order.collection import Collection, sections_of
from analysis.order.syllabus import Syllabus, lay_out
from epub_tools.book import Resource
from epub_tools.container.archive import open_zip
from epub_tools.container.served_files import open_resource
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
    used = {collection.part(reading.key).source for reading in syllabus.readings}
    books = {source: load_outline(stored.held[source].edition) for source in used}
    texts = dict(sections_of(collection, stored, lay_out(collection, syllabus.readings).parts))
    excerpts = [
        Excerpt(
            collection.part(reading.key).source,
            tuple(texts[place]),
            f"Week {reading.week}" if reading.week else "",
        )
        for place, reading in enumerate(syllabus.readings)
    ]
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
