"""What a page looks up about a book, which would otherwise take a walk through all of it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from analysis.findings import Findings, Hardness
from analysis.order.chapters import chapters_of, subtrees
from epub_tools.book import Book, PrintPage, Resource, Section

TOP = ""  # the parent of the sections that have none


@dataclass(frozen=True)
class BookIndex:
    sections: dict[str, Section]
    titles: Mapping[str, str]  # by section, for use out of context
    children: Mapping[str, list[Section]]
    chapters: Mapping[str, str]  # for each section in a chapter, the chapter's id
    minutes: Mapping[str, float]  # to read each section that has been analysed
    words: Mapping[str, int]  # of the same sections
    hardness: Mapping[str, Hardness]  # of each section that has been judged
    hardness_bounds: list[Hardness]  # the lowest and the highest that have each label
    resources: Mapping[str, Resource]  # by path
    print_pages: Mapping[str, tuple[str, PrintPage]]  # with its section's id, by lower-case label


def index_of(book: Book, findings: Findings) -> BookIndex:
    sections = {section.id: section for section in book.sections}
    children = defaultdict(list)
    print_pages: dict[str, tuple[str, PrintPage]] = {}
    for section in book.sections:
        children[section.parent or TOP].append(section)
        for page in section.pages:
            print_pages.setdefault(page.label.casefold(), (section.id, page))
    words, tree = {key: found.words for key, found in findings.sections.items()}, subtrees(book)
    hardness = {key: found.hardness for key, found in findings.sections.items() if found.hardness}
    return BookIndex(
        sections,
        _titles(sections),
        dict(children),
        {part.id: head.id for head in chapters_of(book, words) for part in tree[head.id]},
        {key: found.minutes for key, found in findings.sections.items()},
        words,
        hardness,
        _bounds(hardness.values()),
        {resource.path: resource for resource in book.resources},
        print_pages,
    )


def _bounds(judged: Iterable[Hardness]) -> list[Hardness]:
    rising = sorted(judged, key=lambda each: each.score)
    ends = ({each.label: each.score for each in order} for order in (rising[::-1], rising))
    return [Hardness(score, label) for end in ends for label, score in end.items()]


def _titles(sections: Mapping[str, Section]) -> dict[str, str]:
    repeats = Counter(section.title for section in sections.values())
    titles = {}
    for section in sections.values():
        vague = not section.number and (repeats[section.title] > 1 or " " not in section.title)
        titles[section.id] = section.title
        if vague and section.parent:
            titles[section.id] += f" ({sections[section.parent].title})"
    return titles
