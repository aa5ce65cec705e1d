from dataclasses import replace
from datetime import timedelta

import pytest
from sqlalchemy import select

from lti_app.library import jobs as library_jobs
from lti_app.server import expiry
from lti_app.tables import now
from lti_app.tables.books import Analysis, Edition
from lti_app.tables.courses import Launch


@pytest.fixture
def owed(db, guide):
    edition = db.get_one(Edition, guide.edition_id)
    library_jobs.owe_analysis(edition)
    db.commit()
    return edition


def test_a_book_that_another_worker_holds_is_left_alone(site, db, owed):
    owed.claimed_until = now() + timedelta(minutes=1)
    db.commit()
    library_jobs.sweep(site)
    db.refresh(owed)
    assert (owed.analysis, owed.attempts) == (Analysis.OWED, 0)


def test_a_book_that_keeps_killing_its_worker_is_given_up(site, db, owed, instructor):
    owed.attempts, owed.claimed_until = library_jobs.MAX_ATTEMPTS, now() - timedelta(seconds=1)
    db.commit()
    library_jobs.sweep(site)
    assert "The analysis failed" in instructor.text()


def test_a_file_that_can_never_be_read_is_no_outage_and_uses_up_attempts(site, db, owed):
    site.files.pipe_file("readerships/folder.json/inside", b"")
    library_jobs.sweep(site)
    db.refresh(owed)
    if site.settings.files_url:  # S3 reads the folder as an empty file, which is refused for good
        assert owed.analysis is Analysis.FAILED
    else:
        assert owed.attempts == 1
    assert "Waiting" not in owed.step


def test_an_analysis_that_takes_too_long_fails_and_says_what_to_raise(site, owed, instructor):
    library_jobs.sweep(replace(site, settings=replace(site.settings, book_minutes=0)))
    assert "FOREREAD_BOOK_MINUTES" in instructor.text()


def test_an_analysis_that_takes_too_much_memory_fails_alone(site, owed, instructor, guide):
    library_jobs.sweep(replace(site, settings=replace(site.settings, book_memory_mb=30)))
    assert "FOREREAD_BOOK_MEMORY_MB" in instructor.text()
    assert "barometer" in instructor.text(f"books/{guide.book_id}/air-pressure")


def test_a_sign_in_is_deleted_a_day_after_it_has_expired(site, db, student, instructor):
    db.get_one(Launch, student.launch_id).expires_at = now() - timedelta(days=1, seconds=1)
    db.commit()
    expiry.sweep(site)
    assert db.scalars(select(Launch.id)).all() == [instructor.launch_id]
