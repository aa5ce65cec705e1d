"""How the writing's labels fall in real books, and the scale of dispersion over a book's graph.

Name some books, or none for those in the docs. `--hardest` also prints their top sections.
"""

import sys
from collections import Counter
from statistics import fmean, median, stdev

from analysis.enrichment.paper import PUBLISHED
from analysis.findings import Label
from analysis.pipeline import analyze
from analysis.text.english.phrasing import why_hard
from epub_tools.read import read_book
from scoring.answers import book_path

BOOKS = (
    "think-python-2e",
    "eloquent-javascript",
    "openstax-microeconomics-3e-converted",
    "gutenberg-history-of-the-united-states-converted",
    "american-government-4e",
    "openstax-chemistry-2e-converted",
)


def scored_sections(findings):
    sections = findings.sections.values()
    return sorted((s for s in sections if s.enrichment), key=lambda s: -s.enrichment.score)


def main(names, show_hardest):
    dispersions = []
    for name in names:
        book = read_book(book_path(name))
        findings = analyze(book)
        sections = scored_sections(findings)
        labels = Counter(section.enrichment.label for section in sections)
        print(
            f"{name}: median score {median(s.enrichment.score for s in sections):.0f},",
            ", ".join(f"{labels[label]} {label}" for label in Label),
        )
        for section in sections[: 4 if show_hardest else 0]:
            print(f"  {section.enrichment.score:.0f} {section.title}")
            for reason in section.enrichment.reasons:
                print(f"     +{reason.points:.0f} {why_hard(reason, findings.concepts)}")
        published = scored_sections(analyze(book, enrichment_model=PUBLISHED))
        dispersions.append([section.enrichment.dispersion for section in published])
    print(f"The paper's dispersion: SD within a book {fmean(map(stdev, dispersions)):.2f}")


if __name__ == "__main__":
    main([name for name in sys.argv[1:] if name != "--hardest"] or BOOKS, "--hardest" in sys.argv)
