"""Two machines that share PostgreSQL and S3, and neither a folder nor any memory."""

from dataclasses import replace
from urllib.parse import urljoin

import pytest
import requests
from lxml import html

from lti_app.core.site import open_site
from lti_app.server.backups import restore
from tests.nodes import served
from tests.platforms.base import Visit
from tests.platforms.visiting import log_in


@pytest.fixture
def site(cluster_settings, stocked_home):
    site = open_site(cluster_settings)
    restore(site, stocked_home.with_suffix(".zip"))
    yield site
    site.disconnect()


def test_a_login_on_one_node_has_its_launch_on_another(moodle, site, tmp_path):
    (link,) = moodle.pick("1.1")
    first = moodle.app.test_client()
    fields = log_in(first, moodle.lms, Visit(moodle.student, moodle.course, link))
    cookie = first.get_cookie("__Host-foreread")
    elsewhere = replace(site.settings, home=tmp_path / "second")
    with served(elsewhere, "--processes", "1", "--no-worker") as (url, _):

        def second(method, path, **options):
            sent = {"cookies": {cookie.key: cookie.value}, "allow_redirects": False}
            return requests.request(method, urljoin(url, path), **sent, **options)

        landing = second("POST", "/lti/launch", data=fields).headers["Location"]
        assert "already used" in first.post("/lti/launch", data=fields).text
        assert "Air Pressure" in first.get(landing).text
        page = html.fromstring(second("GET", landing).text)
        assert "<svg" in second("GET", urljoin(landing, page.xpath("//figure//img/@src")[0])).text
        assert second("GET", "/lti/jwks").json() == moodle.lms.tool_keys()
        assert second("POST", urljoin(landing, page.get_element_by_id("done").action)).ok
    moodle.work()
    assert link.grades == {moodle.student.id: 10}
