"""`foreread fit prerequisites`."""

from collections.abc import Mapping
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING

import click

from lti_app.cli.model_output import prepare_output

if TYPE_CHECKING:
    from analysis.fitting.ablation import Performance

EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command("prerequisites")
@click.argument("pairs", type=EXISTING_FILE)
@click.option(
    "--book",
    "books",
    type=(str, EXISTING_FILE),
    multiple=True,
    metavar="DOMAIN BOOK",
    help="Add the signs that a domain's textbook gives. Domains without one are left out.",
)
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the weights, fitted to every domain, as JSON.",
)
def command(pairs: Path, books: tuple[tuple[str, Path], ...], output: Path | None) -> None:
    """Fit and test a prerequisite classifier on a wiki's links, editors and pages.

    PAIRS is a table with the columns "domain", "concept", "candidate" and "label": 1 if the
    candidate must be learnt before the concept, else 0. Both are titles of articles.
    Each domain is scored by a classifier that was fitted to the others.
    """
    from analysis.fitting.ablation import ablate, describe_domain, fit_pairs
    from epub_tools.read import read_book
    from lti_app.cli.labelled_pairs import read_pairs
    from lti_app.cli.main import progress_bar
    from lti_app.core.settings import read_settings
    from lti_app.core.site import open_site
    from lti_app.wiki.mediawiki import MediaWiki

    labels = read_pairs(pairs.read_bytes())
    paths = {name.lower().replace("_", " "): path for name, path in books}
    if unknown := sorted(paths.keys() - labels.keys()):
        known = f"The table has no domain “{unknown[0]}”. It has: {', '.join(labels)}."
        raise click.BadParameter(known, param_hint="--book")
    if output:
        prepare_output(output, (pairs, *paths.values()))
    wiki, domains = MediaWiki(open_site(read_settings())), {}
    with progress_bar() as progress:
        for name in sorted(paths or labels):

            def report(share: float, step: str = name) -> None:
                progress(step, share)

            report(0)
            book = read_book(paths[name]) if paths else None
            given = f"{len(labels[name])} pairs are in the wiki{' and the book' if book else ''}"
            if domain := describe_domain(labels[name], wiki, book, report):
                domains[name] = domain
                click.echo(f"{name}: {len(domain.pairs)} of {given}.")
            else:
                click.echo(f"{name}: left out, as too few of its {given}.")
            titles = {title for pair in labels[name] for title in pair}
            if absent := sorted(titles - wiki.articles(titles).keys()):
                examples = "; ".join(absent[:3])
                click.echo(f"  The wiki lacks {len(absent)} of its titles, such as: {examples}")
    _print_table(ablate(domains))
    if output:
        every = list(domains.values())
        fit_pairs(every, list(every[0].families)).save(output)
        click.echo(f"Wrote {output}.")


def _print_table(table: Mapping[str, Mapping[str, "Performance"]]) -> None:
    names = list(table["All"])
    rows = [["", "Mean", *names]]
    for choice, by_domain in table.items():
        scores = [(outcome.accuracy, outcome.auc) for outcome in by_domain.values()]
        mean = tuple(map(fmean, zip(*scores, strict=True)))
        rows.append([choice, *(f"{share:.1%} / {auc:.2f}" for share, auc in (mean, *scores))])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    click.echo("\nBalanced accuracy / AUC on a domain left out of the fit (chance: 50% / 0.50)")
    for row in rows:
        click.echo("  ".join(map(str.ljust, row, widths)).rstrip())
