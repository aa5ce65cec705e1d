"""A passage -> its XHTML, and its words with their places."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape
from itertools import groupby, pairwise

from epub_tools.convert.pdf.displays import in_columns
from epub_tools.convert.pdf.layout import Box, Kind, Line, Look, Passage, Run, Word
from epub_tools.convert.pdf.openings import ENUMERATOR
from epub_tools.convert.pdf.page_map import PlacedWord
from epub_tools.convert.pdf.survey import Survey

PICTURE_MARGIN = 2  # points
_PIXELS_AN_EM = 17  # so that a picture's lettering is about the size of the reader's text
_UNSPACED = re.compile(r"[\u2e80-\u9fff\uff00-\uffef]")
_RIGHT_TO_LEFT = re.compile(r"[\u0590-\u08ff]")
_ADDRESS = re.compile(r"https?:|www\.")
_TABLE_TEXT = "Text of this table"
_SCRIPTS = {"sup": "sup", "sub": "sub", "mark": 'sup class="noteref"'}
_CLASSES = {Kind.CAPTION: ' class="caption"', Kind.FOOTNOTE: ' class="footnote"'}


def _tags(run: Run, *, in_heading: bool) -> tuple[str, ...]:
    look = run.look
    is_variable = look.maths and any(letter.isalpha() for letter in run.text)
    wanted = {
        "s": look.struck,
        "b": look.bold and not in_heading,
        "i": look.italic and not in_heading,
        "code": look.code,
        _SCRIPTS.get(look.script, ""): look.script,
        "var": is_variable,
    }
    return tuple(tag for tag, is_wanted in wanted.items() if is_wanted)


@dataclass(slots=True)
class Scribe:
    """Writes passages in reading order, and marks where each page of print begins."""

    survey: Survey
    words: list[PlacedWord] = field(default_factory=list)  # of the latest passage
    page: int = -1  # the last that was marked
    lists: list[tuple[float, str]] = field(default_factory=list)  # those open: indent and tag

    def heading(self, passage: Passage) -> str:
        """What stands inside its tag."""
        self.words = []
        return self._inline(passage.lines, in_heading=True)

    def unprinted(self, title: str, page: int, top: float, *, marks_page: bool) -> str:
        """The same, for a heading that the page does not print."""
        self.words = []
        self._place(title, page, Box(0, top, 0, top))
        return (self._page_mark(page) if marks_page else "") + escape(title)

    def block(self, passage: Passage) -> str:
        self.words = []
        if passage.kind is Kind.ITEM:
            return self._item(passage)
        if passage.kind is Kind.FOOTNOTE and self.lists:
            return f'<p class="footnote">{self._inline(passage.lines)}</p>'
        ended = self.end_lists()
        if passage.kind is Kind.CODE:
            return f"{ended}<pre>{''.join(self._code(passage.lines))}</pre>"
        if passage.picture:
            return ended + self._picture(passage)
        attributes = _CLASSES.get(passage.kind, "")
        attributes += ' dir="auto"' if _RIGHT_TO_LEFT.search(passage.text) else ""
        lines = [*passage.lines, passage.number] if passage.number else passage.lines
        return f"{ended}<p{attributes}>{self._inline(lines)}</p>"

    def end_lists(self, beyond: float = -1e9) -> str:
        ends = ""
        while self.lists and self.lists[-1][0] > beyond:
            ends += f"</li></{self.lists.pop()[1]}>"
        return ends

    def _item(self, passage: Passage) -> str:
        first, *rest = passage.lines
        indent, leeway = first.words[1].box.left, 0.7 * first.size
        tag, attributes = _list_of(first.words[0].text)
        opening = self.end_lists(beyond=indent + leeway)
        is_sibling = bool(self.lists) and self.lists[-1][0] > indent - leeway
        if is_sibling and self.lists[-1][1] == tag and not attributes.endswith('start="1"'):
            opening += "</li>\n"
        else:
            opening += self.end_lists(beyond=indent - leeway) + f"<{tag}{attributes}>"
            self.lists.append((indent, tag))
        value = re.sub(r".* start", " value", attributes)
        return f"{opening}<li{value}>{self._inline([first.part(first.words[1:]), *rest])}"

    def _picture(self, passage: Passage) -> str:
        """Its words are kept too, for search, for notes on the page and for screen readers."""
        self._place("", passage.page, passage.box)
        width = round(passage.box.grown(PICTURE_MARGIN).width / self.survey.size * _PIXELS_AN_EM)
        label = escape(self.survey.labels[passage.page])
        alt = f"Picture on page {label}" if passage.kind is Kind.FIGURE else ""
        image = f'<img src="{passage.picture}" alt="{alt}" width="{width}"/>'
        image = self._page_mark(passage.page) + image
        if passage.kind is Kind.TABLE:
            self._place(_TABLE_TEXT, passage.page, passage.box._replace(right=0, left=0))
            rows = "\n".join(f"<tr>{self._cells(row)}</tr>" for row in in_columns(passage.lines))
            table = f"<details><summary>{_TABLE_TEXT}</summary>\n<table>{rows}</table></details>"
            return f'<figure class="pdf-region">{image}{table}</figure>'
        if passage.number:
            image += f'<span class="pdf-number"> {self._inline([passage.number])} </span>'
        words = self._inline(passage.lines)
        words = words and f'<span class="equation pdf-words">{words}</span>'
        if passage.kind is Kind.FORMULA:
            return f'<div class="equation pdf-region">{image}{words}</div>'
        return f'<figure class="pdf-region">{image}{words}</figure>'

    def _cells(self, row: list[list[Line]]) -> str:
        return " ".join(f"<td>{self._inline(cell)}</td>" for cell in row)

    def _place(self, text: str, page: int, box: Box) -> None:
        shown = self.survey.frames[page].as_shown(box)
        self.words.append(PlacedWord(text, page, *(round(edge, 1) for edge in shown)))

    def _page_mark(self, page: int) -> str:
        if page <= self.page:
            return ""
        self.page = page
        return f'<span epub:type="pagebreak" title="{escape(self.survey.labels[page])}"></span>'

    def _code(self, lines: list[Line]) -> Iterator[str]:
        """With the spaces and blank lines that the page shows."""
        longest = max((word for line in lines for word in line.words), key=lambda w: len(w.text))
        width = longest.box.width / len(longest.text) or 1
        margins = {
            page: min(line.box.left for line in alike)
            for page, alike in groupby(lines, key=lambda line: line.page)
        }
        for above, line in pairwise([lines[0], *lines]):
            if above is not line:
                yield "\n\n" if line.baseline - above.baseline > 1.9 * line.size else "\n"
            yield self._page_mark(line.page)
            end = margins[line.page]
            for index, word in enumerate(line.words):
                yield " " * min(max(round((word.box.left - end) / width), bool(index)), 80)
                yield escape(word.text)
                self._place(word.text, line.page, word.box)
                end = word.box.right

    def _inline(self, lines: list[Line], *, in_heading: bool = False) -> str:
        parts: list[str] = []
        opened: tuple[str, ...] = ()
        for gap, word, page in self._spaced(lines):
            self._place(word.text, page, word.box)
            gap += self._page_mark(page)
            for run in word.runs:
                tags = _tags(run, in_heading=in_heading)
                kept = 0
                while kept < min(len(tags), len(opened)) and tags[kept] == opened[kept]:
                    kept += 1
                parts += [*_ends(opened[kept:]), gap, *(f"<{tag}>" for tag in tags[kept:])]
                parts.append(escape(run.text, quote=False))
                opened, gap = tags, ""
        return "".join([*parts, *_ends(opened)])

    def _spaced(self, lines: list[Line]) -> Iterator[tuple[str, Word, int]]:
        """Each word, after the space that precedes it, with its page."""
        gap = ""
        for line, below in zip(lines, [*lines[1:], None], strict=False):
            last, next_gap = line.words[-1], " "
            if below:
                last, next_gap = self._line_end(last, below.words[0].text)
            for word in (*line.words[:-1], last):
                yield gap, word, line.page
                gap = " "
            gap = next_gap

    def _line_end(self, word: Word, following: str) -> tuple[Word, str]:
        """The last word of a line as it reads in running text, and what follows it."""
        text = word.text
        if len(text) > 1 and text[-1] in "-‐" and text[-2].isalnum():
            if following in ("and", "or", "und", "oder"):
                return word, " "
            if _ADDRESS.search(text) or not self._is_one_word(text[:-1], following):
                return word, ""
            *runs, (ending, look) = word.runs
            return Word.of([*runs, Run(ending[:-1], look)], word.box), ""
        is_address = _ADDRESS.search(text) and word.runs[-1].look == Look(code=True)
        is_unspaced = _UNSPACED.match(text[-1]) and _UNSPACED.match(following)
        is_dash = len(text) > 1 and text[-1] in "—–"
        return word, "" if is_unspaced or is_dash or (is_address and text[-1] in "/:._") else " "

    def _is_one_word(self, before: str, after: str) -> bool:
        """The document's own spelling tells "well-known" from "chan-nel"."""
        if not (before[-1].isalpha() and (after[0].islower() or (before + after).isupper())):
            return False
        head, tail = re.split(r"[\W\d]", before.lower())[-1], re.split(r"[\W\d]", after.lower())[0]
        seen = self.survey.vocabulary
        if seen[head + tail] or seen[f"{head}-{tail}"]:
            return seen[head + tail] >= seen[f"{head}-{tail}"]
        return not (len(head) > 2 and len(tail) > 3 and seen[head] and seen[tail])


def _ends(tags: tuple[str, ...]) -> list[str]:
    return [f"</{tag.partition(' ')[0]}>" for tag in reversed(tags)]


def _list_of(marker: str) -> tuple[str, str]:
    """The tag and attributes of a list that starts with this marker."""
    enumerator = ENUMERATOR.fullmatch(marker)
    if enumerator is None:
        # A dash may be a minus, and a star may answer to one in a table.
        return "ul", f""" style='list-style:"{marker} "'""" if marker in "–-*∗" else ""
    sign = enumerator[1]
    if sign.isdigit():
        return "ol", f' start="{int(sign)}"'
    if re.fullmatch("[ivx]+", sign):
        values = [{"i": 1, "v": 5, "x": 10}[letter] for letter in sign]
        total = sum(-a if a < b else a for a, b in pairwise([*values, 0]))
        return "ol", f' type="i" start="{total}"'
    return "ol", f' type="{"a" if sign.islower() else "A"}" start="{ord(sign.lower()) - 96}"'
