"""Random additions for an annotated copy, and the faults that the copy may have."""

import json
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from zipfile import ZipFile

from lxml import etree

from epub_tools.book import BlockKind, Book, Section
from epub_tools.write.annotated_copy import (
    Additions,
    AidLine,
    Box,
    Highlight,
    Picture,
    Popup,
)
from tests.epub_tools.source_letters import letters, parse, spine

SQUARE = Picture(b'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>', "image/svg+xml")


def random_additions(book: Book) -> dict[str, Additions]:
    chance = random.Random(0)
    additions = {}
    for section in book.sections:
        links = [
            AidLine(other.title, other.id, "<why>") for other in chance.choices(book.sections, k=2)
        ]
        words = _words(section)
        popups = [
            Popup(start, end, section.text[start:end], (AidLine("A & B"), links[0]))
            for start, end in chance.sample(words, min(3, len(words)))
        ]
        highlights = [
            Highlight(start, end + chance.randrange(400), chance.choice(("", "Mine <&>\nagain")))
            for start, end in chance.sample(words, min(4, len(words)))
        ]
        aid = AidLine("A square", url="https://example.org/a b", picture=SQUARE)
        box = Box("Before you read", (*links, aid))
        additions[section.id] = Additions((box,), tuple(popups), tuple(highlights))
    return additions


def _words(section: Section) -> list[tuple[int, int]]:
    """Words of the prose. In the source, a formula's text is not what we show."""
    symbols = {offset for symbol in section.symbols for offset in range(symbol.start, symbol.end)}
    return [
        word.span()
        for block in section.blocks
        if block.kind == BlockKind.PROSE
        for word in re.compile(r"\w{3,30}").finditer(section.text, block.start, block.end)
        if symbols.isdisjoint(range(*word.span()))
    ]


def faults_in_text(original: Path, copy: Path) -> list[str]:
    faults = []
    with ZipFile(original) as before, ZipFile(copy) as after:
        pages = set(spine(before))
        for name in before.namelist():
            if (
                name.endswith(("/", ".opf"))
                or name == "mimetype"
                or before.read(name) == after.read(name)
            ):
                continue
            page = parse(after.read(name))
            faults += _misplaced_popups(page)
            for added in page.xpath("//*[@class='foreread-added']"):
                added.clear(keep_tail=True)
            text = page.xpath("string()")
            if name not in pages or text != parse(before.read(name)).xpath("string()"):
                faults.append(f"{name} has changed")
    return faults


def _misplaced_popups(page: etree._Element) -> list[str]:
    """Each pop-up's title is the word that it should open from."""
    marked: dict[str, str] = {}
    for link in page.iterfind(".//{*}a[@class='foreread-mark']"):
        name = link.attrib["href"][1:]
        marked[name] = marked.get(name, "") + "".join(link.itertext())
    notes = {note.get("id"): note for note in page.iterfind(".//*[@class='foreread-added']/*[@id]")}
    return [
        f"a pop-up opens from {words!r}"
        for name, words in marked.items()
        if letters(words) != letters(notes[name].findtext(".//{*}strong", ""))
    ]


def errors(book: Path) -> Counter[tuple[str, str]]:
    """How often epubcheck reports each error."""
    jar = shutil.which("epubcheck") or sys.exit("Install epubcheck.")
    with tempfile.NamedTemporaryFile(suffix=".json") as report:
        command = ["java", "-Xss4m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-jar", jar]
        subprocess.run([*command, book, "--json", report.name], capture_output=True)
        messages = json.loads(Path(report.name).read_text())["messages"]
    found: Counter[tuple[str, str]] = Counter()
    for message in messages:
        if message["severity"] in ("ERROR", "FATAL"):
            times = len(message["locations"]) + message["additionalLocations"]
            # What was expected instead is spelled with whatever prefixes the file declares.
            found[message["ID"], message["message"].partition("; expected")[0]] += times
    return found
