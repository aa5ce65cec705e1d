"""What to offer the sections that need help: articles, media and the course's own figures."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

from analysis.enrichment.measures import LEAST_WEIGHT
from analysis.findings import Findings
from analysis.order.chapters import chapters_of, subtrees, words_by_section
from analysis.terms import DEFAULT_READERSHIP
from analysis.wiki.articles import Matches
from analysis.wiki.captions import caption_fits
from analysis.wiki.matching import assign
from analysis.wiki.media import affinity, comity
from analysis.wiki.source import Article, Media, Wiki
from epub_tools.book import Book, Figure

ARTICLES = 3  # for a section, at most
IMAGES = 2
VIDEOS = 1
LEAST_FIT_OF_MEDIA = 0.04
LEAST_FIT_OF_FIGURE = 0.1  # higher, since no search or article vouches for it
CAPTION_READ = 500  # characters that count

Picked = TypeVar("Picked")


@dataclass(frozen=True, slots=True)
class Pick(Generic[Picked]):
    section: str
    key: str  # names the item
    item: Picked
    relevance: float
    reason: str
    caption: str = ""


def chapter_by_section(book: Book) -> dict[str, str]:
    """A section outside every chapter is one of its own."""
    tree = subtrees(book)
    chapters = chapters_of(book, words_by_section(book))
    within = {part.id: chapter.id for chapter in chapters for part in tree[chapter.id]}
    return {section.id: within.get(section.id, section.id) for section in book.sections}


def pick_articles(
    book: Book, findings: Findings, needy: Collection[str], matches: Matches
) -> list[Pick[Article]]:
    """For what a section teaches or comes back to, not for what it mentions in passing."""

    def candidates() -> Iterator[Pick[Article]]:
        for section in needy:
            repeated = {use.concept for use in findings.sections[section].uses if use.count > 1}
            for key, importance in _importance(findings, section).items():
                match = matches.by_section[section].get(key)
                if match and (key in repeated or findings.concepts[key].home == section):
                    reason = f"It explains “{findings.concepts[key].name}”."
                    article = match.article
                    yield Pick(section, article.title, article, importance * match.fit, reason)

    return _place(book, list(candidates()), dict.fromkeys(needy, ARTICLES))


def pick_media(
    book: Book,
    findings: Findings,
    needy: Collection[str],
    matches: Matches,
    wiki: Wiki,
    progress: Callable[[float], None] = lambda share: None,
) -> list[Pick[Media]]:
    """Each method raises what it found, and most where both agree; the caption must suit too."""
    leads = affinity(needy, matches, wiki)
    for done, section in enumerate(needy):
        progress(done / len(needy))
        importance = _importance(findings, section).items()
        names = {findings.concepts[key].name: weight for key, weight in importance}
        leads += comity(section, names, wiki)

    texts = list(dict.fromkeys(lead.words[:CAPTION_READ] for lead in leads))
    fits = dict(zip(texts, caption_fits(texts, book.sections), strict=True))
    column = {section.id: index for index, section in enumerate(book.sections)}
    by_placing = defaultdict(list)
    for lead in leads:
        by_placing[lead.section, lead.media.title].append(lead)
    candidates = []
    for (section, title), placed in by_placing.items():
        fit = max(float(fits[lead.words[:CAPTION_READ]][column[section]]) for lead in placed)
        if fit >= LEAST_FIT_OF_MEDIA:
            relevance = fit * (1 + sum(lead.strength for lead in placed))
            reason = " ".join(lead.reason for lead in placed)
            candidates.append(
                Pick(section, title, placed[0].media, relevance, reason, placed[0].caption)
            )
    images = [pick for pick in candidates if not pick.item.is_video]
    videos = [pick for pick in candidates if pick.item.is_video]
    return [
        *_place(book, images, dict.fromkeys(needy, IMAGES)),
        *_place(book, videos, dict.fromkeys(needy, VIDEOS)),
    ]


def pick_figures(
    book: Book, room: Mapping[str, int], figures: Mapping[str, tuple[Figure, Collection[str]]]
) -> list[Pick[Figure]]:
    """`figures` has each with the book's sections that show it, whose chapters have seen it."""
    chapter = chapter_by_section(book)
    captions = [figure.caption[:CAPTION_READ] for figure, _ in figures.values()]
    fits = caption_fits(captions, book.sections)
    shown = {key: {chapter[home] for home in homes} for key, (_, homes) in figures.items()}
    candidates = [
        Pick(section.id, key, figure, fit, "Its caption suits this section.", figure.caption)
        for section, column in zip(book.sections, fits.T, strict=True)
        if section.id in room
        for (key, (figure, _)), fit in zip(figures.items(), column.tolist(), strict=True)
        if fit >= LEAST_FIT_OF_FIGURE and chapter[section.id] not in shown[key]
    ]
    return _place(book, candidates, room)


def _importance(findings: Findings, section: str) -> dict[str, float]:
    """Of each concept in a section: how surely it is one, how much it is used, and how hard."""
    used = ((findings.concepts[use.concept], use.count) for use in findings.sections[section].uses)
    return {
        concept.id: concept.weight * math.sqrt(count) * concept.difficulty[DEFAULT_READERSHIP]
        for concept, count in used
        if concept.weight >= LEAST_WEIGHT
    }


def _place(
    book: Book, candidates: list[Pick[Picked]], room: Mapping[str, int]
) -> list[Pick[Picked]]:
    chapter = chapter_by_section(book)
    by_chapter: dict[str, dict[tuple[str, str], Pick[Picked]]] = defaultdict(dict)
    for pick in sorted(candidates, key=lambda pick: pick.relevance):  # so the best reason stays
        by_chapter[chapter[pick.section]][pick.section, pick.key] = pick
    return [
        picks[placing]
        for picks in by_chapter.values()
        for placing in assign(
            {placing: pick.relevance for placing, pick in picks.items()},
            {section: room[section] for section, _ in picks},
        )
    ]
