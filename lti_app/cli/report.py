"""One self-contained page on a book, for its author or a course designer."""

import re
from base64 import b64encode
from collections.abc import Callable
from dataclasses import dataclass

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from analysis.findings import (
    Concept,
    Enrichment,
    Findings,
    Hardness,
    Label,
    Passage,
    SectionFindings,
)
from analysis.prerequisites.burden import burden_by_concept
from analysis.text.english.phrasing import why_hurdle
from epub_tools.book import Book, Section
from epub_tools.write.marks import Mark
from epub_tools.write.quotations import Quotation, quote
from lti_app.core.templating import configure_templates
from lti_app.course.quotations import definition_of
from lti_app.curation.strip import LABEL_WORDS, lay_out_strip
from lti_app.server.filters import FILTERS
from lti_app.web.assets import FOLDER, SHARED_SHEETS

STYLE_SHEETS = (*SHARED_SHEETS, "curation/strip.css", "cli/report.css")
MATHS_FONT = re.compile(r"\.\./(fonts/[\w.-]+\.woff2)")
UNFOLDED = 10  # of each list; the rest are folded away
QUOTED_CONTEXT = 90  # characters on either side of a quoted term


@dataclass(frozen=True, slots=True)
class EarlyConcept:
    concept: Concept
    sections: list[str]  # that use it early, in reading order
    first_use: Passage


def render_report(book: Book, findings: Findings) -> str:
    environment = Environment(autoescape=True, undefined=StrictUndefined)
    configure_templates(environment)
    environment.filters.update(FILTERS)
    sections = {section.id: section for section in book.sections}
    return environment.get_template("cli/report.html").render(
        book=book,
        findings=findings,
        sections=sections,
        style=Markup(_style(book)),
        chapters=lay_out_strip(book, findings),
        scored=sum(bool(section.hardness) for section in findings.sections.values()),
        hardest=_needing_help(findings, lambda section: section.hardness),
        wordiest=_needing_help(findings, lambda section: section.enrichment),
        label_words=LABEL_WORDS,
        why_hurdle=why_hurdle,
        early=_early_concepts(findings),
        shown=UNFOLDED,
        quote=lambda passage: quote(sections[passage.section], passage.start, passage.end),
        in_context=lambda passage: _in_context(sections[passage.section], passage),
        definition_of=definition_of,
    )


def _style(book: Book) -> str:
    """The maths font is large, so it comes along only for a book with formulas."""
    has_formulas = any("<math" in section.html for section in book.sections)

    def embedded(path: re.Match[str]) -> str:
        font = b64encode((FOLDER / path[1]).read_bytes()).decode()
        return f"data:font/woff2;base64,{font}" if has_formulas else "data:,"

    sheets = ((FOLDER / name).read_text(encoding="utf-8") for name in STYLE_SHEETS)
    return MATHS_FONT.sub(embedded, "\n".join(sheets))


def _needing_help(
    findings: Findings, judgement_of: Callable[[SectionFindings], Hardness | Enrichment | None]
) -> list[SectionFindings]:
    """The highest score first."""
    scores = {
        section.id: judgement.score
        for section in findings.sections.values()
        if (judgement := judgement_of(section)) and judgement.label is Label.ENRICH
    }
    return [findings.sections[name] for name in sorted(scores, key=lambda name: -scores[name])]


def _early_concepts(findings: Findings) -> list[EarlyConcept]:
    """The heaviest burden first."""
    uses = {section.id: section.early_uses for section in findings.sections.values()}
    early: dict[str, EarlyConcept] = {}
    for section, early_uses in uses.items():
        for use in early_uses:
            place = Passage(section, use.start, use.end)
            entry = EarlyConcept(findings.concepts[use.concept], [], place)
            early.setdefault(use.concept, entry).sections.append(section)
    return [early[concept] for concept in burden_by_concept(uses)]


def _in_context(section: Section, passage: Passage) -> Quotation:
    """A passage marked, with whole words of its paragraph on either side."""
    block = next(block for block in section.blocks if block.start <= passage.start < block.end)
    start, end = block.start, block.end
    if passage.start - start > QUOTED_CONTEXT:
        start = max(section.text.rfind(" ", start, passage.start - QUOTED_CONTEXT), start)
    if (space := section.text.find(" ", passage.end + QUOTED_CONTEXT, end)) >= 0:
        end = space
    marked = quote(section, start, end, [Mark(passage.start, passage.end, "mark")])
    return marked.between("… " * (start > block.start), " …" * (end < block.end))
