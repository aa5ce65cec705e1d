"""`foreread fit order`"""

import json
from dataclasses import asdict
from pathlib import Path
from statistics import fmean

import click

from lti_app.cli.model_output import model_output


@click.command("order")
@click.argument(
    "books", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@model_output()
def command(books: tuple[Path, ...], output: Path | None) -> None:
    """Fit the reading order's model to the chapters of BOOKS, and score each book held out."""
    from analysis.fitting.order import (
        FEWEST_CHAPTERS,
        fit_model,
        held_out_scores,
        signals_of_chapters,
    )
    from analysis.order.depth import DEPTH_MODEL
    from epub_tools.read import read_book
    from lti_app.cli.main import progress_bar
    from lti_app.core.errors import Refusal

    signals = {}
    with progress_bar() as report:
        for done, path in enumerate(books):
            report(path.name, done / len(books))
            found = signals_of_chapters(read_book(path))
            if len(found.similarity) >= FEWEST_CHAPTERS:
                signals[path] = found
    if len(signals) < 3:
        raise Refusal(f"Give at least three books of {FEWEST_CHAPTERS} chapters or more.")
    model = fit_model([*signals.values()])
    (output or DEPTH_MODEL).write_text(json.dumps(asdict(model), indent=0) + "\n")
    click.echo(f"Wrote {output or DEPTH_MODEL}.")
    scores = dict(zip(signals, held_out_scores([*signals.values()]), strict=True))
    for path in books:
        click.echo(f"{path.stem}: " + (f"{scores[path]:.3f}" if path in scores else "too short"))
    click.echo(f"mean Spearman, each book held out: {fmean(scores.values()):.3f}")
