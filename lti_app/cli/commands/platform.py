"""`foreread platform`"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

import click

from lti_app.core.errors import Refusal

if TYPE_CHECKING:
    from sqlalchemy.orm import Session


@contextmanager
def _database() -> Iterator["Session"]:
    from lti_app.core.settings import read_settings
    from lti_app.core.site import open_site

    site = open_site(read_settings())
    with site.session() as db:
        yield db
        db.commit()
    site.engine.dispose()


@click.group("platform")
def command() -> None:
    """Connect Foreread to Moodle, Canvas or another LMS."""


@command.command()
def invite() -> None:
    """Print an address with which one LMS can register itself, within a week."""
    from lti_app.core.settings import read_settings
    from lti_app.lti import platforms

    with _database() as db:
        url = platforms.invitation_url(db, read_settings())
    click.echo(url)


@command.command()
def admin() -> None:
    """Print an address that opens the admin page once, within 15 minutes."""
    from lti_app.core.settings import read_settings
    from lti_app.lti import platforms
    from lti_app.lti.tickets import issue_ticket
    from lti_app.tables.lti import Purpose

    url = platforms.public_url(read_settings())
    with _database() as db:
        ticket = issue_ticket(db, Purpose.OPEN_ADMIN)
    click.echo(f"{url}/admin/sign-in?ticket={ticket}")


@command.command()
@click.option("--client-id", required=True, help="The id that the LMS gave the tool.")
@click.option("--moodle", metavar="URL", help="A Moodle's address, in place of the four below.")
@click.option("--canvas", metavar="URL", help="A Canvas's address, in place of the four below.")
@click.option("--issuer", help="The platform's id.")
@click.option("--auth-url", help="Its authentication request URL.")
@click.option("--token-url", help="Its access token URL.")
@click.option("--keys-url", help="Its public keyset URL.")
@click.option("--token-audience", help="Its OAuth2 audience, if that is not the token URL.")
@click.option("--name", default="", help="What to call it in lists.")
def add(client_id: str, name: str, **options: str | None) -> None:
    """Register an LMS by hand. Its deployments are learnt from its launches."""
    from lti_app.lti import platforms
    from lti_app.lti.client import Client
    from lti_app.lti.registration import KNOWN_PLATFORMS

    given = {option: value.strip() for option, value in options.items() if value}
    product = next((product for product in KNOWN_PLATFORMS if product in given), "")
    site = given.pop(product, "")
    if given.keys() & KNOWN_PLATFORMS.keys():
        raise Refusal("An LMS is either a Moodle or a Canvas. Give one of the two options.")
    if product:
        client = replace(KNOWN_PLATFORMS[product](site, client_id.strip()), **given)
    elif given.keys() >= {"issuer", "auth_url", "token_url", "keys_url"}:
        client = Client(client_id=client_id.strip(), **given)
    else:
        raise Refusal(
            "The LMS's addresses are missing. Give --moodle URL or --canvas URL, or all of "
            "--issuer, --auth-url, --token-url and --keys-url."
        )
    with _database() as db:
        name = name or site.partition("://")[2].strip("/")
        platform = platforms.add_platform(db, client, name=name, product=product)
    click.echo(f"Platform {platform.id} is {platform.name}. `foreread check` tests it.")


@command.command("list")
def list_() -> None:
    """Show each LMS, and how its grades are getting on."""
    from lti_app.core.templating import count_of
    from lti_app.lti import platforms

    with _database() as db:
        found = platforms.overviews(db)
    if not found:
        click.echo("No LMS is registered. Start with `foreread platform invite`.")
    for overview in found:
        platform = overview.platform
        launched = f"{overview.last_launch:%Y-%m-%d %H:%M} UTC" if overview.last_launch else "never"
        click.echo(
            f"{platform.id}  {platform.name}{'' if platform.enabled else ' (suspended)'}\n"
            f"   issuer {platform.issuer}, client {platform.client_id}\n"
            f"   {count_of(overview.deployments, 'deployment')}, "
            f"{count_of(overview.courses, 'course')}, "
            f"last launch {launched}\n"
            f"   grades: {overview.grades_waiting} waiting, {overview.grades_failed} failed"
        )


@command.command()
@click.argument("number", type=click.IntRange(1, 2**31 - 1))
@click.option("--name")
@click.option("--issuer")
@click.option("--client-id")
@click.option("--auth-url")
@click.option("--token-url")
@click.option("--keys-url")
@click.option("--token-audience", help="Give it empty to use the token URL again.")
@click.option("--resume/--suspend", "enabled", default=None, help="Allow or stop all its traffic.")
def edit(number: int, **options: str | bool | None) -> None:
    """Change a platform, as when the LMS has moved. Its courses and people stay."""
    from sqlalchemy.exc import IntegrityError

    from lti_app.lti import platforms
    from lti_app.lti.registration import require_secure

    with _database() as db:
        platform = platforms.numbered_platform(db, number)
        for option, value in options.items():
            if value is not None:
                setattr(platform, option, value)
        require_secure(platform.auth_url, platform.token_url, platform.keys_url)
        try:
            db.flush()
        except IntegrityError:
            raise Refusal(
                "Another platform has that issuer and client id. Remove it first."
            ) from None
        platforms.refuse_shared_audience(db, platforms.client_of(platform))
    click.echo(
        f"Platform {number} is {platform.name}, {'on' if platform.enabled else 'suspended'}."
    )


@command.command()
@click.argument("number", type=click.IntRange(1, 2**31 - 1))
def remove(number: int) -> None:
    """Forget a platform that no course has used."""
    from sqlalchemy import select

    from lti_app.lti import platforms
    from lti_app.tables.courses import Course

    with _database() as db:
        platform = platforms.numbered_platform(db, number)
        if db.scalar(select(Course.id).filter_by(platform_id=number).limit(1)):
            raise Refusal(
                f"{platform.name} has courses, whose work would be lost. Erase them first, or "
                f"shut it out with `foreread platform edit {number} --suspend`."
            )
        db.delete(platform)
    click.echo(f"Removed {platform.name}.")


@command.command("rotate-key")
@click.option("--now", "at_once", is_flag=True, help="For a leaked key: withdraw it immediately.")
def rotate_key(at_once: bool) -> None:
    """Make a new signing key. It is published for a day before it signs."""
    from lti_app.lti import keyring

    with _database() as db:
        key = keyring.rotate_key(db, at_once=at_once)
    click.echo(f"Key {key.kid} signs from {key.signs_from:%Y-%m-%d %H:%M} UTC.")
