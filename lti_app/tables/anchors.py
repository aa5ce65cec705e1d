"""Where notes stood in the editions that their course has left, and in texts since renewed."""

from typing import Annotated

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from lti_app.tables import Table

# In which of its edition's parses a row's offsets count: as many as were replaced before it.
ParseNumber = Annotated[int, mapped_column(default=0, server_default="0")]


class FormerAnchor(Table):
    """Following a passage there and back would lose what the other edition had cut from it."""

    __tablename__ = "former_anchors"

    note_id: Mapped[str] = mapped_column(
        ForeignKey("notes.id", ondelete="CASCADE"), primary_key=True
    )
    edition_id: Mapped[str] = mapped_column(
        ForeignKey("editions.id", ondelete="CASCADE"), primary_key=True
    )
    parse: Mapped[ParseNumber]
    section_id: Mapped[str]
    start: Mapped[int]
    end: Mapped[int]


class FormerParse(Table):
    """An edition's text before a renewal moved it, so that notes can follow a batch at a time."""

    __tablename__ = "former_parses"

    edition_id: Mapped[str] = mapped_column(
        ForeignKey("editions.id", ondelete="CASCADE"), primary_key=True
    )
    number: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    content: Mapped[bytes | None]  # a compressed `Book`. None once no row points into it.
