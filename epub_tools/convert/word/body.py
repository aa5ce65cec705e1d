"""Rewrites a document's XML so that mammoth meets only what it reads truly.

What mammoth would lose waits outside, and a bookmark holds its place until `finish`.
"""

import re
import secrets
from copy import deepcopy

from lxml import etree
from mammoth.docx.dingbats import dingbats

from epub_tools.convert.draft import unconverted, warning
from epub_tools.convert.word.equations import as_mathml
from epub_tools.convert.word.fields import settle_fields
from epub_tools.convert.word.hidden import drop_hidden, unreadable_runs
from epub_tools.convert.word.lists import nest_lists
from epub_tools.convert.word.numbering import BULLET, Item, Numbering
from epub_tools.convert.word.styles import M, W, WordStyles, child, is_on, number, value
from epub_tools.markup.parser import Element, remove, replace

# The first of a paragraph's styles that is listed here says what it is.
_ROLES = {
    "Heading1": "heading ?1",
    **{f"Heading{level}": f"heading ?{level}" for level in range(2, 6)},
    "Heading6": "heading ?[6-9]",
    "Quote": "(intense )?quote|quotations|block text",
    "Code": "source code|html preformatted|preformatted text|code( block)?",
    "Caption": "(image |table )?caption",
    "Contents": r"toc \d|contents \d+",
}
STYLE_MAP = """
p.Quote => blockquote > p:fresh
p.Code => pre:separator('\\n')
p.Caption => p.caption:fresh
p.Contents => div.toc > p:fresh
r[style-name='Verbatim Char'] => code
r[style-name='HTML Code'] => code
u => u
highlight => mark
"""
_LOOKS = ("b", "i", "u", "strike", "dstrike", "vertAlign")
_SCRIPT_SHIFT = 4  # in half points: text that is raised or lowered this far is a script
_GRAPHICS = {"chart": "Chart", "chartex": "Chart", "diagram": "Diagram"}
_EMU_PER_PIXEL = 9525


class Rewriter:
    def __init__(self, styles: WordStyles, numbering: Numbering) -> None:
        self._styles = styles
        self._numbering = numbering
        self._prefix = f"held-{secrets.token_hex(4)}-"
        self._held: dict[str, Element | Item | int] = {}  # an int is the next picture's width

    def prepare(self, root: Element) -> None:
        _choose_alternatives(root)
        drop_hidden(root, self._styles)
        for run in unreadable_runs(root, self._styles):
            self._swap(run, warning("left-out", "text in the colour of its ground"))
        for place, name in settle_fields(root):
            self._swap(place, unconverted(name))
        for run in list(root.iter(f"{W}r")):
            _spell_symbols(run, self._styles)
            _keep_gaps(run)
        for ruby in root.iter(f"{W}ruby"):
            ruby[:] = ruby.findall(f"{W}rubyBase/{W}r/{W}t")
        etree.strip_tags(root, *(W + name for name in ("fldSimple", "ruby", "dir", "bdo")))
        self._hold_objects(root)
        for row in root.iter(f"{W}tr"):
            if skipped := number(value(child(row, "trPr/gridBefore"))):
                row.insert(1, _empty_cell(skipped))  # or its cells would slip under other headings
        for equation in list(root.iter(f"{M}oMath")):
            self._swap(equation, as_mathml(equation, displayed=_is_displayed(equation)))
        etree.strip_tags(root, f"{M}oMathPara")
        for paragraph in root.iter(f"{W}p"):
            self._prepare_paragraph(paragraph)

    def finish(self, page: Element) -> None:
        items: dict[Element, Item] = {}
        for mark in list(page.iter("a")):
            held = self._held.get(mark.get("id", ""))
            if held is None:
                continue
            del mark.attrib["id"]
            if isinstance(held, Item):
                items.update(dict.fromkeys(mark.xpath("parent::p"), held))
            elif isinstance(held, int):
                for picture in mark.xpath("following::img[1]"):
                    picture.set("width", str(held))
            else:
                replace(mark, held)
            remove(mark)
        nest_lists(items)
        for note in page.xpath(
            "//li[starts-with(@id, 'footnote-') or starts-with(@id, 'endnote-')]"
        ):
            note.set("class", "footnote")
        for mark in page.xpath("//a[contains(@id, 'note-ref-')]"):
            mark.set("class", "noteref")

    def _bookmark(self, held: Element | Item | int) -> Element:
        name = f"{self._prefix}{len(self._held)}"
        self._held[name] = held
        return etree.Element(f"{W}bookmarkStart", {f"{W}name": name})

    def _swap(self, element: Element, held: Element) -> None:
        outside = next(element.iterancestors(f"{M}oMath"), element)
        outside.addprevious(self._bookmark(held))
        remove(element)

    def _hold_objects(self, root: Element) -> None:
        for graphic in reversed(list(root.iter(f"{W}drawing", f"{W}pict", f"{W}object"))):
            boxes = graphic.findall(f".//{W}txbxContent")
            for paragraph in list(graphic.iterancestors(f"{W}p"))[:1]:
                for block in reversed([block for box in boxes for block in box]):
                    paragraph.addnext(block)
            if name := _lost_name(graphic, has_text=bool(boxes)):
                description = graphic.xpath("string(.//@descr | .//@alt)")
                self._swap(graphic, unconverted(name, description))
            elif graphic.find(".//{*}blip") is not None:
                width = str(graphic.xpath("string(*/*[local-name() = 'extent']/@cx)"))
                if width.isdecimal():
                    graphic.addprevious(self._bookmark(int(width[:12]) // _EMU_PER_PIXEL))
        for chunk in list(root.iter(f"{W}altChunk")):
            self._swap(chunk, unconverted("Embedded document"))
        for symbol in list(root.iter(f"{W}sym")):
            self._swap(symbol, unconverted("Symbol"))

    def _prepare_paragraph(self, paragraph: Element) -> None:
        role, item = self._role(paragraph), self._numbering.count(paragraph)
        for run in paragraph.iter(f"{W}r"):
            self._state_looks(run, own_only=bool(role))
        etree.strip_elements(paragraph, f"{W}pPr")
        if item and not item.is_exact:
            paragraph.append(self._bookmark(warning("unknown-numbering", f"“{item.label}”")))
        if item and not role:
            paragraph.insert(0, self._bookmark(item))
        elif item and item.label and item.form != BULLET:
            paragraph.insert(0, etree.Element(f"{W}r"))
            etree.SubElement(paragraph[0], f"{W}t").text = f"{item.label} "
        if role:
            paragraph.insert(0, etree.Element(f"{W}pPr"))
            etree.SubElement(paragraph[0], f"{W}pStyle", {f"{W}val": role})

    def _role(self, paragraph: Element) -> str:
        level = number(value(self._styles.paragraph_setting(paragraph, "outlineLvl")), -1)
        if 0 <= level < 9:
            return f"Heading{min(level + 1, 6)}"
        for name in self._styles.names(paragraph):
            if name in ("title", "subtitle"):
                return "Heading1" if name == "title" else ""
            role = next((role for role in _ROLES if re.fullmatch(_ROLES[role], name)), "")
            if role and not (role.startswith("Heading") and level == 9):  # 9 is body text
                return role
        return ""

    def _state_looks(self, run: Element, *, own_only: bool) -> None:
        """mammoth sees only the formatting that stands on a run itself."""
        looks = {name: self._styles.run_setting(run, name, own_only=own_only) for name in _LOOKS}
        raised = value(self._styles.run_setting(run, "position", own_only=True))
        shift = 2 * number(raised[:-2]) if raised.endswith("pt") else number(raised)
        if looks["vertAlign"] is None and abs(shift) >= _SCRIPT_SHIFT:
            side = "superscript" if shift > 0 else "subscript"
            looks["vertAlign"] = etree.Element(f"{W}vertAlign", {f"{W}val": side})
        if is_on(looks.pop("dstrike")):
            looks["strike"] = etree.Element(f"{W}strike")
        if run.xpath("*[contains(local-name(), 'noteRef')] | parent::*[local-name()='hyperlink']"):
            del looks["u" if run.find(f"{W}t") is not None else "vertAlign"]  # they bring their own
        stated = [*looks.values(), child(run, "rPr/rStyle"), child(run, "rPr/highlight")]
        settings = etree.Element(f"{W}rPr")
        settings.extend([deepcopy(look) for look in stated if look is not None])
        run[:] = [settings, *(part for part in run if part.tag != settings.tag)]


def _choose_alternatives(root: Element) -> None:
    """Word writes a shape twice. The first says what it is, unless the second is its picture."""
    for choices in reversed(list(root.iter("{*}AlternateContent"))):
        pictured = [choice for choice in choices[1:] if choice.find(".//{*}imagedata") is not None]
        choices[:] = [part for choice in (pictured or choices[:])[:1] for part in choice]
    etree.strip_tags(root, "{*}AlternateContent")


def _empty_cell(columns: int) -> Element:
    cell = etree.Element(f"{W}tc")
    etree.SubElement(etree.SubElement(cell, f"{W}tcPr"), f"{W}gridSpan").set(
        f"{W}val", str(columns)
    )
    return cell


def _lost_name(graphic: Element, *, has_text: bool) -> str:
    """What to call a graphic that no page can show, or "" if it can be shown."""
    for embedded in graphic.iter("{*}OLEObject"):
        is_equation = embedded.get("ProgID", "").startswith(("Equation", "MathType"))
        return "Equation" if is_equation else "Embedded object"
    kind = str(graphic.xpath("string(.//*[local-name() = 'graphicData']/@uri)")).rpartition("/")[2]
    is_picture = kind == "picture" or graphic.find(".//{*}imagedata") is not None
    is_rule = graphic.xpath("boolean(.//@*[local-name() = 'hr'] | .//@prst[. = 'line'])")
    if is_picture or (kind in ("", "wordprocessingShape") and (has_text or is_rule)):
        return ""
    return _GRAPHICS.get(kind, "Drawing")


def _is_displayed(equation: Element) -> bool:
    """Word also displays an equation that is alone in its paragraph."""
    around = list(equation.iterancestors(f"{M}oMathPara", f"{W}p", f"{W}tc"))
    if around and around[0].tag == f"{M}oMathPara":
        return True
    shown = [part for outer in around for part in outer if part.tag != f"{W}pPr"]
    return len(around) == 1 and shown == [equation]


def _keep_gaps(run: Element) -> None:
    """mammoth would join the words on either side of these."""
    for gap in run.iterchildren(f"{W}br", f"{W}cr", f"{W}ptab"):
        is_within = gap.xpath("(. | ..)/preceding-sibling::*//self::*[local-name() = 't']")
        if is_within:
            gap.tag = f"{W}tab" if gap.tag == f"{W}ptab" else f"{W}br"
            gap.attrib.clear()


def _spell_symbols(run: Element, styles: WordStyles) -> None:
    """In the font Symbol, "m" is μ."""
    fonts = styles.run_setting(run, "rFonts")
    font = "" if fonts is None else fonts.get(f"{W}ascii") or fonts.get(f"{W}hAnsi", "")
    for part in run:
        if part.tag == f"{W}t" and (font, ord("a")) in dingbats:
            part.text = "".join(_symbol(font, ord(letter)) or letter for letter in part.text or "")
        code = part.get(f"{W}char", "") if part.tag == f"{W}sym" else ""
        is_code = re.fullmatch(r"[\da-fA-F]{1,4}", code)
        if is_code and (sign := _symbol(part.get(f"{W}font", ""), int(code, 16))):
            part.tag, part.text = f"{W}t", sign


def _symbol(font: str, code: int) -> str:
    known = dingbats.get((font, code - 0xF000 if code >> 8 == 0xF0 else code))
    return chr(known) if known else chr(code) if 0xFF < code < 0xD800 else ""
