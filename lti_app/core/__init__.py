"""One installation's settings, storage, queue and logs. It knows nothing of courses."""
