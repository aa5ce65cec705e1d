"""Making a book's offers from what the analysis picks, and keeping their pictures."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from textwrap import shorten
from typing import Any

from analysis.wiki.articles import Matches
from analysis.wiki.picks import (
    IMAGES,
    Pick,
    chapter_by_section,
    pick_articles,
    pick_figures,
    pick_media,
)
from analysis.wiki.source import Credit
from epub_tools.book import Book, Figure
from epub_tools.container.archive import open_zip
from epub_tools.container.served_files import open_resource
from lti_app.core.files import write_file
from lti_app.core.site import Site
from lti_app.course.books import current_path
from lti_app.course.changes import Aid, AidKind
from lti_app.course.guides import Guide
from lti_app.course.quotations import caption_of
from lti_app.wiki.client import WikiError
from lti_app.wiki.licences import is_free, stated_licence
from lti_app.wiki.mediawiki import MediaWiki
from lti_app.wiki.offers import PICTURES, Found, LinkedTerm, Offer, digest
from lti_app.wiki.pictures import fetch_pictures

LONGEST_AID_TITLE = 200
LONGEST_AID_TEXT = 600
IMAGE_TYPES = ("image/jpeg", "image/png", "image/gif", "image/webp", "image/svg+xml")


@dataclass(frozen=True)
class Gatherer:
    site: Site
    guide: Guide
    needy: list[str]  # the ids of its sections that have a badge
    shelf: Mapping[Guide, Book]  # all the course's books, with their text
    report: Callable[[str], None]

    def from_books(self) -> Found:
        return Found(self._in_order(list(self._figures([]))))

    def from_wiki(self, wiki: MediaWiki, matches: Matches) -> tuple[Found, WikiError | None]:
        """The offers, and why a picture is still missing. Our own figures fill any room left."""
        book, findings, needy = self._book, self.guide.findings, self.needy
        offers = []
        for pick in pick_articles(book, findings, needy, matches):
            article, credit = pick.item, wiki.credit(pick.item)
            # Anyone may link to an article, but only a free one may be quoted.
            text = article.summary if is_free(f"{credit.licence} {credit.licence_url}") else ""
            offers.append(self._offer(pick, AidKind.LINK, article.title, text, credit))

        def progress(share: float) -> None:
            self.report(f"Searching for images: {share:.0%}")

        picks = pick_media(book, findings, needy, matches, wiki, progress)
        pictures = fetch_pictures(self.site, wiki, [found.item for found in picks], self.report)
        for found in picks:
            media = found.item
            if picture := pictures.paths.get(media.title):
                kind = AidKind.VIDEO if media.is_video else AidKind.IMAGE
                offers.append(
                    self._offer(found, kind, media.name, found.caption, media.credit, picture)
                )
        terms = [
            LinkedTerm(concept.name, match.article.title, match.article.url)
            for concept in findings.concepts.values()
            if (match := matches.by_section[concept.home].get(concept.id))
        ]
        return Found(self._in_order([*offers, *self._figures(offers)]), terms), pictures.delay

    @property
    def _book(self) -> Book:
        return self.shelf[self.guide]

    @cached_property
    def _chapters(self) -> dict[str, str]:
        return chapter_by_section(self._book)

    def _in_order(self, offers: list[Offer]) -> list[Offer]:
        places = {section: place for place, section in enumerate(self.guide.sections)}
        return sorted(offers, key=lambda offer: places[offer.aid.section])

    def _offer(
        self,
        pick: Pick[Any],
        kind: AidKind,
        title: str,
        text: str,
        credit: Credit,
        picture: str = "",
    ) -> Offer:
        # Anyone can replace a wiki's file, and a verdict holds only for the picture that was seen.
        seen = self.site.files.cat_file(picture) if picture else b""
        aid = Aid(
            id=digest(self.guide.book_id, self._chapters[pick.section], pick.key, seen),
            section=pick.section,
            kind=kind,
            title=shorten(title, LONGEST_AID_TITLE, placeholder="…"),
            text=shorten(text, LONGEST_AID_TEXT, placeholder="…"),
            url="" if kind is AidKind.IMAGE else credit.source_url,
            **asdict(credit),
        )
        return Offer(aid, pick.reason, picture)

    def _figures(self, offered: list[Offer]) -> Iterator[Offer]:
        self.report("Looking through the course's figures")
        images = [offer.aid.section for offer in offered if offer.aid.kind is AidKind.IMAGE]
        room = {section: IMAGES - images.count(section) for section in self.needy}
        figures: dict[str, tuple[Figure, list[str]]] = {}
        origins: dict[str, tuple[Guide, str]] = {}
        for guide, book in self.shelf.items():
            # A book's figure may move within it whatever its rights, but not into another.
            if guide is not self.guide and not is_free(book.rights):
                continue
            usable = {
                resource.path for resource in book.resources if resource.media_type in IMAGE_TYPES
            }
            for section in book.sections:
                for figure in section.figures:
                    if figure.path in usable and figure.caption:
                        key = f"{guide.book_id}/{figure.path}"
                        caption = caption_of(section, figure, len(figure.caption)).line
                        _, homes = figures.setdefault(key, (replace(figure, caption=caption), []))
                        homes += [section.id] if guide is self.guide else []
                        origins.setdefault(key, (guide, section.title))
        for pick in pick_figures(self._book, room, figures):
            yield self._figure(pick, *origins[pick.key])

    def _figure(self, pick: Pick[Figure], source: Guide, place: str) -> Offer:
        book = source.book
        resource = next(resource for resource in book.resources if resource.path == pick.item.path)
        path = f"{PICTURES}/{digest(source.edition_id, resource.path)}"
        if not self.site.files.exists(path):
            with (
                self.site.session() as db,
                self.site.files.open(current_path(db, source.edition_id)) as epub,
                open_resource(open_zip(epub), resource) as image,
            ):
                write_file(self.site.files, path, image)
        author = ", ".join(book.authors) or "The book's authors"
        credit = Credit(author, *stated_licence(book.rights), f"{book.title}, {place}", "")
        offer = self._offer(pick, AidKind.IMAGE, f"A figure from {place}", "", credit, path)
        # The whole caption, since it often ends with the figure's own credit.
        aid = replace(offer.aid, text=pick.caption, image_type=resource.media_type)
        return replace(offer, aid=aid)
