"""Taking uploaded files into a course, apart from the web process, which parsing would swell."""

import gc
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy.orm import Session

from epub_tools.book import BookError
from lti_app.core.errors import Refusal
from lti_app.core.leftovers import scratch_folder
from lti_app.core.site import Site
from lti_app.core.subprocess import run_alone
from lti_app.course.books import Upload, read_upload
from lti_app.library.editions import take_upload
from lti_app.tables.books import Edition
from lti_app.tables.courses import Launch

if TYPE_CHECKING:  # each upload's process imports this module anew
    from werkzeug.datastructures import FileStorage

# Parsing makes many objects and few cycles. Python's default looks for cycles after every 700.
OBJECTS_BETWEEN_COLLECTIONS = 200_000


def take_uploads(
    site: Site,
    db: Session,
    launch: Launch,
    files: Iterable["FileStorage"],
    replaces: Edition | None = None,
) -> list[Edition]:
    """Store files for the course to adopt, as books or as one book's new edition.

    If any cannot be read, none is stored.
    """
    with scratch_folder(site) as folder:
        named = []
        for number, file in enumerate(files):
            file.save(path := folder / str(number))
            named.append((str(file.filename), path))
        stored = run_alone(site.settings, _take, launch.id, named, replaces and replaces.id)
    return [db.get_one(Edition, edition_id) for edition_id in stored]


def _take(
    site: Site, launch_id: str, files: list[tuple[str, Path]], replaces_id: str | None
) -> list[str]:
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    with ExitStack() as opened, site.session() as db:
        uploads = [_read(name, path, opened) for name, path in files]
        launch = db.get_one(Launch, launch_id)
        replaces = db.get_one(Edition, replaces_id) if replaces_id else None
        return [take_upload(site, db, launch, upload, replaces).id for upload in uploads]


def _read(name: str, path: Path, opened: ExitStack) -> Upload:
    try:
        file = opened.enter_context(path.open("rb"))
        return read_upload(name, file, opened.enter_context(path.with_suffix(".epub").open("w+b")))
    except BookError as error:
        raise Refusal(f"“{name}” was not added. {error}") from error
