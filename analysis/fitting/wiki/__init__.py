"""What fitting takes from a wiki's links and history."""
