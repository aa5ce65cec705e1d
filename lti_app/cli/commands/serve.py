"""`foreread serve`"""

import click


@click.command("serve")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", default=8000, show_default=True, type=click.IntRange(1, 65535))
@click.option(
    "--processes", default=2, show_default=True, type=click.IntRange(1), help="Web processes."
)
@click.option("--worker/--no-worker", default=True, help="Run background jobs too (the default).")
def command(host: str, port: int, processes: int, worker: bool) -> None:
    """Serve the app, to be reached through an HTTPS proxy."""
    from lti_app.core.errors import Refusal
    from lti_app.core.settings import read_settings
    from lti_app.core.site import open_site
    from lti_app.server.app import create_app
    from lti_app.server.gunicorn import listen, serve

    settings = read_settings()
    if not settings.public_url:
        raise Refusal(
            "FOREREAD_PUBLIC_URL is not set. Set it to the address at which browsers and the LMS "
            "reach Foreread, such as https://foreread.example.edu. To look around without an "
            "LMS, run `foreread demo`."
        )
    open_site(settings).disconnect()  # so that a fault is one message, not one per process
    serve(
        lambda: create_app(open_site(settings)),
        listen(host, port),
        settings=settings,
        run_jobs=worker,
        workers=processes,
    )
