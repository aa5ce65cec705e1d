import sys
import tempfile
from io import BytesIO
from pathlib import Path

from lti_app.core.settings import Settings
from lti_app.core.site import open_site
from lti_app.course.books import read_upload
from lti_app.course.guides import course_guides
from lti_app.course.members import local_course
from lti_app.demo.app import COURSE, add_demo_book
from lti_app.demo.sample import build_sample
from lti_app.server.app import create_app
from lti_app.server.backups import back_up
from tests.platforms.moodle import Moodle
from tests.platforms.visiting import Classroom, invitation, running
from tests.releases import WORDS
from tests.used_course import use_course

with tempfile.TemporaryDirectory() as home:
    site = open_site(Settings(home=Path(home), public_url="https://localhost"))
    app, sample = create_app(site), build_sample()
    add_demo_book(site, read_upload("sample.epub", BytesIO(sample)))
    with site.session() as db:
        (guide,) = course_guides(db, local_course(db, COURSE)).values()
    with running(Moodle, app) as lms:
        app.test_client().get(lms.registration_url(invitation(site)))
        use_course(Classroom(app, lms, guide), sample, WORDS)
    back_up(site, Path(sys.argv[1]))
