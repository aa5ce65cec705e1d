"""Small books, made in memory, that tests bend in one way each."""

import io
from zipfile import ZIP_DEFLATED, ZipFile

from PIL import Image

from epub_tools.read import read_book

CONTAINER = """<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container" version="1.0">
<rootfiles><rootfile full-path="EPUB/book.opf" media-type="application/oebps-package+xml"/>
</rootfiles></container>"""
PROSE = "The tide rises because the Moon pulls on the sea, and it falls as the Earth turns. "
CHAPTER = "<h1>Tides</h1><p>The Moon pulls the sea.</p>"


def page(body, head=""):
    return (
        '<?xml version="1.0" encoding="utf-8"?>\n<html xmlns="http://www.w3.org/1999/xhtml" '
        f'xmlns:epub="http://www.idpf.org/2007/ops"><head><title>Page</title>{head}</head>'
        f"<body>{body}</body></html>"
    )


def contents_list(entries):
    """Each entry is (title, href) or (title, href, entries). A title with no href only groups."""
    items = [
        (f'<a href="{href}">{title}</a>' if href else f"<span>{title}</span>")
        + "".join(map(contents_list, inner))
        for title, href, *inner in entries
    ]
    return "<ol>" + "".join(f"<li>{item}</li>" for item in items) + "</ol>"


def files(bodies=CHAPTER, contents=None, *, head="", manifest="", metadata="", extra=None):
    """The files of a book, by their names in the zip. `bodies` is one body, or some by name."""
    bodies = {"a.xhtml": bodies} if isinstance(bodies, str) else bodies
    contents = [("Tides", next(iter(bodies)))] if contents is None else contents
    items = "".join(
        f'<item id="i{number}" href="{name}" media-type="application/xhtml+xml"/>'
        for number, name in enumerate(bodies)
    )
    spine = "".join(f'<itemref idref="i{number}"/>' for number in range(len(bodies)))
    package = f"""<package xmlns="http://www.idpf.org/2007/opf" version="3.0"
unique-identifier="id">
<metadata xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>The Sea</dc:title>
<dc:identifier id="id">urn:uuid:0a1b2c3d-0000-4000-8000-123456789abc</dc:identifier>
<dc:language>en</dc:language><meta property="dcterms:modified">2020-01-01T00:00:00Z</meta>
{metadata}</metadata><manifest>
<item id="nav" href="nav.xhtml" properties="nav" media-type="application/xhtml+xml"/>
{items}{manifest}</manifest><spine>{spine}</spine></package>"""
    return {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": CONTAINER,
        "EPUB/book.opf": package,
        "EPUB/nav.xhtml": page(f'<nav epub:type="toc">{contents_list(contents)}</nav>'),
        **{f"EPUB/{name}": page(body, head) for name, body in bodies.items()},
        **(extra or {}),
    }


def edited(members, name, old, new):
    assert old in members[name]
    return members | {name: members[name].replace(old, new)}


def with_ncx(members, points):
    """The same book with EPUB 2's contents list, of (title, src), in place of its nav."""
    listed = "".join(
        f'<navPoint><navLabel><text>{title}</text></navLabel><content src="{src}"/></navPoint>'
        for title, src in points
    )
    members = edited(members, "EPUB/book.opf", 'nav.xhtml" properties="nav"', 'toc.ncx"')
    members = edited(members, "EPUB/book.opf", 'version="3.0"', 'version="2.0"')
    ncx = f'<ncx xmlns="http://www.daisy.org/z3986/2005/ncx/"><navMap>{listed}</navMap></ncx>'
    return members | {"EPUB/toc.ncx": ncx}


def zipped(members):
    file = io.BytesIO()
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file


def read(members, **options):
    return read_book(zipped(members), **options)


def only_section(body, **options):
    (section,) = read(files(body, **options)).sections
    return section


def picture(width=40, height=30):
    file = io.BytesIO()
    Image.new("RGB", (width, height)).save(file, "PNG")
    return file.getvalue()


def codes(book):
    return [warning.code for warning in book.warnings]


def spelled(section, spans):
    return [section.text[span.start : span.end] for span in spans]
