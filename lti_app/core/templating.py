"""Where templates are, and how they write numbers and dates."""

from datetime import datetime
from pathlib import Path

from jinja2 import Environment, FileSystemLoader

PACKAGE = Path(__file__).parent.parent


def configure_templates(environment: Environment) -> None:
    # The wheel carries the templates inside the package; a checkout has them beside it.
    packaged = PACKAGE / "templates"
    folder = packaged if packaged.is_dir() else PACKAGE.parent / "templates"
    environment.loader = FileSystemLoader(folder)
    environment.trim_blocks = environment.lstrip_blocks = True


def compile_templates(environment: Environment) -> None:
    """So that no reader waits for it: compiling a page takes longer than drawing it."""
    for name in environment.list_templates():
        environment.get_template(name)


def count_of(number: int, noun: str, plural: str = "") -> str:
    """`count_of(1, "section")` is "1 section", and `count_of(1200, "word")` "1,200 words"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def day(moment: datetime) -> str:
    return f"{moment.day} {moment:%B %Y}"


def reading_time(minutes: float) -> str:
    """
    >>> reading_time(0.2), reading_time(59.7), reading_time(83)
    ('1 min', '1 h', '1 h 23 min')
    """
    hours, rest = divmod(max(round(minutes), 1 if minutes else 0), 60)
    return " ".join([f"{hours} h"] * bool(hours) + [f"{rest} min"] * bool(rest or not hours))
