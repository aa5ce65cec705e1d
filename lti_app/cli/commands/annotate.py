"""`foreread annotate`"""

import shutil
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from lti_app.cli.main import echo_warnings, progress_bar
from lti_app.core.errors import Refusal

FILE = click.Path(dir_okay=False, path_type=Path)


@click.command("annotate")
@click.argument("path", metavar="BOOK", type=FILE)
@click.option("-o", "--output", metavar="OUT.epub", type=FILE, required=True, help="The copy.")
def command(path: Path, output: Path) -> None:
    """Write a copy with badges, definitions and "Before you read" links, for any e-reader."""
    from lti_app.core.settings import read_settings
    from lti_app.core.site import open_site
    from lti_app.core.templating import count_of
    from lti_app.course.books import import_book, read_upload
    from lti_app.course.guides import course_guides
    from lti_app.course.members import local_course, local_user
    from lti_app.ereader.copies import write_copy
    from lti_app.library.jobs import analyse_now
    from lti_app.tables.books import Analysis, Edition

    if output.exists() and output.samefile(path):
        raise click.BadParameter("That is the book itself. Name a new file.", param_hint="-o")
    if not output.parent.is_dir():
        raise click.BadParameter(f"There is no folder {output.parent}.", param_hint="-o")
    with path.open("rb") as file, TemporaryDirectory() as home, progress_bar() as progress:
        progress("Opening the book", 0)
        upload = read_upload(path.name, file)
        # A course that lasts as long as the command, so that the copy is just a new student's.
        site = open_site(replace(read_settings(), home=Path(home)))
        with site.session() as db, db.begin():
            course, reader = local_course(db, "Course"), local_user(db, "Reader")
            edition = import_book(site, db, course, reader, upload)
        analyse_now(site, edition.id, progress)
        progress("Writing the copy", 1)
        with site.session() as db, Path(home, "copy.epub").open("wb") as copy:
            analysed = db.get_one(Edition, edition.id)
            if analysed.analysis == Analysis.FAILED:
                raise Refusal(analysed.step)
            guide = course_guides(db, course)[edition.book_id]
            unplaced = write_copy(site, db, course, reader.id, guide, copy)
        site.engine.dispose()
        site.queue.storage.close()
        shutil.copyfile(copy.name, output)
    echo_warnings(guide.book.warnings + guide.findings.warnings)
    if unplaced:
        click.echo(
            f"Left out {count_of(len(unplaced), 'aid')}, such as on words that are links already.",
            err=True,
        )
    click.echo(f"Wrote {output}")
