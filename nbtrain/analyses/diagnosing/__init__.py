"""The trials, evidence, verdicts and remedies of the diagnosis."""
