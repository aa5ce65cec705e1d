"""The rule for skips, in a copy of the files that hold it, with and without a corpus beside it."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.needs import ROOT


@pytest.mark.parametrize(
    ("has_corpus", "need", "status", "says"),
    [
        (False, "corpus('a.epub')", 0, "want of a corpus: 1"),
        (True, "corpus('a.epub')", 1, "CI must run every test. the corpus has no a.epub"),
        (False, "program('no-such-program')", 1, "CI must run every test"),
    ],
)
def test_ci_excuses_a_skip_only_where_there_is_no_corpus(has_corpus, need, status, says, tmp_path):
    project = tmp_path / "project"
    for file in ("scoring/__init__.py", "tests/__init__.py", "tests/needs.py", "tests/skips.py"):
        (project / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / file, project / file)
    (project / "test_a.py").write_text(f"from tests import needs\ndef test_a(): needs.{need}")
    if has_corpus:
        (tmp_path / "shared").mkdir()
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-p", "tests.skips", "test_a.py"],
        cwd=project,
        env={"CI": "true", "PATH": os.environ["PATH"], "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == status and says in done.stdout
