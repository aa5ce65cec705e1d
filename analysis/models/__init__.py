"""The shipped models, as plain data."""

from pathlib import Path

MODELS = Path(__file__).parent
