"""The operator's settings, from `FOREREAD_*` variables."""

import os
import re
from collections.abc import Set
from dataclasses import dataclass, fields
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

import click
import msgspec

from analysis.enrichment import DEFAULT_MODEL
from lti_app.core.errors import Refusal

PREFIX = "FOREREAD_"
# The tests' own variable, and those that Kubernetes makes for a service named "foreread".
NOT_A_SETTING = re.compile(r"_CORPUS=|_SERVICE_(HOST|PORT)|_PORT_\d+_(TCP|UDP)|_PORT=(tcp|udp)://")

Limit = Annotated[int, msgspec.Meta(gt=0)]


@dataclass(frozen=True)
class Settings:
    home: Path
    public_url: str = ""  # where browsers and the LMS reach us, without a final slash
    database_url: str = ""  # of PostgreSQL; without it, SQLite in `home`
    files_url: str = ""  # of S3; without it, a folder in `home`
    tagger: str | None = None
    enrichment_model: str = DEFAULT_MODEL
    max_upload_mb: Limit = 2048
    # For one browser, in each web process. A page with a hundred figures is a hundred reads.
    reads_a_minute: Limit = 3000
    writes_a_minute: Limit = 300
    book_cache_mb: Limit = 48  # in each process
    snapshot_disk_mb: Limit = 4096  # of each machine's disk
    page_cache_mb: Limit = 2048  # of each machine's disk, for pictures of PDFs' pages
    command_cache_mb: Annotated[int, msgspec.Meta(ge=0)] = 512  # of books that commands analysed
    book_minutes: Limit = 30
    book_memory_mb: Limit = 4096
    wiki_contact: str = ""  # the operator's address; without it, no wiki is asked anything
    wiki_api: str = "https://en.wikipedia.org/w/api.php"
    metrics_token: str = ""

    @property
    def sqlite_path(self) -> Path:
        return self.home.absolute() / "foreread.db"


def read_settings() -> Settings:
    values = {"home": click.get_app_dir("foreread")} | {
        name.removeprefix(PREFIX).lower(): value.strip()
        for name, value in os.environ.items()
        if name.startswith(PREFIX) and value.strip() and not NOT_A_SETTING.search(f"{name}={value}")
    }
    _refuse_unknown(values.keys())
    if "public_url" in values:
        values["public_url"] = _origin(values["public_url"])
    try:
        return msgspec.convert(
            values, Settings, strict=False, dec_hook=lambda _, path: Path(path).expanduser()
        )
    except msgspec.ValidationError as error:
        problem, _, name = str(error).rstrip("`").partition(" - at `$.")
        raise Refusal(f"{PREFIX}{name.upper()} is wrong ({problem}). Mend or unset it.") from error


def _refuse_unknown(names: Set[str]) -> None:
    """A misspelt name would leave the default in force, such as the wrong database."""
    known = [field.name for field in fields(Settings)]
    if unknown := min(names - set(known), default=None):
        meant = get_close_matches(unknown, known, n=1)
        remedy = f"Did you mean {PREFIX}{meant[0].upper()}?" if meant else "Unset it."
        raise Refusal(f"{PREFIX}{unknown.upper()} is not a setting. {remedy}")


def _origin(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.netloc or parts.path.strip("/"):
        raise Refusal(
            f"{PREFIX}PUBLIC_URL is {url!r}. Give the scheme and host alone, "
            "such as https://foreread.example.edu."
        )
    return f"{parts.scheme}://{parts.netloc.lower()}"
