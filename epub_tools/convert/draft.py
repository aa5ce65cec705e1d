"""What every format is turned into first."""

from dataclasses import dataclass

from epub_tools.write.new_book import Asset


@dataclass(frozen=True, slots=True)
class Manuscript:
    """A document as HTML, not yet sanitised, with what its file says of itself."""

    html: str
    title: str = ""
    author: str = ""
    rights: str = ""
    assets: tuple[Asset, ...] = ()
