"""`foreread fit terms`."""

from pathlib import Path

import click

from lti_app.core.files import open_files
from lti_app.core.settings import read_settings
from lti_app.library.readerships import read_ratings, readership_name, save_readership

WEAK = 0.4  # a correlation below which a built-in readership is the safer choice


@click.command("terms")
@click.argument("survey", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--name", "title", help="Such as “First-year nurses”.  [default: the file's name]")
@click.option(
    "--method", type=click.Choice(["nu-svr", "least-squares"]), default="nu-svr", show_default=True
)
def command(survey: Path, title: str | None, method: str) -> None:
    """Fit a new readership to its ratings of some terms.

    SURVEY is a CSV file with the columns "term" and "rating", from 1 (plain) to 5
    (unintelligible). About 40 terms are enough, and a term may have a row for each rater.
    """
    from analysis.fitting.terms import fit_readership, held_out_score

    title = " ".join((title or survey.stem).split())
    name = readership_name(title)
    ratings = read_ratings(survey.read_bytes())
    correlation, error = held_out_score(ratings, method)
    save_readership(open_files(read_settings()), fit_readership(name, title, ratings, method))

    click.echo(f"Fitted “{title}” to {len(ratings)} terms.")
    click.echo(f"On terms left out of the fit: r = {correlation:.2f}, mean error {error:.2f}.")
    if correlation < WEAK:
        click.echo("That is weak. Rate more terms, from everyday words to rare technical ones.")
    click.echo(f"Pick it in a course, or run: foreread terms FILE --readership {name}")
