"""Words, sentences and parts of speech. All that is particular to English belongs here."""
