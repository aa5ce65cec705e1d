"""`foreread fit concepts`"""

from pathlib import Path

import click

from lti_app.cli.main import progress_bar
from lti_app.cli.model_output import model_output
from lti_app.core.errors import Refusal
from lti_app.core.spreadsheets import read_table


@click.command("concepts")
@click.argument("books", nargs=-1, required=True, type=click.Path(dir_okay=False, path_type=Path))
@click.option(
    "--terms",
    required=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder with NAME.terms.tsv (columns href and term) for each NAME.epub.",
)
@model_output()
def command(books: tuple[Path, ...], terms: Path, output: Path | None) -> None:
    """Fit the concept ranker to the terms that each book's authors define."""
    from analysis.concepts.ranking import RANKER_MODEL, save_ranker
    from analysis.fitting.concepts import fit_ranker, make_example
    from analysis.text.prose import read_prose
    from epub_tools.read import read_book

    examples = []
    with progress_bar() as report:
        for done, path in enumerate(books):
            report(path.name, done / len(books))
            listed, book = listed_terms(terms / f"{path.stem}.terms.tsv"), read_book(path)
            examples.append(make_example(book, read_prose(book), listed))
    save_ranker(fit_ranker(examples), output or RANKER_MODEL)
    found = sum(int(example.taught.sum()) for example in examples)
    click.echo(f"Fitted to {found:,} terms. Wrote {output or RANKER_MODEL}.")


def listed_terms(path: Path) -> list[tuple[str, str]]:
    try:
        rows = read_table(path.read_bytes(), {"href": [], "term": []})
    except Refusal as refusal:
        raise Refusal(f"{path}: {refusal}") from refusal
    return [(row.cells["href"], row.cells["term"]) for row in rows if row.cells["term"]]
