from tests.platforms.fixtures import canvas, moodle, room  # noqa: F401
