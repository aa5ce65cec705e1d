import pytest
import time_machine

from lti_app.tables import now
from tests.platforms.fixtures import canvas, moodle, room  # noqa: F401

pytest.register_assert_rewrite("tests.lti_app.assignments.term")


@pytest.fixture
def clock():
    """`clock.shift(seconds)` moves the time on, for the app and the platforms alike."""
    with time_machine.travel(now()) as traveller:
        yield traveller
