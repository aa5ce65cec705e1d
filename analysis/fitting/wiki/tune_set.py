"""A book's sections, each with the immaturity of the article versions that are most like it."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from functools import cache
from statistics import fmean

from analysis.enrichment.dispersion import dispersion
from analysis.enrichment.measures import measure_sections
from analysis.findings import Findings
from analysis.fitting.wiki.immaturity import REACH, Version, daily_versions, without_vandalism
from analysis.fitting.wiki.minhash import Sketch, likeness, sketch
from analysis.text.prose import Prose
from analysis.text.vectors import topic
from analysis.wiki.articles import match_articles
from analysis.wiki.source import Wiki
from analysis.wiki.ties import wiki_ties
from epub_tools.book import Book

COMPARED_ARTICLES = 3  # whose versions a section is compared with
VERSIONS = 25  # of each, spread over the period: all would be a thousand texts an article


@dataclass(frozen=True, slots=True)
class Period:
    first: date
    last: date


@dataclass(frozen=True, slots=True)
class Sample:
    variables: tuple[float, float, float]  # words a sentence, syllables a word, and dispersion
    immaturity: float


def sample_sections(
    book: Book,
    prose: Prose,
    findings: Findings,
    wiki: Wiki,
    period: Period,
    *,
    keep_vandalism: bool = False,
    progress: Callable[[float], None] = lambda share: None,
) -> list[Sample]:
    """Those long enough to score and like some version that was written in the period."""

    @cache
    def sketched(title: str) -> list[tuple[Version, Sketch]]:
        versions = versions_in(period, title, wiki, keep_vandalism=keep_vandalism)
        count = min(VERSIONS, len(versions))
        chosen = [versions[step * len(versions) // count] for step in range(count)]
        texts = wiki.versions([version.revision for version in chosen])
        return [(version, sketch(topic(texts.get(version.revision, "")))) for version in chosen]

    matches = match_articles(book, findings, wiki, lambda share: progress(share / 4))
    measured = measure_sections(book, prose, findings, wiki_ties(findings, wiki))
    samples = []
    for done, measures in enumerate(measured):
        progress((1 + 3 * done / len(measured)) / 4)
        section = measures.section.id
        own = sketch(matches.section_topics[section])
        closest = [
            max(
                ((likeness(own, known_sketch), version) for version, known_sketch in known),
                key=lambda pair: pair[0],
            )
            for article, _ in matches.most_similar(section, COMPARED_ARTICLES)
            if (known := sketched(article.title))
        ]
        if sum(weights := [alike for alike, _ in closest]):
            spread = dispersion(measures.ties.edges)
            variables = measures.words_per_sentence, measures.syllables_per_word, spread
            samples.append(Sample(variables, fmean([v.immaturity for _, v in closest], weights)))
    return samples


def versions_in(period: Period, title: str, wiki: Wiki, *, keep_vandalism: bool) -> list[Version]:
    """The history is read beyond the period, as far as the filter sees."""
    since = datetime.combine(period.first - REACH, time.min, UTC)
    until = datetime.combine(period.last + REACH, time.max, UTC)
    history = wiki.history(title, since, until)
    versions = daily_versions(
        history if keep_vandalism else without_vandalism(history), until.date()
    )
    return [version for version in versions if period.first <= version.day <= period.last]
