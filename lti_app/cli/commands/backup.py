"""`foreread backup`"""

from pathlib import Path

import click


@click.command("backup")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def command(file: Path) -> None:
    """Write everything to one FILE, even while serving."""
    from lti_app.core.errors import Refusal
    from lti_app.core.settings import read_settings
    from lti_app.core.site import open_site
    from lti_app.server.backups import back_up

    settings = read_settings()
    if not settings.database_url and not settings.sqlite_path.exists():
        raise Refusal(
            f"There is no data in {settings.home}. Set FOREREAD_HOME as the server has it."
        )
    back_up(open_site(settings), file)
    click.echo(f"Wrote {file}. It holds students' work and the signing keys: keep it private.")
