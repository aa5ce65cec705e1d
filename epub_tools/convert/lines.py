"""Lines of plain text -> headings and paragraphs."""

import re
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from itertools import groupby

BULLET = re.compile(r"[-*•●▪◦]\s|\d{1,2}[.)]\s")
RULE = re.compile(r"[-=_*\s]{3,}")
BROKEN_WORD = re.compile(r"(?<=[a-z])-\n(?=[a-z])")
WIDEST_WRAPPED_LINE = 140


def _paragraphs(lines: Sequence[str], margin: int) -> Iterator[list[str]]:
    """A paragraph ends at a blank line, or at a line that stops well short of the margin."""
    paragraph: list[str] = []
    for line in lines:
        if paragraph:
            last = paragraph[-1]
            stopped = len(last) < 0.7 * margin or margin > WIDEST_WRAPPED_LINE
            if not line or BULLET.match(line) or (stopped and not line[0].islower()):
                yield paragraph
                paragraph = []
        if line:
            paragraph.append(line)
    if paragraph:
        yield paragraph


def _looks_like_heading(text: str) -> bool:
    return len(text) < 70 and text[0].isalnum() and not text[0].islower() and text[-1].isalnum()


def lines_as_html(lines: Sequence[str], headings: Mapping[str, int] | None = None) -> str:
    """`headings` gives lines their levels. Without any, a short open line before prose is one."""
    headings = headings or {}
    stripped = ["" if RULE.fullmatch(line) else line.strip() for line in lines]
    lengths = sorted(len(line) for line in stripped if line)
    margin = lengths[len(lengths) * 4 // 5] if lengths else 0
    pieces = [
        (level, BROKEN_WORD.sub("", "\n".join(paragraph)).replace("\n", " "))
        for level, run in groupby(stripped, key=headings.get)
        for paragraph in ([list(run)] if level else _paragraphs(list(run), margin))
    ]
    blocks: list[str] = []
    for (level, text), (_, following) in zip(pieces, [*pieces[1:], (None, "")], strict=False):
        if not headings and _looks_like_heading(text) and (not blocks or len(following) > 120):
            level = 2
        tag = f"h{level}" if level else "p"
        blocks.append(f"<{tag}>{escape(text)}</{tag}>")
    return "\n".join(blocks)
