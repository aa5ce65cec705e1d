"""The pictures in questions. Those of staff have addresses among the book's own files."""

import hashlib
import re
from collections.abc import Mapping
from io import BytesIO

from sqlalchemy.orm import Session

from lti_app.core.database import insert_into
from lti_app.core.errors import Refusal
from lti_app.core.images import as_webp
from lti_app.core.site import Site
from lti_app.tables.practice import QuestionPicture

FOLDER = "files/question-pictures/"
LARGEST_MB = 5
MEDIA_TYPES = {
    "png": "image/png",
    "jpg": "image/jpeg",
    "gif": "image/gif",
    "webp": "image/webp",
    "svg": "image/svg+xml",
}
_OPENINGS = {
    "png": rb"\x89PNG",
    "jpg": rb"\xff\xd8\xff",
    "gif": rb"GIF8",
    "webp": rb"RIFF....WEBP",
    "svg": rb"(?:\xef\xbb\xbf)?\s*(?:<[?!].{0,2000}?)?<svg\b",
}


def picture_name(content: bytes) -> str:
    """By what it holds, whatever it was called. So one picture is stored once."""
    if len(content) > LARGEST_MB * 2**20:
        raise Refusal(f"It has a picture of over {LARGEST_MB} MB.")
    for suffix, opening in _OPENINGS.items():
        if re.match(opening, content, re.S):
            return f"{hashlib.sha256(content).hexdigest()[:20]}.{suffix}"
    raise Refusal("It has a picture that is not a PNG, JPEG, GIF, WebP or SVG.")


def store_pictures(db: Session, course_id: int, pictures: Mapping[str, bytes]) -> None:
    for name, content in pictures.items():
        row = {"course_id": course_id, "name": name, "content": content}
        db.execute(insert_into(db, QuestionPicture).values(row).on_conflict_do_nothing())


def shrunk(_site: Site, content: bytes) -> bytes:
    """For `run_alone`, as a photograph unpacks to more than a web process holds."""
    return as_webp(BytesIO(content)).read()
