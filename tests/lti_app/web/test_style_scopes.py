"""One feature's style sheet cannot reach another feature's markup.

A feature is a folder name, under static/, templates/ and lti_app/. Every selector in its sheets
needs an anchor: a class, id or data attribute that its own files write and that no other's do.
What features share belongs in static/web/.
"""

import re
from functools import cache

import pytest
import tinycss2

from tests.needs import ROOT

STATIC = ROOT / "lti_app/static"

CLASSES = "|".join(
    [
        r'\bclass(?:=|": )"([^"]*)"',
        r"{% block width %}([\w -]+)",
        r"className\W+([\w -]+)",
        r"classList\.(?:add|toggle)\('([\w-]+)",
    ]
)
WRITERS = [(ROOT / "templates", "**/*.html"), (ROOT / "lti_app", "**/*.py"), (STATIC, "**/*.js")]


def names_in(source):
    classes = " ".join(map("".join, re.findall(CLASSES, source)))
    return (
        {f".{name}" for name in re.findall(r"[\w-]+", re.sub(r"{%.*?%}", " ", classes))}
        | {f"#{name}" for name in re.findall(r'(?<![\w-])id="([\w-]+)"', source)}
        | {f"[{name}]" for name in re.findall(r"\s(data-[\w-]+)[=\s>]", source)}
        | {f"[data-{name}]" for name in re.findall(r"dataset\.(\w+) = ", source)}
        | {f"::{name}" for name in re.findall(r"\btint\('([\w-]+)", source)}
    )


@cache
def anchors_of(sheet):
    if sheet == "reader/book.css":  # it styles a book's markup, whichever feature shows it
        return {".book"}
    own, foreign = set(), set()
    for base, pattern in WRITERS:
        for path in base.glob(pattern):
            is_own = path.relative_to(base).parts[0] == sheet.split("/")[0]
            (own if is_own else foreign).update(names_in(path.read_text(encoding="utf-8")))
    return own - foreign


def split_at_commas(tokens):
    selectors = [[]]
    for token in tokens:
        if token == ",":
            selectors.append([])
        else:
            selectors[-1].append(token)
    return selectors


def is_anchored(selector, anchors):
    def is_anchor(before, token):
        match token.type:
            case "ident":
                return before == "." and f".{token.value}" in anchors
            case "hash":
                return f"#{token.value}" in anchors
            case "[] block":
                return f"[{token.content[0].value}]" in anchors
            case "function" if token.name == "highlight":
                return f"::{token.arguments[0].value}" in anchors
            case "function" if token.name in ("is", "where", "has"):
                return all(is_anchored(part, anchors) for part in split_at_commas(token.arguments))
        return False

    return any(map(is_anchor, [None, *selector], selector))


def loose_selectors(css, anchors):
    for rule in tinycss2.parse_rule_list(css, skip_comments=True, skip_whitespace=True):
        if rule.type == "qualified-rule":
            for selector in split_at_commas(rule.prelude):
                if not is_anchored(selector, anchors):
                    yield tinycss2.serialize(selector).strip()
        elif rule.at_keyword not in ("keyframes", "font-face", "page"):
            yield from loose_selectors(rule.content, anchors)


SHEETS = sorted(
    f"{path.parent.name}/{path.name}"
    for path in STATIC.glob("*/*.css")
    if path.parent.name != "web"
)


@pytest.mark.parametrize("sheet", SHEETS)
def test_a_feature_styles_only_its_own_markup(sheet):
    loose = list(loose_selectors((STATIC / sheet).read_text(encoding="utf-8"), anchors_of(sheet)))
    assert not loose, (
        f"These selectors of {sheet} can reach another feature's markup: {loose}. Put each under "
        "a class or id that only this feature writes, or move a shared rule to static/web/."
    )


@pytest.mark.parametrize(
    "selector", [".choices", "meter", ":is(.picker, .row) p", "p:not(.picker)", ".sheet h2"]
)
def test_a_selector_that_could_reach_the_reader_is_found(selector):
    css = f"@media (width >= 36rem) {{ .picker .row, {selector} {{ height: 100dvh }} }}"
    assert list(loose_selectors(css, anchors_of("launch/picker.css"))) == [selector]
