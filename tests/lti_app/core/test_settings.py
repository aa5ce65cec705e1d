import pytest
from click.testing import CliRunner

from lti_app.cli.main import main
from lti_app.core.settings import read_settings


@pytest.mark.parametrize(
    ("name", "remedy"),
    [
        ("FOREREAD_DATABSE_URL", "Did you mean FOREREAD_DATABASE_URL?"),
        ("FOREREAD_DB_URL", "Did you mean FOREREAD_DATABASE_URL?"),
        ("FOREREAD_PORT", "Unset it."),
    ],
)
def test_a_misspelt_setting_is_refused_before_any_data_is_made(monkeypatch, tmp_path, name, remedy):
    monkeypatch.setenv(name, "postgresql://foreread:secret@localhost/foreread")
    result = CliRunner().invoke(main, ["backup", str(tmp_path / "backup.zip")])
    assert (result.exit_code, result.stderr) == (1, f"Error: {name} is not a setting. {remedy}\n")
    assert not (tmp_path / "home").exists()


def test_what_kubernetes_says_of_a_service_named_foreread_is_no_setting(monkeypatch):
    plain = read_settings()
    monkeypatch.setenv("FOREREAD_SERVICE_HOST", "127.0.0.1")
    monkeypatch.setenv("FOREREAD_PORT", "tcp://127.0.0.1:8000")
    monkeypatch.setenv("FOREREAD_WEB_PORT_8000_TCP_PROTO", "tcp")
    assert read_settings() == plain
