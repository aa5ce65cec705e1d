"""What to call a concept: the form in which the book mostly writes it."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from analysis.concepts.candidates import NOUNS
from analysis.concepts.phrases import Occurrences
from analysis.concepts.survey import Survey
from analysis.text.english.normal_form import singular
from analysis.text.token_arrays import Text, name_key
from epub_tools.book import BlockKind

SAMPLE = 40  # occurrences are enough to tell the usual form
SINGULAR_SHARE = 0.15
IN_RUNNING_TEXT = 10  # votes, against one where a heading or a sentence's start sets the case


def written_forms(
    survey: Survey, found: Occurrences, phrases: Iterable[int]
) -> dict[int, list[str]]:
    """Each phrase as the book writes it, the form that makes the best name first."""
    names = _proper_names(survey.text)
    return {phrase: _forms(survey, found, phrase, names) for phrase in phrases}


def _forms(survey: Survey, found: Occurrences, phrase: int, names: set[str]) -> list[str]:
    text = survey.text
    low, high = np.searchsorted(found.phrase, [phrase, phrase + 1]).tolist()
    sample = found[low : high : (high - low) // SAMPLE + 1]
    votes: Counter[str] = Counter()
    for start, end in zip(sample.start.tolist(), sample.end.tolist(), strict=True):
        index = text.sentence[start]
        sentence, source = text.sentences[index], survey.book.sections[text.section[index]].text
        begins, ends = text.offsets(start, end)
        words = source[begins:ends].replace("\xad", "").split()
        modifier = chr(text.tag[end]) in NOUNS  # "third-party votes"
        if sentence.kind is BlockKind.PROSE and begins > sentence.start:
            votes[" ".join(words)] += 1 if modifier else IN_RUNNING_TEXT
        elif len(words) > 1 and words[1] in names:  # "Lawrence Henderson"
            votes[" ".join(words)] += 1
        else:
            votes[" ".join(_as_inside_a_sentence(word, names) for word in words)] += 1
    key, total = int(survey.candidates.keys[phrase]), votes.total()

    def merit(form: str) -> tuple[bool, bool, int]:
        last = form.split()[-1].lower()
        usual_singular = singular(last) == last and votes[form] >= SINGULAR_SHARE * total
        return name_key(form) == key, usual_singular, votes[form]

    return sorted(votes, key=merit, reverse=True)


def _as_inside_a_sentence(word: str, names: set[str]) -> str:
    capitalised = word.istitle() or word[1:].islower() or (word.isupper() and len(word) > 6)
    named = word.replace("’", "'").partition("'")[0] in names or word.endswith(("’s", "'s"))
    return word.lower() if capitalised and len(word) > 1 and not named else word


def _proper_names(text: Text) -> set[str]:
    """The words that running text writes with a capital more often than without."""
    everywhere = np.arange(1, len(text.word))
    inside = text.within(everywhere, BlockKind.PROSE) & ~text.tagged(everywhere - 1, "^")
    counts = np.bincount(text.word[everywhere], inside, len(text.vocabulary)).tolist()
    return {
        word
        for entry, word in enumerate(text.vocabulary)
        if word[0].isupper()
        and 2 * counts[entry] > sum(counts[i] for i in text.lowered[word.lower()])
    }
