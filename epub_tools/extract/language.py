"""Checks the language that a book declares, since many tools write their own default."""

from collections import Counter
from collections.abc import Sequence

from epub_tools.book import BlockKind, Section
from epub_tools.markup.tags import names

_COMMON_WORDS = {
    "en": names("the of and to is that for with are this it by be from which"),
    "de": names("der die und das ist nicht von mit den ein eine zu auf für sich"),
    "es": names("el los las y del que en es una por con para se como más"),
    "fr": names("le les des et est une du dans que pour qui sur pas au ce"),
    "it": names("il di che è per della non con una gli sono le dei nel più"),
    "nl": names("het een van en dat niet zijn voor op met te ook aan wordt deze"),
    "pt": names("os não uma do da em que para com é dos das ao mais são"),
}
_FEWEST_WORDS = 300
_WORDS_PER_SECTION = 400
# Such words make a sixth or more of running text in their language.
_PRESENT, _ABSENT = 0.10, 0.04


def true_language(declared: str, sections: Sequence[Section]) -> str:
    """The declared language, unless the text plainly is in another; "und" for one unknown here."""
    counts = Counter(word for section in sections for word in _sample(section))
    if counts.total() < _FEWEST_WORDS:
        return declared
    shares = {
        language: sum(counts[word] for word in words) / counts.total()
        for language, words in _COMMON_WORDS.items()
    }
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


def _sample(section: Section) -> list[str]:
    words: list[str] = []
    for block in section.blocks:
        if block.kind == BlockKind.PROSE and len(words) < _WORDS_PER_SECTION:
            words += section.text[block.start : block.end].lower().split()
    return words
