"""The demo's textbook, built from the Markdown and SVG beside this file."""

import re
from pathlib import Path

from latex2mathml.converter import convert
from markdown_it import MarkdownIt

from epub_tools.write.new_book import Asset, ContentsLine, NewPage, write_epub

SOURCE = Path(__file__).parent


def _render(markdown: str) -> str:
    markdown = re.sub(r"\$\$(.+?)\$\$", lambda tex: convert(tex[1], display="block"), markdown)
    markdown = re.sub(r"\$(.+?)\$", lambda tex: convert(tex[1]), markdown)
    html: str = MarkdownIt("commonmark").enable("table").render(markdown)
    return re.sub(r"<h2>(\d+)\.(\d+)", r'<h2 id="section-\1-\2">\1.\2', html)


def _chapter(path: Path) -> NewPage:
    markdown = path.read_text(encoding="utf-8")
    title = markdown.partition("\n")[0].removeprefix("# ")
    return NewPage(f"{path.stem}.xhtml", title, _render(markdown))


def _contents_entry(chapter: NewPage) -> ContentsLine:
    headings = re.findall(r'<h2 id="(.+?)">(.+?)</h2>', chapter.body)
    sections = tuple(ContentsLine(title, f"{chapter.name}#{anchor}") for anchor, title in headings)
    return ContentsLine(chapter.title, chapter.name, sections)


def build_sample() -> bytes:
    """The sample as an EPUB 3, the same bytes on every call."""
    chapters = [_chapter(path) for path in sorted(SOURCE.glob("text/*.md"))]
    return write_epub(
        chapters,
        title="How Weather Works",
        identifier="urn:uuid:6f1c7c0e-52b4-4d0b-9a57-3e8f0b6d21a4",
        language="en",
        rights="AGPL-3.0-or-later",
        css=(SOURCE / "style.css").read_text(encoding="utf-8"),
        assets=[
            Asset(f"figures/{path.name}", "image/svg+xml", path.read_bytes())
            for path in sorted(SOURCE.glob("figures/*.svg"))
        ],
        cover="figures/cover.svg",
        contents=[_contents_entry(chapter) for chapter in chapters],
    )
