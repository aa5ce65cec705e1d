"""`foreread questions`: the book's own questions, and those made from it."""

import json
import shutil
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from analysis.question import Question, QuestionKind, QuestionSource
from epub_tools.book import Book
from lti_app.cli.main import echo_warnings

if TYPE_CHECKING:
    from lti_app.cli.book_files import BookFile

ANSWER_WIDTH, LEAST_STEM_WIDTH = 26, 30
OUTPUT = click.Path(dir_okay=False, writable=True, path_type=Path)


@click.command("questions")
@click.argument("path", metavar="BOOK", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with each question in full.")
@click.option("--moodle", metavar="OUT.xml", type=OUTPUT, help="Write them as Moodle XML.")
@click.option("--qti", metavar="OUT.zip", type=OUTPUT, help="Write them as QTI 1.2, for Canvas.")
def command(path: Path, as_json: bool, **outputs: Path | None) -> None:
    """List a book's own questions and those made from its text, or export them for an LMS."""
    from lti_app.cli.book_files import BookFile, set_up

    wanted = {form: output for form, output in outputs.items() if output}
    for output in wanted.values():
        if not output.parent.is_dir() or output.resolve() == path.resolve():
            raise click.UsageError(f"{output} is the book itself, or its folder does not exist.")
    file = BookFile(path, set_up())
    questions = file.questions
    echo_warnings(file.warnings)
    if wanted:
        _export(file, questions, wanted)
    if as_json or not wanted:
        click.echo(_as_json(questions) if as_json else _as_table(file.outline, questions))


def _export(file: "BookFile", questions: Sequence[Question], wanted: dict[str, Path]) -> None:
    from epub_tools.container.archive import open_zip
    from lti_app.bank.exports import FORMATS, export_questions, pictures_of
    from lti_app.course.question_markup import draw_all

    book = file.book
    drawn = draw_all(book, questions)
    with file.as_epub() as epub:
        pictures = pictures_of(book, open_zip(epub))
        for form, output in wanted.items():
            output.write_bytes(export_questions(book, drawn, pictures, FORMATS[form]))
            click.echo(f"Wrote {len(drawn):,} questions to {output}.", err=True)


def _answer(question: Question) -> str | None:
    chosen = [question.options[place].text for place in question.key]
    if question.kind is QuestionKind.MATCH:
        pairs = zip(question.prompts, chosen, strict=True)
        return "\n".join(f"{prompt.text}: {option}" for prompt, option in pairs)
    return "\n".join(chosen) or (question.solution and question.solution.text) or None


def _as_json(questions: Sequence[Question]) -> str:
    def described(question: Question) -> dict[str, object]:
        passage = question.passage
        number = {"number": question.number, "tolerance": question.tolerance, "unit": question.unit}
        return {
            "id": question.id,
            "section": question.section,
            "source": question.source,
            "kind": question.kind,
            "stem": question.stem.text,
            "options": [option.text for option in question.options],
            "answer": _answer(question),
            "key": question.key,
            "prompts": [prompt.text for prompt in question.prompts],
            "concepts": question.concepts,
            "passage": passage
            and {"section": passage.section, "start": passage.start, "end": passage.end},
            "printed_in": question.printed and question.printed.section,
            **(number if question.kind is QuestionKind.NUMBER else {}),
        }

    return json.dumps({"questions": [*map(described, questions)]}, indent=2, ensure_ascii=False)


def _as_table(book: Book, questions: Sequence[Question]) -> str:
    if not questions:
        return "No exercises were found in this book, and no questions could be made from it."
    width = max(shutil.get_terminal_size().columns - ANSWER_WIDTH - 24, LEAST_STEM_WIDTH)
    lines = [f"  {'Source':6}  {'Kind':10}  {'Question':{width}}  Answer"]
    for section in book.sections:
        rows = [
            f"  {question.source:6}  {question.kind:10}  {_cut(question.stem.text, width):{width}}"
            f"  {_cut(_answer(question) or '(none printed)', ANSWER_WIDTH)}"
            for question in questions
            if question.section == section.id
        ]
        lines += [section.title, *rows] if rows else []
    sources = Counter(question.source for question in questions)
    marked = sum(question.kind is not QuestionKind.OPEN for question in questions)
    totals = (
        f"From the book: {sources[QuestionSource.BOOK]}. Made: {sources[QuestionSource.MADE]}. "
        f"Marked automatically: {marked}."
    )
    return "\n".join([*lines, "", totals])


def _cut(text: str, width: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= width else line[: width - 1] + "…"
