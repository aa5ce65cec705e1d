import subprocess
import time

from lti_app.demo.sample import build_sample
from tests.needs import program


def test_the_sample_is_the_same_bytes_at_another_time(monkeypatch):
    first = build_sample()
    monkeypatch.setattr(time, "time", lambda: 1_900_000_000.0)
    assert build_sample() == first


def test_the_sample_is_a_valid_epub(tmp_path):
    path = tmp_path / "sample.epub"
    path.write_bytes(build_sample())
    check = subprocess.run(
        [program("java"), "-jar", program("epubcheck"), "--failonwarnings", path],
        capture_output=True,
        text=True,
    )
    assert check.returncode == 0, check.stderr
