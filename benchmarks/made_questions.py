"""How many sections have questions, and whether made ones have just one right answer.

`sheet` draws questions for a solver who has each one's section and no key.
`score` marks the solver's answers.
"""

import json
import random
import time
from collections import Counter
from itertools import zip_longest
from pathlib import Path

import click

from analysis.pipeline import analyze
from analysis.question import QuestionKind, QuestionSource
from analysis.questions.collection import book_questions
from epub_tools.book import SectionKind
from epub_tools.language import is_english
from epub_tools.read import read_book
from epub_tools.write.quotations import quote
from epub_tools.write.spelling import speller
from lti_app.course.quotations import with_quotations
from scoring import CORPUS
from scoring.answers import book_path

SHELVES = ("textbooks", "text-only", "prerequisites")
LONG_SECTION = 400  # words of prose
LETTERS = "ABCDEF"
INSTRUCTIONS = """\
# Answering the sheet

Each `sheet-N.md` has questions, each under the text of the section that it tests. Read no other
file. For each sheet, write `answers-N.tsv` beside it, with a line of these fields for each
question, and tabs between them:

1. The question's number.
2. Your answer, in letters. For a choice, one letter. For a matching, the letter for each numbered
   meaning in turn, as `BCA`. For an ordering, the steps from first to last, as `CABD`.
3. Any second answer that a student who knows the section could fairly defend, in the same form,
   or `-` if there is none. An option that is merely tempting is not defensible.
4. A remark, if you wish.

Score them with `python -m benchmarks.made_questions score FOLDER KEYS`.
"""


@click.group(help=__doc__)
def main():
    pass


def questions_of(book):
    """The findings, the questions, and the CPU time of the second beside that of the first."""
    tagged, start = [], time.process_time()
    findings = with_quotations(book, analyze(book, keep=tagged.append))
    analysed = time.process_time()
    questions = book_questions(book, findings, speller(book), *tagged)
    return findings, questions, (time.process_time() - analysed) / (analysed - start)


@main.command()
@click.argument("names", nargs=-1)
def reach(names):
    """Count the long body sections that have two questions or more."""
    shelved = (path for shelf in SHELVES for path in (CORPUS / "books" / shelf).glob("*.epub"))
    for path in map(book_path, names) if names else sorted(shelved):
        book = read_book(path)
        if not is_english(book):
            continue
        findings, questions, cost = questions_of(book)
        long = [
            section.id
            for section in book.sections
            if section.kind is SectionKind.BODY
            and findings.sections[section.id].words >= LONG_SECTION
        ]
        every = Counter(question.section for question in questions)
        marked = Counter(q.section for q in questions if q.kind is not QuestionKind.OPEN)
        served, by_marked = (sum(has[section] >= 2 for section in long) for has in (every, marked))
        made = sum(question.source is QuestionSource.MADE for question in questions)
        print(
            f"{path.stem}: {served} of {len(long)} ({served / len(long):.0%}); "
            f"{by_marked} without open questions; {made} made; {cost:.0%} more time",
            flush=True,
        )


@main.command()
@click.argument("folder", type=Path)
@click.argument("keys", type=Path)
@click.argument("names", nargs=-1, required=True)
@click.option("--size", default=150)
@click.option("--per-file", default=50)
@click.option("--seed", default=0)
def sheet(folder, keys, names, size, per_file, seed):
    """Draw evenly from the named books. The sheets go to FOLDER, and the answers to KEYS."""
    chance, by_book = random.Random(seed), []
    for name in names:
        book = read_book(book_path(name))
        sections = {section.id: section for section in book.sections}
        made = [q for q in questions_of(book)[1] if q.source is QuestionSource.MADE]
        chance.shuffle(made)
        by_book.append([(name, sections[question.section], question) for question in made[:size]])
    drawn = [each for row in zip_longest(*by_book) for each in row if each][:size]
    drawn.sort(key=lambda each: (each[0], each[1].id))

    folder.mkdir(parents=True, exist_ok=True)
    (folder / "README.md").write_text(INSTRUCTIONS)
    for first in range(0, len(drawn), per_file):
        parts, last = [], None
        for number, (name, section, question) in enumerate(drawn[first:][:per_file], first + 1):
            if section is not last:
                text = quote(section, 0, len(section.text)).text
                parts.append(f"# {name}: {section.title}\n\n{text}")
            parts.append(written_out(number, question))
            last = section
        (folder / f"sheet-{first // per_file + 1}.md").write_text("\n\n".join(parts) + "\n")
    answers = {
        number: {"book": name, "id": question.id, "key": "".join(LETTERS[n] for n in question.key)}
        for number, (name, _, question) in enumerate(drawn, 1)
    }
    keys.write_text(json.dumps(answers, indent=1))


def written_out(number, question):
    prompts = (f"{place}. {prompt.text}" for place, prompt in enumerate(question.prompts, 1))
    options = (f"{LETTERS[place]}. {option.text}" for place, option in enumerate(question.options))
    heading = f"## Question {number} ({question.kind})"
    return "\n".join((heading, question.stem.text, *prompts, *options))


@main.command()
@click.argument("folder", type=Path)
@click.argument("keys", type=Path)
def score(folder, keys):
    """Mark FOLDER's answers. A question that has none counts against the figure."""
    lines = (
        line for path in folder.glob("answers-*.tsv") for line in path.read_text().splitlines()
    )
    given = {row[0].strip(): row[1:] for row in (line.split("\t") for line in lines)}
    outcomes = Counter()
    for number, question in json.loads(keys.read_text()).items():
        verdict = outcome(question["key"], given.get(number, []))
        outcomes[verdict] += 1
        if verdict != "sound":
            print(number, question["book"], verdict, question["key"], given.get(number), sep="\t")
    print(f"{dict(outcomes)}: {outcomes['sound'] / outcomes.total():.1%} sound")


def outcome(key, fields):
    if len(fields) < 2:
        return "unanswered"
    answer, second = (field.strip().upper() for field in fields[:2])
    if answer != key:
        return "another answer"
    return "sound" if second == "-" else "a second answer"


if __name__ == "__main__":
    main()
