"""The `foreread` command."""

import importlib
import pkgutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import click

from analysis.findings import AnalysisError
from epub_tools.book import BookError, Notice
from lti_app.core.errors import Refusal


class PackageGroup(click.Group):
    """A group whose commands are the `command` of each module in a package."""

    def __init__(self, name: str, *, package: str, **options: Any) -> None:
        super().__init__(name, **options)
        self.package = package

    def list_commands(self, ctx: click.Context) -> list[str]:
        folder = importlib.import_module(self.package).__path__
        return [module.name for module in pkgutil.iter_modules(folder)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{self.package}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (AnalysisError, BookError, Refusal) as error:
            raise click.ClickException(str(error)) from error
        except OSError as error:
            if error.filename is None:
                raise
            raise click.ClickException(
                f"Cannot use {error.filename}: {error.strerror}. Check the path and its rights."
            ) from error


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float], None]]:
    """Yield a `report(step, share done)` that draws on stderr, if that is a terminal."""
    if not sys.stderr.isatty():
        yield lambda step, share: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Starting", total=1)
        yield lambda step, share: bar.update(task, description=escape(step), completed=share)


def echo_warnings(warnings: Iterable[Notice], source: str = "") -> None:
    for warning in warnings:
        click.echo(f"Warning: {source}{warning.message}", err=True)


@click.group(cls=PackageGroup, package="lti_app.cli.commands")
@click.version_option(package_name="foreread")
def main() -> None:
    """Turn an EPUB textbook into a guided one inside Moodle or Canvas."""
