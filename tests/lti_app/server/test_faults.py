"""The real server, while its processes, database and disk fail."""

import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from io import BytesIO
from urllib.parse import urlsplit

import psutil
import pytest
import requests
from flask import request
from sqlalchemy import select, update

from lti_app.core import leftovers
from lti_app.core.files import list_files
from lti_app.core.settings import Settings
from lti_app.core.site import open_site
from lti_app.course.books import edition_path
from lti_app.library import jobs as library_jobs
from lti_app.privacy import jobs as privacy_jobs
from lti_app.server.app import create_app
from lti_app.server.backups import back_up, restore
from lti_app.server.gunicorn import listen
from lti_app.tables import now
from lti_app.tables.activities import Grade
from lti_app.tables.books import Analysis, Edition
from lti_app.tables.lti import Sender
from lti_app.tables.notes import Note
from tests.cluster import wait_until
from tests.lti_app.notes.noting import draft_on, section_numbered
from tests.nodes import served
from tests.people import sign_in
from tests.platforms.fixtures import canvas  # noqa: F401


@dataclass(frozen=True)
class Node:
    url: str
    process: psutil.Process

    def ask(self, person, method, path, **options):
        cookie = person.client.get_cookie("__Host-foreread")
        return requests.request(
            method,
            self.url + person.url(path),
            cookies={cookie.key: cookie.value},
            allow_redirects=False,
            timeout=120,
            **options,
        )

    def processes(self, depth, *, spawned):
        """The job worker is spawned by the server and spawns analyses; gunicorn forks."""
        level = [self.process]
        for _ in range(depth):
            level = [child for parent in level for child in parent.children()]
        return [
            process for process in level if ("spawn_main" in " ".join(process.cmdline())) == spawned
        ]

    def web(self):
        (process,) = self.processes(2, spawned=False)
        return process

    def worker(self):
        (process,) = self.processes(1, spawned=True)
        return process

    def analysis(self):
        return wait_until(lambda: self.processes(2, spawned=True))[0]


@contextmanager
def node_of(site):
    with served(site.settings, "--processes", "1") as (url, process):
        yield Node(url, psutil.Process(process.pid))


@pytest.fixture
def node(site):
    with node_of(site) as node:
        yield node


@pytest.fixture
def new_book(sample_epub):
    return {"book": ("new.epub", sample_epub.read_bytes() + b"\0")}


def stored(site, column):
    with site.session() as db:
        return db.scalars(select(column)).all()


def test_an_upload_that_is_killed_shows_no_book_and_can_be_repeated(
    site, node, instructor, new_book, monkeypatch
):
    with closing(sqlite3.connect(site.settings.sqlite_path)) as other, ThreadPoolExecutor() as pool:
        other.execute("BEGIN IMMEDIATE")  # holds the upload between its file and its rows
        upload = pool.submit(node.ask, instructor, "POST", "books", files=new_book)
        wait_until(lambda: len(site.files.ls("editions")) == 2)
        for process in (*node.web().children(), node.web())[::-1]:
            process.kill()
        assert isinstance(upload.exception(), requests.ConnectionError)
    assert len(stored(site, Edition.id)) == 1
    assert node.ask(instructor, "POST", "books", files=new_book).status_code == 303
    node.web().kill()
    assert len(stored(site, Edition.id)) == 2
    assert node.ask(instructor, "GET", "").status_code == 200

    privacy_jobs.sweep(site)
    assert len(list_files(site.files, "editions")) == 3, (
        "for all that a sweep knows, the upload may still end"
    )
    monkeypatch.setattr(leftovers, "now", lambda: now() + timedelta(hours=1))
    privacy_jobs.sweep(site)
    assert list_files(site.files, "editions") == set(map(edition_path, stored(site, Edition.id)))
    assert list_files(site.files, leftovers.MARKS) == set()
    assert list((site.settings.home / leftovers.SCRATCH).iterdir()) == []


def test_no_acknowledged_note_is_lost_to_a_kill_or_missed_by_a_backup(
    site, db, node, student, guide, tmp_path
):
    section = section_numbered(db, guide, "1.1")
    acknowledged, enough = [], threading.Event()

    def write_notes():
        """As the reader's outbox does, each is sent until the server has it."""
        while not enough.is_set() and len(acknowledged) < 250:
            draft = draft_on(section, "pressure", text="Mine")
            wait_until(lambda: send(draft).ok)  # noqa: B023
            acknowledged.append(draft["id"])

    def send(draft):
        return node.ask(student, "POST", f"notes/{guide.book_id}", json=draft)

    with ThreadPoolExecutor() as pool:
        writing = pool.submit(write_notes)
        try:
            wait_until(lambda: len(acknowledged) > 5)
            before_backup = set(acknowledged)
            back_up(site, tmp_path / "backup.zip")
            node.web().kill()
            before_kill = len(acknowledged)
            wait_until(lambda: len(acknowledged) > before_kill + 2 or writing.done())
        finally:
            enough.set()
        writing.result()
    assert sorted(stored(site, Note.id)) == sorted(acknowledged)

    restored = open_site(Settings(home=tmp_path / "restored"))
    restore(restored, tmp_path / "backup.zip")
    assert before_backup <= set(stored(restored, Note.id))


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def test_gunicorn_is_restarted_and_no_process_outlives_a_killed_server(node, student):
    orphan = node.web()
    orphan.parent().kill()
    wait_until(lambda: has_ended(orphan))
    assert node.ask(student, "GET", "").status_code == 200

    children = node.process.children(recursive=True)
    node.process.kill()
    try:
        wait_until(lambda: all(map(has_ended, children)))
    finally:
        for child in children:
            with suppress(psutil.NoSuchProcess):
                child.kill()
    listen("127.0.0.1", urlsplit(node.url).port).close()


def test_grades_flow_during_an_analysis_and_both_resume_after_a_kill(
    site,
    canvas,  # noqa: F811
    instructor,
    new_book,
):
    (link,) = canvas.pick("1.1", "1.2")
    student = canvas.launch(canvas.student, link)
    hang, posting, killed = threading.Event(), threading.Event(), threading.Event()

    def lose_the_post():
        if hang.is_set() and request.path.endswith("/scores"):
            hang.clear()
            posting.set()
            killed.wait(60)
            return "", 500

    canvas.lms.app.before_request_funcs[None].append(lose_the_post)
    with node_of(site) as node:

        def mark(number):
            node.ask(student, "POST", f"done/{canvas.guide.book_id}/{canvas.section(number)}")

        node.ask(instructor, "POST", "books", files=new_book)
        analysis = node.analysis()
        analysis.suspend()  # as good as a book that takes an hour
        try:
            mark("1.1")
            wait_until(lambda: link.grades.get(canvas.student.id) == 5)
            hang.set()
            mark("1.2")
            assert posting.wait(60)
            node.process.suspend()  # no new worker until the leases have run out
            node.worker().kill()
        finally:
            analysis.kill()
            killed.set()
            with site.session() as db, db.begin():
                db.execute(update(Edition).values(claimed_until=now()))
                db.execute(update(Sender).values(busy_until=now()))
                db.execute(update(Grade).values(next_try_at=now()))
            node.process.resume()
        assert Analysis.OWED in stored(site, Edition.analysis)
        wait_until(lambda: link.grades[canvas.student.id] == 10)
        wait_until(lambda: set(stored(site, Edition.analysis)) == {Analysis.DONE}, seconds=300)


def test_a_full_disk_refuses_writes_and_leaves_reading_and_data_whole(
    site, db, node, student, instructor, guide, new_book
):
    section = section_numbered(db, guide, "1.1")
    note = {"path": f"notes/{guide.book_id}", "json": draft_on(section, "pressure")}
    page = f"books/{guide.book_id}/{section.id}"
    assert node.ask(student, "POST", f"done/{guide.book_id}/{section.id}").status_code == 303

    room = node.web().rlimit(psutil.RLIMIT_FSIZE)
    node.web().rlimit(psutil.RLIMIT_FSIZE, (0, room[1]))  # no file can grow
    for refused in (
        node.ask(student, "POST", **note),
        node.ask(instructor, "POST", "books", files=new_book),
    ):
        assert (refused.status_code, "a disk full" in refused.text) == (503, True)
    assert "You marked this section done" in node.ask(student, "GET", page).text
    assert (len(site.files.ls("editions")), stored(site, Note.id)) == (1, [])

    node.web().rlimit(psutil.RLIMIT_FSIZE, room)
    assert node.ask(student, "POST", **note).status_code == 200


def test_pages_and_jobs_go_on_once_the_database_has_restarted(
    postgres, cluster_settings, stocked_home, db, guide
):
    site = open_site(cluster_settings)
    restore(site, stocked_home.with_suffix(".zip"))
    instructor = sign_in(create_app(site), "Demo instructor", "instructor")
    drafts = [draft_on(section_numbered(db, guide, "1.1"), "pressure") for _ in range(2)]
    with node_of(site) as node:

        def send(draft):
            return node.ask(instructor, "POST", f"notes/{guide.book_id}", json=draft).status_code

        assert send(drafts[0]) == 200
        wait_until(lambda: site.queue.pending_count() == 0)
        postgres.crash()
        try:
            assert send(drafts[1]) == 503
            assert requests.get(f"{node.url}/readyz").status_code == 503
        finally:
            postgres.start()
        assert send(drafts[1]) == 200
        assert set(stored(site, Note.id)) == {draft["id"] for draft in drafts}

        node.ask(instructor, "POST", f"analyses/{guide.book_id}")
        with suppress(psutil.NoSuchProcess):
            node.analysis().kill()
        assert stored(site, Edition.attempts) == [1]
    site.disconnect()


def test_a_file_store_that_is_down_is_named_and_costs_a_book_none_of_its_attempts(
    site, db, guide, s3_that_is_down, new_book
):
    down = open_site(replace(site.settings, files_url=s3_that_is_down))
    instructor = sign_in(create_app(down), "Demo instructor", "instructor")
    name, content = new_book["book"]
    for refused in (
        instructor.get(f"books/{guide.book_id}/files/{guide.book.resources[0].path}"),
        instructor.post("books", data={"book": (BytesIO(content), name)}),
    ):
        assert (refused.status_code, "cannot use its storage" in refused.text) == (503, True)

    edition = db.get_one(Edition, guide.edition_id)
    edition.analysis, edition.attempts = Analysis.OWED, library_jobs.MAX_ATTEMPTS - 1
    db.commit()
    library_jobs.sweep(down)
    assert "Waiting for the server's storage" in instructor.text()
    db.execute(update(Edition).values(claimed_until=now()))
    db.commit()
    library_jobs.sweep(site)
    assert stored(site, Edition.analysis) == [Analysis.DONE]
