"""`foreread demo`"""

from dataclasses import replace
from io import BytesIO
from pathlib import Path

import click


@click.command("demo")
@click.argument(
    "book", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@click.option("--port", default=8000, show_default=True, type=click.IntRange(0, 65535))
def command(book: Path | None, port: int) -> None:
    """Try Foreread without an LMS, on BOOK or on the sample textbook."""
    from lti_app.cli.main import progress_bar
    from lti_app.core.settings import read_settings
    from lti_app.core.site import open_site
    from lti_app.course.books import read_upload
    from lti_app.demo.app import add_demo_book, create_demo_app
    from lti_app.demo.sample import build_sample
    from lti_app.library.jobs import analyse_now
    from lti_app.server.gunicorn import listen, serve

    with book.open("rb") if book else BytesIO(build_sample()) as file, progress_bar() as report:
        report("Reading the book", 0)
        upload = read_upload(book.name if book else "sample.epub", file)
        listener = listen("127.0.0.1", port)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        real = read_settings()
        # Anyone can sign in to the demo, so it must never open the real data.
        own = replace(real, home=real.home / "demo", database_url="", files_url="", public_url=url)
        site = open_site(own)
        edition = add_demo_book(site, upload)
        analyse_now(site, edition.id, report)
    site.disconnect()

    def announce(web_process: object) -> None:
        if getattr(web_process, "age", 1) == 1:  # not again if it is restarted
            click.echo(f"Instructor: {url}/demo/instructor\nStudent: {url}/demo/student")

    serve(
        lambda: create_demo_app(open_site(own), edition.book_id),
        listener,
        settings=own,
        log_level="WARNING",
        graceful_timeout=1,
        post_worker_init=announce,
    )
