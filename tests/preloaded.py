"""What the process of an upload or an analysis would spend its first seconds on."""

from io import BytesIO

import lti_app.server.blueprints  # noqa: F401
from analysis.pipeline import analyze
from epub_tools.read import read_book
from lti_app.demo.sample import build_sample

analyze(read_book(BytesIO(build_sample())))
