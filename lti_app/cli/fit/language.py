"""`foreread fit language`."""

from pathlib import Path

import click
import msgspec

from analysis.enrichment.readability import LANGUAGE_MODEL
from analysis.fitting.datasets.rated_sets import clear_excerpts
from lti_app.cli.model_output import model_output


@click.command("language")
@click.argument("corpus", type=click.Path(exists=True, file_okay=False, path_type=Path))
@model_output()
def command(corpus: Path, output: Path | None) -> None:
    """Refit the language part of the enrichment score on the CLEAR excerpts in CORPUS."""
    from analysis.fitting.language import fit_language, split_text, text_features

    excerpts = clear_excerpts(corpus / "data")
    model = fit_language(
        [text_features(split_text(excerpt["text"])) for excerpt in excerpts],
        [-excerpt["easiness"] for excerpt in excerpts],
    )
    output = output or LANGUAGE_MODEL
    output.write_bytes(msgspec.json.format(msgspec.json.encode(model)))
    click.echo(f"Wrote {output}.")
