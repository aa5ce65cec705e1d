"""The enrichment models that an operator can select: two built in, and any that they fitted."""

import re
from pathlib import PurePath

import msgspec
from fsspec import AbstractFileSystem

from analysis.enrichment import DEFAULT_MODEL
from analysis.enrichment.paper import PUBLISHED, PaperModel
from lti_app.core.errors import Refusal
from lti_app.core.files import replace_file

MODEL_FOLDER = "enrichment-models"
BUILT_IN = {DEFAULT_MODEL: None, "paper": PUBLISHED}


def load_model(files: AbstractFileSystem, name: str) -> PaperModel | None:
    """None for Foreread's own."""
    if name in BUILT_IN:
        return BUILT_IN[name]
    fitted = sorted(PurePath(path).stem for path in files.glob(f"{MODEL_FOLDER}/*.json"))
    if name not in fitted:
        raise Refusal(
            f"There is no enrichment model “{name}”. Set FOREREAD_ENRICHMENT_MODEL or --model "
            f"to one of these: {', '.join([*BUILT_IN, *fitted])}."
        )
    try:
        return msgspec.json.decode(files.cat_file(_path(name)), type=PaperModel)
    except msgspec.DecodeError as error:
        raise Refusal(
            f"The stored file {_path(name)} is damaged ({error}). "
            "Fit it again with `foreread fit enrichment`."
        ) from error


def check_name(name: str) -> None:
    if name in BUILT_IN or not re.fullmatch(r"[a-z0-9][a-z0-9-]{0,59}", name):
        raise Refusal(
            f"A fitted model cannot be called “{name}”. Give a --name of up to 60 small letters, "
            f"digits and hyphens, other than {' and '.join(BUILT_IN)}."
        )


def save_model(files: AbstractFileSystem, name: str, model: PaperModel) -> None:
    replace_file(files, _path(name), msgspec.json.format(msgspec.json.encode(model)))


def _path(name: str) -> str:
    return f"{MODEL_FOLDER}/{name}.json"
