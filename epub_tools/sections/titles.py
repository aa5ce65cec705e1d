"""What a title says: its number, and whether it names exercises, a glossary or a preface."""

import re
from functools import lru_cache

from epub_tools.book import BlockKind

_KINDS = {
    BlockKind.OBJECTIVES: r"(learning |chapter |section )?objectives|learning (outcomes|goals)",
    BlockKind.GLOSSARY: r"(chapter )?glossary( of .*)?|(key|important|new) (terms|words)",
    BlockKind.INDEX: r"((subject|term|general|author|name|concept|alphabetical) )?index"
    r"|index of (terms|names|subjects|notation|symbols)",
    BlockKind.REFERENCE: r"((selected|general|chapter|annotated) )?(references|bibliography)"
    r"|(works|literature) cited|bibliographical notes?"
    r"|(further|suggested|recommended|additional) (readings?|research)",
    BlockKind.EXERCISE: r"((chapter|review|practice|additional|supplementary|programming) )?"
    r"(exercises?|problems|questions)( (and|&) (exercises|problems|answers))?"
    r"|(review|reading|discussion|study|conceptual|critical thinking|self-check|interactive link)"
    r" questions|questions for \w+|exercise (hints|solutions)|homework|(\w+ )?quiz|research topics"
    r"|answers?( key| to .*)|solutions to .*(exercises|problems)|(practice|solution) ?:.*"
    r"|((chapter )?review exercises|practice (tests?|exams?))\b.*|exercise [\d.-]+(:.*)?",
    BlockKind.SUMMARY: r"((chapter|section) )?summary|chapter review"
    r"|key (takeaways?|points|concepts( and summary)?|equations)",
    BlockKind.FOOTNOTE: r"(foot|end)notes",
}
_KIND_PATTERNS = {kind: re.compile(pattern, re.I) for kind, pattern in _KINDS.items()}
_MATTER = re.compile(
    r"cover( page)?|(half[ -]?)?title ?page|(un)?copyright( page| notice)?|imprint|dedication"
    r"|(brief |table of )?contents|list of (figures|tables|illustrations|exercises|maps|examples)"
    r"|preface( .*)?|foreword|acknowledge?ments?|credits|contributors?( list)?|colophon|afterword"
    r"|about (the authors?|th(is|e) book|the publisher).*|author biography|errata|pictures"
    r"|(.*(documentation|public|gutenberg.?) )?licen[cs]e|(end|foot)?notes|transcriber.s notes?",
    re.I,
)
_NUMBER = re.compile(
    r"""(?: (?P<label>chapter|part|unit|section|appendix|lesson|lecture|module|book|§) \s*
            (?P<labelled>\d+(?:\.\d+)* | (?-i:[IVXLC]+|[A-Z](?:\.\d+)*)) \b [.:]?
          | (?P<bare>\d{1,3}(?:\.\d+)*
              | (?-i:[A-Z](?:\.\d+)+ | [IVXLC]+(?=[.:]|$) | [A-Z](?=\.\s(?![A-Z]\.))))
            [.:]? (?=\s|$)
        ) [\s|:–—-]*""",
    re.I | re.X,
)
# Some books name their sections with letters: "Subsection EXC: Exercises".
_LETTERED = re.compile(r"^(?:Subs|S)ection [A-Z]+:? ")


@lru_cache(maxsize=4096)
def split_number(title: str) -> tuple[str, str]:
    """
    >>> split_number("Chapter 3: Demand"), split_number("3.2 Shifts"), split_number("A Model")
    (('3', 'Demand'), ('3.2', 'Shifts'), ('', 'A Model'))
    """
    match = _NUMBER.match(title)
    return (match["labelled"] or match["bare"], title[match.end() :]) if match else ("", title)


def label_of(title: str) -> str:
    """The word before the number, in lower case: "chapter", "part" or the like."""
    match = _NUMBER.match(title)
    return (match["label"] or "").lower() if match else ""


def is_bare_label(title: str) -> bool:
    return bool(label_of(title)) and not split_number(title)[1]


@lru_cache(maxsize=4096)
def kind_of_title(title: str) -> BlockKind | None:
    """What stands under a heading such as "4.9 Exercises".

    >>> print(kind_of_title("Chapter Review Exercises"), kind_of_title("Chapter Review"))
    exercise summary
    """
    name = bare_title(title)
    return next((kind for kind, words in _KIND_PATTERNS.items() if words.fullmatch(name)), None)


def is_matter(title: str) -> bool:
    """Whether a title, such as "Preface", names something around the book's subject."""
    return bool(_MATTER.fullmatch(bare_title(title)))


def same_title(first: str, second: str) -> bool:
    letters = [re.sub(r"[\W\d]", "", bare_title(title).casefold()) for title in (first, second)]
    return bool(letters[0]) and letters[0] == letters[1]


def bare_title(title: str) -> str:
    return _LETTERED.sub("", split_number(title)[1]).strip(" .:¶")
