"""A name gets the article that its section means, or none."""

from analysis.findings import Concept, Findings, Passage, SectionFindings, Use
from analysis.wiki.articles import match_articles
from tests.analysis.written import book, section

TEXTS = {
    "metal": "Mercury is a chemical element, a heavy silvery metal that is liquid at room "
    "temperature. It forms amalgams with gold and silver, fills thermometers and barometers, and "
    "its vapour and compounds are toxic.",
    "sky": "Mercury is the planet nearest the Sun. Its orbit is eccentric, its surface is covered "
    "in craters, and spacecraft have measured its rotation, its iron core and its magnetic field.",
    "life": "A cell is the least unit of a living organism. Its membrane encloses the cytoplasm, "
    "organelles and nucleus, where DNA holds the genetic code for proteins. Biology studies it.",
    "sheet": "A cell is where a row meets a column of the spreadsheet. Type a formula into it, "
    "then drag its corner to copy the formula down the worksheet.",
    "amount": "The mole is a unit for amount of substance. It holds Avogadro's number of atoms or "
    "molecules, and links the molar mass of a compound to its formula.",
    "ufo": "An alien is a foreign citizen who lives in a country.",
}
NAMES = dict(zip(TEXTS, ("mercury", "mercury", "cells", "cells", "mole", "alien"), strict=True))


def test_context_picks_the_sense(wiki):
    written = book(*(section(name, text) for name, text in TEXTS.items()))
    findings = Findings(
        {key: SectionFindings(key, key, 0, 0, uses=(Use(NAMES[key], 1, 9, 9),)) for key in TEXTS},
        {
            name: Concept(name, name, key, Passage(key, 9, 9), weight=1)
            for key, name in NAMES.items()
        },
    )
    found = match_articles(written, findings, wiki).by_section
    assert {
        key: [match.article.title for match in matches.values()] for key, matches in found.items()
    } == {
        "metal": ["Mercury (element)"],
        "sky": ["Mercury (planet)"],
        "life": ["Cell (biology)"],
        "sheet": [],
        "amount": [],
        "ufo": [],
    }
