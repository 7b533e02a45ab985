"""Networks, transfer functions, losses and initial weights."""
