"""Serving an app to a real browser, and checking what it shows."""

import threading
from contextlib import contextmanager

import pytest
from werkzeug.serving import make_server

from tests.needs import ROOT

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
CONTROL_CHECK = (ROOT / "tests/lti_app/browsers/controls.js").read_text(encoding="utf-8")
WCAG_22_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]


@contextmanager
def serving(app, host="localhost"):
    """Browsers keep secure cookies for localhost, and count 127.0.0.1 as another site."""
    server = make_server("127.0.0.1", 0, app, threaded=True)
    thread = threading.Thread(target=server.serve_forever, args=(0.02,))
    thread.start()
    try:
        yield f"http://{host}:{server.port}"
    finally:
        server.shutdown()
        thread.join()


def accessibility_faults(page):
    """What axe-core finds against WCAG 2.2 AA on the page as it stands."""
    axe = ROOT / "node_modules/axe-core/axe.min.js"
    if not axe.exists():
        pytest.skip("axe-core is not installed: run `npm install`")
    page.evaluate(axe.read_text())
    found = page.evaluate(
        "tags => axe.run({runOnly: tags, resultTypes: ['violations']})", WCAG_22_AA
    )
    return [(rule["id"], node["html"]) for rule in found["violations"] for node in rule["nodes"]]


def scrolls_sideways(page):
    return page.evaluate("document.documentElement.scrollWidth") > page.viewport_size["width"]
