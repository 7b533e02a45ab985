"""Reading the history of a run."""
