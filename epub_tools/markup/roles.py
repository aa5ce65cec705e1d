"""What a part of a book is for, as its markup says."""

import re
from functools import lru_cache

from epub_tools.book import BlockKind, SectionKind

TERM = "term"
NOTE_MARK = "note-mark"
PAGE_BREAK = "page-break"
FIGURE = "figure"
TITLE = "title"
BOX = "box"
CONTENTS = "contents"

# The names that producers use in `epub:type`, `role`, `data-type` and `class`. The first wins.
_NAMES: dict[str, str] = {
    PAGE_BREAK: "pagebreak|page-?num(ber)?|pageno|x-ebookmaker-pageno",
    NOTE_MARK: "noteref|fnanchor|footnote[-_]?(ref|link|anchor)(erence)?",
    BlockKind.FOOTNOTE: "(foot|end|rear)notes?",
    TERM: "term|glossterm|firstterm|std-term|key-?term|terminology|glossary-term|glossref",
    BlockKind.OBJECTIVES: "(.+-)?objectives?|learning-outcomes?",
    BlockKind.GLOSSARY: "glossary|glosslist|key-terms",
    BlockKind.INDEX: "index|genindex(table)?|indextable|theindex",
    BlockKind.REFERENCE: "references|bibliography|biblioentry|csl-entry|thebibliography"
    "|further-(reading|research)|suggested-reading",
    BlockKind.EXERCISE: "(.+-)?(exercises?|questions|quiz|homework)|problems|assessments?|qna"
    "|practices?|multiple-choice|short-answer|free-response|(.+-)?test-prep",
    BlockKind.SUMMARY: "(.+-)?summary|key-(takeaways?|concepts|equations|points)|formula-review",
    BlockKind.CAPTION: "(?!wp-caption(?!-))(.+-)?caption(-text)?",
    BlockKind.CODE: "programlisting|sourcecode|verbatim|lstlisting",
    BlockKind.FORMULA: "(informal)?equation|math|displaymath|math-display|(.+_)?eqn(_block)?",
    CONTENTS: "toc|toctree-wrapper|related-links|loi|lot|landmarks|page-list",
    FIGURE: "(informal)?figure|fig(center|left|right)|mediaobject|wp-caption",
    TITLE: "title|admonition-title",
    BOX: "note|example|sidebar|admonition|tip|warning|caution|important|notice|theorem|definition"
    "|textbox|bcc-box|callout",
    SectionKind.FRONT_MATTER: "front-?matter|cover|(half)?title-?page|copyright(-page)?|dedication"
    "|preface|foreword|imprint|acknowledge?ments|pg-boilerplate",
    SectionKind.BACK_MATTER: "back-?matter|colophon|afterword",
}
_NAME_PATTERNS = {
    role: re.compile(rf"(?:^|\s)(?:doc-)?(?:{names})(?:\s|$)".replace(".+", r"\S+"), re.I)
    for role, names in _NAMES.items()
}


@lru_cache(maxsize=4096)
def role_of(names: str) -> str:
    return next((role for role, pattern in _NAME_PATTERNS.items() if pattern.search(names)), "")
