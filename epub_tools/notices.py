"""Every warning about a book, worded for the instructor who uploaded it."""

from collections import defaultdict

from epub_tools.book import Notice

MESSAGES = {
    "missing-document": "Parts of the text are absent or damaged, and are left out: {}. "
    "Download or export the book again.",
    "malformed-document": "Some files have broken markup, and were repaired: {}. "
    "Check that their pages look right.",
    "unsupported-document": "Some parts are in a format that cannot be shown: {}. "
    "Give students those parts another way.",
    "missing-resource": "Images or recordings are absent from the file or damaged: {}. "
    "An image's description stands in its place. Export the book again with its media, or "
    "upload a zip of the document with its pictures.",
    "remote-resource": "Some media live on other sites, and show as links so that students "
    "are not tracked: {}. Check that the links still work.",
    "missing-contents": "The contents list is absent or unreadable, so sections follow the "
    "headings, from {} on. Check the contents.",
    "broken-contents": "Some entries of the contents list lead nowhere, and are left out: {}. "
    "Check that no chapter is missing.",
    "scrambled-order": "The order of the book's files disagrees with its contents list, at {}. "
    "The contents list was followed. Check the order of the chapters.",
    "broken-link": "Some links lead to places that the book lacks: {}. They open the nearest "
    "page, or show as plain text. Tell the publisher if they matter.",
    "scripted-content": "Scripts and forms do not run here, so interactive parts of these files "
    "show only their text: {}. Link to the publisher's site for those activities.",
    "unconverted": "Some parts cannot be shown, and a label stands in their place: {}. "
    "Paste each into the document as a PNG or JPEG picture, or upload the document as a PDF.",
    "left-out": "Some parts are left out: {}. If students need them, upload them separately "
    "or put them in the visible text.",
    "unknown-numbering": "Some numbers are of a kind that cannot be written, and show as 1, 2, 3: "
    "{}. Check the text that refers to them.",
    "unreadable-formula": "Some formulas could not be typeset, and show as plain text: {}. "
    "Check their TeX and its macros, or export the book with Presentation MathML.",
    "pdf-scanned": "The PDF has pictures in place of text, as a scan does: {}. Students can read "
    "them, but search, notes on words and the analysis need text. Run the file through text "
    "recognition (OCR), and upload it again.",
    "pdf-unknown-characters": "The PDF's fonts do not say which characters they draw: {}. The "
    "pages look right, but search and the reflowed view lack those characters. Export the PDF "
    "again, or run it through text recognition (OCR).",
    "pdf-tilted-text": "Some text runs across the rest of its page: {}. It is shown there, but "
    "not in search or the reflowed view. Put it on a page of its own if it matters.",
    "pdf-damaged-page": "Part of the PDF is damaged and cannot be read: {}. "
    "Download or export it again.",
    "doubtful-title": "The book's title, {}, does not look like one. Correct it in the book's "
    "metadata, with calibre or the tool that made it.",
    "wrong-language": "The book gives its language as {}, but its text is in another, which is "
    "used instead. Correct the language in its metadata.",
    "fixed-layout": "{} has fixed pages. Their text and pictures are reflowed to fit any screen, "
    "so check pages where position matters.",
}
_EXAMPLES = 3
_LENGTH = 420  # of the examples together


class Notices:
    """Gathers faults, so that 540 absent images make one warning."""

    def __init__(self) -> None:
        self._subjects: defaultdict[str, dict[str, None]] = defaultdict(dict)

    def add(self, code: str, subject: str) -> None:
        self._subjects[code][subject] = None

    def summary(self) -> tuple[Notice, ...]:
        return tuple(
            Notice(code, message.format(_some(list(self._subjects[code]))))
            for code, message in MESSAGES.items()
            if code in self._subjects
        )


def _some(subjects: list[str]) -> str:
    examples = subjects[:_EXAMPLES]
    shown = ", ".join(_cut(subject, _LENGTH // len(examples)) for subject in examples)
    more = len(subjects) - _EXAMPLES
    return f"{shown} and {more:,} more" if more > 0 else shown


def _cut(subject: str, length: int) -> str:
    return subject if len(subject) <= length else f"{subject[: length - 1]}…"
