"""Lines of plain text -> headings and paragraphs."""

import re
from collections.abc import Iterator, Sequence
from html import escape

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


def lines_as_html(lines: Sequence[str]) -> str:
    """A short open line before prose is a heading."""
    stripped = ["" if RULE.fullmatch(line) else line.strip() for line in lines]
    lengths = sorted(len(line) for line in stripped if line)
    margin = lengths[len(lengths) * 4 // 5] if lengths else 0
    texts = [
        BROKEN_WORD.sub("", "\n".join(paragraph)).replace("\n", " ")
        for paragraph in _paragraphs(stripped, margin)
    ]
    blocks: list[str] = []
    for text, following in zip(texts, [*texts[1:], ""], strict=False):
        tag = "h2" if _looks_like_heading(text) and (not blocks or len(following) > 120) else "p"
        blocks.append(f"<{tag}>{escape(text)}</{tag}>")
    return "\n".join(blocks)
