"""`foreread fit passages`."""

from pathlib import Path

import click

from lti_app.cli.model_output import model_output


@click.command("passages")
@click.argument("corpus", type=click.Path(exists=True, file_okay=False, path_type=Path))
@model_output()
def command(corpus: Path, output: Path | None) -> None:
    """Refit which passages of a needed section are needed, on the books in CORPUS."""
    from analysis.fitting.datasets.passages import labelled_passages
    from analysis.fitting.passages import fit_passages
    from analysis.models import MODELS
    from analysis.prerequisites.passages.choice import PASSAGE_MODEL
    from epub_tools.read import read_book

    path = output or MODELS / PASSAGE_MODEL
    fit_passages(list(labelled_passages(corpus, read_book))).save(path)
    click.echo(f"Wrote {path}.")
