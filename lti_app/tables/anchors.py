"""Where notes stood in the editions that their course has left."""

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from lti_app.tables import Table


class FormerAnchor(Table):
    """Following a passage there and back would lose what the other edition had cut from it."""

    __tablename__ = "former_anchors"

    note_id: Mapped[str] = mapped_column(
        ForeignKey("notes.id", ondelete="CASCADE"), primary_key=True
    )
    edition_id: Mapped[str] = mapped_column(
        ForeignKey("editions.id", ondelete="CASCADE"), primary_key=True
    )
    section_id: Mapped[str]
    start: Mapped[int]
    end: Mapped[int]
