"""Works out what style sheets say of each element, for styles that must outlive their sheets."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import cssselect
import tinycss2
from lxml import etree

from epub_tools.markup.parser import Element

SCREEN = re.compile(r"\s*+($|.*\b(all|screen)\s*(,|$))", re.I)
_CLASS_OR_ID = re.compile(r"[.#][\w-]+")
_BRACKETED = re.compile(r"\(.*\)|\[.*?\]")
_INLINE = (1000, 0, 0)  # a specificity above that of any selector


@dataclass(frozen=True, slots=True)
class Rule:
    selector: str
    declarations: tuple[tuple[str, str, bool], ...]  # each a name, a value and its importance


def read_rules(sheet: str, properties: frozenset[str]) -> list[Rule]:
    """The rules for any screen that set any of these properties."""
    try:
        return list(_rules(tinycss2.parse_stylesheet(sheet, skip_comments=True), properties))
    except RecursionError:
        return []


def cascade(
    root: Element, rules: Iterable[Rule], properties: frozenset[str]
) -> dict[Element, dict[str, str]]:
    """The values that rules and `style` attributes give to elements. None is inherited."""
    names = {f".{name}" for value in root.xpath(".//@class") for name in value.split()}
    names |= {f"#{value}" for value in root.xpath(".//@id")}
    matches = [
        (specificity, rule.declarations, elements)
        for rule in rules
        for specificity, elements in _select(root, rule.selector, names)
    ]
    styled = defaultdict(list)
    for element in root.xpath("descendant-or-self::*/@style/.."):
        styled[element.get("style")].append(element)
    matches += [(_INLINE, _declarations(style, properties), styled[style]) for style in styled]
    matches.sort(key=lambda match: match[0])
    values: defaultdict[Element, dict[str, str]] = defaultdict(dict)
    for importance in (False, True):
        for _, declarations, elements in matches:
            if said := {name: value for name, value, rank in declarations if rank == importance}:
                for element in elements:
                    values[element].update(said)
    return values


def _rules(rules: list[Any], properties: frozenset[str]) -> Iterator[Rule]:
    for rule in rules:
        if rule.type == "qualified-rule":
            if declarations := _declarations(rule.content, properties):
                yield Rule(tinycss2.serialize(rule.prelude), declarations)
        elif _is_for_screens(rule):
            yield from _rules(tinycss2.parse_rule_list(rule.content), properties)


def _is_for_screens(rule: Any) -> bool:
    if rule.type != "at-rule" or not rule.content:
        return False
    keyword, condition = rule.lower_at_keyword, tinycss2.serialize(rule.prelude)
    if keyword == "media":
        return bool(SCREEN.match(condition)) or condition.lower().split() == ["not", "print"]
    return keyword == "layer" or (keyword == "supports" and "not" not in condition.split())


def _declarations(content: Any, properties: frozenset[str]) -> tuple[tuple[str, str, bool], ...]:
    try:
        return tuple(
            (found.lower_name, tinycss2.serialize(found.value).strip(), found.important)
            for found in tinycss2.parse_blocks_contents(content, skip_comments=True)
            if found.type == "declaration" and found.lower_name in properties
        )
    except RecursionError:
        return ()


def _select(
    root: Element, selectors: str, names: set[str]
) -> Iterator[tuple[tuple[int, int, int], list[Element]]]:
    for text in re.split(r",(?![^(\[]*[)\]])", selectors):
        # Most of a site's rules name a class that the page lacks, and need no search.
        if not names.issuperset(_CLASS_OR_ID.findall(_BRACKETED.sub("", text))):
            continue
        with suppress(cssselect.SelectorError, etree.XPathError, ValueError, RecursionError):
            for selector in cssselect.parse(text):
                if not selector.pseudo_element:
                    path = cssselect.GenericTranslator().selector_to_xpath(selector)
                    yield selector.specificity(), root.xpath(path)
