"""A note's words on a page."""

from markupsafe import Markup

from lti_app.core.caches import remembered


@remembered(2**21, size=len)
def with_formulas(text: str) -> Markup:
    from epub_tools.clean.typed_tex import text_with_formulas  # slow to load

    return Markup(text_with_formulas(text))
