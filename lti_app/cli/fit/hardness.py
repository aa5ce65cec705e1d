"""`foreread fit hardness`."""

from pathlib import Path

import click
import msgspec

from lti_app.cli.model_output import model_output


@click.command("hardness")
@click.argument("corpus", type=click.Path(exists=True, file_okay=False, path_type=Path))
@model_output()
def command(corpus: Path, output: Path | None) -> None:
    """Refit how hard a section's ideas are, on the model-labelled books in CORPUS."""
    from analysis.fitting.datasets.hardness import rated_books
    from analysis.fitting.hardness import fit_hardness
    from analysis.hardness.model import HARDNESS_MODEL
    from epub_tools.read import read_book

    model = fit_hardness([rated for *_, rated in rated_books(corpus, read_book)])
    output = output or HARDNESS_MODEL
    output.write_bytes(msgspec.json.format(msgspec.json.encode(model)))
    click.echo(f"Wrote {output}.")
