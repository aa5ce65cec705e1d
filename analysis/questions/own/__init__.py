"""The questions that the authors set, in any language."""
