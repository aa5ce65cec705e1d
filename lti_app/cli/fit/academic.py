"""`foreread fit academic`."""

from collections.abc import Iterator
from pathlib import Path

import click

from analysis.fitting.academic import count_documents, pack
from analysis.fitting.datasets.rated_sets import read_rows
from analysis.text.english.frequency import ACADEMIC_TABLE
from epub_tools.book import BlockKind
from epub_tools.read import read_book
from lti_app.cli.model_output import model_output

# The table ships, so each source's licence must allow commercial use.
ARTICLE_FILES = ("data/vital-leads/leads.jsonl.xz", "data/wikispeedia/articles.jsonl.xz")
TEXTBOOKS = (
    "books/textbooks/openstax-anatomy-physiology-cnx.epub",
    "books/textbooks/openstax-microeconomics-3e-converted.epub",
    "books/textbooks/openstax-python-converted.epub",
    "books/text-only/introduction-anthropology.epub",
)


def _documents(corpus: Path) -> Iterator[str]:
    for name in ARTICLE_FILES:
        click.echo(f"Counting {name}", err=True)
        yield from (row["text"] for row in read_rows(corpus / name))
    for name in TEXTBOOKS:
        click.echo(f"Counting {name}", err=True)
        for section in read_book(corpus / name).sections:
            blocks = (block for block in section.blocks if block.kind is BlockKind.PROSE)
            yield "\n".join(section.text[block.start : block.end] for block in blocks)


@click.command("academic")
@click.argument("corpus", type=click.Path(exists=True, file_okay=False, path_type=Path))
@model_output()
def command(corpus: Path, output: Path | None) -> None:
    """Count the academic frequency table from the articles and books in CORPUS."""
    table = count_documents(_documents(corpus))
    output = output or ACADEMIC_TABLE
    output.write_bytes(pack(table))
    click.echo(f"Wrote {len(table.documents):,} words and pairs to {output}.")
