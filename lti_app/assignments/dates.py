"""Dates in forms. The page's script sends them with a zone; without it they are labelled UTC."""

from datetime import UTC, datetime

from lti_app.core.errors import Refusal

YEARS = range(2000, 2200)


def read_date(text: str) -> datetime | None:
    if not text.strip():
        return None
    try:
        date = datetime.fromisoformat(text.strip())
    except ValueError:
        date = None
    if date is None or date.year not in YEARS:
        raise Refusal(
            f"“{text[:40]}” is not a date. Give a day and a time, with a four-digit year."
        )
    return date.astimezone(UTC) if date.tzinfo else date.replace(tzinfo=UTC)
