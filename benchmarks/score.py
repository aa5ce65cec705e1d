"""Score books of the corpus against their answers: python -m benchmarks.score analysis sicp"""

from pathlib import Path

import click

from scoring.measures import mean_scores, score_line
from scoring.trials import TRIALS


@click.command()
@click.argument("trial", type=click.Choice(TRIALS))
@click.argument("books", nargs=-1, required=True)
def main(trial: str, books: tuple[str, ...]) -> None:
    """Score BOOKS, named as their files are in the corpus. docs/data.md explains each measure."""
    rows = []
    for name in (Path(book).name.removesuffix(".epub") for book in books):
        rows.append(TRIALS[trial](name))
        print(score_line(name, rows[-1]), flush=True)
    print(score_line("mean", mean_scores(rows)))


if __name__ == "__main__":
    main()
