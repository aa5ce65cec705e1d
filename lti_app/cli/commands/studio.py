"""`foreread studio`"""

import click


@click.command("studio")
@click.argument("course", default="My course")
@click.option("--name", default="Designer", show_default=True, help="Whom the link signs in.")
def command(course: str, name: str) -> None:
    """Print a link that opens the studio for COURSE, with no LMS.

    The course is created if need be. The link works once, within a day, on the server that
    `foreread serve` runs with the same settings.
    """
    from lti_app.core.errors import Refusal
    from lti_app.core.settings import read_settings
    from lti_app.core.site import open_site
    from lti_app.studio.links import make_link

    settings = read_settings()
    if not settings.public_url:
        raise Refusal(
            "FOREREAD_PUBLIC_URL is not set. Set it as for `foreread serve`; on your own computer, "
            "use http://localhost:8000."
        )
    if not course.strip() or not name.strip():
        raise Refusal("The course and the designer each need a name.")
    with open_site(settings).session() as db, db.begin():
        secret = make_link(db, course.strip(), name.strip())
    click.echo(f"{settings.public_url}/studio/{secret}")
