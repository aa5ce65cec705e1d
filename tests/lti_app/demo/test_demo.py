"""The commands that start the app, run as a user would."""

import os
import socket
import subprocess
import sys
import zipfile
from contextlib import contextmanager

import pytest
import requests

from tests.needs import ROOT


def foreread(*arguments, **options):
    command = [sys.executable, "-m", "lti_app", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, **options)


@contextmanager
def demo(**options):
    command = [sys.executable, "-m", "lti_app", "demo", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            yield dict(process.stdout.readline().split() for _ in range(2))
        finally:
            process.terminate()


def test_the_demo_runs_from_the_wheel_alone(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "installed")

    # `python -m` looks in the working folder before it looks at the checkout.
    with demo(cwd=tmp_path / "installed") as urls, requests.Session() as browser:
        assert "Stability of the Atmosphere" in browser.get(urls["Student:"]).text
        assert "Add a book" in browser.get(urls["Instructor:"]).text
        rebound = browser.get(urls["Instructor:"], headers={"Host": "elsewhere.example"})
        assert rebound.status_code == 400


@pytest.mark.parametrize("command", ["demo", "analyze"])
def test_a_file_that_is_no_epub_gets_one_message_and_leaves_nothing(tmp_path, command):
    book = tmp_path / "book.epub"
    book.write_bytes(b"%PDF-1.7")
    done = foreread(command, book)
    assert (done.returncode, done.stdout) == (1, "")
    assert len(done.stderr.splitlines()) == 1
    assert "PDF" in done.stderr
    assert list(tmp_path.iterdir()) == [book]


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = foreread("demo", "--port", taken.getsockname()[1])
    assert "Choose another with --port" in done.stderr


@pytest.mark.parametrize(
    ("name", "value"),
    [("PUBLIC_URL", ""), ("PUBLIC_URL", "example.edu/foreread"), ("MAX_UPLOAD_MB", "lots")],
)
def test_serve_names_the_setting_that_is_wrong(name, value):
    done = foreread("serve", env=os.environ | {f"FOREREAD_{name}": value})
    assert done.returncode == 1
    assert f"FOREREAD_{name}" in done.stderr
