"""Finds where each exercise, and each entry of a list of answers, begins and ends on a page.

An item is known by its markup, by a label such as "Exercise 3", or by a number under a heading such
as "Review Questions".
"""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from epub_tools.book import BlockKind, Span
from epub_tools.extract.exercises import wording
from epub_tools.extract.exercises.lines import Line, Page, is_lettered, mark, marked
from epub_tools.markup import roles
from epub_tools.markup.parser import HEADINGS, Element
from epub_tools.sections.titles import bare_title

# Code and formulas keep their own kind within instructions.
_TELLING_KINDS = (BlockKind.HEADING, BlockKind.EXERCISE, BlockKind.CODE, BlockKind.FORMULA)
_LONGEST_HEADING = 80  # of a paragraph that stands for one
_LONGEST_FOREWORD = 500  # a heading with more than this before its first answer is about a topic
TITLE, _INFORMAL = (
    "h0",
    "h7",
)  # the levels of a section's title, and of what only looks like a heading


@dataclass(frozen=True, slots=True)
class Heading:
    text: str
    level: str
    start: int
    until: int
    link: str = ""  # the section that it links to
    announces: str = ""  # "exercises" or "answers"

    @property
    def subject(self) -> str:
        return wording.subject_of(self.text)


@dataclass(frozen=True, slots=True)
class Item:
    start: int
    body: int  # where its label ends
    end: int
    number: str
    headings: tuple[Heading, ...]  # the outermost first
    is_answer: bool = False
    is_counted: bool = False  # its number is only its place in a list
    is_doubtful: bool = False  # it is an exercise only if it proves to have options
    lead_in: Span | None = None  # the text between it and the item or heading before


@lru_cache(maxsize=1024)
def announcement(title: str) -> str:
    name = bare_title(title)
    if wording.ANSWERS_TITLE.fullmatch(name) or wording.SOLUTIONS_TITLE.fullmatch(name):
        return "answers"
    return "exercises" if wording.EXERCISES_TITLE.fullmatch(name) else ""


def find_items(page: Page, titles: list[Heading]) -> list[Item]:
    """`titles` are those of the section and of the sections that hold it."""
    items: list[Item] = []
    headings, is_announced, review_at = tuple(titles), False, 0
    index, loose = 0, None
    while index < len(page.lines):
        line = page.lines[index]
        if line.start >= review_at:
            headings = tuple(_lapsed(h, line, items) for h in headings if line.start < h.until)
            review_at = 0 if _in_answers(headings) else min(each.until for each in headings)
            is_announced = any(each.announces for each in headings)
        if not is_announced and _is_plain(line):
            index, loose = index + 1, None
            continue
        found = _items_at(page, index, headings)
        if found:
            lead_in = None if loose is None else Span(loose, found[0].start)
            items += [replace(found[0], lead_in=lead_in), *found[1:]]
            index, loose = max(index + 1, page.index_at(found[-1].end)), None
            continue
        if heading := _heading(page, line):
            headings = (*(each for each in headings if each.level < heading.level), heading)
            loose, review_at = None, 0
        elif not is_announced and line.kind != BlockKind.EXERCISE:
            loose = None if line.kind == BlockKind.PROSE else loose
        elif loose is None or (index and _starts_instructions(line, page.lines[index - 1])):
            loose = page.spans[line.opens[-1]][0] if line.opens else line.start
        index += 1
    return items


def opens_solution(line: Line) -> bool:
    is_folded = any(element.tag == "details" for element in line.opens)
    return bool(
        wording.ANSWER_LABEL.match(line.text)
        or (is_folded and wording.ANSWER_WORD.search(line.text))
        or marked(line, "solution") is not None
    )


def opens_options(line: Line) -> bool:
    typed = wording.LETTERED.match(line.text)
    return any(map(is_lettered, line.opens)) or bool(typed and typed["letter"] in "aAаАαΑ")


def _is_plain(line: Line) -> bool:
    """A quick test that passes over most lines of a book."""
    if line.marks or line.kind in _TELLING_KINDS:
        return False
    if line.kind != BlockKind.PROSE:
        return True
    is_title = len(line.text) <= _LONGEST_HEADING and not line.text.endswith(".")
    asks = "?" in line.text or "___" in line.text or line.text.endswith((":", "？", "؟", "："))
    return not (is_title or asks or wording.MAY_BEGIN.match(line.text))


def _starts_instructions(line: Line, before: Line) -> bool:
    return wording.speaks_of_several(line.text) and not wording.speaks_of_several(before.text)


def _lapsed(heading: Heading, line: Line, items: list[Item]) -> Heading:
    is_idle = heading.announces == "answers" and not (items and items[-1].start >= heading.start)
    if is_idle and line.start > heading.start + _LONGEST_FOREWORD:
        return replace(heading, announces="")
    return heading


def _heading(page: Page, line: Line) -> Heading | None:
    element = next((each for each in line.opens if each.tag in HEADINGS), None)
    if element is None and line.kind != BlockKind.HEADING:
        is_title = len(line.text) <= _LONGEST_HEADING and (
            announcement(line.text) or wording.CHAPTER_LABEL.fullmatch(line.text)
        )
        if not is_title or not line.opens or line.opens[-1].tag not in ("p", "div"):
            return None
    holders = line.opens[-1].iterancestors() if line.opens else ()
    holder = next(filter(_bounds_headings, holders), None)
    links = page.links_in(line.start, line.end)
    return Heading(
        " ".join(line.text.split()),
        _INFORMAL if element is None else str(element.tag),
        line.start,
        page.end_of(holder),
        links[0][2].partition("#")[0] if links else "",
        announcement(line.text),
    )


def _bounds_headings(element: Element) -> bool:
    kind = element.get("data-kind")
    return element.tag in ("section", "aside") or kind in (roles.BOX, BlockKind.EXERCISE)


def _in_answers(headings: tuple[Heading, ...]) -> bool:
    return any(heading.announces == "answers" for heading in headings)


def _in_exercises(line: Line, headings: tuple[Heading, ...]) -> bool:
    return line.kind == BlockKind.EXERCISE or any(heading.announces for heading in headings)


def _items_at(page: Page, index: int, headings: tuple[Heading, ...]) -> list[Item]:
    line = page.lines[index]
    is_answer, in_zone = _in_answers(headings), _in_exercises(line, headings)
    if is_answer and (keys := _row_of_keys(line, headings)):
        return keys
    label = _label(page, line, in_zone)
    start = page.spans[line.opens[-1]][0] if line.opens else line.start
    body, number = (line.start + label.end(), label["number"]) if label else (start, "")
    is_answer |= bool(label and label.re is wording.NAMED_ANSWER)
    item = Item(start, body, line.end, number, headings, is_answer)

    if (element := _marked_item(line)) is not None:
        start, end = page.spans[element]
        item = replace(item, start=start, body=body if label else start, end=end)
        if mark(element) == "solution":
            return [replace(item, is_answer=True)]
        if any(mark(outer) == "example" for outer in element.iterancestors()):
            return [replace(item, body=end)]  # a worked example is read with the text
        return [replace(item, end=_past_solution(page, end))]
    if (element := _list_item(line)) is not None and (in_zone or wording.ASKS.search(line.text)):
        start, end = page.spans[element]
        place, is_counted = _place_in_list(element)
        item = replace(item, start=start, body=body if label else start, end=end)
        item = replace(item, number=number or place, is_counted=is_counted and not number)
        if in_zone or any(map(opens_options, page.lines_in(line.end, end))):
            return [replace(item, is_doubtful=not in_zone)]
        return []
    following = page.lines[index + 1] if index + 1 < len(page.lines) else None
    if label and label.re is wording.SELF_CHECK:
        holder = line.opens[0].getparent() if line.opens else None
        in_box = holder is not None and holder.get("data-kind") == roles.BOX
        return [replace(item, end=_typed_end(page, index, in_zone or in_box))]
    if label and (in_zone or label.re is not wording.NUMBERED):
        return [replace(item, end=_typed_end(page, index, in_zone))]
    if following is None or is_answer or line.kind not in (BlockKind.PROSE, BlockKind.EXERCISE):
        return []
    offers_choice = opens_options(following) and wording.ASKS.search(line.text)
    if offers_choice or (in_zone and opens_solution(following) and not _heading(page, line)):
        return [replace(item, end=_typed_end(page, index, in_zone=False), is_doubtful=not in_zone)]
    return []


def _label(page: Page, line: Line, in_zone: bool) -> re.Match[str] | None:
    if line.kind in (BlockKind.CODE, BlockKind.FORMULA):
        return None
    if line.kind != BlockKind.HEADING and (label := wording.SELF_CHECK.match(line.text)):
        return label
    label = wording.NAMED_ANSWER.match(line.text) or wording.NAMED.match(line.text)
    if label is not None:
        stands_out = page.bold_length(line) or line.kind == BlockKind.HEADING
        is_apart = label.end() == len(line.text) or label[0].rstrip().endswith((".", ":"))
        return label if stands_out or (is_apart and in_zone) or line.marks else None
    label = wording.NUMBERED.match(line.text)
    if label is None or line.kind == BlockKind.HEADING:
        return None
    tags = [element.tag for element in line.opens]
    if "td" in tags or "th" in tags:
        return None
    length = len(label[0].rstrip())
    is_linked = any(end == line.start + length for _, end, _ in page.links_in(line.start, line.end))
    has_more = label.end() < len(line.text)
    is_set_off = page.bold_length(line) in (length, label.end("number")) or is_linked
    is_followed = has_more or (line.opens and page.end_of(line.opens[-1]) > line.end + 1)
    return label if is_set_off or (label["stop"] and is_followed) else None


def _marked_item(line: Line) -> Element | None:
    """The outermost element that is marked as an exercise or a solution, and holds only one."""
    for name, element in line.marks:
        if name == "solution" or (name == "exercise" and _held(element) < 2):
            return element
    return None


def _held(element: Element) -> int:
    """How many exercises it holds side by side."""
    return sum(
        max(1, _held(child)) if mark(child) == "exercise" else _held(child)
        for child in element.iterchildren("div", "section", "article", "ol", "li")
        if mark(child) != "solution"
    )


def _past_solution(page: Page, end: int) -> int:
    """A solution that follows an exercise belongs to it, unless its label names one."""
    for line in page.lines[page.index_at(end) :][:1]:
        solution = marked(line, "solution")
        is_named = wording.NAMED_ANSWER.match(line.text) or wording.NUMBERED.match(line.text)
        if solution is not None and line.opens[0] is solution and not is_named:
            return page.end_of(solution)
    return end


def _list_item(line: Line) -> Element | None:
    for element in line.opens:
        parent = element.getparent()
        if element.tag == "li" and parent is not None and not is_lettered(parent):
            return element if parent.tag == "ol" or line.text.endswith("?") else None
    return None


def _place_in_list(item: Element) -> tuple[str, bool]:
    """Its number, and whether that rests on nothing but the count of the items before it."""
    parent = item.getparent()
    if parent is None or parent.tag != "ol":
        return "", False
    earlier = [item, *item.itersiblings("li", preceding=True)]
    for distance, sibling in enumerate(earlier):
        if (value := sibling.get("value", "")).isdecimal():
            return str(int(value[:9]) + distance), False
    first = parent.get("start", "")
    return str(int(first[:9] if first.isdecimal() else 1) + len(earlier) - 1), not first


def _row_of_keys(line: Line, headings: tuple[Heading, ...]) -> list[Item]:
    """As in "1. B  2. D  3. A"."""
    keys = list(wording.KEY_IN_A_ROW.finditer(line.text))
    if len(keys) < 2 or sum(len(key[0]) for key in keys) < len(line.text):
        return []
    offset = line.start
    return [
        Item(
            offset + key.start(),
            offset + key.start("key"),
            offset + key.end("key"),
            key["number"],
            headings,
            is_answer=True,
        )
        for key in keys
    ]


def _typed_end(page: Page, index: int, in_zone: bool) -> int:
    """Where an item ends that no element encloses for certain."""
    first = page.lines[index]
    outermost = first.opens[0] if first.opens else None
    is_wrapped = outermost is not None and len(page.lines_in(*page.spans[outermost])) > 1
    is_wrapped = is_wrapped and outermost is not None and outermost.tag != "p"
    limit = page.end_of(outermost if is_wrapped or outermost is None else outermost.getparent())
    takes_prose = in_zone or is_wrapped or first.kind == BlockKind.HEADING
    end, enclosed = first.end, first.end
    if first.opens:
        end = page.end_of(first.opens[-1]) if first.opens[-1].tag == "p" else end
    for line in page.lines[index + 1 :]:
        if line.start >= limit:
            break
        if line.start >= enclosed:
            is_solution = opens_solution(line) and not wording.NAMED_ANSWER.match(line.text)
            if not is_solution and _interrupts(page, line, in_zone):
                return min(end, line.start)
            if not (takes_prose or is_solution or _continues(line) or line.start < end):
                return end
            if line.opens and line.opens[0].tag != "p" and (is_solution or _is_list(line)):
                enclosed = page.end_of(line.opens[0])
        end = max(end, line.end, enclosed)
    return limit if is_wrapped else end


def _interrupts(page: Page, line: Line, in_zone: bool) -> bool:
    is_instruction = in_zone and wording.speaks_of_several(line.text)
    is_marked = marked(line, "exercise") is not None
    return bool(is_instruction or is_marked or _label(page, line, in_zone) or _heading(page, line))


def _is_list(line: Line) -> bool:
    return line.opens[0].tag in ("ol", "ul")


def _continues(line: Line) -> bool:
    is_shown = line.kind in (BlockKind.CODE, BlockKind.FORMULA)
    return bool(is_shown or wording.LETTERED.match(line.text) or (line.opens and _is_list(line)))
