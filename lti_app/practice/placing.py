"""Where questions stand on a section's page. Plain data in and out."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from analysis.question import Question, QuestionKind
from epub_tools.book import Block, BlockKind, Section, Span

_END_MATTER = (BlockKind.SUMMARY, BlockKind.GLOSSARY, BlockKind.EXERCISE, BlockKind.REFERENCE)


@dataclass(frozen=True, slots=True)
class Printed:
    """A question's place where the book prints it."""

    covered: Span  # what the live question stands in for; it may be empty
    keeps_stem: bool  # the book's own stays on the page, with its number and any notes on it


def printed_place(question: Question, section: Section, *, keep_stem: bool) -> Printed | None:
    printed = question.printed
    if printed is None or printed.section != section.id:
        return None
    stem = question.stem.ranges[-1:] if keep_stem else ()
    if not stem or question.stem.blanks or not printed.start < stem[0].end <= printed.end:
        return Printed(Span(printed.start, printed.end), keeps_stem=False)
    start = stem[0].end
    if question.kind is QuestionKind.OPEN:  # all that it prints but the answer is to be read
        solution = question.solution.ranges if question.solution else ()
        here = (Span(part.start, part.end) for part in solution if part.section == section.id)
        answers = [*section.solutions, *here]
        beside = (part.start for part in answers if start < part.end and part.start < printed.end)
        start = max(start, min(beside, default=printed.end))
    return Printed(trimmed(section, Span(start, printed.end)), keeps_stem=True)


def trimmed(section: Section, span: Span) -> Span:
    """Without the space around it. One with no words is empty, just after the words before it."""
    words = section.text[span.start : span.end].strip()
    end = len(section.text[: span.end].rstrip())
    return Span(end - len(words), end)


def stops(questions: Iterable[Question], section: Section) -> dict[int, list[str]]:
    """The ids of the questions to ask at each offset: where the part that they test has ended."""
    asked = defaultdict(list)
    for question in sorted(questions, key=lambda question: _tested_up_to(question, section)):
        offset = _next_break(section, _tested_up_to(question, section))
        asked[offset].append(question.id)
    return dict(asked)


def page_order(question: Question, section_id: str) -> float:
    """Sorts questions much as the page has them, without its text."""
    here = (part for part in (question.printed, question.passage) if part)
    return next((part.end for part in here if part.section == section_id), math.inf)


def _tested_up_to(question: Question, section: Section) -> int:
    """Without a passage, it follows all the teaching, but still no glossary."""
    passage = question.passage
    if passage and passage.section == section.id:
        return passage.end
    recaps = (BlockKind.SUMMARY, BlockKind.GLOSSARY)
    late = (b.start for b in section.blocks if b.kind in recaps and 2 * b.start > len(section.text))
    end = next(late, len(section.text))
    prose = (b.end for b in section.blocks if b.kind is BlockKind.PROSE and b.end <= end)
    return max(prose, default=end)


def _next_break(section: Section, start: int) -> int:
    later = [block for block in section.blocks if block.end >= start]
    for index, block in enumerate(later[:-1]):
        leads_on = section.text[block.start : block.end].rstrip().endswith(":")
        if block.kind is not BlockKind.HEADING and not leads_on and _opens(later[index + 1 :]):
            return block.end
    return later[-1].end if later else len(section.text)


def _opens(blocks: Sequence[Block]) -> bool:
    """Whether these start a new part, as an example or a box inside the same part does not."""
    first = next((block for block in blocks if block.kind is not BlockKind.HEADING), blocks[0])
    if first.worked:
        return False
    return first.kind in _END_MATTER or blocks[0].kind is BlockKind.HEADING
