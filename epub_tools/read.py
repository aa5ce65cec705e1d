"""Reads an EPUB into a `Book`.

The steps: load each file as plain HTML; choose where pages start; cut there; mend links and
notes; sanitise. Only then is the text read, so that its offsets are those that a browser sees.
"""

import re
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from lxml import etree

from epub_tools.book import (
    ORIGINAL,
    BlockKind,
    Book,
    BookError,
    GlossaryEntry,
    IndexEntry,
    Section,
    SectionKind,
)
from epub_tools.clean.documents import Document, Sources, load_document
from epub_tools.clean.sanitiser import sanitise
from epub_tools.clean.styles import Styles
from epub_tools.clean.tex import Typesetter
from epub_tools.clean.titles import title_of, without_markup
from epub_tools.container.archive import open_archive
from epub_tools.container.contents import read_contents
from epub_tools.container.package import Package, read_package
from epub_tools.container.resources import Resources
from epub_tools.extract.exercises.collection import Exercises
from epub_tools.extract.glossary_index import glossary_entries, index_entries
from epub_tools.extract.text import describe
from epub_tools.language import true_language
from epub_tools.markup.parser import Element, is_blank
from epub_tools.notices import Notices
from epub_tools.sections.cuts import cut
from epub_tools.sections.footnotes import place_notes
from epub_tools.sections.headings import level_headings
from epub_tools.sections.ids import name_pages
from epub_tools.sections.kinds import classify
from epub_tools.sections.links import (
    Places,
    Targets,
    anchor_landmarks,
    link_pages,
    mark_print_pages,
)
from epub_tools.sections.outline import outline
from epub_tools.sections.page_starts import Node, find_candidates, in_listed_order
from epub_tools.sections.references import name_references
from epub_tools.sections.titles import split_number
from epub_tools.write.quotations import Quotation, quote

_NO_TITLE = re.compile(r"unknown|untitled.*|\S*@\S*|\S+\.(docx?|epub|indd|pdf)|[\da-f-]{13,}", re.I)
_SCRIPT_OR_FORMULA = re.compile(r"<h[1-6]\b(?:(?!</h[1-6]>).){0,999}?<(?:su[bp]|math)\b", re.S)
_LONGEST_TITLE = 300


def read_book(source: Path | BinaryIO, *, ids: Mapping[tuple[str, str], str] | None = None) -> Book:
    """Raises `BookError` if nothing can be read. Lesser faults become `Book.warnings`.

    `ids` gives the ids that sections must take, by their href and title, as for a new edition.
    """
    if isinstance(source, Path):
        with source.open("rb") as file:
            return read_book(file, ids=ids)
    archive = open_archive(source)
    package = read_package(archive)
    notices = Notices()
    resources = Resources(archive, package, notices)
    styles = Styles(archive, resources)
    sources = Sources(archive, resources, styles, notices, package.language, Typesetter(notices))
    sections, glossary, index = _finish(_paginate(package, sources, ids or {}), sources)
    title = without_markup(package.title) or "Untitled book"
    if _NO_TITLE.fullmatch(title):
        notices.add("doubtful-title", title)
    language = true_language(package.language, sections)
    if language != package.language and package.language not in ("", "und"):
        notices.add("wrong-language", package.language)
    if package.fixed_layout:
        notices.add("fixed-layout", title)
    resources.use(ORIGINAL)  # the reader shows its pages, though no text links to it
    cover = package.cover if resources.use(package.cover) else ""
    return Book(
        title=title,
        sections=tuple(sections),
        identifier=package.identifier,
        authors=package.authors,
        language=language,
        rights=package.rights,
        css=sources.styles.css(),
        cover=cover,
        resources=tuple(resources.used.values()),
        glossary=tuple(glossary),
        index=tuple(index),
        warnings=notices.summary(),
    )


def _load(package: Package, sources: Sources) -> list[Document]:
    documents = [document for item in package.spine if (document := load_document(item, sources))]
    if all(is_blank(document.body) for document in documents):
        raise BookError(
            "no-content",
            "The book's chapters are all empty, absent or damaged. Download or export it again.",
        )
    return documents


def _paginate(
    package: Package, sources: Sources, ids: Mapping[tuple[str, str], str]
) -> list[tuple[Section, Element]]:
    """Each section, so far without its text, and the tree of its page."""
    documents = _load(package, sources)
    targets = Targets(sources.archive, documents)
    contents, print_pages = read_contents(sources.archive, package, title_of)
    documents = in_listed_order(documents, contents, targets, sources.notices)
    mark_print_pages(print_pages, targets)
    roots = outline(find_candidates(documents, contents, targets, sources.notices))
    nodes = [node for root in roots for node in root.walk()]
    hrefs = {node: _href(node, package) for node in nodes}
    names = name_pages(hrefs, ids)
    trees = cut([document.body for document in documents], [node.start for node in nodes])
    pages = dict(zip(nodes, trees, strict=True))
    kinds = classify(pages, package.title, package.guide)
    places = Places({pages[node]: names[node] for node in nodes})
    for document in documents:
        for name in sorted(sources.styles.ids.intersection(document.anchors)):
            places.anchor(document.anchors[name], name)
    body_pages = {pages[node] for node in nodes if kinds[node] == SectionKind.BODY}
    place_notes(documents, places, targets, body_pages)
    link_pages(documents, places, targets, sources.resources, sources.notices)
    for node, page in pages.items():
        level_headings(page, node.title)
        anchor_landmarks(page, places)
    parents = {child: names[node] for node in nodes for child in node.children}
    return [
        (
            Section(
                id=names[node],
                href=hrefs[node],
                title=node.title,
                number=split_number(node.title)[0],
                parent=parents.get(node),
                kind=kinds[node],
            ),
            page,
        )
        for node, page in pages.items()
    ]


def _href(node: Node, package: Package) -> str:
    fragment = node.fragment.replace("#", "%23")
    return package.relative(node.document.path) + (fragment and f"#{fragment}")


def _with_true_title(section: Section) -> Section:
    """A contents list flattens "CO₂" and "E = mc²", which the heading has as they should be."""
    heading = next((b for b in section.blocks[:3] if b.kind == BlockKind.HEADING), None)
    if heading is None or not _SCRIPT_OR_FORMULA.search(section.html):
        return section
    flat = "".join(section.text[heading.start : heading.end].split())
    ending = re.search(r"\s*".join(map(re.escape, flat[:_LONGEST_TITLE])) + "$", section.title)
    if ending is None:
        return section
    true = quote(section, heading.start, heading.end).line
    if not true or "".join(true.split()) == flat:
        return section
    return replace(section, title=section.title[: ending.start()] + true)


def _finish(
    pages: list[tuple[Section, Element]], sources: Sources
) -> tuple[list[Section], list[GlossaryEntry], list[IndexEntry]]:
    sections: list[Section] = []
    glossary: list[GlossaryEntry] = []
    anchors: dict[str, dict[str, int]] = {}
    indexes = []
    exercises = Exercises()

    def written(part: Element) -> str:
        holder = etree.Element("page")
        holder.append(deepcopy(part))
        holder[0].tag, holder[0].tail = "span", None
        return Quotation.of(sources.formulas.restore(sanitise(holder)[0])).line

    name_references(pages, written)
    for outlined, page in pages:
        html, tree = sanitise(page)
        page.clear()  # so that the finished pages reuse its memory
        section, reading = describe(outlined, sources.formulas.restore(html), tree)
        sections.append(_with_true_title(section))
        glossary += glossary_entries(section, tree, reading)
        exercises.add_page(section, reading)
        if section.kind == SectionKind.INDEX:
            indexes.append((tree, reading))
        else:
            anchors[section.id] = reading.anchors
    index: dict[tuple[str, str], IndexEntry] = {}
    for tree, reading in indexes:
        for entry in index_entries(tree, reading, anchors):
            index.setdefault((entry.term, entry.section), entry)
    return exercises.added_to(sections), glossary, list(index.values())
