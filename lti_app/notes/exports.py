"""A person's notes as W3C Web Annotations and as Markdown."""

import re
from itertools import groupby
from uuid import UUID

from epub_tools.write.quotations import Quotation
from lti_app.course.guides import Guide
from lti_app.notes.passages import Quoter
from lti_app.tables.notes import Kind, Note

FLAG_WORDS = {Kind.CONFUSING: "This confused me", Kind.ERROR: "This is an error"}
UNPLACED = "Not found in this edition"

_MARKUP = re.compile(r"[\\`*_\[\]<>&#|~$]|^[-+=]|(?<=\d)[.)](?=\s|$)", re.MULTILINE)


def as_annotations(guide: Guide, notes: list[Note], quoter: Quoter) -> dict[str, object]:
    """An AnnotationCollection: https://www.w3.org/TR/annotation-model/#annotation-collection"""
    name = f"urn:foreread:{guide.book_id}:notes"
    collection: dict[str, object] = {
        "@context": "http://www.w3.org/ns/anno.jsonld",
        "id": name,
        "type": "AnnotationCollection",
        "label": f"Notes on {guide.book.title}",
        "total": len(notes),
    }
    items = [_annotation(guide, note, quoter.note(note)) for note in notes]
    page = {"id": f"{name}:1", "type": "AnnotationPage", "startIndex": 0, "items": items}
    return collection | {"first": page} if notes else collection


def _annotation(guide: Guide, note: Note, quotation: Quotation) -> dict[str, object]:
    selectors: list[dict[str, object]] = [
        {
            "type": "TextQuoteSelector",
            "exact": note.exact,
            "prefix": note.prefix,
            "suffix": note.suffix,
        }
    ]
    if note.start is not None:
        selectors.append({"type": "TextPositionSelector", "start": note.start, "end": note.end})
    source = {"id": f"urn:foreread:{guide.book_id}:{note.section_id}", "type": "Text"}
    passage = {
        "type": "SpecificResource",
        "label": quotation.text,  # for people: a selector must match the page's bare text
        "source": source | {"label": heading_of(guide, note)},
        "selector": selectors,
    }
    said = [("commenting", note.text), ("tagging", FLAG_WORDS.get(note.kind))]
    bodies = [
        {"type": "TextualBody", "purpose": purpose, "format": "text/plain", "value": value}
        for purpose, value in said
        if value
    ]
    annotation: dict[str, object] = {
        "id": UUID(note.id).urn,
        "type": "Annotation",
        "motivation": _motivation(note),
        "created": f"{note.created_at:%Y-%m-%dT%H:%M:%SZ}",
        "creator": {"type": "Person", "name": note.author.name},
        "target": passage if note.thread_id == note.id else [UUID(note.thread_id).urn, passage],
    }
    return annotation | {"body": bodies} if bodies else annotation


def _motivation(note: Note) -> str:
    if note.thread_id != note.id:
        return "replying"
    flags = {Kind.CONFUSING: "questioning", Kind.ERROR: "editing"}
    return flags.get(note.kind, "commenting" if note.text else "highlighting")


def as_markdown(guide: Guide, notes: list[Note], quoter: Quoter) -> str:
    parts = [f"# Notes on {_line(guide.book.title)}"]
    for heading, together in groupby(notes, lambda note: heading_of(guide, note)):
        parts.append(f"## {_line(heading)}")
        for note in together:
            parts.append(_block_quote(quoter.note(note)))
            if label := FLAG_WORDS.get(note.kind, "Reply" if note.thread_id != note.id else ""):
                parts.append(f"*{label}*")
            parts += [_line(line) for line in note.text.splitlines() if line.strip()]
    return "\n\n".join(parts) + "\n"


def heading_of(guide: Guide, note: Note) -> str:
    section = guide.sections.get(note.section_id)
    return guide.title(section.id) if section and note.start is not None else UNPLACED


def _block_quote(quotation: Quotation) -> str:
    lines = quotation.text.splitlines()
    if any(line.startswith((" ", "\t")) for line in lines):  # a listing, whose indents matter
        return "\n".join(f">     {line}" for line in lines)
    return "\n>\n".join(f"> {_line(line)}" for line in lines if line)


def _line(text: str) -> str:
    """One line of Markdown that shows this text as it is."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def file_name(title: str, suffix: str) -> str:
    """A name that every file system takes."""
    words = " ".join(re.findall(r"[\w-]+", title))
    return f"{words[:80] or 'Book'}.{suffix}"
