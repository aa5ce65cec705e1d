"""Section ids that outlast renamed files and renumbered sections, because titles make them."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping

from epub_tools.sections.page_starts import Node
from epub_tools.sections.titles import split_number

_LONGEST = 60
_RESERVED = {"files"}


def name_pages(hrefs: dict[Node, str], wanted: Mapping[tuple[str, str], str]) -> dict[Node, str]:
    """A title that recurs, such as "Exercises", is told apart by its parent's.

    `wanted` gives ids by href and title.
    """
    parents = {child: node for node in hrefs for child in node.children}
    slugs = {node: _slug(node.title) for node in hrefs}
    uses = Counter(slugs.values())
    by_key = {(href, node.title): node for node, href in hrefs.items()}
    # A finished section's title has its formulas written out, so an href that is unique will do.
    sharing = Counter(hrefs.values())
    alone = {href: node for node, href in hrefs.items() if sharing[href] == 1}
    names = {
        node: name
        for (href, title), name in wanted.items()
        if (node := by_key.get((href, title)) or alone.get(href))
    }
    taken = {*_RESERVED, *names.values()}
    clashes: Counter[str] = Counter()
    for node in hrefs:
        if node in names:
            continue
        name = slugs[node]
        if uses[name] > 1 and node in parents and slugs[parents[node]] != name:
            name = f"{slugs[parents[node]]}-{name}"
        names[node] = name
        while names[node] in taken:
            clashes[name] += 1
            names[node] = f"{name}-{clashes[name] + 1}"
        taken.add(names[node])
    return names


def _slug(title: str) -> str:
    name = (split_number(title)[1] or title).casefold()
    plain = re.sub("['’\u0300-\u036f]", "", unicodedata.normalize("NFKD", name))
    slug = "-".join(re.findall("[a-z0-9]+", plain))
    if len(slug) > _LONGEST:
        slug = slug[: _LONGEST + 1].rsplit("-", 1)[0]
    if not re.search("[a-z]", slug):
        # Digits alone would pass for a section number, and other scripts leave nothing.
        return f"section-{slug or hashlib.sha256(name.encode()).hexdigest()[:8]}"
    return slug
