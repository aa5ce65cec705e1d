"""The signs that a section teaches a phrase. None of them depends on the book's subject."""

import numpy as np

from analysis.concepts.form import describe_form, longest_forms
from analysis.concepts.table import PhraseTable, Values, runs
from analysis.models.logistic import Features
from analysis.text.token_arrays import Flags, Ints, Text, changes
from epub_tools.book import BlockKind as Kind

DEFINING = ("called", "defined as", "refers to", "is a", "occurs when", "the term", "which is")
TELLING_AT_FIRST = (
    "opens",
    "closes",
    "apposition",
    "which",
    "bracket",
    "dash",
    "opens verb",
    "or after",
    "or before",
    "listed",
    "example",
    "colon",
)
INTERACTIONS = {
    "defined": (
        "one word",
        "commonness of a word",
        "earlier mentions",
        "capitalised head",
        "in prose",
    ),
    "one word": (
        "in prose",
        "in the book",
        "whole",
        "first section",
        "in a heading",
        "head is the book's",
    ),
    "first section": ("in the book", "in summary"),
}
TEACHING_BLOCKS = (Kind.PROSE, Kind.HEADING, Kind.OBJECTIVES, Kind.SUMMARY, Kind.CAPTION)


def describe(text: Text, table: PhraseTable) -> Features:
    """A column for each feature, and in it a value for each row of the table."""
    features: Features = {}
    for part in (_wording, _placing, _company, _spread, _kin, describe_form):
        features |= {name: column.astype(np.float32) for name, column in part(text, table).items()}
    for name, others in INTERACTIONS.items():
        features |= {f"{name}, and {other}": features[name] * features[other] for other in others}
    return features


def has_the_look_of_a_term(features: Features) -> Flags:
    """Whether a phrase is worth listing even though a glossary would probably leave it out.

    Among such phrases the ranker cannot tell "opportunity set" from "larger growth rate", a
    person or an example's "alarm clock", since authors list none of them.
    """
    malformed = (
        (features["compares"] > 0)
        | (features["linked by and"] > 0)
        | (features["holds the"] > 0)
        | (features["letter"] > 0)
        | (features["words"] > 4)
        | (features["not in prose"] > 0)
    )
    doubtful = (
        (features["like a person"] > 0.5)
        | (features["starts with -ing"] > 0.5)
        | (features["ends in a noun"] < 0.3) & (features["commonness of a word"] > 3)
        | (features["a very common word"] > 0) & (features["in a heading"] == 0)
        | (features["among figures"] + features["among people"] > 0.6)
        | (features["phrases with this first word"] > 3)
        & (features["starts with an adjective"] > 0.5)
        & (features["a very common first word"] > 0.3)
    )
    named = (features["called"] + features["refers to"] + features["defined as"]) > 0
    return np.asarray(~malformed & (named | ~doubtful))


def _wording(text: Text, table: PhraseTable) -> dict[str, Values]:
    found, rows, opening = table.found, table.rows, table.opening
    summary = text.within(found.start, Kind.SUMMARY)
    stated = table.whole & (table.prose | summary | text.within(found.start, Kind.CAPTION))
    defining = np.logical_or.reduce([table.cues[name] for name in DEFINING]) & stated
    defined, phrases = rows.any(defining), runs(table.phrase)
    earlier = phrases.sum_before(defined)
    linked = text.reads(found.end, "of") | text.reads(found.start - 1, "of")
    quoted = text.reads(found.start - 1, '“|"|‘') & text.reads(found.end, '”|"|’|,|.')
    first_of_all = runs(found.phrase).sum_before(table.prose) == 0
    return {
        **{name: rows.any(cue & stated) for name, cue in table.cues.items()},
        **{
            f"{name} at first mention": rows.any(table.cues[name] & stated & opening)
            for name in TELLING_AT_FIRST
        },
        "surely stated": rows.max(table.stating * stated),
        "surely named": rows.max(table.naming * stated),
        "surely defined at first mention": rows.max(
            np.maximum(table.stating, table.naming) * opening
        ),
        "defined": defined,
        "times defined": np.log1p(rows.sum(defining)),
        "defined at first mention": rows.any(defining & opening),
        "defined at first mention in the book": rows.any(defining & first_of_all),
        "defined only beside of": defined & ~rows.any(defining & ~linked),
        "defined in a summary": rows.any(defining & summary),
        "defined earlier": earlier > 0,
        "defined later": phrases.sum(defined)[phrases.of] - earlier > defined,
        "quoted": rows.any(quoted),
        "first mention follows a or an": rows.any(text.reads(found.start - 1, "a|an") & opening),
        "first mention is narrowed": rows.any(
            text.reads(found.end, "of|that|which|when|where") & opening
        ),
        "first mention is whole": rows.any(table.whole & opening),
    }


def _placing(text: Text, table: PhraseTable) -> dict[str, Values]:
    found, rows, whole, prose, opening = (
        table.found,
        table.rows,
        table.whole,
        table.prose,
        table.opening,
    )
    sentence = text.sentence[found.start]
    heading = text.within(found.start, Kind.HEADING)
    paragraphs, sections, blocks = (
        runs(found.phrase, text.paragraph[sentence]),
        runs(text.section),
        runs(text.paragraph),
    )
    lengths = np.bincount(text.section)[table.section]
    number = sentence - sections.first[sections.of][sentence]
    paragraph_start = blocks.first[blocks.of][sentence]
    soon = prose & ~opening & (sentence - rows.max(opening * sentence)[rows.of] <= 4)
    return {
        **{
            f"in {kind}": np.log1p(rows.sum(text.within(found.start, kind) & whole))
            for kind in (*TEACHING_BLOCKS, Kind.EXERCISE, Kind.TABLE)
        },
        "not in prose": ~rows.any(prose),
        "once in prose": rows.sum(prose) == 1,
        "never whole": ~rows.any(whole & prose),
        "parts in prose": np.log1p(rows.sum(prose & ~whole)),
        "in the title": rows.any(heading & (number == 0) & whole),
        "part of the title": rows.any(heading & (number == 0)),
        "in a heading": rows.any(heading & whole),
        "is a heading": rows.any(heading & table.cues["opens"] & table.cues["closes"]),
        "most in a paragraph": np.log1p(rows.max(paragraphs.sum(prose)[paragraphs.of])),
        "paragraphs": np.log1p(rows.sum(prose & (paragraphs.sum_before(prose) == 0))),
        "soon repeated": np.log1p(rows.sum(soon)),
        "first mention's place": rows.max(opening * number) / lengths,
        "words before the first mention": np.log1p(
            rows.max(opening * (found.start - text.first[sentence]))
        ),
        "first mention opens a paragraph": rows.any(opening & (sentence == paragraph_start)),
        "first mention follows a heading": rows.any(
            opening & text.within(text.first[paragraph_start] - 1, Kind.HEADING)
        ),
        "section's length": np.log(lengths),
    }


def _company(text: Text, table: PhraseTable) -> dict[str, Values]:
    """Figures, names and the past tense mark examples and stories, whose words are not taught."""
    everywhere = np.arange(len(text.word))
    past = text.tagged(everywhere, "V") & text.where(lambda word: word.endswith("ed"))
    signs = {
        "figures": text.where(lambda word: word[0].isdigit()),
        "formulas": text.tagged(everywhere, "$"),
        "names": text.where(str.istitle) & ~text.tagged(everywhere - 1, "^"),
        "the past": past | text.reads(everywhere, "was|were|had|did"),
        "people": text.reads(everywhere, "he|she|his|her|you|your|i|my"),
        "examples": text.reads(everywhere, "example|instance|suppose|consider|imagine"),
        "questions": text.reads(everywhere, "?"),
        "the present": text.reads(everywhere, "is|are"),
    }
    found, rows = table.found, table.rows
    sentence, mentions = text.sentence[found.start], rows.sum(table.prose).clip(min=1)
    columns: dict[str, Values] = {}
    for name, sign in signs.items():
        near = (np.bincount(text.sentence, sign) > 0)[sentence] & table.prose
        columns[f"among {name}"] = rows.sum(near) / mentions
        columns[f"first among {name}"] = rows.any(near & table.opening)
    length = np.bincount(text.sentence)[sentence]
    columns["first sentence's length"] = np.log1p(rows.sum(length * table.opening))
    return columns


def _kin(text: Text, table: PhraseTable) -> dict[str, Values]:
    """Terms come in families, such as "ascribed status" and "achieved status" under "Status"."""
    start, end = (column[runs(table.phrase).of] for column in longest_forms(table))
    several = end - start > 1
    standing = several & table.rows.any(table.whole & table.prose)
    width = int(text.section.max(initial=0)) + 1
    announcing = (
        np.flatnonzero(text.within(np.arange(1, len(text.word)), Kind.HEADING, Kind.OBJECTIVES)) + 1
    )
    announced = text.stem[text.word[announcing]] * width + text.section[text.sentence[announcing]]
    columns: dict[str, Values] = {}
    for name, position in (("head", end - 1), ("first word", start)):
        here = text.stem[text.word[position]] * width + table.section
        family = np.unique(here, return_inverse=True)[1]
        columns[f"kin here by its {name}"] = (
            np.log1p(np.bincount(family, standing))[family] * several
        )
        columns[f"{name} is announced"] = np.isin(here, announced)
    return columns


def _spread(text: Text, table: PhraseTable) -> dict[str, Values]:
    found, rows, phrases = table.found, table.rows, runs(table.phrase)
    count = rows.sum(text.within(found.start, *TEACHING_BLOCKS))
    total, earlier = phrases.sum(count)[phrases.of], phrases.sum_before(count)
    sections, most = phrases.sum(count > 0)[phrases.of], phrases.max(count)[phrases.of]
    exercises = rows.sum(text.within(found.start, Kind.EXERCISE, Kind.SUMMARY) & table.whole)
    unseen: Ints = np.where(changes(found.phrase), 10**5, np.diff(found.start, prepend=0))[
        rows.first
    ]
    return {
        "in the book": np.log1p(total),
        "in the book, squared": np.log1p(total) ** 2,
        "once in the book": total <= 1,
        "in no other section": sections <= 1,
        "share of sections": np.log((sections + 1) / (len(np.unique(table.section)) + 1)),
        "share of mentions": count / total.clip(min=1),
        "most mentions": count == most,
        "against the most": count / most.clip(min=1),
        "first section": earlier == 0,
        "earlier mentions": np.log1p(earlier),
        "earlier sections": np.log1p(phrases.sum_before(count > 0)),
        "share earlier": earlier / total.clip(min=1),
        "first to dwell on it": (count >= 3) & (phrases.sum_before(count >= 3) == 0),
        "since last seen": np.log(unseen.clip(10**3, 10**5)),
        "clustering": np.log((total + 1) / (sections + 1)),
        "reviewed elsewhere": phrases.sum(exercises)[phrases.of] > exercises,
    }
