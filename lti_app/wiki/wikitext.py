"""An article's words, links and pictures, read from its source so that any MediaWiki will do."""

import re
from collections.abc import Iterable, Iterator

import mwparserfromhell
from mwparserfromhell.nodes import (
    ExternalLink,
    Heading,
    HTMLEntity,
    Node,
    Tag,
    Template,
    Text,
    Wikilink,
)
from mwparserfromhell.wikicode import Wikicode

from analysis.wiki.source import Article, WikiLink

KEPT_CHARACTERS = 12_000
SUMMARY_CHARACTERS = 200  # it ends with the sentence that passes this
LONGEST_SUMMARY = 600
UNREADABLE = "\ufffc"  # stands for a template or formula, whose words we cannot know

_REFERENCE = re.compile(r"<ref\b[^<>]*/>|<ref\b[^<>]*>.{0,5000}?</ref>", re.DOTALL | re.IGNORECASE)
_FILE = re.compile(r"\s*(?:file|image)\s*:", re.IGNORECASE)
_FILE_NAME = re.compile(r"[^\[\]{}|<>]+\.(?:jpe?g|png|gif|svg|webp|tiff?|webm|ogv)", re.IGNORECASE)
_FILE_OPTION = re.compile(
    r"thumb(nail)?|frame(d|less)?|border|left|right|cent(er|re)|none|upright.*|[\dx ]+px|\w+ ?=.*",
    re.DOTALL,
)
_NAMESPACE = re.compile(r"\s*:?[\w-]+:\S")  # also a link to another wiki
_SENTENCE_END = re.compile(r"(?<=[a-z)\d\"”]{2}[.?!])\s+(?=[A-Z\"“])")
_LISTS_SENSES = re.compile(r"\b(?:may|can|might|commonly) (?:also )?(?:refers? to|mean)\b[^.\n]*:")


def read_article(title: str, source: str) -> Article:
    code = _parse(source)
    links: dict[str, WikiLink] = {}
    categories, headings = [], 0
    for node in code.ifilter():
        if isinstance(node, Heading):
            headings += 1
        elif not isinstance(node, Wikilink):
            continue
        elif (target := str(node.title).strip()).lower().startswith("category:"):
            categories.append(_title(target.partition(":")[2]))
        elif not (_NAMESPACE.match(target) or _FILE.match(target)) and (name := _title(target)):
            earlier = links.get(name, WikiLink(0, headings))
            links[name] = WikiLink(earlier.count + 1, earlier.heading)
    text = _words(code.nodes)
    return Article(
        title,
        text=_tidy(text)[:KEPT_CHARACTERS],
        summary=_summary(text),
        links=links,
        pictures={f"File:{_title(name)}": caption for name, caption in _pictures(code)},
        categories=tuple(categories),
        lists_senses=bool(_LISTS_SENSES.search(text.strip(f"{UNREADABLE} \n")[:200])),
    )


def plain_text(source: str) -> str:
    return _tidy(_words(_parse(source).nodes))


def _parse(source: str) -> Wikicode:
    # References are half of a mature article's source, and cost most to parse.
    return mwparserfromhell.parse(_REFERENCE.sub("", source), skip_style_tags=True)


def _title(target: str) -> str:
    name = " ".join(target.partition("#")[0].replace("_", " ").split())
    return name[:1].upper() + name[1:]


def _words(nodes: Iterable[Node]) -> str:
    return re.sub(r"''+|__[A-Z]+__", "", "".join(map(_shown, nodes)))


def _shown(node: Node) -> str:
    match node:
        case Text():
            return node.value
        case HTMLEntity():
            return node.normalize()
        case Wikilink() if not (_NAMESPACE.match(str(node.title)) or _FILE.match(str(node.title))):
            return _words((node.text or node.title).nodes)
        case ExternalLink() if node.title:
            return _words(node.title.nodes)
        case Heading():
            return _words(node.title.nodes)
        case Tag() if str(node.tag).lower() in ("math", "chem", "ce", "table", "gallery"):
            return UNREADABLE
        case Tag():
            return " " if node.self_closing else _words(node.contents.nodes)
        case Template():
            return UNREADABLE
    return ""


def _tidy(text: str) -> str:
    return " ".join(text.replace(UNREADABLE, " ").split())


def _summary(text: str) -> str:
    """The first paragraph's opening, up to any sentence with a gap in it."""
    for line in text.splitlines():
        line = re.sub(r" ?\((?:[^()]|\([^()]*\))*\)", _without_gaps, line.strip(f"{UNREADABLE} "))
        line = " ".join(re.sub(rf"(?<=[.,;:]){UNREADABLE}+", "", line).split())
        if len(line.split()) >= 8 and line.endswith((".", ":")):
            summary = ""
            for sentence in _SENTENCE_END.split(line):
                if (
                    UNREADABLE in sentence
                    or sentence.endswith(":")
                    or len(summary) > SUMMARY_CHARACTERS
                ):
                    break
                summary += f" {sentence}"
            return summary.strip() if len(summary) <= LONGEST_SUMMARY else ""
    return ""


def _without_gaps(bracket: re.Match[str]) -> str:
    """A bracket with a gap mostly gives a pronunciation, and the sentence stands without it."""
    return "" if UNREADABLE in bracket[0] else bracket[0]


def _pictures(code: Wikicode) -> Iterator[tuple[str, str]]:
    """Each file's name and caption. One without a caption is mostly an icon or a flag."""
    for node in code.ifilter():
        for name, caption in _placed(node):
            name = _FILE.sub("", name).strip()
            if _FILE_NAME.fullmatch(name) and (words := plain_text(caption)):
                yield name, words


def _placed(node: Node) -> Iterator[tuple[str, str]]:
    match node:
        case Wikilink() if node.text and _FILE.match(str(node.title)):
            # A caption's own links hold bars too, so they are flattened first.
            parts = (part.strip() for part in _words(node.text.nodes).split("|"))
            captions = [part for part in parts if not _FILE_OPTION.fullmatch(part)]
            yield str(node.title), captions[-1] if captions else ""
        case Template():
            values = {str(given.name).strip().lower(): given.value for given in node.params}
            for name, value in values.items():
                if name.startswith("image"):
                    yield str(value), str(values.get(name.replace("image", "caption"), ""))
        case Tag() if str(node.tag).lower() == "gallery":
            for line in str(node.contents).splitlines():
                name, _, caption = line.partition("|")
                yield name, caption
