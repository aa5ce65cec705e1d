"""The words that a step of a path has one read."""

from itertools import groupby

from analysis.learning.plans.planner import Step, StepKind
from analysis.text.pace import is_read
from epub_tools.book import Section
from epub_tools.write.quotations import Quotation, quote, verbatim


def passage_of(step: Step, section: Section) -> Quotation | None:
    """None where the step is the whole of `section`."""
    if step.written:
        return verbatim(step.written)
    if step.passage and step.reminders and step.kind in (StepKind.PASSAGE, StepKind.GOAL):
        return quote(section, step.passage.start, step.passage.end)
    return None


def text_of(step: Step, section: Section) -> str:
    """A whole section comes without its exercises and lists of terms, as its minutes do."""
    if passage := passage_of(step, section):
        return passage.text
    runs = (list(blocks) for read, blocks in groupby(section.blocks, is_read) if read)
    return "\n".join(quote(section, run[0].start, run[-1].end).text for run in runs)
