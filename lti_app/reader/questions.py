"""Putting practice into a section's text, with a gap wherever it depends on the reader."""

from markupsafe import Markup

from epub_tools.book import Section
from epub_tools.write.veils import apply_veils
from lti_app.course.guides import Guide
from lti_app.practice.views.reading import own_tally, solution_veils, spots_in, tally_standing
from lti_app.reader.page_cache import GapFiller, Variables, gap_for

TALLY = GapFiller("practice/tally.html", own_tally, alike=tally_standing)


def with_questions(guide: Guide, whole: Section, html: str, *, is_flowing: bool) -> Variables:
    """Where the text may be shown as printed pages, a question has to stand without its stem."""
    spots = spots_in(guide, whole, keep_stems=is_flowing)
    named = {f"spot-{number}": spot for number, spot in enumerate(spots)}
    veils = [spot.veil(gap_for(name)) for name, spot in named.items()]
    parts = {
        name: GapFiller("practice/spot.html", spot.gather, alike=spot.standing)
        for name, spot in named.items()
    }
    return {
        "html": Markup(apply_veils(html, veils + solution_veils(guide, whole, spots))),
        "practice_tally": gap_for("tally"),
        "more_parts": parts | {"tally": TALLY},
    }
