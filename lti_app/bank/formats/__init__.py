"""The files in which Moodle and Canvas exchange questions."""
