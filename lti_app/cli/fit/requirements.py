"""`foreread fit requirements`."""

from pathlib import Path

import click


@click.command("requirements")
@click.argument("corpus", type=click.Path(exists=True, file_okay=False, path_type=Path))
def command(corpus: Path) -> None:
    """Refit which concepts and sections need which, on AL-CPL and the books in CORPUS."""
    from analysis.fitting.datasets.prerequisites import labelled_concepts, labelled_sections
    from analysis.fitting.prerequisites import fit_concept_pairs, fit_section_pairs
    from analysis.models import MODELS
    from analysis.prerequisites import edges, sections
    from epub_tools.read import read_book

    # The sections' features use the concepts' model, so that one is written first.
    concepts = [examples for _, _, examples in labelled_concepts(corpus, read_book)]
    fit_concept_pairs(concepts).save(MODELS / edges.MODEL)
    click.echo(f"Wrote {MODELS / edges.MODEL}.")
    labelled = [examples for _, examples in labelled_sections(corpus, read_book)]
    fit_section_pairs(labelled).save(MODELS / sections.MODEL)
    click.echo(f"Wrote {MODELS / sections.MODEL}.")
