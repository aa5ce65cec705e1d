"""`foreread fit readerships`."""

from pathlib import Path

import click
import msgspec

from analysis.fitting.datasets.rated_sets import (
    background_ratings,
    complex_ratings,
    second_language_ratings,
    well_read_ratings,
)
from analysis.terms import READERSHIPS, Readership
from analysis.terms.estimate import TERM_MODEL
from analysis.terms.rating import SHIPPED
from lti_app.cli.model_output import model_output


@click.command("readerships")
@click.argument("corpus", type=click.Path(exists=True, file_okay=False, path_type=Path))
@model_output(folder=True)
def command(corpus: Path, output: Path | None) -> None:
    """Refit the term model and the built-in readerships on the ratings in CORPUS."""
    from analysis.fitting.terms import fit_readership, fit_term_model

    data = corpus / "data"
    model = fit_term_model(complex_ratings(data, "train", "trial"), background_ratings(data))
    others = {
        "second-language": second_language_ratings(data),
        "well-read": well_read_ratings(data),
    }
    readerships = [
        Readership("general", READERSHIPS["general"], weights=(0, 0, 1), intercept=0),
        *(
            fit_readership(name, READERSHIPS[name], ratings, "least-squares", model)
            for name, ratings in others.items()
        ),
    ]
    folder = output or TERM_MODEL.parent
    (folder / TERM_MODEL.name).write_bytes(msgspec.json.encode(model))
    (folder / SHIPPED.name).write_bytes(msgspec.json.format(msgspec.json.encode(readerships)))
    click.echo(f"Wrote {TERM_MODEL.name} and {SHIPPED.name} to {folder}.")
