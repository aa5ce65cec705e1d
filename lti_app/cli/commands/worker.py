"""`foreread worker`"""

import click


@click.command("worker")
def command() -> None:
    """Run background jobs: analyse books and send grades."""
    from lti_app.core.settings import read_settings
    from lti_app.server.gunicorn import run_worker

    run_worker(read_settings())
