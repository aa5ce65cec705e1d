"""Section views a second, beside bare Flask: python -m benchmarks.section_view [BOOK STUDENTS]

wrk, on the same machine, plays students of a class in mid-term. A view is one request, as a browser
test holds it to be; the book's pictures are not counted.
"""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import click
import requests

from benchmarks.campus import LARGEST_BOOK, mid_term
from lti_app.core.site import Site
from lti_app.course.guides import Guide
from lti_app.server.app import create_app
from scoring.answers import book_path
from tests.cluster import free_port, wait_until
from tests.nodes import served
from tests.people import sign_in

READERS = 300
RETURNING = 100
SECONDS = 8
SCRIPT = """
local calls, next = {}, 0
function init()
  for line in io.lines(os.getenv("CALLS")) do
    local path, cookie = line:match("(%S+) (%S+)")
    calls[#calls + 1] = wrk.format("GET", path, {Cookie = cookie, ["Accept-Encoding"] = "br, gzip"})
  end
end
function request()
  next = next % #calls + 1
  return calls[next]
end
"""


def rate(url: str, calls: list[str], folder: Path, seconds: int = SECONDS) -> float:
    (folder / "calls").write_text("\n".join(calls))
    (folder / "calls.lua").write_text(SCRIPT)
    command = ["wrk", "-t1", "-c16", f"-d{seconds}", "-s", str(folder / "calls.lua"), url]
    environment = os.environ | {"CALLS": str(folder / "calls")}
    said = subprocess.run(command, env=environment, check=True, capture_output=True, text=True)
    if "Non-2xx" in said.stdout:
        raise click.ClickException(said.stdout)
    return float(re.findall(r"Requests/sec:\s*(\S+)", said.stdout)[0])


def bare_rate(site: Site, page: bytes, calls: list[str]) -> float:
    """The better of gunicorn's two kinds of worker."""
    home, port, rates = site.settings.home, free_port(), []
    (home / "page").write_bytes(page * (60_000 // len(page) + 1))
    url = f"http://127.0.0.1:{port}"
    command = [sys.executable, "-m", "gunicorn", "benchmarks.bare:app", "-w2", "-b", url[7:]]
    files = {"PAGE": str(home / "page"), "DATABASE": str(site.settings.sqlite_path)}
    for threads in ("--threads=1", "--threads=4"):
        quiet = [*command, threads, "--log-level=error", "--no-control-socket"]
        with subprocess.Popen(quiet, env=os.environ | files) as server:
            try:
                wait_until(lambda: requests.get(f"{url}/ready").ok)
                rates.append(rate(url, calls, home))
            finally:
                server.terminate()
    return max(rates)


def report(site: Site, guide: Guide, students: int) -> None:
    app, home = create_app(site), site.settings.home
    readers = [sign_in(app, f"Student {n}", "student") for n in range(min(students, READERS))]
    weighty = [key for key, section in guide.findings.sections.items() if section.words > 500]

    def views(turn: int) -> Iterator[str]:
        for number, reader in enumerate(readers):
            section = weighty[(10 + number % 40 + turn) % len(weighty)]
            path = reader.url(f"books/{guide.book_id}/{section}")
            yield f"{path} {reader.cookie['name']}={reader.cookie['value']}"

    calls = list(views(0))[:RETURNING]
    bare = bare_rate(site, readers[0].get(calls[0].split()[0]).data, calls)
    print(f"bare Flask and gunicorn: {bare:.0f} a second")
    with served(site.settings) as (url, _):
        rate(url, list(views(0)), home)  # each process loads the course, and meets each student
        again = rate(url, calls, home)
        print(f"{RETURNING} students, each on one section: {again:.0f}, {again / bare:.0%}")
        unseen = [view for turn in range(1, 40) for view in views(turn)]
        first = rate(url, unseen, home)
        print(f"{READERS} students, each view of a new section: {first:.0f}, {first / bare:.0%}")


@click.command()
@click.argument("book", default=LARGEST_BOOK)
@click.argument("students", default=3000)
def main(book: str, students: int) -> None:
    with tempfile.TemporaryDirectory() as home:
        report(*mid_term(Path(home), book_path(book), students), students)


if __name__ == "__main__":
    main()
