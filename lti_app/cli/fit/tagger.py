"""`foreread fit tagger`"""

from pathlib import Path

import click
import fsspec

from analysis.text.tagger import TAGGER_MODEL
from lti_app.cli.main import progress_bar
from lti_app.cli.model_output import model_output

TREEBANK = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command("tagger")
@click.argument("train", type=TREEBANK)
@click.argument("test", type=TREEBANK)
@model_output(folder=True)
def command(train: Path, test: Path, output: Path | None) -> None:
    """Train the tagger on one CoNLL-U file and score it on another."""
    from analysis.fitting.tagger import accuracy, read_treebank, save_tagger, train_tagger

    training, held_out = read_treebank(_read(train)), read_treebank(_read(test))
    with progress_bar() as report:
        pipeline = train_tagger(training, lambda share: report("Training", share))
    save_tagger(pipeline, output or TAGGER_MODEL)
    click.echo(f"Wrote {output or TAGGER_MODEL}.")
    for measure, share in accuracy(pipeline, held_out).items():
        click.echo(f"{measure}: {share:.1%}")


def _read(path: Path) -> str:
    with fsspec.open(path, "rt", compression="infer", encoding="utf-8-sig") as file:
        return str(file.read())
