"""Reading the labelled data on which models are fitted."""
