"""A textbook as a PDF, beside the same book as an EPUB; and what a long PDF costs to import.

    python -m benchmarks.pdf_books [concepts | cost]

The long PDFs are the textbook's pages over again. Each is read by a new process.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import pypdfium2 as pdfium

from analysis.pipeline import analyze
from epub_tools.convert.files import read_source
from epub_tools.sections.titles import split_number
from scoring import CORPUS

PDF = CORPUS / "books/documents/think-python-2e.pdf"
EPUB = CORPUS / "books/textbooks/think-python-2e.epub"
LENGTHS = (250, 1000)
IMPORT = """
import re, sys, time
from pathlib import Path
from tempfile import TemporaryFile
from epub_tools.convert.files import convert
from epub_tools.read import read_book

def spent():
    peak = re.search(r"VmHWM:\\s*(\\d+)", Path("/proc/self/status").read_text())[1]
    return f"{time.process_time():.0f} s and {int(peak) / 1024:.0f} MB"

with open(sys.argv[1], "rb") as source, TemporaryFile() as epub:
    convert("long.pdf", source, epub)
    converted = spent()
    read_book(epub)
print(f"{converted} to convert; {spent()} with the reading of its sections")
"""


def outline(book, *, of_chapters):
    named = (split_number(section.title) for section in book.sections)
    return {
        (number, " ".join(name.lower().split()))
        for number, name in named
        if number and ("." not in number) == of_chapters
    }


def homes(book):
    numbers = {section.id: section.number for section in book.sections}
    return {concept.id: numbers[concept.home] for concept in analyze(book).concepts.values()}


def compare():
    pdf, epub = read_source(PDF), read_source(EPUB)
    for name, of_chapters in (("chapters", True), ("sections", False)):
        ours, theirs = (outline(book, of_chapters=of_chapters) for book in (pdf, epub))
        print(f"{name}: {len(ours & theirs)} of the EPUB's {len(theirs)}; the PDF has {len(ours)}")
    ours, theirs = homes(pdf), homes(epub)
    shared = ours.keys() & theirs.keys()
    at_home = sum(ours[concept] == theirs[concept] for concept in shared)
    print(
        f"concepts: {len(shared)} of the EPUB's {len(theirs)} ({len(shared) / len(theirs):.1%}); "
        f"the PDF has {len(ours)}; {at_home / len(shared):.1%} of those shared have the same home"
    )


def cost():
    source = pdfium.PdfDocument(PDF)
    for length in LENGTHS:
        long = pdfium.PdfDocument.new()
        while len(long) < length:
            long.import_pages(source, list(range(min(len(source), length - len(long)))))
        with tempfile.TemporaryDirectory() as folder:
            long.save(path := Path(folder, "long.pdf"))
            spent = subprocess.check_output([sys.executable, "-c", IMPORT, path], text=True)
        print(f"{length} pages: {spent.strip()}")


def main():
    parts = {"concepts": compare, "cost": cost}
    for name in sys.argv[1:] or parts:
        parts[name]()


if __name__ == "__main__":
    main()
