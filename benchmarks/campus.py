"""An installation in mid-term."""

from pathlib import Path

from lti_app.core.settings import Settings
from lti_app.core.site import Site, open_site
from lti_app.course.books import read_upload
from lti_app.course.guides import Guide, course_guides
from lti_app.course.members import local_course
from lti_app.demo.app import COURSE, add_demo_book
from lti_app.library.jobs import analyse_now
from tests.mid_term import assign_weeks, enrol

LARGEST_BOOK = "openstax-college-physics-2e-converted"
SMALL_BOOK = "think-python-2e"


def mid_term(home: Path, book: Path, students: int) -> tuple[Site, Guide]:
    site = open_site(Settings(home=home, public_url="https://localhost"))
    with book.open("rb") as file:
        edition = add_demo_book(site, read_upload(book.name, file))
    analyse_now(site, edition.id, lambda step, share: None)
    with site.session() as db, db.begin():
        course = local_course(db, COURSE)
        guide = course_guides(db, course)[edition.book_id]
        assign_weeks(db, course, guide)
        enrol(db, course, guide, range(students))
    return site, guide
