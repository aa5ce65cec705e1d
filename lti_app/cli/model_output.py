"""Where `foreread fit` writes a model that has a shipped counterpart."""

from collections.abc import Callable, Iterable, Iterator
from functools import wraps
from pathlib import Path
from typing import Any

import click

Command = Callable[..., None]


def model_output(*, folder: bool = False) -> Callable[[Command], Command]:
    """Ask for `-o` or `--replace-shipped`. The command's `output` is None for the latter."""

    def decorate(command: Command) -> Command:
        @click.option(
            "-o",
            "--output",
            type=click.Path(file_okay=not folder, dir_okay=folder, path_type=Path),
            help=f"The {'folder' if folder else 'file'} to write.",
        )
        @click.option("--replace-shipped", is_flag=True, help="Replace what Foreread came with.")
        @wraps(command)
        def checked(output: Path | None, replace_shipped: bool, **arguments: Any) -> None:
            if replace_shipped == (output is not None):
                raise click.UsageError(
                    "Say where the model goes: give either -o with a path, or --replace-shipped."
                )
            if output:
                prepare_output(output, _paths_among(arguments.values()), folder=folder)
            command(output=output, **arguments)

        return checked

    return decorate


def prepare_output(output: Path, inputs: Iterable[Path], *, folder: bool = False) -> None:
    """A fit takes minutes, so a path that will not do is refused before it starts."""
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise click.BadParameter("That is one of the inputs. Name a new path.", param_hint="-o")
    (output if folder else output.parent).mkdir(parents=True, exist_ok=True)


def _paths_among(arguments: Iterable[object]) -> Iterator[Path]:
    for argument in arguments:
        if isinstance(argument, Path):
            yield argument
        elif isinstance(argument, tuple):
            yield from _paths_among(argument)
