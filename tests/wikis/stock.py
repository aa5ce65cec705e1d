"""What the tests' wiki holds: real articles and history, and pages made to suit the sample book."""

import bz2
import csv
import lzma
from datetime import date, timedelta
from functools import cache
from io import BytesIO
from statistics import median

from lxml import etree
from PIL import Image

from analysis.enrichment.measures import prominent_concepts
from analysis.fitting.datasets.rated_sets import read_rows
from analysis.text.vectors import paragraphs
from tests.needs import corpus
from tests.sample_book import analysed_sample
from tests.wikis.dumps import NAMESPACE, as_wikitext, dump, revision

ENWIKI = {"Abacus", "Acid", "Albedo", "Alien", "Analysis of variance", "Answer"}
REDIRECTS = {"ANOVA": "Analysis of variance", "Ring": "Ring two", "Ring two": "Ring"} | {
    "Suanpan": "Abacus#Chinese"
}
SENSES = {"Cell (biology)", "Mercury (element)", "Mercury (planet)", "Mole (animal)"}
NARROW_PICTURE = "Narrow.png"
DOMAINS = ("geometry", "physics", "precalculus")
FREE = {
    "Artist": '<a href="//example.org/club">The Weather Club</a>',
    "LicenseShortName": "CC BY-SA 4.0",
    "LicenseUrl": "https://creativecommons.org/licenses/by-sa/4.0",
}
NOT_FREE = FREE | {"LicenseShortName": "CC BY-NC 4.0"}


@cache
def enwiki_sources():
    with bz2.open(corpus("data/wiki-dumps/enwiki-articles-head.xml.bz2")) as file:
        pages = etree.parse(file).iterfind(f"{{{NAMESPACE}}}page")
    return {page.findtext("{*}title"): page.findtext("{*}revision/{*}text") for page in pages}


def anarchism_dump():
    """The oldest revisions give addresses in forms that MediaWiki now takes only as names."""
    xml = lzma.decompress(corpus("data/wiki-dumps/anarchism-first-300.xml.xz").read_bytes())
    return xml.replace(b"ip>", b"username>")


def labelled_pairs():
    with corpus("data/al-cpl/pairs.tsv").open(encoding="utf-8") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        return [row for row in rows if row["domain"] in DOMAINS]


@cache
def sample_titles():
    """An article for each scored section of the sample, named after one of its concepts."""
    _, findings = analysed_sample()
    titles = {}
    for section in (found for found in findings.sections.values() if found.enrichment):
        own = (findings.concepts[key] for key in prominent_concepts(section, findings))
        name = next(concept.name for concept in own if concept.home == section.id)
        titles[section.id] = name[0].upper() + name[1:]
    return titles


def load(wiki):
    wanted = SENSES | {row[end] for row in labelled_pairs() for end in ("concept", "candidate")}
    real = read_rows(corpus("data/wikispeedia/articles.jsonl.xz"))
    pages = {
        article["title"]: [revision(as_wikitext(article))]
        for article in real
        if article["title"] in wanted
    }
    pages |= {title: [revision(enwiki_sources()[title])] for title in ENWIKI}
    wiki.load(dump(pages | dict(_sample_articles())))
    wiki.load(anarchism_dump())
    redirects = {name: [revision(f"#REDIRECT [[{to}]]")] for name, to in REDIRECTS.items()}
    wiki.load(dump(redirects), indexed=True)
    wiki.upload(dict(_files()))


def _sample_articles():
    """Those of long sentences were rewritten daily. The others were vandalised, and put back."""
    book, findings = analysed_sample()
    lengths = {key: findings.sections[key].enrichment.words_per_sentence for key in sample_titles()}
    for section in (part for part in book.sections if part.id in lengths):
        title, text = sample_titles()[section.id], "\n\n".join(paragraphs(section))
        links = [
            f"[[{title}]]" for title in sample_titles().values() if title.lower() in text.lower()
        ]
        pictures = [f"[[File:{title} {kind}.png|thumb|{_caption(section)}]]" for kind in "AB"]
        source = "\n".join([text, *links, *pictures])
        if lengths[section.id] > median(lengths.values()):
            texts = [f"{source}<!--{'x' * (day % 2 * len(source) + day)}-->" for day in range(4)]
        else:
            texts = [source, "", source, source[: len(source) // 3], source]
        days = (date(2009, 3, 1) + timedelta(days=day) for day in range(len(texts)))
        stamps = (f"{day}T12:00:00Z" for day in days)
        yield title, list(map(revision, texts, stamps))


def _caption(section):
    return max(paragraphs(section), key=len)[:300]


def _files():
    """For the hard sections: A is free, B is not, and C is in no article, so needs a search."""
    Image.new("RGB", (640, 480)).save(narrow := BytesIO(), "PNG")
    yield NARROW_PICTURE, (narrow.getvalue(), FREE)
    book, findings = analysed_sample()
    for section in (part for part in book.sections if part.id in sample_titles()):
        if findings.sections[section.id].hardness.label == "enrich":
            keys = prominent_concepts(findings.sections[section.id], findings)
            about = {"ImageDescription": ", ".join(findings.concepts[key].name for key in keys)}
            for kind, fields in {"A": FREE, "B": NOT_FREE | about, "C": FREE | about}.items():
                name, picture = f"{sample_titles()[section.id]} {kind}.png", BytesIO()
                Image.new("RGB", (1200, 600), (ord(kind), len(section.text) % 256, 200)).save(
                    picture, "PNG"
                )
                yield name, (picture.getvalue(), fields)
