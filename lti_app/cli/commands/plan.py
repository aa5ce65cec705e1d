"""`foreread plan`: the reading that prepares for a goal."""

import difflib
import json
import re
import textwrap
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from analysis.findings import Findings
from epub_tools.book import Book, Section
from lti_app.cli.main import echo_warnings
from lti_app.core.errors import Refusal

if TYPE_CHECKING:
    from analysis.learning.plans.planner import Plan, Step
    from lti_app.cli.book_files import BookFile

LISTS = ("--goal", "--known")
INDENT, WIDTH = "    ", 88


class ListOptions(click.Command):
    """Accepts `--goal A B`, which click knows only as `--goal A --goal B`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spelt_out: list[str] = []
        option = None
        for arg in args:
            if arg.startswith("--"):
                option = arg if arg in LISTS else None
            elif option and spelt_out[-1] != option and not arg.lower().endswith(".epub"):
                spelt_out.append(option)
            spelt_out.append(arg)
        return super().parse_args(ctx, spelt_out)


@click.command("plan", cls=ListOptions)
@click.argument("path", metavar="BOOK", type=click.Path(dir_okay=False, path_type=Path))
@click.option(
    "--goal", "goals", metavar="ID...", multiple=True, required=True, help="What to reach."
)
@click.option("--known", metavar="ID...", multiple=True, help="What the reader knows already.")
@click.option(
    "--minutes", type=click.IntRange(min=0), help="The most time to spend before the goals."
)
@click.option("--sections", "thorough", is_flag=True, help="Prepare with whole sections.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def command(
    path: Path,
    goals: tuple[str, ...],
    known: tuple[str, ...],
    minutes: int | None,
    thorough: bool,
    as_json: bool,
) -> None:
    """Print the passages that prepare for a goal.

    An ID is a section's id, number or title, or a concept. A chapter stands for its sections.
    """
    from analysis.learning.plans.course_map import map_course
    from analysis.learning.plans.planner import make_plan
    from lti_app.cli.book_files import BookFile, set_up

    file = BookFile(path, set_up())
    book, findings = file.outline, file.findings
    course = map_course(findings)
    sections, concepts = _look_up(goals, book, findings)
    knowledge = course.knowing(*_look_up(known, book, findings))
    plan = make_plan(
        course, knowledge, sections=sections, concepts=concepts, budget=minutes, thorough=thorough
    )
    plan = _with_chapters_whole(plan, book, set(sections))
    echo_warnings(file.warnings)
    click.echo((_as_json if as_json else _as_text)(plan, file))


def _look_up(names: Iterable[str], book: Book, findings: Findings) -> tuple[list[str], list[str]]:
    """The sections and the concepts that were named. Ids come first and titles last."""
    meanings: dict[str, tuple[bool, str]] = {}
    for name, is_section, target in (
        *((section.number, True, section.id) for section in book.sections if section.number),
        *((c.name, False, c.id) for c in findings.concepts.values()),
        *((name, False, c.id) for c in findings.concepts.values() for name in (c.id, *c.aliases)),
        *((section.title, True, section.id) for section in book.sections),
        *((title, True, s.id) for s in book.sections if (title := _without_number(s))),
    ):
        meanings.setdefault(_folded(name), (is_section, target))
    exact = {section.id: (True, section.id) for section in book.sections}

    sections, concepts = [], []
    for name in names:
        folded = _folded(name)
        forms = folded, folded.removesuffix("s"), re.sub(r"^(chapter|section|§) ?", "", folded)
        meaning = exact.get(name) or next(filter(None, map(meanings.get, forms)), None)
        if meaning is None:
            close = difflib.get_close_matches(folded, meanings)
            hint = f"Did you mean {' or '.join(map(repr, close))}? " if close else ""
            raise Refusal(
                f"The book has no section or concept {name!r}. {hint}`foreread analyze` lists them."
            )
        is_section, target = meaning
        if is_section:
            sections += _with_subsections(book, target)
        else:
            concepts.append(target)
    return sections, concepts


def _folded(name: str) -> str:
    """A name as a keyboard gives it: a book has curly apostrophes, long dashes and accents."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    plain = re.sub(r"['’\u0300-\u036f]", "", letters)
    return " ".join(re.sub(r"[-\u2010-\u2015]", " ", plain).split()).rstrip(".,;")


def _without_number(section: Section) -> str:
    return section.title.split(section.number, 1)[-1].lstrip(".: ") if section.number else ""


def _with_subsections(book: Book, section_id: str) -> list[str]:
    family = [section_id]
    for section in book.sections:
        if section.parent in family:
            family.append(section.id)
    return family


def _with_chapters_whole(plan: "Plan", book: Book, goals: set[str]) -> "Plan":
    """One step for a goal and all its subsections."""
    top: dict[str, str] = {}
    for section in book.sections:
        top[section.id] = top[section.parent] if section.parent in goals else section.id
    parts = [step for step in plan.steps if step.kind == "goal" and step.section in goals]
    families = defaultdict(list)
    for step in parts:
        families[top[step.section]].append(step)
    steps = []
    for step in plan.steps:
        if step not in parts:
            steps.append(step)
        # It stands where the last of them stood, so after all that any of them needs.
        elif step is (family := families[top[step.section]])[-1]:
            head = next(part for part in family if part.section == top[step.section])
            steps.append(replace(head, minutes=sum(part.minutes for part in family)))
    return replace(plan, steps=tuple(steps))


def _as_json(plan: "Plan", file: "BookFile") -> str:
    from lti_app.course.step_quotations import text_of

    findings = file.findings

    def described(step: "Step") -> dict[str, object]:
        is_read = step.kind != "extra" and (step.kind != "goal" or step.reminders)
        return {
            "section": step.section,
            "title": findings.sections[step.section].title,
            "heading": step.heading,
            "kind": step.kind,
            "minutes": step.minutes,
            "reason": step.reason,
            "concepts": [findings.concepts[concept].name for concept in step.concepts],
        } | ({"text": text_of(step, file.section(step.section))} if is_read else {})

    summary = {
        "steps": [*map(described, plan.steps)],
        "extras": [*map(described, plan.extras)],
        "preparation_minutes": plan.minutes,
        "coverage": plan.coverage,
    }
    return json.dumps(summary, indent=2, ensure_ascii=False)


def _as_text(plan: "Plan", file: "BookFile") -> str:
    from lti_app.course.step_quotations import passage_of

    lines = []
    for number, step in enumerate(plan.steps, 1):
        section = file.section(step.section)
        lines += [f"{number:2}. {step.heading} ({step.minutes:g} min)", INDENT + step.reason]
        if passage := passage_of(step, section):
            lines += [f"{INDENT}From {section.title}:", "", *_indented(passage.text)]
        lines.append("")
    if plan.preparation or plan.known or plan.coverage < 1:
        lines.append(
            f"Preparation: {plan.minutes:g} min. With what is known, "
            f"that covers {plan.coverage:.0%} of the prerequisites."
        )
    else:
        lines.append("Nothing needs to be read first.")
    if plan.extras:
        lines.append("\nOptional, and may help:")
    lines += [f"{INDENT}{step.heading} ({step.minutes:g} min)" for step in plan.extras]
    return "\n".join(lines)


def _indented(text: str) -> Iterator[str]:
    """Each line is wrapped alone, so that code and lists keep their shape."""
    margin = f"{INDENT}| "
    for line in text.split("\n"):
        yield from textwrap.wrap(line, WIDTH, initial_indent=margin, subsequent_indent=margin) or [
            margin.rstrip()
        ]
