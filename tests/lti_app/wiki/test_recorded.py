"""What Wikimedia's own servers have sent, and Wikipedia's own markup."""

import pytest

from analysis.fitting.datasets.rated_sets import read_rows
from lti_app.wiki.client import WikiClient
from lti_app.wiki.licences import is_free, read_media
from lti_app.wiki.wikitext import read_article
from tests.needs import corpus
from tests.wikis.standin import reply, standing_in
from tests.wikis.stock import enwiki_sources


@pytest.fixture(scope="module")
def recorded():
    rows = list(read_rows(corpus("data/mediawiki-api/recorded-wikimedia.jsonl.xz")))
    return [(row["params"], in_version_2(row["reply"])) for row in rows]


def in_version_2(old):
    """They were recorded in format 1, which keys pages by id and writes true as ""."""
    if not isinstance(old, dict):
        return old
    flags = {name: True for name in ("batchcomplete", "missing", "invalid", "known") if name in old}
    new = {name: in_version_2(value) for name, value in old.items()} | flags
    return new | ({"pages": list(new["pages"].values())} if "pages" in new else {})


def replayed(recorded, **asked):
    """The merged answer, from a server that knows only the recorded requests."""
    ours = ("format", "formatversion", "maxlag")

    def key(parameters):
        return frozenset(
            (name, str(value)) for name, value in parameters.items() if name not in ours
        )

    answers = {key(parameters): answer for parameters, answer in recorded}
    with standing_in() as server:
        server.otherwise = lambda handler: reply(answers[key(handler.call.parameters)])(handler)
        return WikiClient("operator@example.edu").pages(server.api, **asked), len(server.calls)


def test_a_long_list_of_links_is_followed_to_the_end(recorded):
    title = "List of named minor planets (numerical)"
    pages, calls = replayed(recorded, titles=title, prop="links", pllimit="max", plnamespace=0)
    links = [link["title"] for link in pages.find(title)["links"]]
    assert calls == 41
    assert len(links) == len(set(links)) > 40 * 500


def test_files_on_commons_count_though_wikipedia_calls_them_missing(recorded):
    asked = {"generator": "images", "gimlimit": "max", "prop": "imageinfo", "iiprop": "url"}
    pages, calls = replayed(recorded, titles="B8 polytope", **asked)
    assert calls > 1 and len(pages.by_title) > 500 * (calls - 1)
    assert pages.find("File:8-cube t01 B2.svg")["imageinfo"][0]["url"].startswith("https://")


def test_redirects_and_lists_of_senses_as_wikipedia_reports_them(recorded):
    asked = {"prop": "info|pageprops", "inprop": "url", "ppprop": "disambiguation", "redirects": ""}
    titles = [
        request["titles"]
        for request, _ in recorded
        if asked.items() <= request.items() and "titles" in request
    ]
    found = {title: replayed(recorded, titles=title, **asked)[0].find(title) for title in titles}
    assert "disambiguation" in found["Bush"]["pageprops"]
    assert found["castor"]["title"] == "Castor"
    moved, _ = replayed(recorded, pageids=24337758, **asked)  # to a part of a page
    assert moved.find("P = BPP problem") is None and moved.find("BPP (complexity)")


def test_credits_from_commons_are_plain_text(recorded):
    answers = [answer for parameters, answer in recorded if "fixture" in parameters]
    pages = [page for answer in answers for page in answer.get("query", {}).get("pages", [answer])]
    files = [page for page in pages if "extmetadata" in page.get("imageinfo", [{}])[0]]
    for page in files:
        page["imageinfo"][0].setdefault("mediatype", "BITMAP")
    credits = [media.credit for page in files if (media := read_media(page, "Commons"))]
    assert len(credits) >= 0.8 * len(files) > 0
    assert "Pascal Seibt" in [credit.author for credit in credits]
    for credit in credits:
        assert credit.author and "<" not in credit.author and is_free(credit.licence)
        assert credit.source_url.startswith("https://commons.wikimedia.org/")


def media_with(**fields):
    info = {"mediatype": "BITMAP", "descriptionurl": "https://example.org/File:A.png"}
    metadata = {name: {"value": value} for name, value in fields.items()}
    return read_media({"title": "File:A.png", "imageinfo": [info | {"extmetadata": metadata}]}, "W")


@pytest.mark.parametrize(
    "licence", ["CC BY-SA 3.0 de", "cc-by-2.0", "CC0", "Public domain", "GFDL 1.2"]
)
def test_free_licences(licence):
    assert media_with(Artist="A club", LicenseShortName=licence).credit.licence == licence


@pytest.mark.parametrize("licence", ["", "Fair use", "CC BY-NC-SA 4.0", "CC BY-ND 2.0", "PDF only"])
def test_other_licences(licence):
    assert media_with(Artist="A club", LicenseShortName=licence) is None


def test_a_file_that_cannot_be_credited_is_dropped():
    assert media_with(LicenseShortName="CC BY 4.0") is None
    assert media_with(LicenseShortName="CC0").credit.author == "Unknown author"
    assert media_with(Artist="A club", LicenseShortName="CC0", NonFree="true") is None
    assert not media_with(LicenseShortName="CC0", LicenseUrl="javascript:x").credit.licence_url


def test_an_articles_words_links_and_pictures():
    acid = read_article("Acid", enwiki_sources()["Acid"])
    assert acid.summary.startswith("An acid (from the Latin")
    assert not any(mark in acid.text for mark in ("{{", "[[", "<ref", "'''"))
    assert acid.links["Litmus"].heading == 0 < acid.links["Amino acid"].heading
    assert any("Zinc" in caption for caption in acid.pictures.values())
    assert "Acids" in acid.categories and not acid.lists_senses


@pytest.mark.parametrize("title", ["Alien", "Ada", "Argument (disambiguation)"])
def test_a_list_of_senses_is_known_without_the_wikis_help(title):
    assert read_article(title, enwiki_sources()[title]).lists_senses
