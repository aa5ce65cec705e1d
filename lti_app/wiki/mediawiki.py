"""A MediaWiki as the analysis sees it, with every answer kept."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from urllib.parse import urljoin

from analysis.wiki.source import Article, Credit, Media, Revision
from lti_app.core.errors import Refusal
from lti_app.core.site import Site
from lti_app.lti.client import origin
from lti_app.wiki.cache import Cache
from lti_app.wiki.client import Json, Pages, WikiClient, WikiError
from lti_app.wiki.licences import FIELDS, read_media, short_name, web_address
from lti_app.wiki.wikitext import plain_text, read_article

SEARCH_RESULTS = 15
THUMBNAIL_WIDTHS = (960, 500, 330, 250, 120)  # Wikimedia serves only a few
FILE_NAMESPACE = 6
# Wikimedia's thumbnails moved to a host of their own, which its wikis may not declare.
SISTER_HOSTS = {"https://upload.wikimedia.org": "https://thumb.wikimedia.org"}

_VALID_TITLE = re.compile(r"[^#<>\[\]|{}\x00-\x1f]{1,200}")
_ABOUT_FILES: Json = {
    "prop": "imageinfo",
    "iiprop": "url|size|mediatype|extmetadata",
    "iiurlwidth": THUMBNAIL_WIDTHS[0],
    "iiextmetadatafilter": FIELDS,
    "iiextmetadatalanguage": "en",
}


@dataclass(frozen=True)
class About:
    name: str
    licence: str
    licence_url: str
    filters_files: bool  # its search knows "filetype:", so scanned books do not crowd the results


@dataclass(frozen=True)
class Repository:
    """Where a wiki keeps its media: for Wikipedia, Commons."""

    api: str
    origins: tuple[str, ...]


class MediaWiki:
    def __init__(self, site: Site, client: WikiClient | None = None) -> None:
        if not site.settings.wiki_contact:
            raise Refusal(
                "No wiki is asked anything until FOREREAD_WIKI_CONTACT holds your e-mail address. "
                "Set it; Wikimedia requires one."
            )
        self.api = site.settings.wiki_api
        self.client = client or WikiClient(site.settings.wiki_contact)
        self._cache = Cache(site)

    def articles(self, titles: Collection[str]) -> dict[str, Article]:
        # Names are resolved first, so that no article's text is fetched twice.
        found = self._cache.many("title", _valid(titles), str, self._resolve)
        articles = self._cache.many("article", set(found.values()), Article, self._articles)
        return {name: articles[title] for name, title in found.items() if title in articles}

    def senses(self, name: str) -> list[str]:
        def ask() -> list[str]:
            reply = self.client.query(self.api, list="allpages", apprefix=f"{name} (", aplimit=200)
            return [page["title"] for page in reply.get("allpages", [])]

        # A prefix that is no valid title is an error, where a title would only be missing.
        plain = re.fullmatch(r"[^\W_][\w' +-]{0,60}", name)
        return self._cache.one("senses", name, list[str], ask) if plain else []

    def search_media(self, names: Sequence[str]) -> list[Media]:
        # Quoted, and letters only, so that no name is taken for one of the search's operators.
        phrases = (re.sub(r"[\W_]+", " ", name).strip() for name in names)
        words = " ".join(f'"{phrase}"' for phrase in phrases)

        def ask() -> list[Media]:
            api = self._repository.api
            kinds = " filetype:bitmap|drawing|video" if self._about(api).filters_files else ""
            found = self.client.pages(
                api,
                one_batch=True,
                generator="search",
                gsrsearch=words + kinds,
                gsrwhat="text",
                gsrnamespace=FILE_NAMESPACE,
                gsrlimit=SEARCH_RESULTS,
                **_ABOUT_FILES,
            )
            ranked = sorted(found.by_title.values(), key=lambda page: page.get("index", 0))
            return [media for page in ranked if (media := self._media(page))]

        return self._cache.one("search", words, list[Media], ask)

    def media(self, titles: Collection[str]) -> dict[str, Media]:
        def ask(batch: list[str]) -> dict[str, Media]:
            found = self._pages(self._repository.api, batch, **_ABOUT_FILES)
            pages = {title: page for title in batch if (page := found.find(title))}
            return {title: media for title, page in pages.items() if (media := self._media(page))}

        return self._cache.many("media", _valid(titles), Media, ask)

    def history(self, title: str, since: datetime, until: datetime) -> list[Revision]:
        start, end = (f"{moment:%Y-%m-%dT%H:%M:%SZ}" for moment in (since, until))
        asked: Json = {"titles": title, "prop": "revisions", "rvprop": "ids|timestamp|size|sha1"}

        def ask() -> list[Revision]:
            pages = Pages()
            pages.add(self.client.query(self.api, rvstart=start, rvlimit=1, **asked))
            within: Json = {"rvstart": start, "rvend": end, "rvdir": "newer", "rvlimit": "max"}
            for reply in self.client.replies(self.api, **within, **asked):
                pages.add(reply)
            edits = {edit["revid"]: edit for edit in (pages.find(title) or {}).get("revisions", [])}
            return [
                Revision(
                    id,
                    datetime.fromisoformat(edit["timestamp"]),
                    edit["size"],
                    edit.get("sha1", ""),
                )
                for id, edit in edits.items()
            ]

        return self._cache.one("history", f"{title}|{start}|{end}", list[Revision], ask)

    def versions(self, ids: Collection[int]) -> dict[int, str]:
        def ask(batch: list[str]) -> dict[str, str]:
            found = self.client.pages(
                self.api,
                revids="|".join(batch),
                prop="revisions",
                rvprop="ids|content",
                rvslots="main",
            )
            edits = (edit for page in found.by_title.values() for edit in page.get("revisions", []))
            return {str(edit["revid"]): plain_text(_source(edit)) for edit in edits}

        texts = self._cache.many("version", list(map(str, ids)), str, ask)
        return {int(id): text for id, text in texts.items()}

    def editors(self, title: str) -> dict[str, int]:
        def ask() -> dict[str, int]:
            reply = self.client.query(
                self.api, titles=title, prop="revisions", rvprop="user|flags", rvlimit="max"
            )
            edits = (edit for page in reply.get("pages", []) for edit in page.get("revisions", []))
            return Counter(edit["user"] for edit in edits if "user" in edit and not edit["minor"])

        return self._cache.one("editors", title, dict[str, int], ask)

    def credit(self, article: Article) -> Credit:
        about = self._about(self.api)
        author = f"{about.name} contributors"
        licence = short_name(about.licence_url) or about.licence
        return Credit(author, licence, about.licence_url, about.name, article.url)

    def scaled(self, media: Media) -> Media:
        """A wiki gives a narrow bitmap as it was uploaded, and Wikimedia throttles those."""
        width = next((step for step in THUMBNAIL_WIDTHS if step < media.original_width), 0)

        def ask() -> Media:
            asked: Json = _ABOUT_FILES | {"iiurlwidth": width}
            page = self._pages(self._repository.api, [media.title], **asked).find(media.title)
            return (self._media(page) if page else None) or media

        return self._cache.one("scaled", f"{media.title}|{width}", Media, ask) if width else media

    def thumbnail(self, media: Media) -> bytes:
        if not self._is_ours(media.thumbnail):
            raise WikiError(f"{media.title} is not on the wiki's media hosts.", passing=False)
        return self.client.download(media.thumbnail)

    def _is_ours(self, url: str) -> bool:
        return url.lower().startswith(tuple(f"{host}/" for host in self._repository.origins))

    def _media(self, page: Json) -> Media | None:
        media = read_media(page, self._about(self._repository.api).name)
        return media if media and self._is_ours(media.thumbnail) else None

    def _pages(self, api: str, titles: list[str], **parameters: str | int) -> Pages:
        asked: Json = {"titles": "|".join(titles), "redirects": 1, **parameters}
        return self.client.pages(api, **asked)

    def _resolve(self, names: list[str]) -> dict[str, str]:
        found = self._pages(self.api, names)
        pages = {name: found.find(name) for name in names}
        return {name: page["title"] for name, page in pages.items() if page and page["ns"] == 0}

    def _articles(self, titles: list[str]) -> dict[str, Article]:
        found = self._pages(
            self.api,
            titles,
            prop="revisions|info|pageprops|redirects",
            rvprop="content",
            rvslots="main",
            inprop="url",
            ppprop="disambiguation",
            rdprop="title",
            rdnamespace=0,
            rdlimit="max",
        )
        pages = {title: found.find(title) for title in titles}
        return {
            title: _article(page) for title, page in pages.items() if page and "revisions" in page
        }

    def _about(self, api: str) -> About:
        def ask() -> About:
            reply = self.client.query(api, meta="siteinfo", siprop="general|rightsinfo|extensions")
            rights = reply.get("rightsinfo", {})
            return About(
                name=reply.get("general", {}).get("sitename", origin(api)),
                licence=rights.get("text", ""),
                licence_url=web_address(rights.get("url", "")),
                filters_files=any(
                    added.get("name") == "CirrusSearch" for added in reply.get("extensions", [])
                ),
            )

        return self._cache.one("about", api, About, ask)

    @cached_property
    def _repository(self) -> Repository:
        def ask() -> Repository:
            api, origins = self.api, {origin(self.api)}
            for store in self.client.query(self.api, meta="filerepoinfo").get("repos", []):
                places = filter(None, (store.get("url"), store.get("thumbUrl")))
                origins |= {origin(urljoin(self.api, place)) for place in places}
                folder = store.get("scriptDirUrl")
                shared = store.get("apiurl") or (folder and f"{folder}/api.php")
                if shared and not store.get("local"):
                    api = urljoin(self.api, shared)
            origins |= {SISTER_HOSTS[host] for host in origins & SISTER_HOSTS.keys()}
            return Repository(api, tuple(sorted(origins)))

        return self._cache.one("repository", "", Repository, ask)


def _valid(titles: Collection[str]) -> list[str]:
    return list(filter(_VALID_TITLE.fullmatch, titles))


def _source(revision: Json) -> str:
    source: str = revision.get("slots", {}).get("main", {}).get("content", "")
    return source


def _article(page: Json) -> Article:
    article = read_article(page["title"], _source(page["revisions"][0]))
    return replace(
        article,
        url=web_address(page.get("fullurl", "")),
        aliases=tuple(alias["title"] for alias in page.get("redirects", [])),
        lists_senses=article.lists_senses or "disambiguation" in page.get("pageprops", {}),
    )
