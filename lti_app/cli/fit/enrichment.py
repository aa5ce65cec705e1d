"""`foreread fit enrichment`."""

from datetime import datetime
from pathlib import Path

import click

DAY = click.DateTime(["%Y-%m-%d"])
SMALL = 100  # labelled sections


@click.command("enrichment", context_settings={"show_default": True})
@click.argument(
    "books", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@click.option("--name", default="fitted", help="By which to select the model.")
@click.option("--since", type=DAY, default="2008-01-01", help="The first day of versions to match.")
@click.option("--until", type=DAY, default="2010-12-31", help="The last.")
@click.option("--low", default=0.1, help="The immaturity below which a section needs no help.")
@click.option("--high", default=0.3, help="The immaturity above which it does.")
@click.option(
    "--keep-vandalism", is_flag=True, help="Count blanked and reverted versions, as the paper does."
)
def command(
    books: tuple[Path, ...],
    name: str,
    since: datetime,
    until: datetime,
    low: float,
    high: float,
    keep_vandalism: bool,
) -> None:
    """Fit the enrichment paper's model to BOOKS, labelled by a wiki's history.

    A section counts as needing help if the versions of articles that are most like it were soon
    rewritten. Set FOREREAD_WIKI_CONTACT first. A run that is stopped resumes from the cache.
    """
    from analysis.fitting.enrichment import REFITS, fit_enrichment
    from analysis.fitting.wiki.tune_set import Period, sample_sections
    from analysis.pipeline import analyze
    from analysis.text.prose import read_prose
    from epub_tools.read import read_book
    from lti_app.cli.main import progress_bar
    from lti_app.core.settings import read_settings
    from lti_app.core.site import open_site
    from lti_app.library.enrichment_models import check_name, save_model
    from lti_app.wiki.mediawiki import MediaWiki

    check_name(name)
    if not 0 < low <= high:
        raise click.BadParameter("It must be above 0, and at most --high.", param_hint="--low")
    if not 2000 < since.year <= until.year < 3000 or since > until:
        raise click.BadParameter("It must be from 2001 up to --until.", param_hint="--since")
    site = open_site(read_settings())
    wiki, period, samples = MediaWiki(site), Period(since.date(), until.date()), []
    with progress_bar() as progress:
        for path in dict.fromkeys(books):

            def report(share: float, step: str = path.name) -> None:
                progress(step, share)

            report(0)
            book = read_book(path)
            findings = analyze(book, tagger=site.settings.tagger)
            found = sample_sections(
                book,
                read_prose(book),
                findings,
                wiki,
                period,
                keep_vandalism=keep_vandalism,
                progress=report,
            )
            click.echo(f"{path.name}: {len(found)} sections matched to versions of articles.")
            samples += found
    fit = fit_enrichment(samples, low, high)
    save_model(site.files, name, fit.model)

    click.echo(f"The tune set has {fit.enrich} sections to enrich and {fit.dont} to leave.\n")
    click.echo(f"{'':18}{'Weight':>8}{f'Mean of {REFITS} refits':>20}{'Variance':>10}")
    for stability in fit.stability:
        doubt = "" if stability.keeps_sign else "  changes sign"
        click.echo(
            f"{stability.name:18}{stability.weight:8.3f}{stability.mean:20.3f}{stability.variance:10.3f}{doubt}"
        )
    click.echo()
    if fit.enrich + fit.dont < SMALL:
        click.echo("That is a small tune set. Give more books before you rely on the weights.")
    if any(term.weight < 0 for term in fit.stability[:-1]):
        click.echo("A weight is negative, so this model rates some harder writing as easier.")
    click.echo(f"Try it with: foreread analyze BOOK --model {name}")
    click.echo(f"Select it with: FOREREAD_ENRICHMENT_MODEL={name}")
