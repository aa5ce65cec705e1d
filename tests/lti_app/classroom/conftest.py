from tests.platforms.fixtures import moodle  # noqa: F401
