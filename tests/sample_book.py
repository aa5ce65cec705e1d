"""The sample with its text, read and analysed once for all the tests that ask."""

from functools import cache
from io import BytesIO

from analysis.pipeline import analyze
from epub_tools.read import read_book
from lti_app.demo.sample import build_sample


@cache
def analysed_sample():
    book = read_book(BytesIO(build_sample()))
    return book, analyze(book)
