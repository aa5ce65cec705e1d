"""A real installation for every test: its own database and files, with the sample analysed."""

import os
import shutil
from io import BytesIO

import pytest
from hypothesis import settings as hypothesis_settings
from playwright.sync_api import expect, sync_playwright

from lti_app.core.settings import Settings
from lti_app.core.site import open_site
from lti_app.course.books import read_upload
from lti_app.course.guides import course_guides
from lti_app.course.members import local_course
from lti_app.demo.app import COURSE, add_demo_book
from lti_app.demo.sample import build_sample
from lti_app.library.jobs import analyse_now
from lti_app.server.app import create_app
from lti_app.server.backups import back_up
from lti_app.tables import new_id
from lti_app.tables.activities import Activity, Grading
from tests import needs
from tests.browsing import serving
from tests.people import sign_in

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")
# An upload starts a process, which on a busy machine outlasts the default of five seconds.
expect.set_options(timeout=20_000)


pytest_plugins = ["tests.cluster", "tests.skips", "tests.warm_start"]


def pytest_addoption(parser):
    parser.addoption("--cluster", action="store_true", help="put `site` on PostgreSQL and S3")


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    """No command under test may touch the developer's real data."""
    for name in [name for name in os.environ if name.startswith("FOREREAD_")]:
        if name != "FOREREAD_CORPUS":
            monkeypatch.delenv(name)
    monkeypatch.setenv("FOREREAD_HOME", str(tmp_path / "home"))


@pytest.fixture(scope="session")
def sample_epub(tmp_path_factory):
    path = tmp_path_factory.mktemp("sample") / "sample.epub"
    path.write_bytes(build_sample())
    return path


@pytest.fixture(scope="session")
def stocked_home(tmp_path_factory, sample_epub):
    site = open_site(Settings(home=tmp_path_factory.mktemp("stocked")))
    edition = add_demo_book(site, read_upload("sample.epub", BytesIO(sample_epub.read_bytes())))
    analyse_now(site, edition.id, lambda step, share: None)
    back_up(site, site.settings.home.with_suffix(".zip"))
    site.disconnect()
    return site.settings.home


@pytest.fixture
def site(request, stocked_home, tmp_path, monkeypatch):
    if request.config.getoption("cluster"):
        site = request.getfixturevalue("cluster_site")
        monkeypatch.setenv("FOREREAD_HOME", str(site.settings.home))
        monkeypatch.setenv("FOREREAD_DATABASE_URL", site.settings.database_url)
        monkeypatch.setenv("FOREREAD_FILES_URL", site.settings.files_url)
    else:
        home = shutil.copytree(stocked_home, tmp_path / "home")
        site = open_site(Settings(home=home, public_url="https://localhost"))
    with site.session() as db, db.begin():
        local_course(db, COURSE).revision = new_id()  # so that no test meets another's caches
    yield site
    site.disconnect()


@pytest.fixture
def db(site):
    with site.session() as session:
        yield session


@pytest.fixture
def course(db):
    return local_course(db, COURSE)


@pytest.fixture
def guide(db, course):
    """The sample, before any edit."""
    return next(iter(course_guides(db, course).values()))


@pytest.fixture
def graded_by_checks(db, course, guide):
    """An activity under the one rule for which staff are offered checks."""
    readings = [[guide.book_id, "air-pressure"]]
    fields = {"title": "Air", "grading": Grading.CHECKS, "points": 10, "link_id": "air"}
    db.add(Activity(course_id=course.id, readings=readings, **fields))
    db.commit()


@pytest.fixture
def app(site):
    return create_app(site)


@pytest.fixture
def instructor(app):
    return sign_in(app, "Demo instructor", "instructor")


@pytest.fixture
def student(app):
    return sign_in(app, "Student 1", "student")


@pytest.fixture
def server(app):
    """The URL at which `app` answers a browser."""
    with serving(app) as url:
        yield url


@pytest.fixture(scope="session")
def browser():
    # The same engine without the browser's own windows, which cost more than most pages do.
    chromium = needs.program("chromium")
    chromium = shutil.which("chromium-headless-shell") or chromium
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browser
        browser.close()


@pytest.fixture
def open_page(browser, server):
    """`open_page(person, "books/…", **PHONE)`: a signed-in browser, which must log no error."""
    contexts, errors = [], []

    def open_page(person, path="", **options):
        context = browser.new_context(**({"viewport": {"width": 880, "height": 660}} | options))
        contexts.append(context)
        context.add_cookies([person.cookie])
        page = context.new_page()
        page.on("pageerror", errors.append)
        page.goto(server + person.url(path))
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []
