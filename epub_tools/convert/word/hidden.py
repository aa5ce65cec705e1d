"""Takes out all that Word does not show in the final view of a document."""

import re

from epub_tools.convert.word.styles import M, W, WordStyles, child, is_on, value
from epub_tools.markup.parser import Element, remove

_CONTENT = (f"{W}r", f"{M}r")
_PICTURES = (f"{W}drawing", f"{W}pict", f"{W}object")
_NO_GROUND = ("", "auto", "ffffff")
_COLOUR = re.compile(r"[\da-fA-F]{6}")
_FAINTEST = 5  # of 255


def drop_hidden(root: Element, styles: WordStyles) -> None:
    """Hidden text goes, and tracked changes are accepted."""
    for marker in list(root.iter(f"{W}del", f"{W}moveFrom", f"{W}cellDel", f"{W}hidden")):
        if is_on(marker) and (gone := _deleted_by(marker)) is not None:
            remove(gone)
    for settings in list(root.iter("{*}docPr")):
        if settings.get("hidden") in ("1", "true"):
            remove(next(settings.iterancestors(f"{W}drawing"), settings))
    for run in list(root.iter(*_CONTENT)):
        if _is_hidden(run, styles):
            # A field's start or end must stay, or its link would run on.
            run[:] = run.findall(f"{W}fldChar")
            if not len(run):
                remove(run)
    for formula in list(root.iter(f"{M}oMath")):
        if not _has_content(formula):
            remove(formula)
    for paragraph in list(root.iter(f"{W}p")):
        _settle_mark(paragraph, styles)
    for row in list(root.iter(f"{W}tr")):
        if row.find(f".//{W}p") is None:
            remove(row)


def unreadable_runs(root: Element, styles: WordStyles) -> list[Element]:
    """Those in the colour of their ground, as answers are sometimes written or blacked out."""
    is_plain = root.find(f"{W}background") is None and not root.xpath(".//@behindDoc[. = '1']")
    return [
        run
        for run in root.iter(*_CONTENT)
        if (run.findtext("{*}t") or "").strip()
        and _is_unreadable(run, styles, page="ffffff" if is_plain else "")
    ]


def _deleted_by(marker: Element) -> Element | None:
    """None for a deleted paragraph mark, whose text lives on in the next paragraph."""
    around = list(marker.iterancestors())
    if around[0].tag in (f"{W}trPr", f"{W}tcPr"):
        return around[1]
    if around[0].tag == f"{M}ctrlPr":  # of a fraction, a root or the like
        return None if _has_content(around[2], but=f"{W}del") else around[2]
    return None if around[0].tag == f"{W}rPr" else marker


def _has_content(element: Element, but: str = "none") -> bool:
    return any(
        next(shown.iterancestors(but), None) is None
        for shown in element.iter(f"{W}t", f"{M}t", f"{W}sym", *_PICTURES)
    )


def _is_hidden(run: Element, styles: WordStyles) -> bool:
    """The page numbers of a contents list are hidden for the web, where they mean nothing."""
    return any(is_on(styles.run_setting(run, name)) for name in ("vanish", "webHidden"))


def _settle_mark(paragraph: Element, styles: WordStyles) -> None:
    """A paragraph whose mark is gone has no number, and no line of its own."""
    settings = child(paragraph, "pPr")
    if settings is None:
        return
    runs_on = any(child(settings, f"rPr/{name}") is not None for name in ("del", "moveFrom"))
    frame = child(settings, "framePr")
    # A large first letter is stored as a paragraph, though it begins the next one's word.
    runs_on |= frame is not None and frame.get(f"{W}dropCap", "none") != "none"
    following = paragraph.getnext()
    if runs_on and following is not None and following.tag == f"{W}p":
        place = int(child(following, "pPr") is not None)
        following[place:place] = [part for part in paragraph if part is not settings]
    if (runs_on or _is_hidden(settings, styles)) and not _has_content(paragraph):
        remove(paragraph)
    elif runs_on:
        settings[:] = [part for part in settings if part.tag != f"{W}rPr"]


def _is_unreadable(run: Element, styles: WordStyles, page: str) -> bool:
    colour = value(styles.run_setting(run, "color"), "auto").lower()
    highlight = styles.run_setting(run, "highlight")
    if is_on(highlight):  # under which an automatic colour stays black
        ground = {"black": "000000", "white": "ffffff"}.get(value(highlight), "")
        return _are_alike("000000" if colour == "auto" else colour, ground)
    return colour != "auto" and _are_alike(colour, _ground(run, styles, page))


def _ground(run: Element, styles: WordStyles, page: str) -> str:
    """Its colour, or "" if that is not known."""
    outer = list(run.iterancestors())
    stated = run.findall(f"{W}rPr/{W}shd")
    stated += [shd for part in outer[:-2] for shd in part.findall(f"*/{W}shd")]
    for shading in stated:
        if _is_tinted(shading):
            return shading.get(f"{W}color" if value(shading) == "solid" else f"{W}fill", "")
    # A table's style shades only some of its rows.
    styled = (shd for source in styles.run_sources(run) for shd in source.iter(f"{W}shd"))
    is_unknown = any(map(_is_tinted, styled)) or any(part.tag in _PICTURES for part in outer)
    return "" if is_unknown else page


def _is_tinted(shading: Element) -> bool:
    return shading.get(f"{W}fill", "").lower() not in _NO_GROUND or value(shading) == "solid"


def _are_alike(colour: str, ground: str) -> bool:
    if not (_COLOUR.fullmatch(colour) and _COLOUR.fullmatch(ground)):
        return False
    pairs = zip(bytes.fromhex(colour), bytes.fromhex(ground), strict=True)
    return all(abs(first - second) < _FAINTEST for first, second in pairs)
