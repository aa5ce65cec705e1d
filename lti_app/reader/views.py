"""Reading: a book's contents, its sections, and the files that they show."""

import time
from dataclasses import dataclass
from zipfile import ZipFile

from flask import Response, render_template, request, url_for
from werkzeug.wsgi import wrap_file

from analysis.course.several_books import section_key
from epub_tools.book import Section
from epub_tools.container.archive import open_zip
from epub_tools.container.served_files import open_resource
from epub_tools.facsimile.original import original_of
from epub_tools.write.marks import add_signposts, apply_marks
from lti_app.core.caches import remembered
from lti_app.core.errors import Refusal
from lti_app.core.site import Site
from lti_app.course.books import current_path, load_facsimile, load_section
from lti_app.course.guides import Guide
from lti_app.course.page_pictures import WIDTHS, page_picture
from lti_app.course.visibility import downloads_allowed
from lti_app.reader.openings import opening_of
from lti_app.reader.page_cache import Variables, class_page
from lti_app.reader.parts import OWN_PARTS, shared_parts
from lti_app.reader.pdf_pages import link_marks, pdf_pages
from lti_app.reader.questions import with_questions
from lti_app.search.views import has_just_arrived, reading_place
from lti_app.study.verdicts import is_dense
from lti_app.study.views.journeys import current_syllabus, settle_for_syllabus
from lti_app.study.views.visits import study_marks, study_signposts
from lti_app.web.context import (
    EVERYONE,
    CoursePages,
    current_db,
    current_launch,
    current_site,
    find_guide,
    find_section,
)
from lti_app.web.downloads import SANDBOX

pages = CoursePages("reader", EVERYONE)

READ_AHEAD = 256 * 1024  # S3's default would fetch 50 MB for each figure
KEEP = "private, max-age=3600"


@dataclass(frozen=True)
class Neighbour:
    title: str
    url: str


@pages.get("/books/<book>/")
def contents(book: str) -> str:
    guide = find_guide(book)
    return render_template(
        "reader/contents.html",
        guide=guide,
        place=reading_place(guide),
        print_pages=guide.index.print_pages,
    )


@pages.get("/books/<book>/<section>")
def section(book: str, section: str) -> Response:
    guide, launch = find_guide(book), current_launch()
    subject = {"guide": guide, "section": find_section(guide, section)}
    dense = is_dense(current_db(), launch.course, guide, section)  # the class can change it
    key = (settle_for_syllabus(book).stamp, book, section, dense, request.query_string, launch.role)
    # What others do, such as the class's answers, reaches a reader's own parts within the minute.
    minute = time.time() // 60
    reader = (launch.id, launch.membership.revision, launch.message, has_just_arrived(), minute)
    return class_page(
        "reader/section.html", _for_class, OWN_PARTS, key=key, reader=reader, subject=subject
    )


def _for_class(guide: Guide, section: Section) -> Variables:
    whole = load_section(current_db(), guide.edition_id, section.id)
    previous, following = _neighbours(guide, section)
    signposts, marks = study_signposts(guide, section), study_marks(guide, section)
    original = original_of(guide.book)
    facsimile = load_facsimile(current_db(), guide.edition_id, section.id) if original else None
    links = link_marks(facsimile) if facsimile else []
    # A scan has no text but the title that its conversion gave it.
    html = "" if facsimile and not facsimile.words else whole.html
    html = apply_marks(add_signposts(html, signposts), links + marks)
    text = with_questions(guide, whole, html, is_flowing=not facsimile)
    return (shared_parts(guide, section) | text) | {
        "pdf": facsimile and pdf_pages(whole, facsimile, signposts, marks),
        "original": original if original and _may_download(guide) else None,
        "opening": opening_of(current_db(), guide, whole),
        "role": current_launch().role,
        "previous": previous,
        "following": following,
    }


def _neighbours(guide: Guide, section: Section) -> tuple[Neighbour | None, Neighbour | None]:
    """The pages before and after, in the course's published order if that has this one."""
    syllabus = current_syllabus()

    def neighbour(key: str) -> Neighbour:
        holder, page = syllabus.place(key)
        return Neighbour(page.title, url_for(".section", book=holder.book_id, section=page.id))

    before, after = syllabus.joined.neighbours[section_key(guide.book_id, section.id)]
    return neighbour(before) if before else None, neighbour(after) if after else None


@pages.get("/books/<book>/style.css")
def style(book: str) -> Response:
    return Response(find_guide(book).book.css, mimetype="text/css", headers={"Cache-Control": KEEP})


@pages.get("/books/<book>/files/<path:path>")
def file(book: str, path: str) -> Response:
    guide = find_guide(book)
    resource = guide.index.resources.get(path)
    if resource is None:
        raise Refusal("The book has no such file.", status=404)
    if resource.media_type == "application/pdf" and not _may_download(guide):
        raise Refusal(
            "A PDF's file is not open to guests, nor while its downloads are turned off. "
            "Go back to read it online.",
            status=403,
        )
    archive = _archive(current_site(), guide)
    stream, size = open_resource(archive, resource), archive.getinfo(resource.member).file_size
    response = Response(
        wrap_file(request.environ, stream),
        content_type=resource.media_type,
        headers={"Cache-Control": KEEP, "Content-Security-Policy": SANDBOX},
    )
    response.content_length = size
    response.set_etag(guide.edition_revision)
    # Audio and video are fetched in ranges.
    response.make_conditional(request, accept_ranges=True, complete_length=size)
    return response


def _may_download(guide: Guide) -> bool:
    launch = current_launch()
    return downloads_allowed(current_db(), launch.course, guide.book_id, launch.role)


@pages.get("/books/<book>/pages/<edition>/<int(max=9999):page>-<int:width>.webp")
def pdf_page(book: str, edition: str, page: int, width: int) -> Response:
    """The pages are the reading itself, so they are open where downloads are not."""
    guide, site = find_guide(book), current_site()
    original = original_of(guide.book)
    if not original or edition != guide.edition_id or width not in WIDTHS:
        raise Refusal("The book has no such page. Load the section again.", status=404)
    picture = page_picture(
        site, edition, page, width, lambda: open_resource(_archive(site, guide), original)
    )
    return Response(picture, mimetype="image/webp", headers={"Cache-Control": KEEP})


@remembered(4, key=lambda site, guide: (site, guide.edition_revision), seconds=60)
def _archive(site: Site, guide: Guide) -> ZipFile:
    """Kept open for a page's other pictures: listing a large book's files is most of the work."""
    path = current_path(current_db(), guide.edition_id)
    return open_zip(site.files.open(path, block_size=READ_AHEAD))
