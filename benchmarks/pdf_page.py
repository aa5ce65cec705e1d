"""Time to a mid-book page of a PDF on a slow link: `python -m benchmarks.pdf_page [PDF]`.

Each run is a browser context with nothing cached. Each first look is at a page that the server
has yet to draw, and each second look is a classmate's.
"""

import resource
import shutil
import subprocess
import sys
from pathlib import Path
from statistics import median
from urllib.parse import urljoin, urlsplit

import requests
from lxml import html
from playwright.sync_api import sync_playwright

from benchmarks.cold_open import demo
from benchmarks.slow_link import SlowLink
from scoring import CORPUS

RUNS = 5
SCREENS = {
    "Moodle's frame, 880 px": {"viewport": {"width": 880, "height": 530}},
    "Dense, 1280 px": {
        "viewport": {"width": 1280, "height": 800},
        "device_scale_factor": 2,
    },
}
# No animation frame runs while style sheets hold up the first paint.
WATCH = """
  const look = () => {
    const page = document.querySelector('.leaf img')
    if (!page?.complete || !page.naturalWidth) return requestAnimationFrame(look)
    window.shown = [performance.timeOrigin, performance.now(), page.currentSrc]
  }
  requestAnimationFrame(look)
"""


def open_cold(browser, link: SlowLink, path: str, cookies: dict[str, str], screen: dict):
    """Seconds and kilobytes until the section's first page is whole, and its picture's name."""
    with browser.new_context(**screen) as context:
        context.add_cookies([{"name": k, "value": v, "url": link.url} for k, v in cookies.items()])
        context.add_init_script(WATCH)
        page = context.new_page()
        page.goto(link.url + path, wait_until="networkidle")
        while not page.evaluate("window.shown"):
            page.wait_for_timeout(200)
        origin, elapsed, picture = page.evaluate("shown")
    arrived = link.bytes_between(origin / 1000, (origin + elapsed) / 1000)
    return elapsed / 1000, arrived / 1000, Path(picture).stem


def drawing_cost(pdf: Path, picture: str) -> tuple[float, float]:
    """Seconds of CPU and kilobytes for one page, with the start of its process."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [sys.executable, "-m", "epub_tools.facsimile.picture", pdf, *picture.split("-")]
    size = len(subprocess.check_output(command))
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, size / 1000


def main() -> None:
    pdf = Path(sys.argv[1]) if sys.argv[1:] else CORPUS / "books/documents/think-python-2e.pdf"
    with demo(pdf) as (landing, cookies), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        contents = html.fromstring(requests.get(urljoin(landing, "."), cookies=cookies).text)
        sections = contents.xpath("//*[contains(@class, 'contents')]//li[not(ol)]/a/@href")
        # Far enough apart to share no page.
        middle = [urlsplit(urljoin(landing, href)) for href in sections[len(sections) // 2 :: 5]]
        link = SlowLink(middle[0].port)
        for name, screen in SCREENS.items():
            runs = [
                [open_cold(browser, link, url.path, cookies, screen) for _ in range(2)]
                for url in middle[:RUNS]
            ]
            print(name)
            for look, results in zip(("First", "Second"), zip(*runs, strict=True), strict=True):
                seconds, kilobytes, pictures = zip(*results, strict=True)
                print(
                    f"  {look:6} look {median(seconds):5.2f} s (worst {max(seconds):.2f})"
                    f" {median(kilobytes):5.0f} KB"
                )
            cpu, sizes = zip(*(drawing_cost(pdf, picture) for picture in pictures), strict=True)
            print(f"  Drawing a page: {median(cpu):.2f} s of CPU, {median(sizes):.0f} KB")


if __name__ == "__main__":
    main()
