"""Which article a concept means in a section, if any."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from analysis.enrichment.measures import LEAST_WEIGHT
from analysis.findings import Concept, Findings
from analysis.text.english.normal_form import singular
from analysis.text.vectors import Vector, content_stems, cosine, paragraphs, topic
from analysis.wiki.source import Article, Wiki
from epub_tools.book import Book

SENSES = 4  # read for one name
AROUND = 400  # characters on each side of a mention
# The fit that an article needs. A phrase seldom has two meanings; a title with a bracket always
# has, and the wiki may lack the one that the book means.
LEAST_FIT_OF_PHRASE = 0.05
LEAST_FIT_OF_WORD = 0.11
LEAST_FIT_OF_UNNAMED_SENSE = 0.18


@dataclass(frozen=True, slots=True)
class ArticleMatch:
    article: Article
    fit: float  # of its words with those around the concept, the concept's own aside


@dataclass(frozen=True, slots=True)
class Matches:
    by_section: dict[str, dict[str, ArticleMatch]]  # then by concept
    articles: dict[str, Article]  # all that were matched, by title
    article_topics: dict[str, Vector]
    section_topics: dict[str, Vector]

    def most_similar(self, section: str, count: int) -> list[tuple[Article, float]]:
        own = self.section_topics[section]
        alike = [
            (article, cosine(own, self.article_topics[article.title]))
            for article in self.articles.values()
        ]
        return sorted(alike, key=lambda pair: -pair[1])[:count]


def match_articles(
    book: Book,
    findings: Findings,
    wiki: Wiki,
    progress: Callable[[float], None] = lambda share: None,
) -> Matches:
    """The article of each concept in each section that uses it. Only names go to the wiki."""
    concepts = _sure_concepts(findings)
    prose = {section.id: " ".join(paragraphs(section)) for section in book.sections}
    vocabulary = Counter(content_stems(" ".join((book.title, *prose.values()))))
    candidates = _candidates(concepts, wiki, vocabulary, progress)
    read = {article.title: article for articles in candidates.values() for article in articles}
    article_topics = {title: topic(article.text) for title, article in read.items()}
    section_topics = {section: topic(text) for section, text in prose.items()}

    def best(concept: Concept, whole: Vector, near: Vector) -> ArticleMatch | None:
        own, named = (
            frozenset(content_stems(concept.name)),
            whole.keys() | content_stems(book.title),
        )
        matches = []
        for article in candidates[concept.id]:
            article_topic = article_topics[article.title]
            fit = (cosine(article_topic, whole, own) + cosine(article_topic, near, own)) / 2
            if fit >= _least_fit(article.title, own, named):
                matches.append(ArticleMatch(article, fit))
        return max(matches, key=lambda match: match.fit, default=None)

    by_section: dict[str, dict[str, ArticleMatch]] = {section.id: {} for section in book.sections}
    for section in book.sections:
        mentions = {use.concept: use.start for use in findings.sections[section.id].uses}
        mentions |= {
            concept.id: concept.introduced_at for concept in concepts if concept.home == section.id
        }
        for key in filter(candidates.get, mentions):
            near = topic(section.text[max(0, mentions[key] - AROUND) : mentions[key] + AROUND])
            if match := best(findings.concepts[key], section_topics[section.id], near):
                by_section[section.id][key] = match
    matched = {
        m.article.title: m.article for matches in by_section.values() for m in matches.values()
    }
    return Matches(by_section, matched, article_topics, section_topics)


def namesakes(findings: Findings, wiki: Wiki) -> dict[str, Article]:
    """The article that has each concept's name, or that the name redirects to."""
    found, _ = _read(
        wiki, {concept.id: list(_titles(concept)) for concept in _sure_concepts(findings)}
    )
    return {key: articles[0] for key, articles in found.items() if articles}


def _sure_concepts(findings: Findings) -> list[Concept]:
    return [concept for concept in findings.concepts.values() if concept.weight >= LEAST_WEIGHT]


def _least_fit(title: str, name: frozenset[str], named: set[str]) -> float:
    if not named.issuperset(content_stems(title.partition("(")[2])):
        return LEAST_FIT_OF_UNNAMED_SENSE
    return LEAST_FIT_OF_PHRASE if len(name) > 1 else LEAST_FIT_OF_WORD


def _candidates(
    concepts: list[Concept], wiki: Wiki, vocabulary: Counter[str], progress: Callable[[float], None]
) -> dict[str, list[Article]]:
    titles = {concept.id: list(_titles(concept)) for concept in concepts}
    found, ambiguous = _read(wiki, titles)
    # Each costs a request, so a phrase's senses are sought only where the wiki says it has some.
    doubtful = [
        concept.id for concept in concepts if " " not in concept.name or concept.id in ambiguous
    ]
    senses = {}
    for done, key in enumerate(doubtful):
        progress(done / len(doubtful))
        senses[key] = _likely(wiki.senses(titles[key][0]), vocabulary)
    others, _ = _read(wiki, senses)
    return {key: articles + others.get(key, []) for key, articles in found.items()}


def _titles(concept: Concept) -> Iterator[str]:
    """Wikipedia's titles are mostly singular, with straight apostrophes."""
    *first, last = concept.name.replace("’", "'").split()
    yield from dict.fromkeys((" ".join((*first, singular(last))), " ".join((*first, last))))


def _read(wiki: Wiki, titles: dict[str, list[str]]) -> tuple[dict[str, list[Article]], set[str]]:
    """Each concept's articles, and the concepts that met a list of senses."""
    found = wiki.articles({title for candidates in titles.values() for title in candidates})
    pages = {
        key: [found[title] for title in candidates if title in found]
        for key, candidates in titles.items()
    }
    return (
        {
            key: [page for page in candidates if not page.lists_senses]
            for key, candidates in pages.items()
        },
        {key for key, candidates in pages.items() if any(page.lists_senses for page in candidates)},
    )


def _likely(senses: list[str], vocabulary: Counter[str]) -> list[str]:
    """Those whose bracket the book uses most: "Cell (biology)" rather than "Cell (film)"."""

    def uses(title: str) -> int:
        bracket = title.partition("(")[2]
        if any(map(str.isdigit, bracket)):  # the year of a film or an album
            return 0
        return min((vocabulary[stem] for stem in content_stems(bracket)), default=0)

    return sorted(filter(uses, senses), key=uses, reverse=True)[:SENSES]
