"""Markdown, with what GitHub, Obsidian, Jupyter, MyST, MkDocs, Quarto and pandoc add to it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from html import escape
from typing import Any
from urllib.parse import quote

import yaml
from lxml import etree
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins import admon, anchors, attrs, container, deflist, footnote, front_matter

from epub_tools.clean.tex import Typesetter
from epub_tools.clean.tex_macros import Macro
from epub_tools.convert.draft import Manuscript, as_html, decode, parse_html, unconverted, warning
from epub_tools.convert.looks import Looks
from epub_tools.convert.markdown_tex import marked, tex_plugin, with_bars_kept, with_formulas_marked
from epub_tools.markup.parser import HEADINGS, Element
from epub_tools.notices import Notices

_FIELD = re.compile(r"""^(\w+):[ \t]*(["']?)(.*?)\2[ \t]*$""", re.MULTILINE)
_COMMENT = re.compile(
    r"(^ *(`{3,}|~{3,}).*?^ *\2|`[^`\n]+`)|%%.*?%%|\{%-? *comment *-?%\}.*?endcomment *-?%\}",
    re.S | re.M,
)
_EXTRA = re.compile(
    r"""(?P<embed>!?) \[\[ (?P<page>(?![\d\s,.]+\])[^\[\]|\n]+?)
        (?:\\?\|(?P<alias>[^\[\]\n]*))? \]\] (?!\()
      | \{(?P<role>math|eq|sub|sup|ref|numref|term|doc|cite(?::\w+)?)\} `(?P<content>[^`]+)`
      | @(?P<equation>eq-[\w-]+)
      | == (?P<mark>(?![\s=])[^=\n]+(?<!\s)) ==
      | \^ (?P<sup>[\w+−-]+) \^
      | (?<!~) ~ (?P<sub>[\w+−-]+) ~ (?!~)""",
    re.X,
)
_DIRECTIVE = re.compile(r"\s*\{(?P<name>[\w:-]+)\}\s*(?P<argument>.*)")
_OPTIONS = re.compile(r"\A(?:---\n.*?\n---\n|(?::[\w-]+:[^\n]*\n)+)", re.S)
_BOXES = re.compile(
    r"admonition|attention|caution|danger|error|hint|important|note|seealso|tip|warning|margin"
    r"|sidebar|dropdown|topic|epigraph|exercise|solution|prf:\w+"
)
_CALLOUT = re.compile(r"\s*\[!([\w-]+)\][+-]?[ \t]*([^\n]*)")
_HEADING_ATTRIBUTES = re.compile(r"\s*\{:?\s*(?:#([\w:.-]+)|\.[\w-]+|-)(?:\s[^{}]*)?\}\s*$")
_HIDDEN_BLOCK = re.compile(r"\.(content-)?hidden\b(?!.*when-format=.?(pdf|docx|latex))")
_HIDDEN_CHUNK = re.compile(
    r"\A.*\b(include|echo) *= *F|^#\| *(include|echo): *false|^:tags:.*remove.(cell|input)", re.M
)
_TASK = re.compile(r"\[([ xX])\] ")


def from_markdown(content: bytes) -> Manuscript:
    parser = _parser()
    environment: dict[str, Any] = {}
    # Only Obsidian reads `%%` so, and a file from elsewhere must not lose words unannounced.
    trace = as_html(warning("left-out", "a comment between % marks"))
    text = _COMMENT.sub(lambda found: found[1] or trace, decode(content))
    tokens = parser.parse(with_bars_kept(text), environment)
    fields = _fields("".join(token.content for token in tokens if token.type == "front_matter"))
    page = parse_html(_render(parser, tokens, environment))
    _finish(page)
    _typeset(page, fields)
    Looks(page, lambda _: None).apply(page)
    return Manuscript(
        as_html(page),
        title=_words(fields.get("title")),
        author=_words(fields.get("author") or fields.get("authors")),
        rights=_words(fields.get("license") or fields.get("licence") or fields.get("rights")),
    )


def _parser() -> MarkdownIt:
    parser = (
        MarkdownIt("commonmark")
        .enable(["table", "strikethrough"])
        .use(front_matter.front_matter_plugin)
        .use(footnote.footnote_plugin)
        .use(deflist.deflist_plugin)
        .use(admon.admon_plugin)
        .use(attrs.attrs_plugin, after=("image",), allowed=("id", "width", "height"))
        .use(anchors.anchors_plugin, max_level=6)
        .use(container.container_plugin, "box", validate=lambda *_: True)
        .use(tex_plugin)
    )
    parser.inline.ruler.before("link", "extras", _extra)
    return parser


def _render(parser: MarkdownIt, tokens: list[Token], environment: dict[str, Any]) -> str:
    for token in tokens:
        if token.type == "html_block":
            token.content = with_formulas_marked(token.content)
        elif token.type == "fence" and (html := _fenced(parser, token)):
            token.type, token.content = "html_block", html
        elif token.type == "container_box_open" and _HIDDEN_BLOCK.search(token.info):
            token.attrSet("hidden", "")
        elif token.type == "container_box_open" and re.search(
            f"callout|{_BOXES.pattern}", token.info
        ):
            token.attrSet("class", "callout")
        for picture in (inner for inner in token.children or () if inner.type == "image"):
            # Its description is plain text, which keeps a formula as it was written.
            picture.children = [Token("text", "", 0, content=re.sub(r"[*`]", "", picture.content))]
    rendered: str = parser.renderer.render(tokens, parser.options, environment)
    return rendered


def _fenced(parser: MarkdownIt, fence: Token) -> str:
    """What a fenced block stands for, or "" if it is code."""
    directive = _DIRECTIVE.match(fence.info)
    name, argument = directive.groups() if directive else (fence.info.strip(), "")
    body = _OPTIONS.sub("", fence.content) if directive else fence.content
    if name == "math":
        label = re.search(r"^:label: *(\S+)", fence.content, re.M)
        tex = f"{argument}{body}" + (rf"\label{{{label[1]}}}" if label else "")
        return f"<p>{marked(tex, displayed=True)}</p>"
    if fence.info.startswith("{") and _HIDDEN_CHUNK.search(f"{fence.info}\n{fence.content}"):
        return as_html(warning("left-out", "a hidden chunk of code, and what it would print"))
    if name == "mermaid":
        return as_html(unconverted("Diagram"))
    if not directive or not (name in ("figure", "image") or _BOXES.fullmatch(name)):
        return ""
    environment: dict[str, Any] = {}
    inside = _render(parser, parser.parse(body, environment), environment)
    if name in ("figure", "image"):
        return f'<figure><img src="{escape(argument)}"><figcaption>{inside}</figcaption></figure>'
    title = parser.renderInline(argument or name.removeprefix("prf:").capitalize())
    return f'<div class="callout"><p class="title">{title}</p>{inside}</div>'


def _extra(state: StateInline, silent: bool) -> bool:
    found = _EXTRA.match(state.src, state.pos, state.posMax)
    if not found:
        return False
    if not silent:
        state.push("html_inline", "", 0).content = _extra_html(found, state.md)
    state.pos = found.end()
    return True


def _extra_html(found: re.Match[str], parser: MarkdownIt) -> str:
    if page := found["page"]:
        name, _, heading = page.partition("#")
        if found["embed"] and re.search(r"\.(?!md$)\w{3,4}$", name):
            return f'<img src="{quote(name)}" width="{escape(found["alias"] or "")}">'
        href = quote(name) + (heading and "#" + anchors.index.slugify(heading))
        return f'<a href="{escape(href)}">{escape(found["alias"] or name or heading)}</a>'
    role, content = found["role"], found["content"]
    if found["equation"]:
        return "Equation " + marked(rf"\ref{{{found['equation']}}}", displayed=False)
    if role in ("math", "eq"):
        return marked(content if role == "math" else rf"\eqref{{{content}}}", displayed=False)
    if role:
        tag = role if role in ("sub", "sup") else "span"
        return f"<{tag}>{escape(content.partition(' <')[0])}</{tag}>"
    tag = found.lastgroup or "span"
    return f"<{tag}>{parser.renderInline(found[tag])}</{tag}>"


def _finish(page: Element) -> None:
    for heading in page.iter(*HEADINGS):
        last = heading[-1] if len(heading) else None
        text = (heading.text if last is None else last.tail) or ""
        if stated := _HEADING_ATTRIBUTES.search(text):
            heading.set("id", stated[1] or heading.get("id", ""))
            if last is None:
                heading.text = text[: stated.start()]
            else:
                last.tail = text[: stated.start()]
    for opening in page.xpath("//blockquote/*[1][self::p]"):
        if callout := _CALLOUT.match(opening.text or ""):
            title = etree.Element("p", {"class": "title"})
            title.text = callout[2] or callout[1].capitalize()
            opening.text = opening.text[callout.end() :]
            opening.addprevious(title)
            opening.getparent().tag = "div"
            opening.getparent().set("class", "callout")
    for item in page.xpath("//li | //li/p[1]"):
        if task := _TASK.match(item.text or ""):
            item.text = ("☐ " if task[1] == " " else "☑ ") + item.text[task.end() :]


def _fields(header: str) -> dict[str, Any]:
    try:
        # Every value stays text, and without aliases none can be made to grow.
        has_alias = any(isinstance(token, yaml.AliasToken) for token in yaml.scan(header))
        fields = None if has_alias else yaml.load(header, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        fields = None
    if not isinstance(fields, dict):  # as with `title: Tides: a note`
        fields = {name: value for name, _, value in _FIELD.findall(header)}
    return {str(name).lower(): value for name, value in fields.items()}


def _texts(field: Any) -> Iterator[str]:
    if isinstance(field, str):
        yield field
    elif isinstance(field, dict):
        yield from _texts(field.get("name") or field.get("text"))
    elif isinstance(field, list):
        for entry in field:
            yield from _texts(entry)


def _words(field: Any) -> str:
    return ", ".join(_texts(field))


def _typeset(page: Element, fields: dict[str, Any]) -> None:
    """With the macros of the front matter, as MyST and pandoc list them."""
    typesetter = Typesetter(Notices())  # the reader warns of the formulas that remain
    for listed in (fields.get("math"), fields.get("macros")):
        for name, body in listed.items() if isinstance(listed, dict) else ():
            typesetter.macros.define(name, Macro.of(next(_texts(body), "")))
    for preamble in _texts([fields.get("header-includes"), fields.get("include-in-header")]):
        with suppress(ValueError):
            typesetter.macros.expand(preamble)
    typesetter.typeset(page)
