"""Outputs beside their targets."""
