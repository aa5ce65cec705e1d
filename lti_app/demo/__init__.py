"""The app with no LMS, and its sample textbook."""
