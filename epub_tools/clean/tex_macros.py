"""Expands TeX macros: a document's own, and the usual ones that the converter lacks."""

import re
from dataclasses import dataclass

LONGEST_FORMULA = 5000
_MOST_EXPANSIONS = 1000
_COMMAND = re.compile(r"\\(?:[a-zA-Z]+|.)", re.S)
_TOKEN = re.compile(r"\s*(\\[a-zA-Z]+|\\.|.)", re.S)
_BRACE = re.compile(r"\\.|[{}]", re.S)
_OPTION = re.compile(r"\s*\[([^\]]*)\]")
_NAME = r"\s*(?:\{\s*(?P<braced>\\(?:[a-zA-Z]+|.))\s*\}|(?P<bare>\\(?:[a-zA-Z]+|.)))"
DEFINITION = re.compile(
    r"\\(?P<how>(?:re)?newcommand|providecommand|DeclareMathOperator|[gex]?def|let)(?![a-zA-Z])\*?"
    + _NAME
    + r"(?:\s*\[(?P<count>\d)\](?:\s*\[(?P<default>[^\]]*)\])?|(?P<parameters>(?:\s*#\d)+)|\s*=)?"
)
_ELEMENT_COUNT = re.compile(r"(?<=[A-Za-z)\]])(\d+)")
_CHARGE = re.compile(r"(?:\^(\d*[+-])|(?<=[\w)\]])([+-]))(?=\s|$|\()")
_ARROWS = {"<=>": r"\rightleftharpoons ", "<->": r"\leftrightarrow ", "->": r"\rightarrow "}


@dataclass(frozen=True, slots=True)
class Macro:
    body: str
    parameters: int = 0
    default: str | None = None  # of the first parameter, which it makes optional

    @classmethod
    def of(cls, body: str) -> "Macro":
        """With as many parameters as its body uses."""
        return cls(body, max(map(int, re.findall(r"#(\d)", body)), default=0))


# From MathJax, KaTeX, Wikipedia and the packages physics and siunitx.
_USUAL = {
    **dict.fromkeys(("require", "vspace"), Macro("", 1)),
    **dict.fromkeys(("global", "nonumber", "notag", "xspace", "protect", "allowbreak"), Macro("")),
    **{letter: Macro(rf"\mathbb{{{letter}}}") for letter in "CNQRZ"},
    **{
        name: Macro.of(body)
        for name, body in {
            "newline": r"\\",
            "ensuremath": "{#1}",
            "nicefrac": "{#1}/{#2}",
            "sfrac": "{#1}/{#2}",
            "abs": r"\left|#1\right|",
            "norm": r"\left\|#1\right\|",
            "dd": r"\mathrm{d}",
            "dv": r"\frac{\mathrm{d}#1}{\mathrm{d}#2}",
            "pdv": r"\frac{\partial #1}{\partial #2}",
            "vb": r"\mathbf{#1}",
            "si": r"\mathrm{#1}",
            "SI": r"#1\,\mathrm{#2}",
            "argmax": r"\operatorname{argmax}",
            "argmin": r"\operatorname{argmin}",
        }.items()
    },
}


class Macros:
    """Those defined so far. As in MathJax, a definition holds for all the formulas after it."""

    def __init__(self) -> None:
        self._known = {f"\\{name}": macro for name, macro in _USUAL.items()}

    def define(self, name: str, macro: Macro) -> None:
        self._known["\\" + name.removeprefix("\\")] = macro

    def expand(self, tex: str) -> str:
        r"""The formula less its definitions. Raises ValueError if it is unfinished or endless.

        >>> Macros().expand(r"\newcommand{\sq}[2][2]{#2^#1}\sq x + \sq[3]{y}")
        ' x^2  +  y^3 '
        """
        position = expansions = 0
        while command := _COMMAND.search(tex, position):
            start = command.start()
            if definition := DEFINITION.match(tex, start):
                tex, position = tex[:start] + tex[self._learn(definition) :], start
            elif macro := self._known.get(command[0]):
                body, end = _applied(macro, tex, command.end())
                tex, position = tex[:start] + _spliced(body, tex[:start]) + tex[end:], start
                expansions += 1
                if expansions > _MOST_EXPANSIONS or len(tex) > 10 * LONGEST_FORMULA:
                    raise ValueError("The macros never end.")
            elif command[0] == r"\ce":
                equation, end = argument(tex, command.end())
                tex, position = tex[:start] + _chemistry(equation) + tex[end:], start
            else:
                position = command.end()
        return tex.replace("\\relax", "")

    def _learn(self, definition: re.Match[str]) -> int:
        """Returns where the definition ends."""
        name, how = definition["braced"] or definition["bare"], definition["how"]
        body, end = argument(definition.string, definition.end())
        count = int(definition["count"] or (definition["parameters"] or "").count("#"))
        if how == "DeclareMathOperator":
            self._known[name] = Macro(rf"\operatorname{{{body}}}")
        elif how == "let":
            self._known[name] = self._known.get(body, Macro(body))
        else:
            self._known[name] = Macro(body, count, definition["default"])
        return end


def argument(tex: str, start: int) -> tuple[str, int]:
    """The group or single token at `start`, and where it ends."""
    token = _TOKEN.match(tex, start)
    if token and token[1] != "{":
        return token[1], token.end()
    depth = 0
    for brace in _BRACE.finditer(tex, start):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if token and not depth:
            return tex[token.end() : brace.start()], brace.end()
    raise ValueError("An argument is missing or never ends.")


def _applied(macro: Macro, tex: str, position: int) -> tuple[str, int]:
    values: list[str] = []
    if macro.default is not None:
        option = _OPTION.match(tex, position)
        values.append(option[1] if option else macro.default)
        position = option.end() if option else position
    while len(values) < macro.parameters:
        value, position = argument(tex, position)
        values.append(value)
    by_number = {f"#{number}": value for number, value in enumerate(values, 1)}

    def fill(use: re.Match[str]) -> str:
        # Spaces keep a command's name apart from a letter that now follows it.
        value = by_number.get(use[2], use[2])
        value += " " if re.search(r"\\[a-zA-Z]+$", value) else ""
        return f"{use[1]} {value}" if use[1] else value

    return re.sub(r"(\\[a-zA-Z]+)?(#\d)", fill, macro.body), position


def _spliced(body: str, before: str) -> str:
    """A macro that is a script, as in `x^\\half`, is all of that script."""
    return f"{{{body}}}" if before.rstrip().endswith(("^", "_")) else f" {body} "


def _chemistry(equation: str) -> str:
    r"""The common part of mhchem: counts, charges and arrows.

    >>> print(_chemistry("2H+ + SO4^2- -> H2SO4"))
    \mathrm{2H^{+} + SO_{4}^{2-} \rightarrow  H_{2}SO_{4}}
    """
    if re.search(r"[>=]\[|[$#*]", equation):
        raise ValueError("Labelled arrows and bonds are not known.")
    equation = _CHARGE.sub(lambda charge: f"^{{{charge[1] or charge[2]}}}", equation)
    for arrow, command in _ARROWS.items():
        equation = equation.replace(arrow, command)
    equation = _ELEMENT_COUNT.sub(r"_{\1}", equation)
    return rf"\mathrm{{{equation}}}"
