"""Words, sentences and parts of speech. What is particular to English is in `english`."""
