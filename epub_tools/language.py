"""A book's language, judged by its words, since many tools declare their own default."""

import re
from collections import Counter
from collections.abc import Sequence

from epub_tools.book import BlockKind, Book, Section

_COMMON_WORDS = {
    "en": "the of and to is that for with are this it by be from which",
    "de": "der die und das ist nicht von mit den ein eine zu auf für sich",
    "es": "el los las y del que en es una por con para se como más",
    "fr": "le les des et est une du dans que pour qui sur pas au ce",
    "it": "il di che è per della non con una gli sono le dei nel più",
    "nl": "het een van en dat niet zijn voor op met te ook aan wordt deze",
    "pt": "os não uma do da em que para com é dos das ao mais são",
}
_WORD = re.compile(r"[^\W\d]{1,15}")  # the limit cuts up scripts that have no spaces
_WORDS_TO_OVERRULE, _WORDS_TO_JUDGE = 300, 40
_WORDS_PER_SECTION = 400
# Such words make a sixth or more of running text in their language.
_PRESENT, _LIKELY, _ABSENT = 0.10, 0.08, 0.04


def true_language(declared: str, sections: Sequence[Section]) -> str:
    """The declared language, unless the text plainly is in another; "und" for one unknown here."""
    counts = _count_words(sections)
    if counts.total() < _WORDS_TO_OVERRULE:
        return declared
    shares = {language: _share(language, counts) for language in _COMMON_WORDS}
    claimed = declared.lower().partition("-")[0]
    best = max(shares, key=lambda language: shares[language])
    if shares.get(claimed, 0) >= _ABSENT:
        return declared
    if shares[best] >= _PRESENT and (best == "en" or claimed in (*shares, "", "und")):
        return best
    is_foreign = (
        sum(count for word, count in counts.items() if not word.isascii()) > counts.total() / 10
    )
    return "und" if claimed == "en" and is_foreign else declared


def is_english(book: Book) -> bool:
    counts = _count_words(book.sections)
    if counts.total() < _WORDS_TO_JUDGE:
        return book.language.lower().partition("-")[0] in ("", "und", "en", "eng")
    return _share("en", counts) >= _LIKELY


def _share(language: str, counts: Counter[str]) -> float:
    return sum(counts[word] for word in _COMMON_WORDS[language].split()) / counts.total()


def _count_words(sections: Sequence[Section]) -> Counter[str]:
    return Counter(word for section in sections for word in _sample(section))


def _sample(section: Section) -> list[str]:
    words: list[str] = []
    for block in section.blocks:
        if block.kind == BlockKind.PROSE and len(words) < _WORDS_PER_SECTION:
            words += _WORD.findall(section.text[block.start : block.end].lower())
    return words
