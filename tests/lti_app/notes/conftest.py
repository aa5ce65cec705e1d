import pytest

from tests.lti_app.notes.noting import section_numbered
from tests.people import sign_in


@pytest.fixture
def section(db, guide):
    return section_numbered(db, guide, "1.1")


@pytest.fixture
def classmate(app):
    return sign_in(app, "Student 2", "student")
