"""Single neural layers, each with its formula."""
