"""The workbench and its widgets."""
