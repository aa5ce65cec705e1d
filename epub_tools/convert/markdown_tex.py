"""Finds Markdown's formulas before its own rules can take their backslashes and underscores."""

import re
from html import escape

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

from epub_tools.clean.tex import DOLLARS, ENVIRONMENTS
from epub_tools.clean.tex_macros import DEFINITION, LONGEST_FORMULA, argument

_BODY = rf".{{1,{LONGEST_FORMULA}}}?"
_FORMULA = re.compile(
    rf"""\$\$ (?P<dollars>{_BODY}) \$\$
            (?: [ ]* \{{\#(?P<label>[\w:-]+)\}} | [ ]*\((?P<tag>[\w.:-]+)\)$ )?
       | \$` (?P<ticked>[^`]+) `\$
       | (?: \$latex[ ] (?P<wordpress>[^$]+) \$ | \[latex\] (?P<coded>{_BODY}) \[/latex\] )
       | \\begin\{{math\}} (?P<named>{_BODY}) \\end\{{math\}}
       | {DOLLARS}
       | \$ (?P<spaced> [ ] (?=[^$\n]*[\\^_=]) [^$\n]+ [ ] ) \$ (?!\d)
       | (?P<escape>\\\\?) (?: \( (?P<round>{_BODY}) (?P=escape)\)
                             | \[ (?P<square>{_BODY}) (?P=escape)\] )
       | (?P<whole> \\begin\{{(?P<name>(?:{ENVIRONMENTS})\*?)\}} {_BODY} \\end\{{(?P=name)\}} )
       | (?P<reference> \\eqref\{{[^{{}}]+\}} )""",
    re.S | re.X,
)
_DISPLAYED = ("dollars", "square", "whole")
_IN_LINE = ("ticked", "wordpress", "coded", "named", "single", "spaced", "round", "reference")
_OPENS_BLOCK = re.compile(r"\$\$|\\\\?\[|\\begin\{")
_TABLE = re.compile(r"(?P<code>^ *(`{3,}|~{3,})(?s:.*?)^ *\2)|^ *\|.*\| *$", re.M)
_CELLS = re.compile(r"^\$[\d.,]+\s*\||\s\|\s+\w*\$$(?<![a-z]\$)")  # as in "$5 | US$"
_MOST_LINES = 200
_MATHEMATICAL = re.compile(r"\\[a-zA-Z]|(?<!\\)[_^=<>{]")
_VERBATIM_HTML = re.compile(r"(<(pre|code|script|style)\b.*?</\2>|<[^<>]*>)", re.S | re.I)


def marked(tex: str, *, displayed: bool) -> str:
    delimited = f"$${tex} $$" if displayed else rf"\({tex} \)"
    return f'<span class="math">{escape(delimited)}</span>'


def tex_plugin(parser: MarkdownIt) -> None:
    parser.inline.ruler.before("escape", "tex", _in_line)
    parser.block.ruler.before("fence", "tex", _block, {"alt": ["paragraph", "blockquote", "list"]})


def with_bars_kept(text: str) -> str:
    r"""A table's row is cut at each bar, though it be in a formula, and loses its last cells.

    >>> print(with_bars_kept(r"| $P(A|B)$ | $5 | $6 | $\|x\|$ |"))
    | $P(A\|B)$ | $5 | $6 | $\|x\|$ |
    """

    def escaped(found: re.Match[str]) -> str:
        is_formula = found["round"] or (found["single"] and not _CELLS.search(found[0]))
        return re.sub(r"(?<!\\)\|", r"\\|", found[0]) if is_formula else found[0]

    return _TABLE.sub(lambda table: table["code"] or _FORMULA.sub(escaped, table[0]), text)


def with_formulas_marked(html: str) -> str:
    """For a block of HTML, in which Jupyter and Obsidian typeset formulas too."""
    pieces = _VERBATIM_HTML.split(html)
    pieces[::3] = [
        _FORMULA.sub(lambda found: _as_html(found).replace("&amp;", "&") or found[0], text)
        for text in pieces[::3]
    ]
    del pieces[2::3]
    return "".join(pieces)


def _as_html(found: re.Match[str]) -> str:
    """Empty if the match is only prose in brackets, which converters to Markdown escape."""
    kind = next(name for name in (*_DISPLAYED, *_IN_LINE) if found[name])
    tex = found[kind]
    if kind == "single" and "`" in tex:
        return ""
    if kind in ("round", "square") and not _MATHEMATICAL.search(tex):
        is_own_block = tex.startswith("\n")
        has_sum = re.search(r"\w\s*[+*/]\s*\w", tex)
        is_prose = re.search(r"[^\W\d]{3}|\d{4}", tex) or (kind == "square" and not has_sum)
        if is_prose and not is_own_block:
            return ""
    if found["escape"] == "\\\\":
        tex = re.sub(r"\\([\\_*])", r"\1", tex)
    if label := found["label"] or found["tag"]:
        tex += rf"\tag{{{label}}}" if label[0].isdigit() else rf"\label{{{label}}}"
    return marked(tex, displayed=kind in _DISPLAYED)


def _definition_at(text: str, start: int) -> tuple[str, int]:
    """A macro may be defined outside any formula, as pandoc allows."""
    if definition := DEFINITION.match(text, start):
        try:
            end = argument(text, definition.end())[1]
        except ValueError:
            return "", start
        return marked(text[start:end], displayed=False), end
    return "", start


def _in_line(state: StateInline, silent: bool) -> bool:
    if state.src[state.pos] not in "$\\[":
        return False
    found = _FORMULA.match(state.src, state.pos, state.posMax)
    html, end = (_as_html(found), found.end()) if found else _definition_at(state.src, state.pos)
    if not html or end > state.posMax:
        return False
    if not silent:
        state.push("html_inline", "", 0).content = html
    state.pos = end
    return True


def _block(state: StateBlock, first: int, last: int, silent: bool) -> bool:
    """A formula on lines of its own, any of which might look like a list or an underline."""
    if state.is_code_block(first) or not _OPENS_BLOCK.match(
        state.src, state.bMarks[first] + state.tShift[first]
    ):
        return False
    lines = [
        state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]].rstrip()
        for line in range(first, min(last, first + _MOST_LINES))
    ]
    if silent and _is_open(state, first):
        return False
    for count in range(1, len(lines) + 1):
        if not re.search(r"\$\$|\\\]|\\end", lines[count - 1]):
            continue
        text = "\n".join(lines[:count])
        if found := _FORMULA.match(text):
            html = _as_html(found)
            if not html or (count == 1 and found.end() < len(text)):
                return False
            if not silent:
                state.push("paragraph_open", "p", 1)
                inline = state.push("inline", "", 0)
                inline.content, inline.children, inline.map = text, [], [first, first + count]
                state.push("paragraph_close", "p", -1)
                state.line = first + count
            return True
    return False


def _is_open(state: StateBlock, line: int) -> bool:
    """Whether the paragraph so far has begun a formula, to which this line belongs."""
    text = state.src[state.bMarks[state.line] : state.bMarks[line]]
    return text.count("$$") % 2 == 1 or text.count("\\[") > text.count("\\]")
