"""Tells the body of a book from its front and back matter, exercises, glossary and index."""

import re

from epub_tools.book import DOCUMENT, BlockKind, SectionKind
from epub_tools.markup.parser import Element, all_text, words_of
from epub_tools.markup.roles import CONTENTS
from epub_tools.sections.page_starts import Node
from epub_tools.sections.titles import is_matter, kind_of_title, label_of, same_title, split_number

_SECTION_KINDS: dict[str | None, SectionKind] = {
    BlockKind.EXERCISE: SectionKind.EXERCISES,
    BlockKind.GLOSSARY: SectionKind.GLOSSARY,
    BlockKind.INDEX: SectionKind.INDEX,
    BlockKind.REFERENCE: SectionKind.REFERENCES,
}
_MATTER = (SectionKind.FRONT_MATTER, SectionKind.BACK_MATTER)
_MATTER_ROLES = (*_MATTER, CONTENTS, BlockKind.FOOTNOTE)
_GUIDE_MATTER = ("cover", "title-page", "toc", "copyright-page", "dedication", "colophon")
_TEACHING = re.compile(
    r"introduction|introductory$|prologue|overview|prerequisite|getting started", re.I
)
_CITATION = re.compile(r"(?<!\d)(1[5-9]|20)\d\d(?!\d)|https?:|\b(pp?|Vol)\. ")
# What precedes chapter 1 is front matter only if it is a small part of the book.
_MOST_FRONT_MATTER = 0.15
_FEWEST_LINKS = 20
_LINKED_SHARE = 0.4


def classify(
    pages: dict[Node, Element], book_title: str, guide: dict[str, str]
) -> dict[Node, SectionKind]:
    nodes = list(pages)
    parents = {child: node for node in nodes for child in node.children}
    before_chapters = _before_chapter_one(pages)
    kinds: dict[Node, SectionKind] = {}
    after_index = False
    for index, node in enumerate(nodes):
        parent = parents.get(node)
        role = _role(pages[node])
        inherited = kinds[parent] if parent else SectionKind.BODY
        numbered = bool(split_number(node.title)[0])
        in_chapter = "." in split_number(node.title)[0] or bool(parent and _is_chapter(parent))
        outside = not in_chapter and (
            is_matter(node.title)
            or node in before_chapters
            or _is_list_of_links(pages[node])
            or (after_index and not numbered and not parent)
            or (role in _MATTER_ROLES and label_of(node.title) != "appendix")
            or (node.opens_file and guide.get(node.document.path) in _GUIDE_MATTER)
            or (index < 2 and len(nodes) > 2 and _is_title_page(node, pages[node], book_title))
        )
        # A title page may head the whole book in the contents list.
        holds_chapters = node.children and not is_matter(node.title) and node not in before_chapters
        if holds_chapters or _TEACHING.search(node.title):
            outside = False
        matter = _MATTER[index > len(nodes) / 2] if outside else inherited
        kinds[node] = _apparatus(node, pages[node], role) or matter
        if index == 0 and node.document.path.endswith(f"/{DOCUMENT}"):
            kinds[node] = SectionKind.BODY  # though it be called "Notes" or "index"
        after_index = after_index or (kinds[node] == SectionKind.INDEX and index > len(nodes) / 2)
    return kinds


def cites_works(text: str) -> bool:
    """Whether "References" means a bibliography here, and not a topic in programming."""
    return bool(_CITATION.search(text[:600]))


def _apparatus(node: Node, page: Element, role: str | None) -> SectionKind | None:
    kind = _SECTION_KINDS.get(kind_of_title(node.title)) or _SECTION_KINDS.get(role)
    is_doubtful = node.title.lower().endswith("references") and not node.children
    if is_doubtful and not cites_works(all_text(page).strip()):
        return None
    if kind == SectionKind.INDEX and "." in split_number(node.title)[0]:
        return None
    return kind


def _role(page: Element) -> str | None:
    """The role of the innermost element that holds the whole page and has one."""
    role, element = None, page
    while len(element) == 1 and not (element.text or "").strip():
        element = element[0]
        role = element.get("data-kind") or role
    return role


def _is_chapter(node: Node) -> bool:
    label = label_of(node.title)
    return label == "chapter" or (not label and split_number(node.title)[0].isdigit())


def _is_list_of_links(page: Element) -> bool:
    """Such as a list of theorems, whatever its title."""
    labels = [label for link in page.iter("a") if (label := words_of(link))]
    return len(labels) >= _FEWEST_LINKS and (
        sum(map(len, labels)) > _LINKED_SHARE * len(words_of(page))
    )


def _is_title_page(node: Node, page: Element, book_title: str) -> bool:
    is_short = len(all_text(page).split()) < 1000
    return is_short and not node.children and same_title(node.title, book_title)


def _before_chapter_one(pages: dict[Node, Element]) -> set[Node]:
    nodes = list(pages)
    numbers = [split_number(node.title)[0] for node in nodes]
    first = next((index for index, number in enumerate(numbers) if number), 0)
    if numbers[first] not in ("0", "1", "I"):
        return set()
    sizes = [len(all_text(page)) for page in pages.values()]
    if sum(sizes[:first]) > _MOST_FRONT_MATTER * sum(sizes):
        return set()
    teaching = {
        part for node in nodes[:first] if _TEACHING.search(node.title) for part in node.walk()
    }
    return {node for node in nodes[:first] if nodes[first] not in node.walk()} - teaching
