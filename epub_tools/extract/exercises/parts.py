"""Takes each exercise of a page apart: its stem, options, solution and what it shares."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from epub_tools.book import BlockKind, Exercise, Span
from epub_tools.extract.exercises import wording
from epub_tools.extract.exercises.items import Item, opens_solution
from epub_tools.extract.exercises.lines import Line, Page, mark, marked
from epub_tools.markup.parser import is_blank

_ALPHABETS = ("abcdefgh", "абвгде", "αβγδε")
_LETTER_IN_A_LINE = re.compile(r"(?:\(|(?<!\S))(?P<letter>[a-hA-H])[.)]\s*")
_LONGEST_TAG = 12  # of a link such as "LO 3.2" before a stem
_LONGEST_CONTEXT = 4000


def exercises_of(page: Page, items: list[Item]) -> Iterator[tuple[Item, Exercise, Span | None]]:
    """Each item that is an exercise, with the solution beside it as printed, label and all."""
    shown = dict(page.shown)
    shared: Span | None = None
    sharers: int | None = 0
    previous: tuple[Item, Exercise] | None = None
    for item in items:
        if previous and previous[0].headings != item.headings:
            shared = None
        if item.lead_in and _instructs(page, item.lead_in):
            shared, sharers = item.lead_in, wording.how_many_share(_text(page, item.lead_in))
        parted = None if item.is_answer else _parted(page, item)
        if parted is None:
            continue
        exercise, printed_solution = parted
        stem = _text(page, exercise.stem)
        context = [shared] if shared and sharers != 0 else []
        sharers = sharers and sharers - 1
        if previous and wording.looks_back(stem):
            context += [*previous[1].context, previous[1].stem]
        for span in (*context, exercise.stem):
            links = page.links_in(span.start, span.end)
            context += [shown[href] for *_, href in links if href in shown]
        exercise = replace(exercise, context=_apart_from(context, Span(item.start, item.end)))
        if (count := wording.how_many_share(stem)) and count > 1:
            shared, sharers = Span(exercise.stem.start, exercise.options_start), count - 1
        for line in page.lines_in(item.start, item.end)[:2]:
            for anchor in filter(None, (element.get("id") for element in line.opens)):
                shown[f"{page.section.id}#{anchor}"] = exercise.stem
        previous = item, exercise
        yield item, exercise, printed_solution


def without_label(page: Page, solution: Span) -> Span:
    for line in page.lines_in(solution.start, solution.end)[:1]:
        is_summary = any(element.tag == "summary" for element in line.opens)
        label = wording.ANSWER_LABEL.match(line.text)
        if line.start >= solution.start and (label or is_summary):
            return Span(line.start + label.end() if label else line.end, solution.end)
    return solution


def _text(page: Page, span: Span) -> str:
    return page.text[span.start : span.end]


def _instructs(page: Page, lead_in: Span) -> bool:
    """A figure that stands between two exercises may belong to either."""
    lines = page.lines_in(lead_in.start, lead_in.end)
    has_prose = any(line.opens and line.opens[-1].tag == "p" for line in lines)
    return has_prose and lead_in.end - lead_in.start <= _LONGEST_CONTEXT


def _apart_from(context: list[Span], printed: Span) -> tuple[Span, ...]:
    kept = [printed]
    for span in context:
        if all(span.end <= other.start or other.end <= span.start for other in kept):
            kept.append(span)
    return tuple(sorted(kept[1:], key=lambda span: span.start))


def _parted(page: Page, item: Item) -> tuple[Exercise, Span | None] | None:
    body, topic = _past_tag(page, item)
    solution = _solution(page, body, item.end)
    stem = Span(body, solution.start if solution else item.end)
    linked = sum(end - start for start, end, _ in page.links_in(stem.start, stem.end))
    if len(_text(page, stem).strip()) <= linked:
        return None  # a worked example, or only a link to an exercise elsewhere
    options_start, options = _options(page, stem)
    if item.is_doubtful and not (options and (solution or item.number)):
        return None
    topic = topic or next((each.link for each in reversed(item.headings) if each.link), "")
    bare = solution and without_label(page, solution)
    exercise = Exercise(item.start, item.end, stem, options_start, options, (), bare, topic=topic)
    return exercise, solution


def _past_tag(page: Page, item: Item) -> tuple[int, str]:
    """Where the stem starts, and the section that a link before its first word leads to."""
    for start, end, href in page.links_in(item.body, item.end)[:1]:
        is_first = not page.text[item.body : start].strip() and end - start <= _LONGEST_TAG
        if is_first and page.text[end : item.end].lstrip()[:1].isupper() and "#" not in href:
            return end, href
    return item.body, ""


def _solution(page: Page, body: int, end: int) -> Span | None:
    lines = page.lines_in(body, end)
    for line in lines[1:]:
        if (element := marked(line, "solution")) is not None:
            return Span(page.spans[element][0], end)
    for line in lines[1:]:
        if opens_solution(line):
            return Span(line.start, end)
    return _picture_as_solution(page, lines[0], end) if lines else None


def _picture_as_solution(page: Page, first: Line, end: int) -> Span | None:
    """It has no words, and so no line."""
    exercise = marked(first, "exercise")
    for child in () if exercise is None else exercise.iterchildren("div"):
        if mark(child) == "solution" and page.spans[child][0] > first.start:
            return Span(page.spans[child][0], end)
    return None


def _options(page: Page, stem: Span) -> tuple[int, tuple[Span, ...]]:
    """Where they start, and each of them. They may as well be the parts of a question."""
    lines = page.lines_in(stem.start, stem.end)
    return _listed(page, lines, stem) or _typed(lines, stem) or (stem.end, ())


def _listed(page: Page, lines: list[Line], stem: Span) -> tuple[int, tuple[Span, ...]] | None:
    """The list that ends a stem, or that only a figure follows."""
    for start, end, element in page.lists_in(stem.start, stem.end):
        words = [line for line in lines if all(each.tag != "figcaption" for each in line.opens)]
        if words and words[0].start < start and words[-1].end <= end:
            items = list(element.iterchildren("li"))
            if element.get("start", "1") != "1" or len(items) < 2 or any(map(is_blank, items)):
                return None
            return start, _without_letters(page, [Span(*page.spans[item]) for item in items])
    return None


def _without_letters(page: Page, items: list[Span]) -> tuple[Span, ...]:
    starts = [item.end - len(_text(page, item).lstrip()) for item in items]
    labels = [wording.LETTERED.match(page.text, start) for start in starts]
    if not _in_order([label["letter"] if label else "?" for label in labels]):
        return tuple(items)
    return tuple(
        Span(label.end(), item.end) for label, item in zip(labels, items, strict=True) if label
    )


def _typed(lines: list[Line], stem: Span) -> tuple[int, tuple[Span, ...]] | None:
    """Options that carry their letters as text: one to a line, or several in the last lines."""
    words = [line for line in lines if line.kind != BlockKind.CODE]
    at_starts = [(line, wording.LETTERED.match(line.text)) for line in words]
    within = [(line, found) for line in words for found in _LETTER_IN_A_LINE.finditer(line.text)]
    for candidates in (at_starts, within):
        labels = [
            (found["letter"], line.start + found.start(), line.start + found.end())
            for line, found in candidates
            if found and line.start + found.start() > stem.start
        ]
        if _in_order([letter for letter, *_ in labels]):
            ends = [start for _, (_, start, _) in pairwise(labels)] + [stem.end]
            bodies = (body for *_, body in labels)
            return labels[0][1], tuple(map(Span, bodies, ends))
    return None


def _in_order(letters: list[str]) -> bool:
    run = "".join(letters).lower()
    return len(run) > 1 and any(alphabet.startswith(run) for alphabet in _ALPHABETS)
