"""`foreread check`"""

import click


@click.command("check")
def command() -> None:
    """Test the public URL, the proxy, and each LMS's keys, clock and services."""
    from lti_app.core.errors import Refusal
    from lti_app.core.settings import read_settings
    from lti_app.core.site import open_site
    from lti_app.core.templating import count_of
    from lti_app.lti.checkup import Health, check_up

    colours = {Health.OK: "green", Health.NOTE: "yellow", Health.FAULT: "red"}
    site, faults = open_site(read_settings()), 0
    with site.session() as db:
        for finding in check_up(db, site.settings):
            verdict = click.style(f"{finding.verdict:<5}", fg=colours[finding.verdict])
            click.echo(f"{verdict}  {finding.subject}. {finding.words}")
            faults += finding.verdict is Health.FAULT
    if faults:
        raise Refusal(f"Found {count_of(faults, 'fault')}. Mend the first, then check again.")
