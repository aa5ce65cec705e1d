"""How a wiki's links tie a section's concepts together: the enrichment paper's algorithm 1."""

from collections.abc import Callable

from analysis.enrichment.dispersion import edges_among
from analysis.enrichment.measures import Ties, prominent_concepts
from analysis.findings import Findings, SectionFindings
from analysis.wiki.articles import namesakes
from analysis.wiki.source import Wiki


def wiki_ties(findings: Findings, wiki: Wiki) -> Callable[[SectionFindings], Ties]:
    """As in the paper, a concept's article is the one with its name, whatever the sense."""
    articles = namesakes(findings, wiki)

    def links_to(concept: str, other: str) -> bool:
        return articles[concept].link_to(articles[other]) is not None

    def ties(section: SectionFindings) -> Ties:
        nodes: dict[str, str] = {}  # synonyms redirect to one article, and are one node
        for concept in filter(articles.get, prominent_concepts(section, findings)):
            nodes.setdefault(articles[concept].title, concept)
        concepts = list(nodes.values())
        return Ties(concepts, edges_among(concepts, links_to), on_wiki=True)

    return ties
