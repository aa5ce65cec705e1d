"""`foreread analyze`"""

import json
from pathlib import Path
from typing import Any

import click

from analysis.findings import Findings, SectionFindings
from analysis.terms import DEFAULT_READERSHIP
from analysis.text.english.phrasing import why_hard, why_hurdle, why_needed
from epub_tools.book import Book, SectionKind
from lti_app.cli.main import echo_warnings, progress_bar

MOST_IN_ROW = 4  # prerequisites in a row of the table
LABEL_STYLES = {"enrich": "bold red", "examine": "yellow", "dont": "green"}


@click.command("analyze")
@click.argument("path", metavar="BOOK", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print all the findings as JSON.")
@click.option(
    "--report",
    metavar="OUT.html",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write a self-contained page for an author or designer.",
)
@click.option(
    "--model",
    metavar="NAME",
    help='How writing is scored: "default", "paper", or a model from `foreread fit enrichment`.',
)
def command(path: Path, as_json: bool, report: Path | None, model: str | None) -> None:
    """Show what each section teaches, builds on and how hard it is."""
    from lti_app.cli.book_files import BookFile, set_up

    if report and report.exists() and report.samefile(path):
        raise click.BadParameter("That is the book itself. Name a new file.", param_hint="--report")
    file = BookFile(path, setup := set_up(model))
    book, findings = file.outline, file.findings
    if setup.model and setup.settings.wiki_contact:  # a wiki changes, so this is never kept
        from lti_app.core.site import open_site
        from lti_app.wiki.mediawiki import MediaWiki
        from lti_app.wiki.scores import rescore

        with progress_bar() as progress:
            progress("Reading the wiki's links", 0.9)
            wiki = MediaWiki(open_site(setup.settings))
            findings = rescore(file.book, findings, setup.model, wiki)
    if report:
        from lti_app.cli.report import render_report

        report.write_text(render_report(file.book, findings), encoding="utf-8")
    if as_json:
        click.echo(json.dumps(as_data(book, findings)))
        return
    if findings.concepts:
        _print_table(book, findings)
    echo_warnings(file.warnings)
    if report:
        click.echo(f"Wrote {report}.")


def as_data(book: Book, findings: Findings) -> dict[str, Any]:
    return {
        "title": book.title,
        "warnings": [
            {"code": notice.code, "message": notice.message}
            for notice in book.warnings + findings.warnings
        ],
        "sections": [
            {"id": section.id, "href": section.href, "number": section.number, "kind": section.kind}
            | _section_data(findings.sections[section.id], findings)
            for section in book.sections
        ],
        "concepts": [
            {
                "id": concept.id,
                "name": concept.name,
                "aliases": concept.aliases,
                "home": concept.home,
                "definition": concept.definition,
                "excerpt": concept.excerpt,
                "difficulty": concept.difficulty[DEFAULT_READERSHIP],
                "weight": concept.weight,
            }
            for concept in findings.concepts.values()
        ],
        "prerequisites": [
            {
                "concept": edge.concept,
                "needs": edge.needs,
                "probability": edge.probability,
                "evidence": why_needed(edge, findings.concepts),
            }
            for edge in findings.prerequisites
        ],
    }


def _section_data(section: SectionFindings, findings: Findings) -> dict[str, Any]:
    hardness, enrichment = section.hardness, section.enrichment
    hurdles = hardness.hurdles if hardness else ()
    return {
        "title": section.title,
        "words": section.words,
        "minutes": section.minutes,
        "score": hardness.score if hardness else None,
        "label": hardness.label if hardness else None,
        "reasons": [why_hurdle(hurdle, findings.concepts) for hurdle in hurdles],
        "hurdles": [
            {
                "start": hurdle.passage.start,
                "end": hurdle.passage.end,
                "cause": hurdle.cause,
                "concepts": hurdle.concepts,
                "count": hurdle.count,
            }
            for hurdle in hurdles
        ],
        "confusable": hardness.confusable if hardness else (),
        "writing": enrichment
        and {
            "score": enrichment.score,
            "label": enrichment.label,
            "reasons": [why_hard(reason, findings.concepts) for reason in enrichment.reasons],
        },
        "key_concepts": [
            {"id": key.concept, "name": findings.concepts[key.concept].name, "weight": key.weight}
            for key in section.key_concepts
        ],
        "requires": [
            {"section": need.section, "weight": need.weight, "concepts": need.concepts}
            for need in (*section.requires, *section.long_shots)
        ],
        "early_uses": [{"id": use.concept, "burden": use.burden} for use in section.early_uses],
    }


def _print_table(book: Book, findings: Findings) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    from lti_app.curation.strip import LABEL_WORDS

    table = Table(
        Column("Section", ratio=3),
        Column("Min", justify="right"),
        Column("Score", no_wrap=True),
        Column("Writing", justify="right"),
        Column("Teaches", ratio=4),
        Column("Builds on", ratio=2),
        box=box.SIMPLE_HEAD,
        expand=True,
        pad_edge=False,
    )
    short = {section.id: section.number or section.title for section in book.sections}
    parents = {section.parent for section in book.sections}
    for section in book.sections:
        found = findings.sections[section.id]
        if section.kind is not SectionKind.BODY:
            continue
        score = Text()
        if found.hardness:
            label = found.hardness.label
            words = f"{found.hardness.score:3.0f} {LABEL_WORDS[label].lower()}"
            score = Text(words, LABEL_STYLES[label])
        if section.id in parents:
            table.add_row()
        table.add_row(
            Text(section.title, "bold" if section.id in parents else ""),
            f"{max(found.minutes, 1):.0f}" if found.words else "",
            score,
            f"{found.enrichment.score:.0f}" if found.enrichment else "",
            Text(", ".join(findings.headline_concepts(section.id))),
            Text(", ".join(short[need.section] for need in found.requires[:MOST_IN_ROW])),
        )
    console = Console()
    console.print(Text(book.title, "bold"))
    console.print(table)
    defined = sum(bool(concept.definition) for concept in findings.concepts.values())
    click.echo(f"Concepts: {len(findings.concepts):,}, of which the book defines {defined:,}.")
