"""Concepts mapped to articles on a MediaWiki that holds the Wikispeedia set.

Name some books, or none for chemistry and economics. `--draw` also prints 50 links drawn at
random, with the words around each, for someone to judge.
"""

import random
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from analysis.pipeline import analyze
from analysis.text.english.normal_form import concept_id
from analysis.wiki.articles import match_articles
from benchmarks import wikispeedia
from epub_tools.read import read_book
from lti_app.core.settings import Settings
from lti_app.core.site import open_site
from lti_app.wiki.mediawiki import MediaWiki
from scoring.answers import authors_terms, book_path

BOOKS = ("openstax-chemistry-2e-converted", "openstax-microeconomics-3e-converted")


def report_glossary(name, findings, matches, titles):
    """A term counts if a title is its name, with or without a bracket, in whatever sense."""
    mapped = {key for found in matches.by_section.values() for key in found}
    mapped |= {concept_id(alias) for key in mapped for alias in findings.concepts[key].aliases}
    terms = {concept_id(term.partition(" (")[0]) for _, term in authors_terms(name)} & titles.keys()
    missed = sorted(terms - mapped)
    share = 1 - len(missed) / len(terms)
    print(f"{name}: {share:.1%} of the {len(terms)} glossary terms with an article are mapped")
    print("  not:", "; ".join(f"{term} ({', '.join(titles[term])})" for term in missed))


def links_of(book, findings, matches):
    """At most two sections for each concept and article, or "atom" would fill the draw."""
    places = defaultdict(list)
    for section in book.sections:
        for use in findings.sections[section.id].uses:
            if match := matches.by_section[section.id].get(use.concept):
                around = " ".join(section.text[max(0, use.start - 70) : use.end + 70].split())
                places[findings.concepts[use.concept].name, match.article.title].append(around)
    draw = random.Random(0).sample
    return [
        f"{name} -> {title}: {around}"
        for (name, title), sections in sorted(places.items())
        for around in draw(sections, min(2, len(sections)))
    ]


def main(names, draw):
    titles, links = defaultdict(list), []
    for article in wikispeedia.articles():
        titles[concept_id(article["title"].partition(" (")[0])].append(article["title"])
    with wikispeedia.serving() as api, tempfile.TemporaryDirectory() as home:
        site = open_site(Settings(Path(home), wiki_contact="benchmark", wiki_api=api))
        for name in names:
            book, wiki = read_book(book_path(name)), MediaWiki(site)
            findings = analyze(book)
            matches = match_articles(book, findings, wiki)
            report_glossary(name, findings, matches, titles)
            links += links_of(book, findings, matches)
            count = sum(map(len, matches.by_section.values()))
            print(f"  {count} links from sections to {len(matches.articles)} articles")
    if draw:
        print(*random.Random(0).sample(links, min(50, len(links))), sep="\n")


if __name__ == "__main__":
    main([name for name in sys.argv[1:] if name != "--draw"] or BOOKS, "--draw" in sys.argv)
