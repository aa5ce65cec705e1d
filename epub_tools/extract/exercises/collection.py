"""Gathers exercises and answers page by page, and gives the sections theirs at the end."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from epub_tools.book import Exercise, Section, SectionKind, Span
from epub_tools.extract.exercises import wording
from epub_tools.extract.exercises.items import TITLE, Heading, Item, announcement, find_items
from epub_tools.extract.exercises.keys import Entry, Outline, paired
from epub_tools.extract.exercises.lines import Page
from epub_tools.extract.exercises.parts import exercises_of, without_label
from epub_tools.extract.text import PageWalk
from epub_tools.sections.titles import bare_title, label_of

_WITHOUT_EXERCISES = (SectionKind.FRONT_MATTER, SectionKind.INDEX, SectionKind.REFERENCES)


class Exercises:
    def __init__(self) -> None:
        self._titles: dict[str | None, list[Heading]] = {None: []}
        self._exercises: dict[Entry, Exercise] = {}
        self._answers: dict[Entry, Span] = {}  # without their labels
        self._solutions: defaultdict[str, list[Span]] = defaultdict(list)

    def add_page(self, section: Section, walk: PageWalk) -> None:
        titles = self._titles_over(section)
        if section.kind in _WITHOUT_EXERCISES:
            return
        page = Page(section, walk)
        items = find_items(page, titles)
        for item, exercise, solution in exercises_of(page, items):
            self._exercises[_entry(page, item)] = exercise
            if solution and solution.start < solution.end:
                self._solutions[section.id].append(solution)
        for item in items:
            if item.is_answer:
                self._answers[_entry(page, item)] = without_label(page, Span(item.body, item.end))

    def added_to(self, sections: Sequence[Section]) -> list[Section]:
        outline = Outline(sections)
        texts = {section.id: section.text for section in sections}
        for entry, answer in paired(list(self._exercises), list(self._answers), outline):
            exercise, solution = self._exercises[entry], self._answers[answer]
            stem = texts[entry.section][exercise.stem.start : exercise.stem.end]
            solution = _past_repetition(stem, texts[answer.section], solution)
            # A list of questions under "Solutions" is about chemistry.
            asks = texts[answer.section][solution.start : solution.end].rstrip().endswith("?")
            if exercise.solution is None and solution.start < solution.end and not asks:
                self._solutions[answer.section].append(solution)
                elsewhere = "" if answer.section == entry.section else answer.section
                exercise = replace(exercise, solution=solution, solution_section=elsewhere)
                self._exercises[entry] = exercise
        found: defaultdict[str, list[Exercise]] = defaultdict(list)
        for _, run in groupby(self._exercises, lambda entry: (entry.section, entry.item.headings)):
            entries = list(run)
            topic = _topic(entries[0], outline)
            found[entries[0].section] += (
                replace(exercise, topic=topic) if topic and not exercise.topic else exercise
                for exercise in map(self._exercises.__getitem__, entries)
            )
        return [
            replace(
                section,
                exercises=tuple(found[section.id]),
                solutions=tuple(sorted(self._solutions[section.id], key=lambda span: span.start)),
            )
            for section in sections
        ]

    def _titles_over(self, section: Section) -> list[Heading]:
        """Only a title that announces answers speaks for the sections under it."""
        above = self._titles.get(section.parent, [])
        own = Heading(section.title, TITLE, 0, 2**63, announces=announcement(section.title))
        is_topic = section.number and label_of(section.title) != "appendix"
        if is_topic and wording.SOLUTIONS_TITLE.fullmatch(bare_title(section.title)):
            self._titles[section.id] = above
        else:
            self._titles[section.id] = [*above, own] if above or own.announces == "answers" else []
        return [*above, own]


def _entry(page: Page, item: Item) -> Entry:
    # An empty anchor just before an item has the offset of the white space between the two.
    before = page.text[max(0, item.start - 20) : item.start]
    start = item.start - len(before) + len(before.rstrip())
    end = item.start + len(page.text[item.start : item.end].rstrip())
    pointers = (
        href
        for left, right, href in page.links_in(item.start, item.end)
        if _points(page.text[left:right].strip(), not page.text[item.start : left].strip(), item)
    )
    addresses = (f"{page.section.id}#{anchor}" for anchor in page.anchors_in(start, end))
    return Entry(page.section.id, item, tuple(addresses), tuple(pointers))


def _points(label: str, is_first: bool, item: Item) -> bool:
    """Whether a link leads from an exercise to its own answer or back, and not to another's."""
    is_number = wording.NUMBERED.fullmatch(label) or wording.NAMED.fullmatch(label)
    if is_number:
        return is_first or is_number["number"] == item.number
    return not item.is_answer and wording.ANSWER_LABEL.fullmatch(label.strip("[]() ")) is not None


def _past_repetition(stem: str, text: str, solution: Span) -> Span:
    """Some lists of answers print each question again."""
    question, answer = stem.strip(), text[solution.start : solution.end].lstrip()
    if answer.startswith(question):
        return Span(solution.end - len(answer.removeprefix(question).lstrip()), solution.end)
    return solution


def _topic(entry: Entry, outline: Outline) -> str:
    """The section of its own chapter that a heading above it names."""
    lineage = outline.lineages[entry.section]
    for heading in reversed(entry.item.headings):
        near = [
            section
            for section in outline.named_by(heading)
            if section not in lineage and outline.lineages[section][:-1] == lineage[:-1]
        ]
        if len(near) == 1 and not heading.announces:
            return near[0]
    return ""
