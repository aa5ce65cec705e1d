"""`foreread fit readerships`."""

from pathlib import Path

import click
import msgspec

from analysis.fitting.datasets.rated import (
    background_ratings,
    complex_ratings,
    second_language_ratings,
    well_read_ratings,
)
from analysis.terms import READERSHIPS, Readership
from analysis.terms.estimate import MODEL
from analysis.terms.rating import SHIPPED


@click.command("readerships")
@click.argument("corpus", type=click.Path(exists=True, file_okay=False, path_type=Path))
def command(corpus: Path) -> None:
    """Refit the term model and the built-in readerships on the ratings in CORPUS."""
    from analysis.fitting.terms import fit_readership, fit_term_model

    data = corpus / "data"
    model = fit_term_model(complex_ratings(data, "train", "trial"), background_ratings(data))
    MODEL.write_bytes(msgspec.json.encode(model))
    others = {
        "second-language": second_language_ratings(data),
        "well-read": well_read_ratings(data),
    }
    readerships = [
        Readership("general", READERSHIPS["general"], weights=(0, 0, 1), intercept=0),
        *(
            fit_readership(name, READERSHIPS[name], ratings, "least-squares")
            for name, ratings in others.items()
        ),
    ]
    SHIPPED.write_bytes(msgspec.json.format(msgspec.json.encode(readerships)))
    click.echo(f"Wrote {MODEL} and {SHIPPED}.")
