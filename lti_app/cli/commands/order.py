"""`foreread order`"""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import click

from lti_app.cli.main import echo_warnings
from lti_app.core.errors import Refusal

if TYPE_CHECKING:
    from analysis.order.collection import Collection
    from lti_app.cli.book_files import BookFile

AS_GIVEN = "surrogateescape"


@click.command("order")
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option(
    "--method",
    type=click.Choice(["default", "paper", "given"]),
    default="default",
    help="Teach before use; the method of Murshed et al.; or check the order as given.",
)
@click.option(
    "--form",
    type=click.Choice(["tfidf", "frequency"]),
    default="tfidf",
    show_default=True,
    help="How the paper's method weighs words.",
)
@click.option("--pin", "pins", type=(str, int), multiple=True, metavar="ITEM PLACE")
@click.option("--before", type=(str, str), multiple=True, metavar="ITEM ITEM")
@click.option("--leave-out", multiple=True, metavar="ITEM")
@click.option("--goal", "goals", multiple=True, metavar="ITEM", help="Keep only what leads to it.")
@click.option("--weeks", type=click.IntRange(1), help="Split into weeks of even reading time.")
@click.option(
    "--against",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Measure the order against the one in this text file, which has an item on each line.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def command(paths: tuple[Path, ...], **options: Any) -> None:
    """Find a reading order for files, a folder, or a book's chapters, and check it.

    Files may be EPUB, Markdown, HTML, Word, text or PDF. An ITEM is a file's path or name, or a
    chapter's title or number.
    """
    from lti_app.cli.book_files import BookFile, set_up
    from lti_app.cli.source_files import source_files

    if options["method"] != "default" and any(map(options.get, ("pins", "before", "goals"))):
        raise Refusal("--pin, --before and --goal need the default method. Drop --method.")
    setup, against = set_up(), options["against"]
    files = {str(path): BookFile(path, setup) for path in source_files(paths, against)}
    for path, file in files.items():
        echo_warnings(file.outline.warnings, f"{path}: ")
    given = against and against.read_bytes()
    key = ("order", repr([*files, options]), given, [file.analysis_key for file in files.values()])
    # As bytes, since a path need not be valid text.
    printed = setup.cache.recall(
        key, bytes, lambda: _ordered(files, **options).encode(errors=AS_GIVEN)
    )
    click.echo(printed.decode(errors=AS_GIVEN))


def _ordered(
    files: dict[str, "BookFile"],
    method: str,
    form: Literal["tfidf", "frequency"],
    pins: tuple[tuple[str, int], ...],
    before: tuple[tuple[str, str], ...],
    leave_out: tuple[str, ...],
    goals: tuple[str, ...],
    weeks: int | None,
    against: Path | None,
    as_json: bool,
) -> str:
    """What the command prints. Each source's id is its path."""
    from dataclasses import asdict, replace

    from analysis.order.collection import collect
    from analysis.order.measures import distance
    from analysis.order.suggestions import by_the_paper, suggest
    from analysis.order.syllabus import Reading, Syllabus, tidied
    from analysis.order.weeks import in_weeks
    from epub_tools.convert.draft import decode
    from lti_app.studio.board import board_of
    from lti_app.studio.csv_json import as_data

    books = {path: file.book for path, file in files.items()}
    collection = collect(books, {path: file.findings for path, file in files.items()})

    def key(name: str) -> str:
        return _find_item(collection, name)

    left_out = set(map(key, leave_out))
    for name in (*goals, *(name for name, _ in pins), *(name for two in before for name in two)):
        if key(name) in left_out:
            raise Refusal(f"“{name}” is left out, yet another option needs it. Drop one of them.")
    syllabus = Syllabus(
        tuple(Reading(chapter) for chapter in collection.chapters if chapter not in left_out),
        tuple((key(first), key(second)) for first, second in before),
        tuple(map(key, goals)),
    )
    if not syllabus.readings:
        raise Refusal("Everything is left out. Keep at least one item.")
    readings, reasons = syllabus.readings, None
    if method == "paper":
        readings, reasons = by_the_paper(collection, books, readings, form)
    elif method == "default":
        places = {key(name): place - 1 for name, place in pins}
        readings = suggest(collection, books, syllabus, pins=places)
    readings = in_weeks(collection, readings, weeks or 0)

    board = board_of(collection, tidied(replace(syllabus, readings=readings), collection))
    result = as_data(collection, board)
    for number, (item, line) in enumerate(zip(result["order"], board.lines, strict=True)):
        item["path"] = line.part.source
        item["reason"] = reasons[number] if reasons else item["reason"]
    if against:
        names = filter(None, map(str.strip, decode(against.read_bytes()).splitlines()))
        listed = list(map(key, names))
        ours = [reading.key for reading in readings if reading.key in listed]
        given = [item for item in listed if item in ours]
        if len(ours) < 2:
            raise Refusal(
                f"{against.name} names {len(ours) or 'none'} of the items in the order, so there "
                "is nothing to compare. List at least two, one on each line."
            )
        result["distance"] = asdict(distance(ours, given))
    return json.dumps(result, ensure_ascii=False, indent=2) if as_json else _as_text(result)


def _find_item(collection: "Collection", name: str) -> str:
    """The key of the chapter or document that a person means."""
    from lti_app.studio.csv_json import names_of, plain

    parts = [collection.part(key) for key in collection.chapters]
    ending = Path(name).parts
    found = [part for part in parts if Path(part.source).parts[-len(ending) :] == ending] or [
        part for part in parts if plain(name) in names_of(part)
    ]
    if len(found) != 1:
        raise Refusal(
            f"“{name}” names {len(found) or 'none'} of the items. "
            "Give one file's path, or one chapter's title or number."
        )
    return found[0].key


def _as_text(result: dict[str, Any]) -> str:
    from lti_app.core.templating import count_of
    from lti_app.studio.board import some_of

    lines, week, count = [], None, len(result["order"])
    several = len({item["path"] for item in result["order"]}) > 1
    for place, item in enumerate(result["order"], 1):
        if item["week"] != week:
            week = item["week"]
            lines.append(click.style(f"Week {week}", underline=True))
        first, last = item["free_to_move"]
        notes = [f"{item['minutes']:.0f} min", *([item["path"]] if several else [])]
        notes += [f"can move from {first} to {last}"] if 0 < last - first < count - 1 else []
        lines.append(f"{place:>3}. {click.style(item['title'], bold=True)} ({', '.join(notes)})")
        lines += [f"     {words}" for words in (item["reason"], *item["cautions"])]
    untaught = count_of(len(result["gaps"]), "concept is", "concepts are")
    lines.append(f"\n{untaught} used before being taught.")
    for words, absent in (("Used before it is taught", False), ("Never taught", True)):
        names = [gap["concept"] for gap in result["gaps"] if (gap["taught_at"] is None) == absent]
        lines += [f"{words}: {some_of(names, 20)}"] if names else []
    if result["in_passing"]:
        lines.append(f"Met only in passing: {some_of(result['in_passing'], 20)}")
    sections, passages = result["mend"], result["mend_passages"]
    if sections or passages:
        minutes = sum(part["minutes"] for part in (*sections, *passages))
        counts = ((len(passages), "passage"), (len(sections), "section"))
        added = " and ".join(count_of(count, noun) for count, noun in counts if count)
        lines.append(f"To mend it, add {added} ({minutes:.0f} min):")
        lines += [f"     {part['concept']}, from {part['title']}" for part in passages]
        lines += [f"     {part['title']}" for part in sections]
    if apart := result.get("distance"):
        lines.append(
            f"Against the given order: Euclidean {apart['euclidean']:.3f}, "
            f"Manhattan {apart['manhattan']}, Spearman {apart['spearman']:.3f}"
        )
    return "\n".join(lines)
