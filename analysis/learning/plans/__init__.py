"""Reading plans: what to read first, so that a goal can be understood."""
