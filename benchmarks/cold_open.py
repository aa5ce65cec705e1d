"""Time to mid-book text on a slow link: `python -m benchmarks.cold_open EPUB_MIN_JS [BOOK...]`.

EPUB_MIN_JS is `dist/epub.min.js` of the npm package epubjs. Foreread, epub.js on the unpacked
book, and the bare chapter file take turns, each in a browser context with nothing cached.
"""

import gzip
import json
import mimetypes
import os
import re
import shutil
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from urllib.parse import unquote, urljoin, urlsplit
from zipfile import ZipFile

import requests
from playwright.sync_api import sync_playwright

from benchmarks.slow_link import SlowLink
from epub_tools.book import SectionKind
from epub_tools.read import read_book
from scoring import CORPUS

BOOKS = ("openstax-statistics-2e-converted", "openstax-college-physics-2e-converted")
RUNS = 5
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
# No animation frame runs while style sheets hold up the first paint.
WATCH = """
  top.shift ??= 0
  new PerformanceObserver(list => list.getEntries().forEach(entry => (top.shift += entry.value)))
    .observe({ type: 'layout-shift', buffered: true })
  const look = () => {
    const pages = [document, ...Array.from(frames, frame => frame.document)]
    const shows = page => page.body?.textContent.includes(PHRASE) && page.body.offsetHeight
    if (pages.some(shows)) top.shown ??= [top.performance.timeOrigin, top.performance.now()]
    else requestAnimationFrame(look)
  }
  if (window === top) requestAnimationFrame(look)
"""
VIEWER = """<!DOCTYPE html><meta name="viewport" content="width=device-width">
<link rel="icon" href="data:,"><script src="/epub.min.js"></script><div id="viewer"></div>
<script>ePub('/').renderTo('viewer', {{width: 340, height: 700}}).display({href})</script>"""


@contextmanager
def static_files(files: dict[str, bytes]):
    packed = {}

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self) -> None:
            name = unquote(self.path[1:])
            if name not in files:
                return self.send_error(404)
            if name not in packed:
                packed[name] = gzip.compress(files[name])
            self.send_response(200)
            self.send_header("Content-Type", mimetypes.guess_type(name)[0] or "text/xml")
            self.send_header("Content-Encoding", "gzip")
            self.send_header("Content-Length", str(len(packed[name])))
            self.end_headers()
            self.wfile.write(packed[name])

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server.server_port
        server.shutdown()


@contextmanager
def demo(path: Path):
    """The answer to a student's sign-in, and its cookies."""
    command = [sys.executable, "-m", "lti_app", "demo", str(path), "--port", "0"]
    with TemporaryDirectory() as home:
        options = {"env": os.environ | {"FOREREAD_HOME": home}, "stdout": subprocess.PIPE}
        with subprocess.Popen(command, text=True, **options) as process:
            try:
                url = next(line for line in process.stdout if "Student" in line).split()[-1]
                with requests.Session() as session:
                    yield session.get(url).url, session.cookies.get_dict()
            finally:
                process.terminate()


def open_cold(browser, link: SlowLink, path: str, phrase: str, cookies: dict[str, str]):
    """Seconds and kilobytes before the text, and the layout shift in the seconds after."""
    with browser.new_context(**PHONE) as context:
        context.add_cookies([{"name": k, "value": v, "url": link.url} for k, v in cookies.items()])
        context.add_init_script(WATCH.replace("PHRASE", json.dumps(phrase)))
        page = context.new_page()
        page.goto(link.url + path, wait_until="commit")
        page.wait_for_load_state("networkidle")
        while not page.evaluate("window.shown"):
            time.sleep(0.2)
        (origin, elapsed), shift = page.evaluate("[shown, shift]")
    return (
        elapsed / 1000,
        link.bytes_between(origin / 1000, (origin + elapsed) / 1000) / 1000,
        shift,
    )


def compare(browser, path: Path, epub_js: bytes) -> None:
    sections = read_book(path).sections
    body = [s for s in sections if s.kind == SectionKind.BODY and len(s.text) > 4000]
    section = body[len(body) // 2]
    phrase = re.search(r"( [a-z]+){6}", section.text)[0]
    with ZipFile(path) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    package = re.search(r'full-path="([^"]+)', files["META-INF/container.xml"].decode())[1]
    viewer = VIEWER.format(href=json.dumps(section.href)).encode()
    files |= {"epub.min.js": epub_js, "viewer.html": viewer}
    with static_files(files) as port, demo(path) as (landing, cookies):
        ours = urlsplit(urljoin(landing, section.id))
        readers = {
            "Foreread": (SlowLink(ours.port), ours.path),
            "epub.js, unpacked": (SlowLink(port), "/viewer.html"),
            "The bare file": (SlowLink(port), urljoin(f"/{package}", section.href)),
        }
        # The first round warms the servers, and is not counted.
        _, *rounds = [
            [open_cold(browser, *reader, phrase, cookies) for reader in readers.values()]
            for _ in range(RUNS + 1)
        ]
    print(f"{path.stem}: {section.title}")
    for name, runs in zip(readers, zip(*rounds, strict=True), strict=True):
        seconds, kilobytes, shifts = zip(*runs, strict=True)
        print(
            f"  {name:18} {median(seconds):5.2f} s (best {min(seconds):.2f})"
            f" {median(kilobytes):5.0f} KB   worst shift {max(shifts):.4f}"
        )


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for name in sys.argv[2:] or BOOKS:
            compare(
                browser, CORPUS / f"books/textbooks/{name}.epub", Path(sys.argv[1]).read_bytes()
            )


if __name__ == "__main__":
    main()
