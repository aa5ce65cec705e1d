"""What jobs prepare from a class's work: the page of a large class, and where it has trouble."""

from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from lti_app.tables import CourseId, Table


class PreparedReport(Table):
    __tablename__ = "prepared_reports"
    __table_args__ = {"info": {"derived": True}}  # erasing anyone deletes it

    course_id: Mapped[CourseId] = mapped_column(primary_key=True)
    group_name: Mapped[str] = mapped_column(primary_key=True)  # "" for the whole class
    asked_at: Mapped[datetime]
    content: Mapped[bytes | None]  # a `Report`, as JSON


class ClassTrouble(Table):
    __tablename__ = "class_trouble"
    __table_args__ = {"info": {"derived": True}}

    course_id: Mapped[CourseId] = mapped_column(primary_key=True)
    content: Mapped[bytes]  # an `Observation` for each section's key, as JSON
