"""Matches bookmarks to the headings that they lead to, and gives all headings their depths."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from epub_tools.convert.pdf.document import Bookmark
from epub_tools.convert.pdf.layout import Box, Kind, Passage
from epub_tools.convert.pdf.survey import Survey
from epub_tools.sections.titles import is_matter, kind_of_title, label_of, split_number

_ALIKE = 0.85
_LONGEST_LABEL = 12  # letters, as in "Kapitel 10"
_LONGEST_TITLE = 120
_NO_TITLE = re.compile(
    r"untitled.*|microsoft .*|powerpoint .*|slide \d+|.*\.\w{3,4}|\S*[_@]\S*|[a-z]+:\S+", re.I
)


@dataclass(slots=True, eq=False)
class Heading:
    title: str
    page: int
    html: str = ""
    style: tuple[float, bool] = (0, False)  # its size, and whether it is bold
    depth: int = 0
    is_listed: bool = False  # in the contents
    is_plain: bool = False  # large type on the title page, such as the author's name
    is_range: bool = False  # such as "Pages 11–20"


def _letters(title: str) -> str:
    return re.sub(
        r"[\W_]", "", unicodedata.normalize("NFKD", split_number(title)[1] or title).lower()
    )


def _likeness(passage: Passage, bookmark: Bookmark) -> float:
    if passage.kind not in (Kind.HEADING, Kind.PARAGRAPH, Kind.ITEM) or len(passage.lines) > 4:
        return 0
    printed, named = _letters(passage.text), _letters(bookmark.title)
    numbers = {split_number(passage.text)[0], split_number(bookmark.title)[0]}
    if passage.kind is not Kind.HEADING:
        return _ALIKE if printed == named else 0
    if len(numbers) == 1 and "" not in numbers:
        return 1
    has_label = named and printed.endswith(named) and len(printed) < len(named) + _LONGEST_LABEL
    return 1 if has_label else SequenceMatcher(None, printed, named).ratio()


def mark_bookmarks(
    columns: list[list[Passage]], waiting: dict[int, list[Bookmark]], page: int, survey: Survey
) -> dict[Passage, Bookmark]:
    """Each of a page's bookmarks gets a heading. One that the page does not print has no lines."""
    marked: dict[Passage, Bookmark] = {}
    late: list[Bookmark] = []
    for bookmark in waiting.get(page, []):
        height = bookmark.height
        frame = survey.frames[bookmark.page]
        top = (
            0 if height is None or frame.turns else max(frame.upright(0, height, 0, height).top, 0)
        )
        passages = [passage for column in columns for passage in column]
        done = max((passages.index(passage) + 1 for passage in marked), default=0)
        free = [passage for passage in passages if passage not in marked]
        alike = [passage for passage in free if _likeness(passage, bookmark) >= _ALIKE]
        heading = min(
            alike, key=lambda p: (p.kind is not Kind.HEADING, abs(p.box.top - top)), default=None
        )
        if heading is None:
            below = next((p for p in passages[done:] if p.box.middle > top), None)
            if below is None and passages and page + 1 < len(survey.frames):
                # TeX may leave the place at the foot of the page before its heading.
                late.append(replace(bookmark, page=page + 1, height=None))
                continue
            top = below.box.top if below else max([top, *(p.box.bottom for p in passages)])
            heading = Passage(Kind.HEADING, bookmark.page, Box(0, top, 0, top), [])
            if column := next((column for column in columns if below in column), None):
                column.insert(column.index(below or heading), heading)
            else:
                columns.append([heading])
        heading.kind = Kind.HEADING
        marked[heading] = bookmark
    waiting[page + 1] = late + waiting.get(page + 1, [])
    return marked


def bookmarks_by_page(bookmarks: Iterable[Bookmark], survey: Survey) -> dict[int, list[Bookmark]]:
    """One that leads to a slide's first step moves to its last, which is the one that is kept."""
    by_page = defaultdict(list)
    for bookmark in bookmarks:
        page = bookmark.page
        while page in survey.steps:
            page += 1
        by_page[page].append(replace(bookmark, page=page))
    return by_page


def heading_of(passage: Passage, bookmark: Bookmark | None) -> Heading:
    """The page gives the number, which bookmarks often lack, and the bookmark gives the words."""
    heading = Heading(passage.text, passage.page)
    if passage.lines:
        line = passage.lines[-1]
        heading.style = (round(line.size * 2) / 2, line.share("bold") > 0.5)
    number, name = split_number(passage.text)
    if bookmark:
        heading.depth, heading.is_listed = bookmark.depth, True
        name = bookmark.title.removeprefix(f"{number} ") if number.isalpha() else bookmark.title
        if not number or split_number(name)[0]:
            heading.title = name
            return heading
    if number and name:
        label = passage.text.removesuffix(split_number(passage.text)[1]).strip()
        label = label.rstrip(".") if "." in number else label
        is_bare = label_of(label) and label[-1].isalnum()
        heading.title = f"{label}{':' if is_bare else ''} {name}"
    return heading


def take_title(headings: list[Heading], stated: str, page: int) -> Heading | None:
    """The largest heading of the first page, unless it is only the first of the parts."""
    first = [heading for heading in headings if heading.page == page and heading.style[0]]
    named = [heading for heading in first if stated and _letters(heading.title) == _letters(stated)]
    worded = [heading for heading in first if not _NO_TITLE.fullmatch(heading.title)]
    title = max(named or worded, key=lambda heading: heading.style, default=None)
    if title is None or not (named or _heads_all(title, headings)):
        return None
    later = {heading.style for heading in headings if heading.page > page}
    has_bookmarks = any(heading.is_listed for heading in headings)
    for heading in first:
        is_section = heading.is_listed or split_number(heading.title)[0] or heading.style in later
        is_repeated = sum(other.style == heading.style for other in first) > 1
        may_be_section = (heading.style[1] or (is_repeated and not later)) and not has_bookmarks
        heading.is_plain = not (heading is title or is_section or may_be_section)
    return title


def _heads_all(title: Heading, headings: list[Heading]) -> bool:
    others = (h for h in headings if h.title != title.title and not _NO_TITLE.fullmatch(h.title))
    peers = [heading for heading in others if heading.style >= title.style]
    is_apparatus = kind_of_title(title.title) or title.title.lower().endswith("contents")
    if (is_apparatus and len(headings) > 1) or (title.is_listed and (title.depth or peers)):
        return False
    is_numbered = split_number(title.title)[0] and any(split_number(p.title)[0] for p in peers)
    return not is_numbered and not any(peer.page == title.page for peer in peers)


def is_title(text: str) -> bool:
    """Whether a file's stated title, or its first line, can serve as one."""
    is_open = not text.endswith((".", ",", ":", ";"))
    return 0 < len(text) < _LONGEST_TITLE and is_open and not _NO_TITLE.fullmatch(text)


def set_depths(headings: list[Heading], survey: Survey) -> None:
    """Bookmarks give the depths if there are some. Otherwise type and numbering do."""
    listed = [heading for heading in headings if heading.is_listed]
    if len(listed) > 1 or (listed and len(headings) == 1):
        _follow_bookmarks(headings, listed)
        return
    ranks = list(_ranks(headings))
    above: list[tuple[float, ...]] = []
    for heading, rank, before in zip(headings, ranks, [None, *headings], strict=False):
        above = [outer for outer in above if outer < rank and not survey.is_slides] + [rank]
        heading.depth = len(above) - 1
        is_repeat = before is not None and before.title == heading.title
        # Bold type of the usual size also marks theorems and questions, which are not sections.
        stands_out = heading.style[0] > 1.05 * survey.size or split_number(heading.title)[0]
        heading.is_listed = not is_repeat and bool(stands_out or heading.depth == 0)


def _ranks(headings: list[Heading]) -> Iterator[tuple[float, ...]]:
    """The least is the highest."""
    dots: dict[tuple[float, bool], Counter[int]] = defaultdict(Counter)
    for heading in headings:
        if number := split_number(heading.title)[0]:
            dots[heading.style][number.count(".")] += 1
    for heading in headings:
        size, is_bold = heading.style
        number = split_number(heading.title)[0]
        own = number.count(".") if number else min(dots[heading.style], default=0)
        yield label_of(heading.title) != "part", -size, not is_bold, own


def _follow_bookmarks(headings: list[Heading], listed: list[Heading]) -> None:
    top = min(heading.depth for heading in listed)
    styles = {heading.style for heading in listed if heading.depth == top}
    depth = -1
    for heading in headings:
        is_apparatus = is_matter(heading.title) or kind_of_title(heading.title)
        if heading.is_listed:
            depth = heading.depth = heading.depth - top
        elif heading.style in styles and is_apparatus:
            depth, heading.is_listed = 0, True  # LaTeX leaves the contents and index out
        else:
            heading.depth = depth + 1
