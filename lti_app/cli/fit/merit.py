"""`foreread fit merit`."""

from pathlib import Path

import click

from lti_app.cli.model_output import model_output


@click.command("merit")
@click.argument("corpus", type=click.Path(exists=True, file_okay=False, path_type=Path))
@model_output()
def command(corpus: Path, output: Path | None) -> None:
    """Refit which passages a teacher would assign, on the books in CORPUS."""
    from analysis.fitting.datasets.passages import rated_passages
    from analysis.fitting.merit import fit_merit
    from analysis.models import MODELS
    from analysis.prerequisites.passages.choice import MERIT_MODEL
    from epub_tools.read import read_book

    path = output or MODELS / MERIT_MODEL
    fit_merit(list(rated_passages(corpus, read_book))).save(path)
    click.echo(f"Wrote {path}.")
