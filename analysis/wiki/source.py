"""What the analysis needs from a wiki. Of a book, only the names of concepts go into it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Protocol


@dataclass(frozen=True, slots=True)
class WikiLink:
    count: int
    heading: int  # how many headings stand before the first such link: 0 in the lead


@dataclass(frozen=True, slots=True)
class Article:
    title: str
    url: str = ""
    text: str = ""  # plain; a long article's beginning
    summary: str = ""  # its opening sentences, where they stand without templates
    aliases: tuple[str, ...] = ()  # the titles that redirect to it
    links: dict[str, WikiLink] = field(default_factory=dict)  # by title, which may be an alias
    pictures: dict[str, str] = field(default_factory=dict)  # captions, by the title of the file
    categories: tuple[str, ...] = ()
    lists_senses: bool = False  # a disambiguation page

    def link_to(self, other: "Article") -> WikiLink | None:
        found = [self.links[name] for name in (other.title, *other.aliases) if name in self.links]
        if not found:
            return None
        return WikiLink(sum(link.count for link in found), min(link.heading for link in found))


@dataclass(frozen=True, slots=True)
class Credit:
    author: str
    licence: str
    licence_url: str
    source: str
    source_url: str


@dataclass(frozen=True, slots=True)
class Media:
    """An image or video under a free licence."""

    title: str  # "File:…"
    description: str
    credit: Credit
    thumbnail: str  # a URL
    is_video: bool = False
    original_width: int = 0  # given where `thumbnail` is the file itself, not a smaller copy

    @property
    def name(self) -> str:
        return self.title.partition(":")[2].rpartition(".")[0]


@dataclass(frozen=True, slots=True)
class Revision:
    id: int
    time: datetime
    size: int  # in bytes
    digest: str = ""  # of its text; "" where that is hidden


class Wiki(Protocol):
    """A result leaves out what the wiki does not have."""

    def articles(self, titles: Collection[str]) -> dict[str, Article]:
        """By the title that was asked for, which may be a redirect."""

    def senses(self, name: str) -> list[str]:
        """Titles such as "Cell (biology)"."""

    def search_media(self, names: Sequence[str]) -> list[Media]:
        """Files that match all the names, the best first."""

    def media(self, titles: Collection[str]) -> dict[str, Media]: ...

    def history(self, title: str, since: datetime, until: datetime) -> list[Revision]:
        """The oldest first, from the one that stood at `since`."""

    def versions(self, ids: Collection[int]) -> dict[int, str]:
        """The plain text of revisions."""

    def editors(self, title: str) -> dict[str, int]:
        """How many of an article's recent edits each person made, minor ones aside."""
