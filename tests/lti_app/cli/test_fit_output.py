import json

import pytest
from click.testing import CliRunner

from analysis.models import MODELS
from lti_app.cli.fit import language
from lti_app.cli.main import main
from tests import needs


def fit(*arguments):
    return CliRunner().invoke(main, ["fit", *map(str, arguments)])


def shipped_files():
    return {path: path.read_bytes() for path in MODELS.glob("*.json*")}


@pytest.mark.parametrize(
    "command",
    [
        "academic FOLDER",
        "concepts FILE --terms FOLDER",
        "language FOLDER",
        "order FILE",
        "readerships FOLDER",
        "requirements FOLDER",
        "tagger FILE FILE",
    ],
)
def test_a_fit_must_be_told_one_place_to_write(command, tmp_path):
    places = {"FOLDER": tmp_path, "FILE": __file__}
    arguments = [places.get(word, word) for word in command.split()]
    for options in ([], ["-o", tmp_path / "model", "--replace-shipped"]):
        result = fit(*arguments, *options)
        assert result.exit_code == 2 and "Say where the model goes" in result.output


def test_a_fit_does_not_write_over_its_input(tmp_path):
    book = tmp_path / "book.epub"
    book.write_text("kept")
    assert "one of the inputs" in fit("order", book, "-o", book).output
    assert book.read_text() == "kept"


def test_the_shipped_model_is_replaced_only_when_asked(tmp_path, monkeypatch):
    excerpts = language.clear_excerpts(needs.corpus("data"))[:20]
    monkeypatch.setattr(language, "clear_excerpts", lambda _: excerpts)
    before, output = shipped_files(), tmp_path / "new/language.json"
    assert fit("language", tmp_path, "-o", output).exit_code == 0
    assert json.loads(output.read_text())["every_use"] and shipped_files() == before

    monkeypatch.setattr(language, "LANGUAGE_MODEL", tmp_path / "shipped.json")
    assert fit("language", tmp_path, "--replace-shipped").exit_code == 0
    assert language.LANGUAGE_MODEL.read_bytes() == output.read_bytes()
