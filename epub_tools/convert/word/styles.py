"""What a paragraph or a run inherits from Word's styles."""

from collections.abc import Iterator

from epub_tools.markup.parser import Element

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_OFF = ("0", "false", "off", "none")


def child(parent: Element | None, path: str, space: str = W) -> Element | None:
    steps = "/".join(space + step for step in path.split("/"))
    return None if parent is None else parent.find(steps)


def value(element: Element | None, default: str = "", space: str = W) -> str:
    return default if element is None else element.get(f"{space}val", default)


def number(text: str | None, default: int = 0) -> int:
    return int(text) if text and len(text) < 8 and text.removeprefix("-").isdecimal() else default


def is_on(switch: Element | None, space: str = W) -> bool:
    return switch is not None and value(switch, "1", space) not in _OFF


class WordStyles:
    def __init__(self, root: Element) -> None:
        self._styles = {style.get(f"{W}styleId"): style for style in root.iter(f"{W}style")}
        self._defaults = root.findall(f"{W}docDefaults/*")
        self._default_ids = {
            style.get(f"{W}type"): key
            for key, style in self._styles.items()
            if style.get(f"{W}default", "0") not in _OFF
        }

    def lineage(self, style_id: str | None) -> list[Element]:
        """The style, and then those that it is based on."""
        found: list[Element] = []
        while (style := self._styles.get(style_id)) is not None and style not in found:
            found.append(style)
            style_id = value(child(style, "basedOn"))
        return found

    def of_paragraph(self, paragraph: Element) -> list[Element]:
        own = value(child(paragraph, "pPr/pStyle"))
        return self.lineage(own or self._default_ids.get("paragraph", ""))

    def names(self, paragraph: Element) -> list[str]:
        """Those of its styles, in lower case. Word stores a built-in one's in English."""
        named = [value(child(style, "name")) for style in self.of_paragraph(paragraph)]
        return [name.lower() for name in named or [value(child(paragraph, "pPr/pStyle"))]]

    def paragraph_setting(self, paragraph: Element, path: str) -> Element | None:
        return _first([paragraph, *self.of_paragraph(paragraph)], f"pPr/{path}")

    def run_sources(self, run: Element, *, own_only: bool = False) -> list[Element]:
        """All that may style a run, or a paragraph's mark given as its `pPr`, nearest first."""
        own = [run, *self.lineage(value(child(run, "rPr/rStyle")))]
        return own if own_only else [*own, *self._around(run), *self._defaults]

    def run_setting(self, run: Element, name: str, *, own_only: bool = False) -> Element | None:
        return _first(self.run_sources(run, own_only=own_only), f"rPr/{name}")

    def _around(self, run: Element) -> Iterator[Element]:
        if (paragraph := next(run.iterancestors(f"{W}p"), None)) is not None:
            yield from self.of_paragraph(paragraph)
        if (table := next(run.iterancestors(f"{W}tbl"), None)) is not None:
            yield from self.lineage(value(child(table, "tblPr/tblStyle")))


def _first(sources: list[Element], path: str) -> Element | None:
    return next((found for source in sources if (found := child(source, path)) is not None), None)
