"""`foreread restore`"""

from pathlib import Path

import click


@click.command("restore")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def command(file: Path) -> None:
    """Fill an empty installation from a backup."""
    from lti_app.core.settings import read_settings
    from lti_app.core.site import open_site
    from lti_app.server.backups import restore

    restore(open_site(read_settings()), file)
    click.echo(f"Restored {file}.")
