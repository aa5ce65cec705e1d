"""Where each person stopped reading, and the feeds that their e-readers fetch."""

from sqlalchemy.orm import Mapped, mapped_column

from lti_app.tables import BookId, CourseId, Table, UserId
from lti_app.tables.anchors import ParseNumber
from lti_app.tables.books import AnchoredIn


class Place(Table):
    """It holds no time and no history: only the latest place."""

    __tablename__ = "places"

    course_id: Mapped[CourseId] = mapped_column(primary_key=True)
    user_id: Mapped[UserId] = mapped_column(primary_key=True)
    book_id: Mapped[BookId] = mapped_column(primary_key=True)
    edition_id: Mapped[AnchoredIn]
    parse: Mapped[ParseNumber]
    section_id: Mapped[str]
    start: Mapped[int]


class Feed(Table):
    __tablename__ = "feeds"
    __table_args__ = {"info": {"sign_in": True}}

    course_id: Mapped[CourseId] = mapped_column(primary_key=True)
    user_id: Mapped[UserId] = mapped_column(primary_key=True)
    token_hash: Mapped[str] = mapped_column(unique=True)
