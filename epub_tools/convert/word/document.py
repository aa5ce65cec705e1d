"""A .docx file -> HTML."""

import io
import re
import textwrap
import zipfile
from collections.abc import Iterator
from xml.parsers.expat import ExpatError

import mammoth
from lxml import etree

from epub_tools.book import BookError
from epub_tools.container.archive import DAMAGE
from epub_tools.convert.draft import Manuscript, as_html, check_unpacked, parse_html, warning
from epub_tools.convert.word.body import STYLE_MAP, Rewriter
from epub_tools.convert.word.hidden import drop_hidden, unreadable_runs
from epub_tools.convert.word.numbering import Numbering
from epub_tools.convert.word.styles import M, W, WordStyles
from epub_tools.markup.parser import Element, remove

_PART = re.compile(
    r"word/(document|footnotes|endnotes|styles|numbering)\d*\.xml|docProps/(core)\.xml"
)
_MARGIN_PART = re.compile(r"word/(header|footer)\d*\.xml")
_PAGE_NUMBER = re.compile(r"(page|of|[\W\d])*", re.I)
_QUOTED = 60  # characters
# "Strict" documents differ only in their namespaces.
_STRICT = {
    b"http://purl.oclc.org/ooxml/wordprocessingml/main": W[1:-1].encode(),
    b"http://purl.oclc.org/ooxml/officeDocument/math": M[1:-1].encode(),
}


def from_word(content: bytes) -> Manuscript:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            check_unpacked(archive)
            return _convert(archive)
    except (*DAMAGE, OSError, KeyError, RuntimeError, ExpatError, SyntaxError) as error:
        raise BookError(
            "not-word",
            "is damaged, has a password or is in Word's older format. "
            "Open it in Word and save it as .docx, without a password.",
        ) from error


def _convert(archive: zipfile.ZipFile) -> Manuscript:
    names = {
        part[1] or part[2]: part[0] for part in map(_PART.fullmatch, archive.namelist()) if part
    }
    parts = {kind: _parse(archive.read(name)) for kind, name in names.items()}
    absent = etree.Element("absent")
    styles = WordStyles(parts.get("styles", absent))
    rewriter = Rewriter(styles, Numbering(parts.get("numbering", absent), styles))
    texts = {
        names[kind]: parts[kind]
        for kind in ("document", *sorted({"footnotes", "endnotes"} & set(parts)))
    }
    for root in texts.values():
        rewriter.prepare(root)
    prepared = io.BytesIO()
    with zipfile.ZipFile(prepared, "w") as copy:
        for name in dict.fromkeys(archive.namelist()):
            copy.writestr(
                name, etree.tostring(texts[name]) if name in texts else archive.read(name)
            )
    # A style map inside the file could ask for its comments.
    html = mammoth.convert_to_html(prepared, style_map=STYLE_MAP, include_embedded_style_map=False)
    page = parse_html(html.value)
    rewriter.finish(page)
    for text in dict.fromkeys(_margin_texts(archive, styles)):
        page[-1].insert(0, warning("left-out", f"the page header or footer “{text}”"))
    return Manuscript(as_html(page), author=parts.get("core", absent).findtext("{*}creator") or "")


def _margin_texts(archive: zipfile.ZipFile, styles: WordStyles) -> Iterator[str]:
    """Those that say more than the page's number, such as a due date."""
    for name in filter(_MARGIN_PART.fullmatch, archive.namelist()):
        root = _parse(archive.read(name))
        drop_hidden(root, styles)
        for run in unreadable_runs(root, styles):
            remove(run)
        lines = ("".join(t.text or "" for t in line.iter(f"{W}t")) for line in root.iter(f"{W}p"))
        if not _PAGE_NUMBER.fullmatch(text := " ".join(" ".join(lines).split())):
            yield textwrap.shorten(text, _QUOTED, placeholder="…")


def _parse(xml: bytes) -> Element:
    for strict, usual in _STRICT.items():
        xml = xml.replace(strict, usual)
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    return etree.fromstring(xml, parser)
