"""A second command on a book recalls what the first one found."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from click.testing import CliRunner

from lti_app.cli import cache as command_cache
from lti_app.cli.book_files import BookFile, Setup
from lti_app.cli.cache import FOLDER, open_cache
from lti_app.cli.main import main
from lti_app.core.settings import Settings

COMMANDS = (["analyze"], ["plan", "--goal", "4.2"], ["questions"], ["terms"], ["order"])
HEAVY = {"numpy", "scipy", "spacy", "sqlalchemy", "rich", "fsspec"}


def run(command, book, *options):
    result = CliRunner().invoke(main, [command, str(book), *options, "--json"])
    assert result.exit_code == 0, result.output
    return result.stdout


def test_warm_commands_print_the_same_without_the_analysis(sample_epub, tmp_path):
    cold = [run(command, sample_epub, *options) for command, *options in COMMANDS]
    renamed = shutil.copy(sample_epub, tmp_path / "renamed.epub")
    for (command, *options), expected in zip(COMMANDS, cold, strict=True):
        book = sample_epub if command == "order" else renamed  # an order names its files
        program = [sys.executable, "-X", "importtime", "-m", "lti_app", command, book]
        warm = subprocess.run([*program, *options, "--json"], capture_output=True, text=True)
        assert warm.stdout == expected
        assert not HEAVY & {line.split("|")[-1].strip() for line in warm.stderr.splitlines()}


def test_other_content_another_name_or_another_model_is_analysed_anew(tmp_path):
    notes = tmp_path / "tides.txt"
    notes.write_text("Tides rise twice a day.")
    stamp = notes.stat().st_mtime_ns
    assert '"words": 5' in run("analyze", notes)
    notes.write_text("Tides rise, and recede.")
    os.utime(notes, ns=(stamp, stamp))
    assert '"words": 4' in run("analyze", notes)
    assert '"title": "seas"' in run("analyze", shutil.copy(notes, tmp_path / "seas.txt"))

    kept = len(os.listdir(tmp_path / "home" / FOLDER))
    run("analyze", notes, "--model", "paper")
    assert len(os.listdir(tmp_path / "home" / FOLDER)) == kept + 1


def test_a_tagger_trained_again_under_its_name_is_another(sample_epub, tmp_path):
    (tagger := tmp_path / "tagger").mkdir()

    def key(name):
        settings = Settings(home=tmp_path / "home", tagger=name)
        return repr(BookFile(sample_epub, Setup(settings, None, open_cache(settings))).analysis_key)

    (tagger / "model").write_text("old")
    keys = {key(None), key(str(tagger))}
    (tagger / "model").write_text("newer")
    assert len(keys | {key(str(tagger))}) == 3


@pytest.fixture
def cache(tmp_path):
    cache = open_cache(Settings(home=tmp_path / "home", command_cache_mb=1))
    cache.folder.mkdir(mode=0o700, parents=True)  # as an earlier command leaves it
    return cache


def test_a_new_release_starts_afresh(cache, monkeypatch):
    assert [cache.recall("key", int, make) for make in (lambda: 1, lambda: 2)] == [1, 1]
    monkeypatch.setattr(command_cache, "release", lambda: "later")
    assert cache.recall("key", int, lambda: 3) == 3


@pytest.mark.parametrize("damage", [lambda _: b"", lambda old: old[:-1], bytes.swapcase])
def test_a_damaged_entry_is_made_again(cache, damage):
    cache.recall("key", str, lambda: "first")
    (entry,) = cache.folder.iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert cache.recall("key", str, lambda: "second") == "second"
    assert cache.recall("key", str, lambda: "third") == "second"


def test_a_cache_that_cannot_be_written_is_done_without(cache, tmp_path):
    cache.folder.rmdir()
    cache.folder.write_text("in the way")
    for broken in (cache, open_cache(Settings(home=tmp_path / "home"))):
        assert [broken.recall("key", int, make) for make in (lambda: 1, lambda: 2)] == [1, 2]
        broken.trim()


def test_it_can_be_switched_off(tmp_path):
    off = open_cache(Settings(home=tmp_path / "home", command_cache_mb=0))
    assert [off.recall("key", int, make) for make in (lambda: 1, lambda: 2)] == [1, 2]
    assert not (tmp_path / "home").exists()


def test_it_is_private(cache, tmp_path, monkeypatch):
    cache.folder.chmod(0o777)
    open_cache(settings := Settings(home=tmp_path / "home")).recall("key", int, lambda: 1)
    modes = [path.stat().st_mode & 0o777 for path in (cache.folder, *cache.folder.iterdir())]
    assert modes == [0o700, 0o600]
    monkeypatch.setattr(os, "geteuid", lambda: cache.folder.stat().st_uid + 1)
    assert open_cache(settings).recall("key", int, lambda: 2) == 2


def test_it_keeps_to_its_size_while_many_use_it(cache):
    def use(number):
        content = bytes([number % 8]) * 300_000
        recalled = cache.recall(number % 8, bytes, lambda: content)
        cache.trim()
        return recalled == content

    with ThreadPoolExecutor(4) as threads:
        assert all(threads.map(use, range(48)))
    cache.recall("too large", bytes, lambda: bytes(2**20))
    cache.trim()
    assert 0 < sum(path.stat().st_size for path in cache.folder.iterdir()) <= 2**20
