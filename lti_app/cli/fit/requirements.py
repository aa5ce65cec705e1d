"""`foreread fit requirements`."""

from pathlib import Path

import click

from lti_app.cli.model_output import model_output


@click.command("requirements")
@click.argument("corpus", type=click.Path(exists=True, file_okay=False, path_type=Path))
@model_output(folder=True)
def command(corpus: Path, output: Path | None) -> None:
    """Refit which concepts and sections need which, on AL-CPL and the books in CORPUS."""
    from analysis.fitting.datasets.prerequisites import labelled_concepts, labelled_sections
    from analysis.fitting.prerequisites import fit_concept_pairs, fit_section_pairs
    from analysis.models import MODELS
    from analysis.prerequisites import edges, sections
    from epub_tools.read import read_book

    concepts = [examples for _, _, examples in labelled_concepts(corpus, read_book)]
    concept_model = fit_concept_pairs(concepts)
    # The sections' features come from the new model of concepts, not from the shipped one.
    labelled = labelled_sections(corpus, read_book, concept_model)
    section_model = fit_section_pairs([examples for _, examples in labelled])
    folder = output or MODELS
    concept_model.save(folder / edges.PREREQUISITE_MODEL)
    section_model.save(folder / sections.REQUIREMENT_MODEL)
    click.echo(f"Wrote {edges.PREREQUISITE_MODEL} and {sections.REQUIREMENT_MODEL} to {folder}.")
