"""The forms that staff have sent, so that one which comes twice acts once."""

from sqlalchemy import JSON, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from lti_app.tables import Table


class SentForm(Table):
    """The latest sending of one form on one drawing of a page. It goes with the sign-in."""

    __tablename__ = "sent_forms"
    __table_args__ = {"info": {"sign_in": True}}

    launch_id: Mapped[str] = mapped_column(
        ForeignKey("launches.id", ondelete="CASCADE"), primary_key=True
    )
    page: Mapped[str] = mapped_column(primary_key=True)
    form: Mapped[int] = mapped_column(primary_key=True)
    digest: Mapped[str]  # of what was sent
    edits: Mapped[list[int]] = mapped_column(JSON, default=list)  # those of every sending
    answer: Mapped[bytes | None]  # None until it is made, and empty once another form's is
