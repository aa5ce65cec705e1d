"""One converter for each kind of file. Their errors read on from the file's name."""

import io
import re
import zipfile
from collections.abc import Callable
from html import escape
from typing import Any

from charset_normalizer import from_bytes

from epub_tools.book import BookError
from epub_tools.convert.draft import Manuscript
from epub_tools.convert.lines import lines_as_html
from epub_tools.convert.pdf import from_pdf
from epub_tools.markup import parser as markup

MAX_UNPACKED_SOURCE = 200_000_000
ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # what editors write for English
FRONT_MATTER_FIELD = re.compile(r"""^(\w+):[ \t]*(["']?)(.*?)\2[ \t]*$""", re.MULTILINE)
WORD_STYLES = """
p[style-name='Title'] => h1:fresh
p[style-name='Quote'] => blockquote > p:fresh
p[style-name='Source Code'] => pre:separator('\\n')
r[style-name='Verbatim Char'] => code
"""


def decode(content: bytes) -> str:
    match = from_bytes(content, cp_isolation=ENCODINGS, threshold=0.5).best()
    if match is None:
        raise BookError("not-text", "does not hold text. Save it again, as UTF-8.")
    return str(match)


def from_html(content: bytes) -> Manuscript:
    return Manuscript(markup.decode(content))  # a page may declare its encoding


def from_text(content: bytes) -> Manuscript:
    return Manuscript(lines_as_html(decode(content).splitlines()))


def _formula(tex: str, options: dict[str, Any]) -> str:
    return escape(rf"\[{tex}\]" if options["display_mode"] and "\n" in tex else rf"\({tex}\)")


def from_markdown(content: bytes) -> Manuscript:
    from markdown_it import MarkdownIt
    from mdit_py_plugins import container, deflist, dollarmath, footnote, front_matter

    parser = (
        MarkdownIt("commonmark")
        .enable(["table", "strikethrough"])
        .use(front_matter.front_matter_plugin)
        .use(footnote.footnote_plugin)
        .use(deflist.deflist_plugin)
        .use(container.container_plugin, "box", validate=lambda *_: True)
        # With these limits, "$5 and $10" stays a pair of prices.
        .use(
            dollarmath.dollarmath_plugin,
            allow_space=False,
            allow_digits=False,
            double_inline=True,
            renderer=_formula,
        )
    )
    environment: dict[str, Any] = {}
    tokens = parser.parse(decode(content), environment)
    header = "".join(token.content for token in tokens if token.type == "front_matter")
    fields = {name.lower(): value for name, _, value in FRONT_MATTER_FIELD.findall(header)}
    return Manuscript(
        parser.renderer.render(tokens, parser.options, environment),
        title=fields.get("title", ""),
        author=fields.get("author", ""),
        rights=fields.get("license") or fields.get("licence") or fields.get("rights", ""),
    )


def _word_author(archive: zipfile.ZipFile) -> str:
    from lxml import etree

    if "docProps/core.xml" not in archive.namelist():
        return ""
    return etree.fromstring(archive.read("docProps/core.xml")).findtext("{*}creator") or ""


def from_word(content: bytes) -> Manuscript:
    from xml.parsers.expat import ExpatError

    import mammoth

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_SOURCE:
                raise BookError(
                    "document-too-large",
                    f"unpacks to more than {MAX_UNPACKED_SOURCE // 1_000_000} MB. "
                    "Split it into chapters.",
                )
            author = _word_author(archive)
        html = mammoth.convert_to_html(io.BytesIO(content), style_map=WORD_STYLES).value
    except (zipfile.BadZipFile, OSError, KeyError, ValueError, ExpatError, SyntaxError) as error:
        raise BookError(
            "not-word",
            "is damaged, has a password or is in Word's older format. "
            "Open it in Word and save it as .docx, without a password.",
        ) from error
    return Manuscript(html, author=author)


CONVERTERS: dict[str, Callable[[bytes], Manuscript]] = {
    "markdown": from_markdown,
    "html": from_html,
    "word": from_word,
    "text": from_text,
    "pdf": from_pdf,
}
