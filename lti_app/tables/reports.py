"""What jobs prepare from a class's work: its students' records, and where it has trouble."""

from sqlalchemy.orm import Mapped, mapped_column

from lti_app.tables import CourseId, Table, UserId


class StoredRecord(Table):
    """Read it through `classroom.records`, which knows whether it still holds."""

    __tablename__ = "student_records"
    __table_args__ = {"info": {"derived": True}}  # erasing anyone deletes it

    course_id: Mapped[CourseId] = mapped_column(primary_key=True)
    user_id: Mapped[UserId] = mapped_column(primary_key=True)
    version: Mapped[str]
    content: Mapped[bytes]  # a `Record`, as MessagePack


class ClassTrouble(Table):
    __tablename__ = "class_trouble"
    __table_args__ = {"info": {"derived": True}}

    course_id: Mapped[CourseId] = mapped_column(primary_key=True)
    content: Mapped[bytes]  # an `Observation` for each section's key, as JSON
