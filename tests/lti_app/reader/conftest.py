from tests.lti_app.notes.conftest import classmate, section  # noqa: F401
