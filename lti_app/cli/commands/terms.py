"""`foreread terms`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from analysis.terms import DEFAULT_READERSHIP, HARD, READERSHIPS, HardTerm, Readership
from epub_tools.book import SectionKind
from lti_app.cli.main import echo_warnings, progress_bar
from lti_app.core.errors import Refusal

if TYPE_CHECKING:
    from lti_app.cli.book_files import BookFile

UNTAUGHT = {SectionKind.FRONT_MATTER, SectionKind.INDEX, SectionKind.REFERENCES}


@click.command("terms")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--readership",
    "name",
    metavar="NAME",
    default=DEFAULT_READERSHIP,
    show_default=True,
    help=f"{', '.join(READERSHIPS)}, or one from `foreread fit terms`.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON, for scripts.")
def command(file: Path, name: str, as_json: bool) -> None:
    """List the terms that a readership will find hard, the most troublesome first.

    FILE is an EPUB, Markdown, HTML, Word, text or PDF file.
    """
    import msgspec

    from lti_app.cli.book_files import BookFile, set_up

    # A built-in readership comes with the release, and loading it would import the whole model.
    readers = name if name in READERSHIPS else _find(name)
    source = BookFile(file, setup := set_up())
    book = source.outline
    echo_warnings(book.warnings)
    key = ("terms", source.key, setup.tagger_key, readers)
    readership, terms = setup.cache.recall(
        key, tuple[Readership, list[HardTerm]], lambda: _rated(source, _find(name))
    )

    if as_json:
        found = {"readership": readership.name, "threshold": HARD, "terms": terms}
        click.echo(msgspec.json.format(msgspec.json.encode(found)))
        return
    click.echo(f"{readership.title}: {len(terms) or 'none'} rated above {HARD} out of 5.")
    if terms:
        titles = {section.id: section.title for section in book.sections}
        width = max(len(hard.term) for hard in terms)
        click.echo(f"\nRating  Uses  {'Term':{width}}  First used in")
        for hard in terms:
            place = titles[hard.section]
            click.echo(f"{hard.difficulty:6.2f}  {hard.count:4}  {hard.term:{width}}  {place}")


def _rated(source: "BookFile", readership: Readership) -> tuple[Readership, list[HardTerm]]:
    from analysis.terms.checker import hard_terms
    from analysis.text.prose import read_prose
    from epub_tools.language import is_english

    book, tagger = source.book, source.setup.settings.tagger
    if not is_english(book):
        raise Refusal(f"{source.path.name} is not in English. Only English terms can be rated.")
    # A contents page or an index would otherwise be the first use of every term.
    taught = tuple(section for section in book.sections if section.kind not in UNTAUGHT)
    book = replace(book, sections=taught or book.sections)
    with progress_bar() as report:
        prose = read_prose(book, tagger=tagger, progress=lambda share: report("Reading", share))
    return readership, hard_terms(prose, readership)


def _find(name: str) -> Readership:
    from analysis.terms.rating import shipped_readerships
    from lti_app.core.files import open_files
    from lti_app.core.settings import read_settings
    from lti_app.library.readerships import readership_name, saved_readerships

    saved = saved_readerships(open_files(read_settings()))
    known = {readership.name: readership for readership in (*shipped_readerships(), *saved)}
    if readership_name(name) not in known:
        raise Refusal(
            f"There is no readership “{name}”. Choose one of {', '.join(known)}, "
            "or make it with `foreread fit terms`."
        )
    return known[readership_name(name)]
