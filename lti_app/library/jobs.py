"""Analysing books, one at a time: new uploads, and then those that earlier code analysed."""

import logging
import os
from collections.abc import Callable
from datetime import timedelta

import msgspec
from sqlalchemy import ColumnElement, case, select, update
from sqlalchemy.orm import Session

from analysis.findings import AnalysisError
from lti_app.assignments.consequences import carry_through
from lti_app.assignments.jobs import regrades
from lti_app.core.database import upsert
from lti_app.core.errors import Refusal
from lti_app.core.files import check_files
from lti_app.core.leases import Lease, on_one_thread
from lti_app.core.queue import enqueue
from lti_app.core.site import Site
from lti_app.core.subprocess import BrokeOff, run_alone
from lti_app.course.books import load_book, load_findings
from lti_app.course.question_store import make_questions
from lti_app.course.quotations import with_quotations
from lti_app.course.versions import analysis_version
from lti_app.library.carry_over import begin_moving
from lti_app.library.enrichment_models import load_model
from lti_app.library.readerships import saved_readerships
from lti_app.search.index import make_index
from lti_app.tables import now
from lti_app.tables.books import Analysis, CourseBook, Edition, EditionVersions, Release
from lti_app.tables.courses import Course
from lti_app.tables.stamps import take_restamped

ANALYSIS_LEASE = Lease(Edition, Edition.claimed_until, timedelta(seconds=30))
MAX_ATTEMPTS = 3
OWED = Edition.analysis == Analysis.OWED

Work = Callable[[Site, str], None]  # on an edition, by its id

logger = logging.getLogger(__name__)


@on_one_thread
def sweep(site: Site) -> None:
    while claim := _claim_next(site):
        edition, work = claim
        if edition.attempts > MAX_ATTEMPTS:
            cause = "It broke off each time that it was tried; the operator's log says why."
            _fail(site, edition.id, cause)
        else:
            _supervise(site, edition.id, work)


def _having(**versions: str) -> ColumnElement[bool]:
    return Edition.id.in_(select(EditionVersions.edition_id).filter_by(**versions))


def _tried_by_later(version: str) -> ColumnElement[bool]:
    """Else two machines on different releases would undo each other's renewals for ever."""
    ours = select(Release.first_run_at).filter_by(analysis=version).correlate(None)
    later = select(Release.analysis).where(Release.first_run_at > ours.scalar_subquery())
    tried = select(EditionVersions.edition_id).where(EditionVersions.attempted.in_(later))
    return Edition.id.in_(tried)


def _claim_next(site: Site) -> tuple[Edition, Work] | None:
    """An edition that no course reads now waits until one does. Each version gets its own tries."""
    version = analysis_version()
    attempted = _having(attempted=version)
    is_read = Edition.id.in_(select(CourseBook.edition_id))
    stale = is_read & ~_having(analysis=version) & ~_tried_by_later(version)
    due = OWED | stale & (~attempted | (Edition.attempts <= MAX_ATTEMPTS))
    first = (
        select(Edition.id)
        .where(due, ANALYSIS_LEASE.free())
        .order_by(~OWED, _having(), Edition.created_at)
        .limit(1)
    )
    attempts = case((OWED | attempted, Edition.attempts + 1), else_=1)
    with site.session() as db:
        upsert(db, Release, {"analysis": version})
        edition = ANALYSIS_LEASE.take(
            db, Edition.id == first.scalar_subquery(), due, attempts=attempts
        )
        if edition is None:
            return None
        # Quoting is much quicker than renewing, so all the books of 0.1.0 are quoted first.
        is_flat = edition.analysis is Analysis.DONE and not db.get(EditionVersions, edition.id)
        tried = None if is_flat else version
        upsert(db, EditionVersions, {"edition_id": edition.id}, attempted=tried)
        db.commit()
        return edition, quote_stored if is_flat else _analyse_alone


def _supervise(site: Site, edition_id: str, work: Work) -> None:
    extended = now()

    def keep_claim() -> None:
        nonlocal extended
        if now() - extended > ANALYSIS_LEASE.length / 3:
            extended = now()
            _update(site, edition_id, claimed_until=ANALYSIS_LEASE.end())

    _update(site, edition_id, OWED, step="Starting")
    try:
        run_alone(site.settings, work, edition_id, meanwhile=keep_claim)
    except Refusal as excess:
        _fail(site, edition_id, str(excess))
    except (BrokeOff, OSError):
        # The claim runs out first, which gives a restarting database or a full disk some time.
        _update(site, edition_id, OWED, step="Interrupted; it will start again shortly")
        try:
            check_files(site.files)
        except OSError:  # no fault of the book's, so it was no attempt
            _update(site, edition_id, attempts=Edition.attempts - 1)
            _update(site, edition_id, OWED, step="Waiting for the server's storage to come back")


def quote_stored(site: Site, edition_id: str) -> None:
    """Give the findings of 0.1.0 their formulas. It reads the whole book, which no page may do."""
    with site.session() as db:
        before = db.get_one(Edition, edition_id)
        book, found = load_book(db, edition_id), load_findings(before)
    quoted = found and with_quotations(book, found)
    with site.session() as db:
        edition = _release(db, edition_id)
        if edition and quoted and edition.revision == before.revision:
            edition.findings = msgspec.json.encode(quoted)
        _commit(site, db)


def _analyse_alone(site: Site, edition_id: str) -> None:
    os.nice(10)  # readers' pages come first

    def report(step: str, share: float) -> None:
        _update(site, edition_id, OWED, step=step, progress=share)

    analyse_now(site, edition_id, report)


def analyse_now(site: Site, edition_id: str, report: Callable[[str, float], None]) -> None:
    """Unless today's code has done so. Readers have the old results until the new are whole."""
    from analysis.concepts.index import TaggedText
    from analysis.pipeline import analyze
    from lti_app.library.renewal import Renewal

    current = select(Edition.id).where(_having(analysis=analysis_version()))
    with site.session() as db:
        if db.scalar(current.filter_by(id=edition_id, analysis=Analysis.DONE)):
            return
        make_index(site, edition_id)  # so that no student's search has to make it
        renewal = Renewal(site, db, db.get_one(Edition, edition_id))
    tagged: list[TaggedText] = []
    try:
        findings = analyze(
            renewal.book,
            progress=report,
            keep=tagged.append,
            tagger=site.settings.tagger,
            readerships=saved_readerships(site.files),
            enrichment_model=load_model(site.files, site.settings.enrichment_model),
        )
    except (AnalysisError, Refusal) as error:
        _fail(site, edition_id, str(error))
        return
    quoted = with_quotations(renewal.book, findings)
    questions = make_questions(renewal.book, quoted, *tagged)
    with site.session() as db:
        if edition := _release(db, edition_id):
            edition.analysis, edition.step = Analysis.DONE, ""
            renewal.swap_in(db, edition, quoted, questions)
            _commit(site, db)
    begin_moving(site, CourseBook.edition_id == edition_id)


def _fail(site: Site, edition_id: str, cause: str) -> None:
    """Staff hear of an analysis that they wait for. A renewal is the operator's concern."""
    logger.warning("Edition %s was not analysed: %s", edition_id, cause)
    with site.session() as db:
        if edition := _release(db, edition_id):
            edition.attempts = MAX_ATTEMPTS + 1
            if edition.analysis is not Analysis.DONE:
                edition.analysis, edition.step = Analysis.FAILED, cause
            _commit(site, db)


def _release(db: Session, edition_id: str) -> Edition | None:
    """None if it was erased meanwhile. Other writers of it wait from here until the commit."""
    release = update(Edition).filter_by(id=edition_id).values(claimed_until=None)
    return db.scalar(release.returning(Edition))


def _commit(site: Site, db: Session) -> None:
    for course_id in sorted(take_restamped(db)):
        carry_through(site, db, db.get_one(Course, course_id), knowingly=False)
    db.commit()
    enqueue(site, regrades.sweep)


def _update(site: Site, edition_id: str, *only_if: ColumnElement[bool], **values: object) -> None:
    with site.session() as db, db.begin():
        db.execute(update(Edition).filter_by(id=edition_id).where(*only_if).values(values))


def owe_analysis(edition: Edition) -> None:
    """Ask for the analysis again. The old findings stay in use until it ends."""
    if edition.analysis != Analysis.OWED:
        edition.analysis, edition.step, edition.progress = Analysis.OWED, "", 0.0
        edition.attempts = 0
