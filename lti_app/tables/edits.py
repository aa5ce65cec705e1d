"""What a course's staff changed, kept apart from what the analysis found."""

from typing import Any

from sqlalchemy import JSON, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from lti_app.tables import CourseId, Created, Table
from lti_app.tables.courses import User


class Edit(Table):
    """One action, undone as a whole."""

    __tablename__ = "edits"

    id: Mapped[int] = mapped_column(primary_key=True)
    course_id: Mapped[CourseId]
    author_id: Mapped[int | None] = mapped_column(ForeignKey("users.id", ondelete="SET NULL"))
    # The student whom it concerns, as with an extension. It is erased with them.
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id", ondelete="CASCADE"))
    # Read these two with `summary_of` and `changes_of`, in `course.edits`.
    summary: Mapped[dict[str, Any]] = mapped_column(JSON)
    changes: Mapped[list[dict[str, Any]]] = mapped_column(JSON)
    lasting: Mapped[bool]  # whether a copy of the course keeps it
    undone: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[Created]

    author: Mapped[User | None] = relationship(foreign_keys=[author_id])
