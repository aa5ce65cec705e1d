"""Two ways to find media for a section, after Agrawal et al.: Comity and Affinity."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from heapq import nlargest
from itertools import combinations

from analysis.wiki.articles import Matches
from analysis.wiki.source import Media, Wiki

KEY_CONCEPTS = 4
SEARCHES = {2: 4, 3: 1}  # for a section, by the number of concepts in them
SIMILAR_ARTICLES = 3


@dataclass(frozen=True, slots=True)
class Lead:
    section: str
    media: Media
    caption: str
    strength: float  # 0 to 1, within the section
    reason: str

    @property
    def words(self) -> str:
        return f"{self.media.name}. {self.caption}"


def comity(section: str, importance: Mapping[str, float], wiki: Wiki) -> list[Lead]:
    """Merge many short searches by rank: a search engine fails on a long one."""

    def weight(names: tuple[str, ...]) -> float:
        return sum(importance[name] for name in names)

    # In one order, so that sections with the same concepts share a search.
    key = sorted(nlargest(KEY_CONCEPTS, importance, key=importance.__getitem__))
    scores: dict[Media, float] = defaultdict(float)
    first_found: dict[Media, tuple[str, ...]] = {}
    for size, count in SEARCHES.items():
        for names in nlargest(count, combinations(key, size), key=weight):
            for rank, media in enumerate(wiki.search_media(names), 1):
                scores[media] += weight(names) / rank**0.5
                first_found.setdefault(media, names)
    best = max(scores.values(), default=0)
    return [
        Lead(section, media, media.description, score / best, _searched(first_found[media]))
        for media, score in scores.items()
    ]


def affinity(sections: Collection[str], matches: Matches, wiki: Wiki) -> list[Lead]:
    """The pictures of the articles most like each section, with the captions that they have."""
    similar = {section: matches.most_similar(section, SIMILAR_ARTICLES) for section in sections}
    free = wiki.media(
        {file for ranked in similar.values() for a, _ in ranked for file in a.pictures}
    )
    leads: dict[tuple[str, str], Lead] = {}
    for section, articles in similar.items():
        for article, similarity in articles:
            reason = f"It illustrates the article “{article.title}”."
            for file, caption in article.pictures.items():
                if similarity and file in free:
                    lead = Lead(section, free[file], caption, similarity / articles[0][1], reason)
                    leads.setdefault((section, lead.media.title), lead)
    return list(leads.values())


def _searched(names: tuple[str, ...]) -> str:
    return f"A search for {' with '.join(f'“{name}”' for name in names)} found it."
