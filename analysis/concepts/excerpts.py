"""For a term that the book never defines in one sentence: the sentences that bring it in."""

from bisect import bisect_right
from operator import attrgetter

from analysis.concepts.survey import Survey
from analysis.text.english import quotability
from epub_tools.book import BlockKind

FEWEST_WORDS, MOST_WORDS = 12, 80
SLACK = len("the .")  # what an author may sweep into the italics


def is_set_off(survey: Survey, occurrence: int) -> bool:
    """Whether the authors put it, and little else, in bold or italics, or marked it as a term."""
    text, found = survey.text, survey.table.found
    section = survey.book.sections[text.section[text.sentence[found.start[occurrence]]]]
    start, end = text.offsets(found.start[occurrence], found.end[occurrence])
    for spans in (section.terms, section.emphasis):
        if before := bisect_right(spans, start, key=attrgetter("start")):
            span = spans[before - 1]
            if end <= span.end and span.end - span.start <= end - start + SLACK:
                return True
    return False


def excerpt_at(survey: Survey, occurrence: int) -> str:
    """Its sentence, with the one before if it leans on that, and the next if that goes on."""
    text, found = survey.text, survey.table.found
    index = int(text.sentence[found.start[occurrence]])
    section = survey.book.sections[text.section[index]]

    def quoted(at: int) -> str:
        is_there = 0 <= at < len(text.sentences) and text.paragraph[at] == text.paragraph[index]
        return quotability.general_statement(section, text.sentences[at]) if is_there else ""

    own = quoted(index)
    if not own or text.sentences[index].kind is not BlockKind.PROSE:
        return ""
    start, _ = text.offsets(found.start[occurrence], found.end[occurrence])
    sentences = [own]
    if quotability.leans_back(quotability.tidy(section.text[text.sentences[index].start : start])):
        sentences.insert(0, quoted(index - 1))
    recurs = text.sentence[found.start[survey.occurrences_in(survey.table.rows.of[occurrence])]]
    after = quoted(index + 1)
    follows = after and (index + 1 in recurs or quotability.carries_on(after))
    if follows and _words([*sentences, after]) <= MOST_WORDS:
        sentences.append(after)
    is_whole = all(sentences) and FEWEST_WORDS <= _words(sentences) <= MOST_WORDS
    return " ".join(sentences) if is_whole else ""


def _words(sentences: list[str]) -> int:
    return sum(len(sentence.split()) for sentence in sentences)
