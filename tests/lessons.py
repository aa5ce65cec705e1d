"""Four short lessons that build on each other, and ways to save them as people would."""

import io
import textwrap
from html import escape
from zipfile import ZipFile

from tests import pdfs

LESSONS = {
    "Measuring a River": [
        "This course is about rivers, and it starts with how we measure them. The land from which "
        "all the rain drains to one river is called a drainage basin. A drainage basin may be as "
        "small as a field or as large as half a continent. Ridges part one drainage basin from "
        "the next.",
        "The volume of water that passes a point in one second is called stream discharge. "
        "Stream discharge is the width of the channel times its depth times the speed of the "
        "water. A gauge on the bank records stream discharge all year. We will see later what "
        "the water carries.",
    ],
    "What the Water Carries": [
        "As stream discharge rises after a storm, the river turns brown. The sand and mud that a "
        "river carries are called its sediment load. The sediment load comes from the slopes of "
        "the drainage basin, and a bare drainage basin sheds far more than a wooded one.",
        "The most that a river can carry is called its transport capacity. Transport capacity "
        "grows quickly with stream discharge, so a few days of high stream discharge move most "
        "of the sediment load of a year. Where transport capacity is small, the sediment load "
        "sinks to the bed.",
    ],
    "Building a Plain": [
        "When a river spills over its banks, it slows, and its transport capacity falls. It then "
        "drops part of its sediment load. The flat land that is built in this way is called an "
        "alluvial plain. An alluvial plain grows by a thin sheet of mud in each flood, and "
        "farmers prize the soil of an alluvial plain.",
        "The coarsest of the sediment load settles first, just where transport capacity begins "
        "to fall. The low ridge that it forms along the bank is called a natural levee. A natural "
        "levee is the driest ground for miles, and so villages often stand on a natural levee.",
    ],
    "Living with Floods": [
        "Towns on an alluvial plain must expect floods. Engineers often raise the natural levee "
        "with a wall of earth, but a wall on a natural levee only passes the water on to the next "
        "town. It also starves the alluvial plain of mud, so that the alluvial plain sinks.",
        "The average time between floods of one size is called the return period. Planners use "
        "the return period to decide who may build behind a natural levee. A long return period "
        "is no promise, since two great floods can come in one decade.",
    ],
}
TITLES = list(LESSONS)


def as_markdown(title, paragraphs):
    return "\n\n".join([f"# {title}", *paragraphs]).encode()


def as_html(title, paragraphs):
    body = "".join(f"<p>{escape(paragraph)}" for paragraph in paragraphs)
    return f"<!doctype html><h1>{escape(title)}</h1>{body}".encode()


def as_text(title, paragraphs):
    return "\n\n".join([title, *(textwrap.fill(text, 72) for text in paragraphs)]).encode()


def as_word(title, paragraphs):
    space = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    heading = '<w:pPr><w:pStyle w:val="Heading1"/></w:pPr>'
    body = "".join(
        f"<w:p>{heading if text is title else ''}<w:r><w:t>{escape(text)}</w:t></w:r></w:p>"
        for text in (title, *paragraphs)
    )
    file = io.BytesIO()
    with ZipFile(file, "w") as archive:
        document = f"<w:document {space}><w:body>{body}</w:body></w:document>"
        archive.writestr("word/document.xml", document)
    return file.getvalue()


def pdf_of(pages):
    """Each page is a list of lines. One that starts with "#" is set larger."""
    return pdfs.build_pdf(
        "".join(
            pdfs.text(60, 62 + 22 * number, line.lstrip("#"), size=18 if line[:1] == "#" else 11)
            for number, line in enumerate(lines)
        )
        for lines in pages
    )


def as_pdf(title, paragraphs):
    return pdf_of([[title, *(line for text in paragraphs for line in textwrap.wrap(text, 80))]])


WRITERS = {".md": as_markdown, ".html": as_html, ".txt": as_text, ".docx": as_word, ".pdf": as_pdf}


def save_lessons(folder, names=("d.docx", "c.md", "b.pdf", "a.html")):
    """By default, the names sort in the wrong order."""
    folder.mkdir(exist_ok=True)
    paths = [folder / name for name in names]
    for path, (title, paragraphs) in zip(paths, LESSONS.items(), strict=True):
        path.write_bytes(WRITERS[path.suffix](title, paragraphs))
    return paths
