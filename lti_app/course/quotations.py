"""Turns the ranges that the analysis found into quotations of the book."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from analysis.concepts.sources import find_words, with_sources
from analysis.findings import Concept, Findings, Passage
from epub_tools.book import Book, Figure, Section, Span
from epub_tools.write.edited_quotations import flattened, reworded, unflattened
from epub_tools.write.quotations import Quotation, quote, verbatim
from epub_tools.write.spelling import BLANK
from lti_app.course.question_markup import with_blanks_drawn

# Not "pH", nor the start of a formula, where a capital would be another quantity.
_LOWER_CASE_WORD = re.compile(r"(?:a|[a-z][a-z’'-]+|a\(n\))[,;:]? (?![=<>≈])")


def with_quotations(book: Book, findings: Findings) -> Findings:
    """Findings fit to be shown: the analysis reads flattened text, in which ½mv² is "12mv2"."""
    if findings.quoted:
        return findings
    sections = {section.id: section for section in book.sections}
    concepts = findings.concepts
    if not any(concept.source for concept in concepts.values()):  # as 0.1.0 stored them
        concepts = with_sources(book, concepts)
    quoted = {key: _quoted(concept, sections) for key, concept in concepts.items()}
    return replace(findings, concepts=quoted, quoted=True)


def true_names(findings: Findings) -> dict[str, str]:
    """Each name that has a formula or a script in it, by its flattened form."""
    return {each.flat_name: each.name for each in findings.concepts.values() if each.flat_name}


def definition_of(concept: Concept) -> Quotation:
    """Its definition, or else its excerpt. One that staff edited keeps the formulas it had."""
    return _drawn(concept.definition or concept.excerpt, concept)


def meaning_of(concept: Concept) -> Quotation:
    """An excerpt must not pass for a definition, so it says what it is."""
    words = definition_of(concept)
    return words.between("From the text: “", "”") if words and not concept.definition else words


def stem_of(words: str, concept: Concept) -> Quotation:
    """A check's, with the formulas of its concept's definition."""
    stem = _drawn(_unflattened(words, concept), concept)
    return replace(stem, html=with_blanks_drawn(stem.html))


def caption_of(section: Section, figure: Figure, longest: int) -> Quotation:
    """Cut after a word, if it has more than `longest` characters."""
    words = figure.caption
    if len(words) > longest:
        words = words[:longest].rpartition(" ")[0]
    source = find_words(section, words, figure.offset)
    caption = _quote(section, source) if source else verbatim(words)
    return caption if words == figure.caption else caption.between("", "…")


def _drawn(words: str, concept: Concept) -> Quotation:
    """What staff wrote under 0.1.0 may still hold the book's formulas flattened."""
    if not concept.markup:
        return verbatim(words)
    original = Quotation.of(concept.markup)
    return reworded(original, words if words == original.line else unflattened(original, words))


def _unflattened(stem: str, concept: Concept) -> str:
    """A check that was approved under 0.1.0 keeps that stem, formulas flattened, in its ruling."""
    if not concept.markup:
        return stem
    original = Quotation.of(concept.markup)
    flat = _with_blanks(replace(concept, definition=flattened(original)))
    if "".join(flat.lower().split()) != "".join(stem.lower().split()):
        return stem
    return _with_blanks(replace(concept, definition=original.line))


def _naming(concept: Concept) -> re.Pattern[str]:
    """Matches the concept under any of its names, singular or plural."""
    names = sorted((concept.name, *concept.aliases), key=len, reverse=True)
    forms = (re.sub(r"y$", "(?:y|ie)", re.escape(name.removesuffix("s"))) for name in names)
    return re.compile(rf"(?<!\w)(?:{'|'.join(forms)})(?:s|es|ses)?(?!\w)", re.IGNORECASE)


def _with_blanks(concept: Concept) -> str:
    """Its definition as a stem, as the checks of 0.1.0 had it."""
    stem = _naming(concept).sub(BLANK, " ".join(concept.definition.split()))
    stem = re.sub(rf"{BLANK} \((?:{BLANK}|[A-Z]\w{{0,5}})\)", BLANK, stem)  # an abbreviation
    stem = re.sub(rf"\b([Aa])n? {BLANK}", rf"\1(n) {BLANK}", stem)
    return stem[0].upper() + stem[1:] if _LOWER_CASE_WORD.match(stem) else stem


def _quote(section: Section, source: Sequence[Passage]) -> Quotation:
    left_out = {
        Span(before.end, after.start): " " * section.text[after.start - 1].isspace()
        for before, after in pairwise(source)
    }
    return quote(section, source[0].start, source[-1].end, instead=left_out)


def _quoted(concept: Concept, sections: Mapping[str, Section]) -> Concept:
    concept = _named(concept, sections[concept.passage.section])
    if not concept.source:
        return concept
    quotation = _quote(sections[concept.source[0].section], concept.source)
    markup = "" if quotation.is_plain else quotation.html
    if concept.definition:
        return replace(concept, definition=quotation.line or concept.definition, markup=markup)
    return replace(concept, excerpt=quotation.line, markup=markup)


def _named(concept: Concept, section: Section) -> Concept:
    """Such as "sp³ hybrid orbital". The flat name stays an alias, since search finds that."""
    pattern = re.compile(r"\s+".join(map(re.escape, concept.name.split())), re.IGNORECASE)
    found = pattern.search(section.text, concept.passage.start, concept.passage.end)
    name = quote(section, *found.span()).line if found else ""
    if not found or not name or name == " ".join(found[0].split()):
        return concept
    if name[0].lower() == concept.name[0].lower():  # the place may open a sentence
        name = concept.name[0] + name[1:]
    aliases = (*concept.aliases, concept.name)
    return replace(concept, name=name, aliases=aliases, flat_name=concept.name)
