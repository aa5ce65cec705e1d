"""The API's rules, against a real MediaWiki and faults in front of it."""

import time
from dataclasses import replace
from datetime import UTC, datetime
from io import BytesIO

import pytest
from PIL import Image

from lti_app.core.errors import Refusal
from lti_app.wiki import client as rules
from lti_app.wiki.client import WikiClient, WikiError
from lti_app.wiki.mediawiki import MediaWiki
from tests.wikis.standin import cut, forward, hang, lagged, reply, standing_in, status, trickle
from tests.wikis.stock import NARROW_PICTURE, sample_titles

EARLY, LATE = datetime(2001, 1, 1, tzinfo=UTC), datetime(2011, 1, 1, tzinfo=UTC)


@pytest.fixture
def waits():
    return []


@pytest.fixture
def client(waits):
    return WikiClient("operator@example.edu", sleep=waits.append)


def has_acid(client, standin):
    return client.pages(standin.api, titles="Acid").find("Acid")["title"] == "Acid"


def test_titles_are_normalised_and_redirects_followed(wiki):
    asked = ["acid", "ANOVA", "Analysis_of_variance", "No such page", "Bad[title", "A|B"]
    found = wiki.articles([*asked, "Ring", "Suanpan", "Special:Random", "User:Admin"])
    assert {name: article.title for name, article in found.items()} == {
        "acid": "Acid",
        "ANOVA": "Analysis of variance",
        "Analysis_of_variance": "Analysis of variance",
    }
    assert found["ANOVA"].aliases == ("ANOVA",)
    assert found["acid"].url.endswith("Acid")


def test_titles_go_fifty_at_a_time_and_are_asked_once_for_all_books(site, standin):
    titles = [f"{'Long name ' * 9}{number}" for number in range(119)] + ["Acid"]
    assert list(MediaWiki(site).articles(titles)) == ["Acid"]
    assert [len(call.parameters["titles"].split("|")) for call in standin.calls] == [50, 50, 20, 1]
    assert list(MediaWiki(site).articles(titles)) == ["Acid"]
    assert len(standin.calls) == 4


def test_every_request_names_the_operator_and_yields_to_lag(wiki, standin):
    wiki.articles(["Acid"])
    for call in standin.calls:
        assert call.agent.startswith("Foreread/") and "(operator@example.edu)" in call.agent
        assert call.parameters["maxlag"] == "5"


def test_nothing_is_asked_without_a_contact(site):
    with pytest.raises(Refusal, match="FOREREAD_WIKI_CONTACT"):
        MediaWiki(replace(site, settings=replace(site.settings, wiki_contact="")))


def test_a_continued_list_is_merged(client, standin):
    pages = client.pages(standin.api, titles="Anarchism", prop="revisions", rvlimit=70)
    assert len({edit["revid"] for edit in pages.find("Anarchism")["revisions"]}) == 300
    assert len(standin.calls) == 5


def test_a_history_starts_with_the_revision_that_stood_then(wiki):
    whole = wiki.history("Anarchism", EARLY, LATE)
    since = datetime(2002, 10, 1, tzinfo=UTC)
    standing = sum(revision.time < since for revision in whole) - 1
    assert len(whole) == 300
    assert wiki.history("Anarchism", since, LATE) == whole[standing:]
    assert wiki.versions([whole[0].id])[whole[0].id].startswith("Anarchism is the political")
    assert wiki.editors("Anarchism")["en>The Cunctator"] >= 1


def test_senses_are_the_titles_with_a_bracket(wiki):
    assert wiki.senses("mercury") == ["Mercury (element)", "Mercury (planet)"]
    for name in ("%02d", "../up", "~~~", "&lt;", "Talk:", "__init__", "C++", "水" * 100):
        assert wiki.senses(name) == [] == list(wiki.articles([name]))


def test_only_free_files_come_and_with_their_credit(wiki):
    titles = [f"File:{title} {kind}.png" for title in sample_titles().values() for kind in "AB"]
    found = wiki.media(titles)
    assert found and all(title.endswith(" A.png") for title in found)
    media = next(iter(found.values()))
    assert (media.credit.author, media.credit.licence) == ("The Weather Club", "CC BY-SA 4.0")
    assert Image.open(BytesIO(wiki.thumbnail(media))).width == 960


def test_media_come_from_the_shared_repository_that_the_wiki_names(wiki, standin, real_wiki):
    with standing_in(real_wiki) as commons:
        root = commons.api.removesuffix("/api.php")
        shared = {"local": False, "scriptDirUrl": root, "url": f"{root[5:]}/images"}
        standin.script.append(reply({"query": {"repos": [shared, {"local": True, "url": "/i"}]}}))
        media, *_ = wiki.media(
            [f"File:{title} A.png" for title in sample_titles().values()]
        ).values()
        assert wiki.thumbnail(media).startswith(b"\x89PNG")
    assert len(standin.calls) == 1


def test_nothing_is_fetched_from_a_host_that_the_wiki_does_not_declare(wiki, standin):
    media, *_ = wiki.media([f"File:{title} A.png" for title in sample_titles().values()]).values()
    with standing_in() as other:
        with pytest.raises(WikiError, match="media hosts"):
            wiki.thumbnail(replace(media, thumbnail=other.api))
        standin.script.append(status(302, Location=other.api))
        with pytest.raises(WikiError, match="302"):
            wiki.thumbnail(media)
        assert other.calls == []


@pytest.mark.parametrize(
    ("fault", "wait"),
    [(status(429, Retry_After=17), 17), (status(503), 1), (lagged, 5), (cut, 1), (status(200), 1)],
    ids=["429", "503", "maxlag", "cut", "not-json"],
)
def test_a_passing_fault_is_waited_out(client, standin, waits, fault, wait):
    standin.script.append(fault)
    assert has_acid(client, standin)
    assert waits == [wait]


@pytest.mark.parametrize("fault", [hang, trickle])
def test_a_reply_that_never_ends_is_given_up(standin, waits, fault):
    standin.otherwise = fault
    with pytest.raises(WikiError, match="did not answer in time") as raised:
        has_acid(WikiClient("operator@example.edu", timeout=0.05, sleep=waits.append), standin)
    assert raised.value.passing
    assert waits == [1, 2, 4]


@pytest.mark.parametrize("asked", [3600, 10**15])
def test_a_long_wait_is_left_to_the_caller(client, standin, waits, asked):
    standin.script.append(status(429, Retry_After=asked))
    with pytest.raises(WikiError) as raised:
        has_acid(client, standin)
    assert 3600 <= raised.value.wait <= 86_400 and waits == []


def test_an_error_inside_a_good_reply_is_not_tried_again(client, standin):
    with pytest.raises(WikiError, match="toomanyvalues"):
        client.pages(standin.api, titles="|".join(map(str, range(51))))
    assert len(standin.calls) == 1


def test_a_continuation_that_repeats_ends(client, standin):
    standin.otherwise = reply({"continue": {"plcontinue": "1"}, "query": {}})
    assert len(list(client.replies(standin.api, prop="links"))) == 2


def test_a_reply_past_the_limit_is_refused(client, standin, monkeypatch):
    monkeypatch.setattr(rules, "MAX_RESPONSE_BYTES", 1000)
    with pytest.raises(WikiError, match="sent over"):
        client.pages(standin.api, titles="Acid", prop="revisions", rvprop="content")


def test_a_wiki_that_is_not_on_this_machine_gets_a_pause(client, standin, waits, monkeypatch):
    monkeypatch.setattr(rules, "is_local", lambda url: False)
    monkeypatch.setattr(rules, "REQUEST_INTERVAL", 1000)
    assert has_acid(client, standin) and has_acid(client, standin)
    assert waits == [0, pytest.approx(1000, abs=100)]


def test_a_slow_request_is_followed_by_a_pause_of_five_seconds(client, standin, waits, monkeypatch):
    monkeypatch.setattr(rules, "is_local", lambda url: False)
    standin.script.append(lambda handler: (time.sleep(1.1), forward(handler)))
    assert has_acid(client, standin) and has_acid(client, standin)
    assert waits == [0, pytest.approx(5, abs=1)]


def test_a_narrow_bitmap_comes_at_a_standard_width_and_not_as_uploaded(wiki):
    (media,) = wiki.media([f"File:{NARROW_PICTURE}"]).values()
    scaled = wiki.scaled(media)
    assert "/thumb/" in scaled.thumbnail
    assert Image.open(BytesIO(wiki.thumbnail(scaled))).width == 500


def test_work_resumes_after_the_last_batch_that_arrived(site, client, standin):
    titles = [f"Page {number:03}" for number in range(150)]
    standin.script.append(forward)
    standin.otherwise = cut
    with pytest.raises(WikiError, match="cut the connection"):
        MediaWiki(site, client).articles(titles)
    standin.otherwise = forward
    standin.calls.clear()
    MediaWiki(site, client).articles(titles)
    assert [call.parameters["titles"][:8] for call in standin.calls] == ["Page 050", "Page 100"]
