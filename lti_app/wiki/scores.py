"""Scoring a book again with dispersion over a wiki's links, which the paper's model calls for.

The analysis never waits for a wiki, so it first uses the book's own graph.
"""

import msgspec
from sqlalchemy import update

from analysis.enrichment.paper import PaperModel
from analysis.enrichment.scores import score_sections
from analysis.findings import Findings
from analysis.text.prose import read_prose
from analysis.wiki.source import Wiki
from analysis.wiki.ties import wiki_ties
from epub_tools.book import Book
from lti_app.core.site import Site
from lti_app.course.books import load_book, load_findings
from lti_app.library.enrichment_models import load_model
from lti_app.tables.books import Edition


def rescore(book: Book, findings: Findings, model: PaperModel, wiki: Wiki) -> Findings:
    if not findings.concepts:
        return findings
    return score_sections(book, read_prose(book), findings, wiki_ties(findings, wiki), model)


def rescore_edition(site: Site, edition_id: str, wiki: Wiki) -> str | None:
    """The edition's new revision, if its scores changed."""
    if not (model := load_model(site.files, site.settings.enrichment_model)):
        return None
    with site.session() as db:
        edition = db.get_one(Edition, edition_id)
        book, findings = load_book(db, edition_id), load_findings(edition)
    if not findings or (rescored := rescore(book, findings, model, wiki)) == findings:
        return None
    # Unless it was analysed again meanwhile.
    unchanged = update(Edition).filter_by(id=edition_id, revision=edition.revision)
    with site.session() as db, db.begin():
        # A write that changes nothing: it makes an analysis that ends now wait until we commit.
        if not (same := db.scalar(unchanged.values(step=Edition.step).returning(Edition))):
            return None
        same.findings = msgspec.json.encode(rescored)
    revision: str = same.revision
    return revision
