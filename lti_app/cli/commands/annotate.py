"""`foreread annotate`"""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from lti_app.cli.main import echo_warnings, progress_bar

FILE = click.Path(dir_okay=False, path_type=Path)


@click.command("annotate")
@click.argument("path", metavar="BOOK", type=FILE)
@click.option("-o", "--output", metavar="OUT.epub", type=FILE, required=True, help="The copy.")
def command(path: Path, output: Path) -> None:
    """Write a copy with badges, definitions and "Before you read" links, for any e-reader."""
    import msgspec

    from lti_app.cli.book_files import BookFile, set_up
    from lti_app.core.settings import Settings
    from lti_app.core.site import open_site
    from lti_app.core.templating import count_of
    from lti_app.course.books import Upload, import_book
    from lti_app.course.guides import course_guides
    from lti_app.course.members import local_course, local_user
    from lti_app.ereader.copies import write_copy
    from lti_app.tables.books import Analysis

    if output.exists() and output.samefile(path):
        raise click.BadParameter("That is the book itself. Name a new file.", param_hint="-o")
    if not output.parent.is_dir():
        raise click.BadParameter(f"There is no folder {output.parent}.", param_hint="-o")
    file = BookFile(path, set_up())
    findings = msgspec.json.encode(file.findings)
    with file.as_epub() as epub, TemporaryDirectory() as home, progress_bar() as progress:
        progress("Writing the copy", 0)
        # A course that lasts as long as the command, so that the copy is just a new student's.
        site = open_site(Settings(home=Path(home)))
        with site.session() as db, db.begin():
            course, reader = local_course(db, "Course"), local_user(db, "Reader")
            edition = import_book(site, db, course, reader, Upload(epub, file.sha256, file.book))
            edition.findings, edition.analysis = findings, Analysis.DONE
        with site.session() as db, Path(home, "copy.epub").open("wb") as copy:
            guide = course_guides(db, course)[edition.book_id]
            unplaced = write_copy(site, db, course, reader.id, guide, copy)
        site.disconnect()
        shutil.copyfile(copy.name, output)
    echo_warnings(file.warnings)
    if unplaced:
        click.echo(
            f"Left out {count_of(len(unplaced), 'aid')}, such as on words that are links already.",
            err=True,
        )
    click.echo(f"Wrote {output}")
