"""Analysing books, one at a time."""

import os
from collections.abc import Callable
from datetime import timedelta
from threading import Lock

import msgspec
from sqlalchemy import or_, select, update

from analysis.findings import AnalysisError
from lti_app.assignments.consequences import carry_through
from lti_app.assignments.jobs import regrades
from lti_app.core.errors import Refusal
from lti_app.core.files import check_files
from lti_app.core.queue import enqueue
from lti_app.core.site import Site
from lti_app.core.subprocess import BrokeOff, run_alone
from lti_app.course.books import load_book
from lti_app.course.quotations import with_quotations
from lti_app.library.enrichment_models import load_model
from lti_app.library.readerships import saved_readerships
from lti_app.search.index import make_index
from lti_app.tables import now
from lti_app.tables.books import Analysis, Edition
from lti_app.tables.courses import Course
from lti_app.tables.stamps import take_restamped

CLAIM = timedelta(seconds=30)
MAX_ATTEMPTS = 3

# One book at a time leaves a worker's other threads free to post grades.
_busy = Lock()


def sweep(site: Site) -> None:
    """Analyse the books that are owed it, the oldest first."""
    if not _busy.acquire(blocking=False):
        return
    try:
        while edition := _claim_next(site):
            if edition.attempts > MAX_ATTEMPTS:
                _fail(
                    site,
                    edition.id,
                    "It broke off each time that it was tried; the operator's log says why.",
                )
            else:
                _supervise(site, edition.id)
    finally:
        _busy.release()


def _claim_next(site: Site) -> Edition | None:
    unclaimed = (
        Edition.analysis == Analysis.OWED,
        or_(Edition.claimed_until.is_(None), Edition.claimed_until < now()),
    )
    oldest = select(Edition.id).where(*unclaimed).order_by(Edition.created_at).limit(1)
    claim = (
        update(Edition)
        .where(Edition.id == oldest.scalar_subquery(), *unclaimed)
        .values(claimed_until=now() + CLAIM, attempts=Edition.attempts + 1, step="Starting")
    )
    with site.session() as db, db.begin():
        return db.scalar(claim.returning(Edition))


def _supervise(site: Site, edition_id: str) -> None:
    renewed = now()

    def keep_claim() -> None:
        nonlocal renewed
        if now() - renewed > CLAIM / 3:
            renewed = now()
            _update(site, edition_id, claimed_until=renewed + CLAIM)

    try:
        run_alone(site.settings, _analyse_alone, edition_id, meanwhile=keep_claim)
    except Refusal as excess:
        _fail(site, edition_id, str(excess))
    except (BrokeOff, OSError):
        # The claim runs out first, which gives a restarting database or a full disk some time.
        _update(site, edition_id, step="Interrupted; it will start again shortly")
        try:
            check_files(site.files)
        except OSError:  # no fault of the book's, so it was no attempt
            waiting = "Waiting for the server's storage to come back"
            _update(site, edition_id, step=waiting, attempts=Edition.attempts - 1)


def _analyse_alone(site: Site, edition_id: str) -> None:
    os.nice(10)  # readers' pages come first

    def report(step: str, share: float) -> None:
        _update(site, edition_id, step=step, progress=share)

    analyse_now(site, edition_id, report)


def analyse_now(site: Site, edition_id: str, report: Callable[[str, float], None]) -> None:
    from analysis.pipeline import analyze

    with site.session() as db:
        if db.get_one(Edition, edition_id).analysis == Analysis.DONE:
            return
        make_index(site, edition_id)  # so that no student's search has to make it
        book = load_book(db, edition_id)
    settings = site.settings
    try:
        findings = analyze(
            book,
            progress=report,
            tagger=settings.tagger,
            readerships=saved_readerships(site.files),
            enrichment_model=load_model(site.files, settings.enrichment_model),
        )
    except (AnalysisError, Refusal) as error:
        _fail(site, edition_id, str(error))
    else:
        _finish(
            site,
            edition_id,
            Analysis.DONE,
            findings=msgspec.json.encode(with_quotations(book, findings)),
        )


def _fail(site: Site, edition_id: str, cause: str) -> None:
    _finish(site, edition_id, Analysis.FAILED, step=cause)


def _finish(
    site: Site, edition_id: str, outcome: Analysis, *, step: str = "", findings: bytes | None = None
) -> None:
    with site.session() as db, db.begin():
        if edition := db.get(Edition, edition_id):
            edition.analysis, edition.step, edition.claimed_until = outcome, step, None
            if findings:
                edition.findings = findings
        for course_id in sorted(take_restamped(db)):
            carry_through(site, db, db.get_one(Course, course_id), knowingly=False)
    enqueue(site, regrades.sweep)


def _update(site: Site, edition_id: str, **values: object) -> None:
    with site.session() as db, db.begin():
        db.execute(update(Edition).filter_by(id=edition_id).values(values))


def owe_analysis(edition: Edition) -> None:
    """Ask for the analysis again. The old findings stay in use until it ends."""
    if edition.analysis != Analysis.OWED:
        edition.analysis, edition.step, edition.progress = Analysis.OWED, "", 0.0
        edition.attempts = 0
