"""All that the analysis knows of English: its words, their forms, and its turns of phrase."""
