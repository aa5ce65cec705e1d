"""One converter for each kind of document. Their errors read on from the file's name."""

from collections.abc import Callable

from epub_tools.convert.draft import Manuscript, decode
from epub_tools.convert.lines import lines_as_html


def read_manuscript(
    kind: str, content: bytes, linked: Callable[[str], bytes | None] = lambda _: None
) -> Manuscript:
    """`linked` gives the files that came with it. Each converter's libraries load only for it."""
    if kind == "markdown":
        from epub_tools.convert.markdown import from_markdown

        return from_markdown(content)
    if kind == "html":
        from epub_tools.convert.web_page import from_html

        return from_html(content, linked)
    if kind == "word":
        from epub_tools.convert.word.document import from_word

        return from_word(content)
    return Manuscript(lines_as_html(decode(content).splitlines()))
