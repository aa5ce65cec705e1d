"""Points images and recordings at the book's own files. Nothing loads from another site."""

import re
from urllib.parse import unquote

from lxml import etree

from epub_tools.clean.drawn_formulas import pictured_tex
from epub_tools.container.archive import resolve
from epub_tools.container.resources import Resources, pixels
from epub_tools.markup.parser import Element, add_class, is_remote, located, remove, replace
from epub_tools.notices import Notices

INLINE_IMAGE = re.compile(r"data:image/(png|jpeg|gif|webp|svg\+xml)[;,]")
# A conversion leaves these on an empty element, so that its warnings outlast the file it read.
UNCONVERTED = "data-unconverted"  # what stood there, such as "Chart", which readers are told too
WARNING = "data-warning"  # a warning's code, whose subject is the element's title
_TRACES = etree.XPath(f"descendant::span[@{UNCONVERTED} or @{WARNING}]")
_STYLED_SIDE = {side: re.compile(rf"(?:^|;)\s*{side}\s*:([^;]+)") for side in ("width", "height")}
_NAMES = {"img": "Image", "audio": "Recording", "video": "Video"}


def rewrite_media(body: Element, base: str, resources: Resources, notices: Notices) -> None:
    for trace in _TRACES(body):
        _report(trace, notices)
    for element in list(body.iter("object", "embed", "iframe")):
        _unembed(element, base, resources, notices)
    for image in list(body.iter("img")):
        if _is_page_turner(image):
            remove(image)
    for element in list(body.iter("img", "audio", "video")):
        sources = [element, *element.findall("source")]
        hrefs = [href for source in sources if (href := source.get("src", "").strip())]
        paths = [resources.usable(resolve(base, href)[0]) for href in hrefs if not is_remote(href)]
        path = next(filter(None, paths), "")
        if element.tag == "img" and hrefs and INLINE_IMAGE.match(hrefs[0]):
            element.set("alt", element.get("alt", ""))
        elif not path and (formula := pictured_tex(element)) is not None:
            replace(element, formula)
        elif not path:
            _stand_in(element, hrefs, base, notices)
        elif element.tag == "img":
            _show_image(element, path, resources)
        else:
            _show_recording(element, path, base, resources)
    etree.strip_tags(body, "source", "picture", "param")


def _report(trace: Element, notices: Notices) -> None:
    description = trace.attrib.pop("title", "")
    if name := trace.get(UNCONVERTED):
        notices.add("unconverted", located(name, trace))
        trace.set("role", "img")
        _label(trace, f"{name} not shown", description)
    else:
        notices.add(trace.get(WARNING, ""), located(description, trace))


def _label(stand_in: Element, label: str, description: str | None) -> None:
    stand_in.set("aria-label", f"{label}: {description}" if description else label)
    add_class(stand_in, "-absent")  # with the prefix that every class gets, "b--absent"


def _is_page_turner(image: Element) -> bool:
    """An arrow of the website that a book was made from. The reader has its own."""
    is_named = image.get("alt", "").lower() in ("previous", "prev", "next", "up")
    return is_named and next(image.iterancestors("a"), None) is not None


def _unembed(element: Element, base: str, resources: Resources, notices: Notices) -> None:
    """An embedded picture or recording becomes a plain one; all else shows its fallback."""
    href = (element.get("data") or element.get("src") or "").strip()
    path = "" if is_remote(href) else resources.usable(resolve(base, href)[0])
    family = resources.media_type(path).partition("/")[0]
    if family in ("image", "audio", "video"):
        fallback = " ".join("".join(element.itertext()).split())
        element.tag = "img" if family == "image" else family
        element.text, element[:] = None, []
        element.set("src", href)
        element.set("alt", element.get("title") or fallback)
    elif is_remote(href):
        _stand_in(element, [href], base, notices)
    else:
        element.tag = "div"
        notices.add("scripted-content", located(href or base, element))


def _show_image(image: Element, path: str, resources: Resources) -> None:
    image.set("src", resources.use(path))
    image.set("loading", "lazy")
    image.set("alt", image.get("alt", ""))
    wanted = [_stated(image, side) for side in ("width", "height")]
    natural = resources.size(path) or wanted
    for side in ("width", "height"):
        image.attrib.pop(side, "")
    if all(natural):
        scale = wanted[0] / natural[0] or wanted[1] / natural[1] or 1
        image.set("width", str(max(1, round(natural[0] * scale))))
        image.set("height", str(max(1, round(natural[1] * scale))))


def _stated(image: Element, side: str) -> int:
    styled = _STYLED_SIDE[side].search(image.get("style", ""))
    return pixels(styled[1] if styled else image.get(side, ""))


def _show_recording(player: Element, path: str, base: str, resources: Resources) -> None:
    player.attrib.update({"src": resources.use(path), "controls": "", "preload": "none"})
    if poster := resources.use(resolve(base, player.attrib.pop("poster", ""))[0]):
        player.set("poster", poster)
    for track in player.findall("track"):
        if url := resources.use(resolve(base, track.get("src", ""))[0]):
            track.set("src", url)
        else:
            remove(track)


def _stand_in(element: Element, hrefs: list[str], base: str, notices: Notices) -> None:
    """The style sheet shows the label, so the book's text stays as it is."""
    name = _NAMES.get(str(element.tag), "Activity")
    description = element.get("alt") or element.get("title")
    remote = next(filter(is_remote, hrefs), "")
    kept = {key: value for key, value in element.items() if key == "id"}
    element.attrib.clear()
    element.attrib.update(kept)
    element.text, element[:] = None, []
    if remote:
        notices.add("remote-resource", located(remote, element))
        label = f"{name} on another site"
    else:
        notices.add("missing-resource", located(unquote(hrefs[0]) if hrefs else base, element))
        label = f"{name} missing"
    if remote and next(element.iterancestors("a"), None) is None:
        element.tag = "a"
        element.set("href", f"https:{remote}" if remote.startswith("//") else remote)
    else:
        element.tag = "span"
        element.set("role", "img")
    _label(element, label, description)
