"""Finds the places where a page could start: contents entries, headings and unlisted files."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

from epub_tools.book import BlockKind
from epub_tools.clean.documents import Document
from epub_tools.clean.titles import without_markup
from epub_tools.container.contents import ContentsEntry
from epub_tools.markup import roles, tags
from epub_tools.markup.parser import HEADINGS, Element, words_of
from epub_tools.notices import Notices
from epub_tools.sections.cuts import opening
from epub_tools.sections.links import Targets
from epub_tools.sections.titles import is_bare_label, label_of, same_title, split_number

# Navigation, a chapter number or a short epigraph may stand before a page's own heading.
_WORDS_BEFORE_TITLE = 30
_JUMPS_IN_A_JUMBLE = 3
_RANKED = (*tags.BLOCKS, *tags.INLINE, "math", "svg")
_UNCOUNTED = frozenset({*HEADINGS, "math"})
_ASIDES = ("aside", "blockquote", "figure", "li", "math", "svg", "table")
_ASIDE_ROLES = (roles.BOX, roles.CONTENTS, roles.FIGURE, BlockKind.FOOTNOTE)


@dataclass(eq=False, slots=True)
class Node:
    title: str
    document: Document
    start: Element
    depth: int = 0
    fragment: str = ""
    listed: bool = False
    is_subheading: bool = False
    words: int = 0  # up to the next node, headings apart
    children: list["Node"] = field(default_factory=list)

    @property
    def opens_file(self) -> bool:
        return self.start is self.document.body and not self.is_subheading

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()


class _Layout:
    """The order of the book's elements, and about how many words stand before each."""

    def __init__(self, documents: list[Document]) -> None:
        elements = [part for document in documents for part in document.body.iter(*_RANKED)]
        self.rank = {element: rank for rank, element in enumerate(elements)}
        self.words = [0, *accumulate(map(_count_words, elements))]
        self.headings: list[tuple[Element, Document]] = []
        for document in documents:
            self.headings += [
                (heading, document)
                for heading in document.body.iter(*HEADINGS)
                if words_of(heading) and not _is_aside(heading)
            ]
        self._heading_ranks = [self.rank[heading] for heading, _ in self.headings]

    def words_between(self, start: Element, end: Element | None) -> int:
        return self.words[-1 if end is None else self.rank[end]] - self.words[self.rank[start]]

    def headings_between(
        self, start: Element, end: Element | None
    ) -> list[tuple[Element, Document]]:
        first = bisect_left(self._heading_ranks, self.rank[start])
        last = None if end is None else bisect_left(self._heading_ranks, self.rank[end])
        return self.headings[first:last]

    def own_heading(self, node: Node) -> Element | None:
        first = bisect_left(self._heading_ranks, self.rank[node.start])
        for heading, document in self.headings[first : first + 1]:
            near = self.words_between(node.start, heading) <= _WORDS_BEFORE_TITLE
            if near and document is node.document:
                return heading
        return None


def _count_words(element: Element) -> int:
    """Those that open it, and those that follow it."""
    own = "" if element.tag in _UNCOUNTED else element.text or ""
    return len(f"{own} {element.tail or ''}".split())


def in_listed_order(
    documents: list[Document], entries: list[ContentsEntry], targets: Targets, notices: Notices
) -> list[Document]:
    """The spine gives the order, unless it is a jumble and the contents list names every file."""
    found = (targets.find(entry.path, "")[0] for entry in entries)
    listed = {document: rank for rank, document in enumerate(dict.fromkeys(filter(None, found)))}
    jumps = [b for a, b in pairwise(listed) if b.item.position < a.item.position]
    if len(jumps) < _JUMPS_IN_A_JUMBLE or len(listed) < 0.9 * len(documents):
        return documents
    for document in jumps:
        notices.add("scrambled-order", document.path)
    ranks, rank = {}, -1
    for document in documents:
        ranks[document] = rank = listed.get(document, rank)
    return sorted(documents, key=lambda document: ranks[document])


def find_candidates(
    documents: list[Document], entries: list[ContentsEntry], targets: Targets, notices: Notices
) -> list[Node]:
    """In reading order. The first is at the very start of the book."""
    layout = _Layout(documents)
    nodes = _listed(entries, targets, layout, notices)
    if not nodes:
        notices.add("missing-contents", documents[0].path)
    nodes = _with_unlisted_files(nodes, documents, layout)
    nodes = [
        found
        for node, following in pairwise([*nodes, None])
        if node
        for found in (node, *_unlisted_headings(node, following, layout))
    ]
    nodes = _join_labels(nodes, layout)
    for node, following in zip(nodes, [*nodes[1:], None], strict=True):
        node.words = layout.words_between(node.start, following.start if following else None)
    return nodes


def _listed(
    entries: list[ContentsEntry], targets: Targets, layout: _Layout, notices: Notices
) -> list[Node]:
    nodes: list[Node] = []
    groups: list[
        ContentsEntry
    ] = []  # entries with no link, which start where their first child does
    for entry in entries:
        groups = [group for group in groups if group.depth < entry.depth]
        document, target = targets.find(entry.path, entry.fragment)
        if document is None:
            groups.append(entry)
            if entry.path:
                notices.add("broken-contents", entry.title)
            continue
        if target is None:
            headings = document.body.iter(*HEADINGS)
            target = next((h for h in headings if same_title(words_of(h), entry.title)), None)
        if target is None and any(node.document is document for node in nodes[-1:]):
            notices.add("broken-contents", entry.title)
            continue
        start = document.body if target is None else opening(target, document.body)
        if start not in layout.rank:
            start = next(up for up in start.iterancestors() if up in layout.rank)
        fragment = "" if start is document.body or target is None else entry.fragment
        for placed in (*groups, entry):
            node = Node(placed.title, document, start, placed.depth, fragment, listed=True)
            heading = words_of(layout.own_heading(node))
            if not heading.endswith(split_number(node.title)[1]):  # or its tags are its subject
                node.title = without_markup(node.title)
            node.title = node.title or heading or _file_title(document)
            nodes.append(node)
        groups = []
    nodes.sort(key=lambda node: layout.rank[node.start])
    # Of two entries for one place, the second counts only if it is inside the first.
    return nodes[:1] + [
        node
        for previous, node in pairwise(nodes)
        if node.start is not previous.start
        or (node.depth > previous.depth and node.title != previous.title)
    ]


def _with_unlisted_files(
    listed: list[Node], documents: list[Document], layout: _Layout
) -> list[Node]:
    """A file that the contents list skips is a page of its own, or the rest of the one before."""
    nodes: list[Node] = []
    waiting = listed[::-1]
    for document in documents:
        upcoming = waiting[-1] if waiting else None
        if upcoming and upcoming.document is document and not upcoming.opens_file:
            headings_before = layout.headings_between(document.body, upcoming.start)
            words_before = layout.words_between(document.body, upcoming.start)
            if not nodes and not headings_before and words_before <= _WORDS_BEFORE_TITLE:
                upcoming.start = document.body
        if not (upcoming and upcoming.start is document.body):
            node = Node("", document, document.body, upcoming.depth if upcoming else 0)
            heading = layout.own_heading(node)
            if (
                upcoming
                and heading is not None
                and layout.rank[heading] >= layout.rank[upcoming.start]
            ):
                heading = None
            node.title = words_of(heading) or _file_title(document)
            if not nodes or _starts_afresh(node, heading, nodes[-1], layout):
                nodes.append(node)
        while waiting and waiting[-1].document is document:
            nodes.append(waiting.pop())
    return nodes


def _starts_afresh(node: Node, heading: Element | None, previous: Node, layout: _Layout) -> bool:
    document = node.document
    if _is_enlargement(document):
        node.title = "Pictures"  # they share one page
        return previous.title != node.title
    if document.item.stands_alone or not document.item.linear:
        return True
    if heading is None:
        return False
    above = layout.own_heading(previous)
    return above is None or str(heading.tag) <= str(above.tag)


def _is_enlargement(document: Document) -> bool:
    """A picture that the text links to: out of the reading order, or with only a link back."""
    words = words_of(document.body)
    if not words:
        return not document.item.linear
    has_picture = next(document.body.iter("img"), None) is not None
    return has_picture and [words_of(link) for link, _ in document.links] == [words]


def _unlisted_headings(node: Node, following: Node | None, layout: _Layout) -> Iterator[Node]:
    own = layout.own_heading(node)
    child = layout.own_heading(following) if following and following.depth > node.depth else None
    end = following.start if following else None
    for heading, document in layout.headings_between(node.start, end):
        start = opening(heading, document.body)
        if heading is own or start is node.start:
            continue
        rank = str(heading.tag)
        depth = node.depth + int(rank[1])
        if own is not None and rank <= str(own.tag) and _is_sibling(heading, node):
            depth = node.depth
        elif following and child is not None:
            # Among listed sections, only a heading of their rank can be one that the list forgot.
            if rank > str(child.tag) or following.opens_file:
                continue
            depth = following.depth
        named = (document.ids.get(part) for part in (start, *heading.iter(), heading.getparent()))
        fragment = "" if start is document.body else next(filter(None, named), "")
        yield Node(
            words_of(heading), document, start, depth, fragment, is_subheading=depth > node.depth
        )
        if node.title.endswith(f" {words_of(heading)}") and depth == node.depth:
            node.title = node.title.removesuffix(words_of(heading)).strip()


def _is_sibling(heading: Element, node: Node) -> bool:
    """Producers reuse a title's rank for subheadings, so the rank alone does not say."""
    return not node.listed or label_of(words_of(heading)) == "chapter"


def _join_labels(nodes: list[Node], layout: _Layout) -> list[Node]:
    """Make one title of "CHAPTER VII" and the heading straight after it."""
    joined = nodes[:1]
    for node in nodes[1:]:
        label = joined[-1]
        if (
            is_bare_label(label.title)
            and not is_bare_label(node.title)
            and label.document is node.document
            and label.start is not node.start
            and layout.words_between(label.start, node.start) <= len(label.title.split())
            and not node.title[:1].isdigit()
        ):
            title = words_of(layout.own_heading(node)) or node.title
            label.title = f"{label.title.rstrip('.:')}. {title}"
        else:
            joined.append(node)
    return joined


def _is_aside(heading: Element) -> bool:
    return any(
        outer.tag in _ASIDES or outer.get("data-kind") in _ASIDE_ROLES
        for outer in heading.iterancestors()
    )


def _file_title(document: Document) -> str:
    if "nav" in document.item.properties:
        return "Contents"
    return document.title or document.path.rpartition("/")[2].partition(".")[0]
