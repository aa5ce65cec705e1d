"""Full tabs that were opened from the LMS's frame."""

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from lti_app.tables import Created, Table


class Tab(Table):
    """A second cookie that a launch admits, since the frame's own is not sent outside the LMS."""

    __tablename__ = "tabs"
    __table_args__ = {"info": {"sign_in": True}}

    digest: Mapped[str] = mapped_column(primary_key=True)  # of the secret that opens it
    launch_id: Mapped[str] = mapped_column(
        ForeignKey("launches.id", ondelete="CASCADE"), index=True
    )
    browser: Mapped[str | None] = mapped_column(index=True)  # None until the secret is spent
    created_at: Mapped[Created]
