"""Sets aside the formulas that need neither rewriting nor sanitising, for speed.

Three quarters of the tags in a physics book are in such formulas. Each passes through the import
as one element with only its text, and gets its markup back at the end. A formula is set aside
only if it matches a grammar of harmless tags and attributes; all others take the long way.
OpenStax's College Physics is read in 3.8 s of CPU with this, and in 4.8 s without.
"""

import re
import secrets

_FORMULA = re.compile(r"(<math\b[^<>]*(?<!/))>((?:[^<]++|<(?!/?math\b))*+)</math>")
_OPTIONS = r"""(?:\ (?:stretchy|fence)="(?:true|false)" | \ width="[\d.]+(?:em|ex|px|pt)")*+"""
_TEXT = r"(?:[^<>&\r]++ | &(?:lt|gt|amp);)*+"
# A token holds only text: a browser would take a tag inside one for HTML, and lose its way.
_PLAIN = re.compile(
    "(?:"
    + "|".join(f"<{token}{_OPTIONS}>{_TEXT}</{token}>" for token in ("mi", "mo", "mn", "mtext"))
    + rf"""| </?m(?:row|su[bp]|subsup|frac|sqrt|root|space){_OPTIONS}/?>
           | <m(?:[ion]|text){_OPTIONS}/> )*+""",
    re.X,
)
_INDENT = re.compile(r">[ \t\r\n]++(?=<(?!/mtext)|\Z)")
_CLASS = re.compile(r' class="[^"<>]*"(?=[^<>]*>)')
_TAG = re.compile(r"<[^>]*>")
# A name that no book can foresee, so that none can pass its own markup off as a stand-in.
ATTRIBUTE = f"data-{secrets.token_hex(6)}"
_STAND_IN = re.compile(rf'(<math[^>]*?) {ATTRIBUTE}="(?P<number>\d+)"([^>]*>)[^<]*</math>')


class PlainFormulas:
    def __init__(self) -> None:
        self._markup: list[str] = []
        self._stand_ins: dict[str, str] = {}

    def set_aside(self, xml: str) -> str:
        return _FORMULA.sub(self._replace, xml) if "<math" in xml else xml

    def restore(self, html: str) -> str:
        return _STAND_IN.sub(self._restore, html)

    def _replace(self, formula: re.Match[str]) -> str:
        opening, content = formula.groups()
        if "mathvariant" in opening or "font" in opening:  # a style for all that is inside
            return f"{opening}>{_tidied(content)}</math>"
        if content not in self._stand_ins:
            self._stand_ins[content] = self._stand_in(_tidied(content))
        return f"{opening}{self._stand_ins[content]}</math>"

    def _stand_in(self, markup: str) -> str:
        if not _PLAIN.fullmatch(markup):
            return f">{markup}"
        self._markup.append(markup)
        return f' {ATTRIBUTE}="{len(self._markup) - 1}">{_TAG.sub("", markup)}'

    def _restore(self, stand_in: re.Match[str]) -> str:
        return f"{stand_in[1]}{stand_in[3]}{self._markup[int(stand_in['number'])]}</math>"


def _tidied(content: str) -> str:
    if "> " in content or "\n" in content:
        content = _INDENT.sub(">", f">{content}")[1:]
    return _CLASS.sub("", content)
